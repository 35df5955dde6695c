package validation

import (
	"path/filepath"
	"testing"

	"github.com/virga/virga/scenarios/internal/testenv"
)

func TestEverySlotOfTheCloudMarketMatters(t *testing.T) {
	world := func(set ...string) outcome {
		base := []string{"replications=1", "until='8 h'", "workload.workflows.count=30", "policies.auction=vcg", "policies.scheduler=heft"}
		return runFile(t, filepath.Join(testenv.Root(), "scenarios/examples/cloud-market.toml"), append(base, set...)...)
	}
	base := world()
	for _, name := range []string{"welfare", "profit", "makespan_s", "energy_kwh", "carbon_kg", "reward_final", "distribution_time_s", "host_wakes", "host_failures", "workflows_measured"} {
		if v := base.metric(0, name); !(v > 0 || v < 0) {
			t.Errorf("%s is %v", name, v)
		}
	}
	for _, change := range []string{
		"auction=posted-price", "service=random", "scheduler=fcfs", "placement=worst-fit", "upload=tit-for-tat", "consolidation=threshold",
		"auction=dual-price", "scheduler={use='reinforce', episodes=16}",
	} {
		if o := world("policies." + change); o.metric(0, "energy_kwh") == base.metric(0, "energy_kwh") {
			t.Errorf("%s changes nothing", change)
		}
	}
}

func TestTasksRunOnWhatHasBeenWon(t *testing.T) {
	// The one user wins two cores from 0, and again from 100; each VM boots for 5 s and is then let for 20.
	const scenario = `
hosts = [{ cores = 4 }]
users = { count = 1, steps = 2, period = 100 }
market = { period = 10, duration = 20, demand.cpu = 2, bid = 9, vm.boot = 5 }` + "\nworkload.trace = 'tasks.csv'\noutput.tasks = 'csv'"
	for _, scheduler := range []string{"fcfs", "easy", "conservative", "priority", "heft"} {
		o := runText(t, scenario, "arrival,runtime,cores\n0,30,2\n0,7,2\n200,1,1", "policies.scheduler="+scheduler)
		if got := o.times(t); got != "map[0:5 35 1:105 112 2: ]" || o.metric(0, "tasks_rejected") != 1 {
			t.Errorf("%s gave %s", scheduler, got)
		}
	}
}

func TestALeaseWithNoTasksStillWakesItsHost(t *testing.T) {
	o := runText(t, `
hosts = [{ sleep = { after = 0, up = 7 } }]
users = { count = 1, steps = 2, period = "2 h" }
market = { period = 10, duration = "1 h", demand.cpu = 1, bid = 9, unit_cost.cpu = 1 }
workload = { count = 1, runtime = 1 }`, "")
	within(t, "revenue, at cost", o.metric(0, "revenue"), 2, 1e-9)
}
