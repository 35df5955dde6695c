package sites_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/virga/virga/scenarios/internal/scenariotest"
)

type metrics = scenariotest.Metrics

// offloading has one task of 2,000 MI, with 1 MB in and 0.1 MB out, and three places to run it.
const offloading = `
[[sites]]
name = "device"
[[sites]]
name = "edge"
[[sites]]
name = "cloud"

[[hosts]]
site = "device"
mips = 500
[[hosts]]
site = "edge"
mips = 1000
[[hosts]]
site = "cloud"
mips = 10000
cores = 2

[[wan.links]]
between = ["device", "edge"]
round_trip = "10 ms"
bandwidth = "100 Mb/s"
[[wan.links]]
between = ["device", "cloud"]
round_trip = "100 ms"
bandwidth = "10 Mb/s"

[workload]
count = 1
length = 2000
input = "1 MB"
output = "0.1 MB"
`

func only(site string) string { return "policies.broker={use='closest', sites='" + site + "'}" }

func TestAResponseIsUploadWaitRunAndDownload(t *testing.T) {
	s := scenariotest.New(t, offloading)
	s.ExpectNoWarning("")
	s.ExpectRandom("", false)
	s.ExpectDescription("", "3 sites", "3 hosts with 4 cores in all", "1 synthetic task")
	s.Run("").ExpectMetrics(metrics{"response_mean_s": 4, "network_mean_s": 0, "offloaded_share": 0})
	s.Run(only("edge")).ExpectMetrics(metrics{
		"response_mean_s": 2.098, "network_mean_s": 0.098, "wait_mean_s": 0, "run_mean_s": 2,
		"offloaded_share": 1, "failed_share": 0, "wan_transfer_gb": 0.0011, "makespan_s": 2.098,
	})
	s.Run(only("cloud")).ExpectMetric("response_mean_s", 1.18)
	s.Run(only("cloud")+"; workload.count=2").ExpectMetric("response_mean_s", 2.06)
	// The second task waits 2 s for the one core, after both have shared the link for 0.16 s.
	s.Run(only("edge") + "; workload.count=2").ExpectMetrics(metrics{
		"network_mean_s": 0.178, "wait_mean_s": 1, "run_mean_s": 2, "response_mean_s": 3.178,
	})
}

func TestEarliestFinishChangesSiteAtTheTie(t *testing.T) {
	s := scenariotest.New(t, offloading)
	const broker = "policies.broker='earliest-finish'; output.group_by='site'; "
	s.Run(broker+"workload.length=979").ExpectGroup("edge", metrics{"tasks_completed": 1})
	s.Run(broker+"workload.length=981").ExpectGroup("cloud", metrics{"tasks_completed": 1})
	s.Run(broker+"workload.length=10").ExpectGroup("device", metrics{"tasks_completed": 1})
}

func TestTheFilesNameTheSites(t *testing.T) {
	o := scenariotest.New(t, offloading).Run(only("cloud") + "; output.tasks='csv'; output.machines='csv'")
	o.ExpectFile("tasks.csv",
		"id,source,arrival_s,ready_s,start_s,finish_s,cores,machine,state,reason,user,priority,origin,site,network_s",
		"0,workload,0,0.85,0.85,1.18,1,2,completed,,,0,device,cloud,0.98")
	bars := o.Record().Gantt.Bars
	if len(bars) != 1 || bars[0].Row != 2 || bars[0].Start != 0.85 || bars[0].End != 1.05 {
		t.Errorf("the Gantt chart has %+v, want a bar on machine 2 from 0.85 to 1.05 s", bars)
	}
	flows := o.Record().Sites.Flows
	if len(flows) != 2 || flows[0].To != "cloud" || flows[0].Tasks != 1 || flows[0].Bytes != 1e6 ||
		flows[1].From != "cloud" || flows[1].Tasks != 0 || flows[1].Bytes != 1e5 {
		t.Errorf("the flows are %+v, want the task and its input to the cloud, and its output back", flows)
	}
}

