package validation

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/virga/virga/scenarios/internal/testenv"
)

func (o outcome) times(t *testing.T) string {
	return fmt.Sprint(o.rows(t, "tasks.csv", "start_s", "finish_s"))
}

func TestATaskMovesWithItsVM(t *testing.T) {
	// The VM is rated for the fast host, so the slow one takes it by its demand, and caps it.
	const scenario = `
hosts = [{ name = "slow", mips = 10, admission = "demand", power = { idle = 0, peak = 1 } }, { name = "fast", admission = "demand", power = { idle = 0, peak = 1 } }]
vms = [{ memory = "10 MB" }]
migration = { bandwidth = "1 MB/s", slowdown = 0 }
changes = [{ at = 0, vms = "0", action = "migrate", to = "fast" }]` + fromCSV
	for peaks, joules := range map[[2]string]float64{{"1", "0"}: 10, {"0", "1"}: 0.9} {
		o := runText(t, scenario, "arrival,length\n0,1000", "hosts.slow.power.peak="+peaks[0], "hosts.fast.power.peak="+peaks[1])
		within(t, "the finish", o.metric(0, "makespan_s"), 10.9, 1e-9)
		within(t, "one host's energy", o.metric(0, "energy_kwh")*3.6e6, joules, 1e-9)
	}
}

func TestMigrationReserves(t *testing.T) {
	const scenario = `
hosts = [{ name = "source", cores = 2, memory = "8 GB" }, { name = "target", cores = 2, memory = "4 GB" }]
vms = [{ name = "a", memory = "3 GB", utilization = 1 }, { name = "b", memory = "3 GB", utilization = 1 }]
migration = { bandwidth = "300 MB/s" }
changes = [{ at = 0, vms = "a", action = "migrate", to = "target" }, { at = 1, vms = "b", action = "migrate", to = "target" }]
output.machines = "csv"`
	for until, want := range map[string]string{"9.999": "map[0:0 8999.1 1:0 9999]", "20": "map[0:1 19000 1:0 20000]"} {
		o := runText(t, scenario, "", "until="+until)
		if got := fmt.Sprint(o.rows(t, "machines.csv", "host", "work_mi")); got != want || o.metric(0, "migrations_refused") != 1 {
			t.Errorf("at %s the VMs have %s, and %v moves were refused", until, got, o.metric(0, "migrations_refused"))
		}
	}
	// For 10 s the VM loses 100 MIPS, and each host spends as many on copying, at 0.05 W for each.
	o := runText(t, scenario, "", "until=20", "hosts.source.power={idle=0, peak=100}", "hosts.target.power={idle=0, peak=100}")
	within(t, "degradation", o.metric(0, "migration_degradation_share"), 1000.0/40000, 1e-9)
	within(t, "the copying's energy", o.metric(0, "energy_migration_kwh")*3.6e6, 2*10*100*0.05, 1e-6)
}

func TestMigrationsShareTheNetwork(t *testing.T) {
	const scenario = `
hosts = [{ name = "source", cores = 2 }, { name = "target", cores = 2 }]
vms = [{ count = 2, memory = "10 MB", utilization = 1, lifetime = 100 }]
network = { bandwidth = "1 MB/s", contention = true }
changes = [{ at = 0, vms = "0", action = "migrate", to = "target" }]`
	within(t, "demand unmet in 20 s of 100", runText(t, scenario, "").metric(0, "unmet_demand_share"), 0.1*20/100, 1e-9)
}

func TestUnmetDemand(t *testing.T) {
	o := runText(t, "hosts = [{ overcommit = 2 }]\nvms = [{ utilization = 0.75, lifetime = 40 }, { utilization = 0.5, start = 10, lifetime = 10 }]", "")
	within(t, "time short", o.metric(0, "unmet_time_share"), 0.25, 1e-9)
	within(t, "demand unmet", o.metric(0, "unmet_demand_share"), 2.5/35, 1e-9)
	o = runText(t, "hosts = [{}]\nvms = [{ count = 2, utilization = 0.5, lifetime.cycle = [10, 30] }]", "")
	within(t, "with one rejected", o.metric(0, "unmet_demand_share"), 0.75*o.metric(0, "vms_rejected"), 1e-9)
}

func TestConsolidationByHand(t *testing.T) {
	const scenario = `
until = 1000
hosts = [{ count = 3, cores = 4, admission = "demand", power = { idle = 100, peak = 200 }, sleep = { after = 0 } }]
vms = [{ count = 3, memory = { cycle = ["3 MB", "1 MB", "2 MB"] }, cores = 2, utilization = { mean = { cycle = [0.7, 0.8, 0.5] } } }]
migration = { bandwidth = "1 MB/s", slowdown = 0 }
output.machines = "csv"`
	for policy, want := range map[string]string{
		// All three fill the first host. The second VM has the least memory, and the third the least use.
		`{use="threshold"}`: "map[0:0 1:1 2:0]", `{use="threshold", selection="least-utilization"}`: "map[0:0 1:0 2:1]",
		`{use="threshold", limit=1}`: "map[0:0 1:0 2:0]", `{use="threshold", limit=0.5}`: "map[0:0 1:1 2:2]",
	} {
		if got := fmt.Sprint(runText(t, scenario, "", "policies.consolidation="+policy).rows(t, "machines.csv", "host")); got != want {
			t.Errorf("%s gave %s, want %s", policy, got, want)
		}
	}
	idle := runText(t, scenario, "", "vms.0.utilization=0", "hosts.0.admission=rating", "migration.admission=demand", "policies={placement='worst-fit', consolidation='threshold'}")
	within(t, "moves of idle VMs", idle.metric(0, "migrations"), 2, 0)
	// Spread out, the least used moves to the fuller host, in 2 s; then no more fits below the limit.
	o := runText(t, scenario, "", "policies={placement='worst-fit', consolidation='threshold'}")
	within(t, "energy", o.metric(0, "energy_kwh")*3.6e6, 100*(2*1000+2)+100*1000, 1e-3)
}

func TestPlanetLabAgainstCloudSim(t *testing.T) {
	o := runFile(t, filepath.Join(testenv.Root(), "scenarios/papers/planetlab.toml"), "workload.trace="+testenv.Data(t, "traces/planetlab/20110303.tar.gz"))
	for i, kWh := range []float64{802.7545, 192.6231, 189.9801, 185.7917, 163.4772} {
		within(t, o.Results[i].Label, o.metric(i, "energy_kwh")/kWh, 1, []float64{0.02, 0.05}[min(i, 1)])
	}
}
