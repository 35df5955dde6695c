package inflation_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/scenariotest"
)

// fourGPUs has tasks of 0.6, of which each device takes only one.
const fourGPUs = `
hosts = [{ count = 2, gpus = 2 }]
workload = { count = 2, runtime = "1 ms", interarrival = "1 h", gpus = 0.6 }
inflation = { to = 1.3 }
`

func TestInflationByHand(t *testing.T) {
	s := scenariotest.New(t, fourGPUs)
	s.ExpectNoWarning("")
	o := s.Run("")
	// Eight tasks ask for 120%, and a ninth would go beyond 130%. The fifth brings the load to 75%.
	o.ExpectMetrics(scenariotest.Metrics{
		"tasks_offered": 8, "tasks_rejected": 4, "gpu_allocated_share": 0.6, "first_rejection_load": 0.75,
		"gpu_allocated_at_full_load_share": 0.6, "cpu_allocated_share": 0.125,
		"gpu_fragmented_share": 0.4, "gpu_fragmented_size_share": 0.4, "gpu_fragmented_cpu_share": 0,
	})
	o.ExpectNoMetrics("memory_allocated_share", "utilization", "makespan_s")
	o.ExpectHeadline("gpu_allocated_share")
	if notes, label := o.Record().Notes, o.Results[0].Label; len(notes) > 0 || label != "first-fit" {
		t.Errorf("the run is called %q, and has the notes %v; want first-fit, and none", label, notes)
	}
	y := o.Record().Curves["allocation"].Y
	if len(y) != 131 || !slices.Equal([]float64{y[14], y[15], y[29], y[30], y[130]}, []float64{0, .15, .15, .3, .6}) {
		t.Errorf("the allocation at each percentage of load is %v", y)
	}
}

func TestALongListIsThinnedOrOfferedAsItIs(t *testing.T) {
	s := scenariotest.New(t, fourGPUs)
	s.Run("workload.count=50").ExpectMetric("tasks_offered", 8)
	s.Run("workload.count=50; inflation.to=0").ExpectMetric("tasks_offered", 50)
	s.Run("inflation.to=0").ExpectNoMetrics("first_rejection_load", "gpu_allocated_at_full_load_share")
	s.ExpectRandom("", true)
	s.ExpectRandom("inflation={shuffle=false}", false)
	s.ExpectRandom("inflation={shuffle=false}; policies.placement=random", true)
}

func TestATaskThatFitsNoHostIsNotedAndIsNotTheFirstRejection(t *testing.T) {
	o := scenariotest.New(t, fourGPUs).Run("workload.gpus={cycle=[4, 1]}; inflation={shuffle=false}")
	o.ExpectNote("needs more GPUs than any machine has", 1)
	o.ExpectNoMetrics("first_rejection_load")
}

func TestShuffledHostsKeepTheirGroupsInTheMachineFile(t *testing.T) {
	o := scenariotest.New(t, fourGPUs).Run("output.machines=csv; " +
		"hosts=[{name='a', count=9, cores=3, gpus=1}, {name='b', count=9, gpus=1}]")
	text, err := os.ReadFile(filepath.Join(o.RunFolder(), "machines.csv"))
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, row := range strings.Fields(string(text))[1:] {
		cells := strings.Split(row, ",")
		ids = append(ids, cells[0])
		if want := map[string]string{"a": "3", "b": "8"}[cells[1]]; cells[3] != want {
			t.Errorf("the row %s should have %s cores", row, want)
		}
	}
	if slices.IsSorted(ids[:10]) {
		t.Errorf("the hosts have the ids %v, and so were not shuffled", ids)
	}
}

func TestStrandedGPUsAddUpByCauseAndByType(t *testing.T) {
	o := shippedScenario(t).Run("replications=1; policies.placement=fgd")
	metrics := o.Record().Metrics
	if len(o.Plan.Splits) != 2 {
		t.Fatalf("the charts of parts are %v, want two", o.Plan.Splits)
	}
	for _, split := range o.Plan.Splits {
		sum := 0.0
		for _, part := range split.Parts {
			sum += metrics[part.Metric]
		}
		if whole := metrics[split.Whole]; whole == 0 || math.Abs(sum-whole) > 1e-9 {
			t.Errorf("%s: the parts add up to %v of %v", split.Title, sum, whole)
		}
	}
}

func TestRefusals(t *testing.T) {
	s := scenariotest.New(t, fourGPUs)
	s.ExpectRefusal("until=5", "cannot go with until")
	s.ExpectRefusal("vms=[{gpus=1}]", "cannot go with vms")
	s.ExpectRefusal("workload.load=0.5", "cannot go with workload.load")
	s.ExpectRefusal("hosts.0.gpus=0", "needs hosts with GPUs")
	s.ExpectRefusal("workload={count=1, runtime=1}", "needs tasks that ask for GPUs")
	s.ExpectRefusal("workload.count=3000000", "can offer at most")
	s.ExpectRefusal("inflation.to=130", "inflation.to")
	s.ExpectRefusal("hosts=[{nodes=[{gpus=1}]}]", "needs the cores of each node")
	s.ExpectRefusal("hosts.0.failures={mtbf=1, mttr=1}", "cannot go with hosts.failures")
	s.ExpectFailure("workload.gpus={cycle=[0, 0]}", "no task asks for a GPU")
	s.ExpectWarning("policies.scheduler=easy", "has no effect with [inflation]")
}