// twoGrids has a job that draws 1 kW for an hour, and may wait two.
const twoGrids = `
[[sites]]
name = "home"
energy = { carbon = { values = [400, 300, 250] } }
[[sites]]
name = "away"
energy = { carbon = { values = [200, 150, 350] } }

[energy]
price = 0.25

[[hosts]]
site = ["home", "away"]
power = { idle = 0, peak = 1000 }

[workload]
count = 1
runtime = "1 h"
`

func TestEachSiteHasItsOwnCarbonPriceAndPUE(t *testing.T) {
	s := scenariotest.New(t, twoGrids)
	s.Run("").ExpectMetrics(metrics{"carbon_kg": 0.4, "energy_kwh": 1, "energy_cost": 0.25})
	s.Run("").ExpectNoMetrics("energy_facility_kwh")
	waiting := "policies.scheduler={use='carbon-aware', margin=0}; workload.deadline='3 h'"
	s.Run(waiting).ExpectMetric("carbon_kg", 0.25)
	s.Run(only("away")).ExpectMetric("carbon_kg", 0.2)

	both := s.Run("workload.count=2; policies.broker='round-robin'; output.group_by='site'; " +
		"sites.away.energy.pue=1.5; sites.away.energy.price=0.1; hosts.0.price=2")
	both.ExpectMetrics(metrics{
		"carbon_kg": 0.7, "energy_kwh": 2, "energy_facility_kwh": 2.5, "energy_cost": 0.4, "cost": 4, "utilization": 1,
	})
	both.ExpectGroup("away", metrics{"carbon_kg": 0.3, "energy_cost": 0.15, "cost": 2, "tasks_completed": 1})
	if emitted := both.Record().Curves["emitted"].Y; math.Abs(emitted[len(emitted)-1]-0.7) > 1e-5 {
		t.Errorf("the curve of carbon ends at %v kg, want 0.7", emitted[len(emitted)-1])
	}
}

func TestAnIdleSiteDrawsPowerUntilTheRunEnds(t *testing.T) {
	o := scenariotest.New(t, twoGrids).Run("hosts.0.power.idle=100; output.group_by='site'")
	o.ExpectGroup("away", metrics{"energy_kwh": 0.1, "carbon_kg": 0.02, "tasks_completed": 0, "utilization": 0})
	o.ExpectMetrics(metrics{"energy_kwh": 1.1, "utilization": 0.5})
}

func TestATotalThatLeavesASiteOutIsPointedOut(t *testing.T) {
	s := scenariotest.New(t, twoGrids)
	s.ExpectNoWarning("")
	s.ExpectWarning("sites.away.energy={pue=1.2}", "the site away has no energy.carbon, so the carbon leaves out")
	s.ExpectRefusal("sites.away.energy={pue=1.2}; policies.scheduler='carbon-aware'", "in the site away: needs energy")
}

// overflow offers 8 Erlangs to an edge of ten cores.
const overflow = `
replications = 1
[[sites]]
name = "edge"
[[sites]]
name = "cloud"
when_full = "refuse"

[[hosts]]
site = "edge"
cores = 10
[[hosts]]
name = "cloud"
site = "cloud"
cores = 5

[workload]
count = 300_000
interarrival = { exponential = "1 s" }
runtime = { uniform = ["0 s", "16 s"] }
`

// The tolerances are about three standard errors of one run.
func TestOverflowFollowsErlangsFormula(t *testing.T) {
	s := scenariotest.New(t, overflow)
	s.Run("policies.broker='spill'; hosts.cloud.cores=1000").ExpectNear("offloaded_share", 0.121661, 0.004)
	spilled := s.Run("sites.edge.when_full='spill'")
	spilled.ExpectNear("refused_share", 0.009101, 0.001)
	spilled.ExpectNear("spilled_share", 0.121661-0.009101, 0.004)
	twoEdges := "sites.edge.when_full='spill'; sites.cloud.when_full='spill'; hosts.cloud.cores=10; " +
		"workload.origin=['edge', 'cloud']; workload.interarrival={exponential='0.5 s'}"
	s.Run(twoEdges).ExpectNear("failed_share", 0.064411, 0.003)
}

func TestMaxTasksBoundsAQueue(t *testing.T) {
	s := scenariotest.New(t, offloading)
	o := s.Run("workload.count=5; sites.device.max_tasks=3; sites.device.when_full='refuse'")
	o.ExpectMetrics(metrics{"tasks_completed": 3, "tasks_rejected": 2, "failed_share": 0.4, "wait_mean_s": 4})
	o.ExpectNote("its site was full", 2)
}

func TestASiteMayHavePoliciesOfItsOwn(t *testing.T) {
	s := scenariotest.New(t, offloading)
	const tasks = "workload.count=2; workload.length={cycle=[2000, 500]}; "
	s.Run(tasks+"sites.edge.policies.scheduler='sjf'").ExpectMetric("wait_mean_s", 2)
	s.Run(tasks+"sites.device.policies.scheduler='sjf'").ExpectMetric("wait_mean_s", 0.5)
	s.Run(tasks+"policies.scheduler='sjf'").ExpectMetric("wait_mean_s", 0.5)
}

func TestAWorkflowSpansSites(t *testing.T) {
	s := scenariotest.New(t, offloading+`trace = "tasks.csv"`).
		WithFile("tasks.csv", "id,arrival,length,parents", "a,0,500,", "b,0,1000,a", "c,0,10000,b")
	o := s.Run("policies.broker='round-robin'; wan.round_trip='40 ms'; output.group_by='site'")
	// The tasks run for 1 s each. Only the first has an input, which stays at home, and only the last has an output.
	o.ExpectMetrics(metrics{"makespan_s": 3 + 0.005 + 0.02 + 0.05 + 0.08, "wan_transfer_gb": 0.0001})
	o.ExpectGroup("cloud", metrics{"tasks_completed": 1})
}

func TestParquetNamesTheSitesToo(t *testing.T) {
	o := scenariotest.New(t, offloading).Run(only("cloud") + "; output.tasks='parquet'")
	type row struct {
		ID      string  `parquet:"id"`
		Origin  string  `parquet:"origin,optional"`
		Site    string  `parquet:"site,optional"`
		Network float64 `parquet:"network_s"`
	}
	rows, err := parquet.ReadFile[row](filepath.Join(o.RunFolder(), "tasks.parquet"))
	if want := (row{"0", "device", "cloud", 0.98}); err != nil || len(rows) != 1 || rows[0] != want {
		t.Errorf("the rows are %v and the error is %v, want %v", rows, err, want)
	}
}

func TestBrokersKnowGPUs(t *testing.T) {
	s := scenariotest.New(t, offloading)
	const gpus = "hosts.1.gpus=1; hosts.1.gpu_type='small'; hosts.2.gpus=1; hosts.2.gpu_type='large'; " +
		"workload.gpus=1; workload.input=0; workload.output=0; output.group_by='site'; "
	// The device has no GPU. The edge has eight cores, but its one GPU makes it full.
	spilled := s.Run(gpus + "workload.count=2; policies.broker='spill'")
	spilled.ExpectGroup("edge", metrics{"tasks_completed": 1, "response_mean_s": 2.01})
	spilled.ExpectGroup("cloud", metrics{"tasks_completed": 1, "response_mean_s": 0.3})

	const earliest = gpus + "policies.broker='earliest-finish'; "
	s.Run(earliest+"gpus.types.small.speed=20").ExpectGroup("edge", metrics{"response_mean_s": 0.11})
	// The third task would wait 0.2 s at the edge, and is back from the cloud sooner.
	s.Run(earliest+"gpus.types.small.speed=20; workload.count=3").ExpectGroup("cloud", metrics{"tasks_completed": 1})
	s.Run(earliest+"workload.gpu_type='small'").ExpectGroup("edge", metrics{"tasks_completed": 1})
}
