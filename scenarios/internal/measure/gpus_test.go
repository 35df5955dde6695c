package measure_test

import (
	"slices"
	"testing"

	"github.com/virga/virga/scenarios/internal/scenariotest"
	"github.com/virga/virga/scenarios/internal/study"
)

// mixedCluster runs a gang of three GPUs, a fraction, and a task without GPUs. Its first host has none.
const mixedCluster = `
hosts = [{ name = "plain", cores = 4 }, { name = "node", count = 2, cores = 4, gpus = 2, gpu_type = "T4" }]
workload = { count = 3, runtime.cycle = [10, 20, 40], gpus.cycle = [3, 0.5, 0], cores = 3, gang = "pooled" }
`

func TestAGanttChartCountsGPUs(t *testing.T) {
	o := scenariotest.New(t, mixedCluster).Run("")
	expectBars(t, o,
		study.Bar{Name: "0", Row: 0, Size: 2, End: 10},
		study.Bar{Name: "0", Row: 1, Size: 1, End: 10},
		study.Bar{Name: "1", Row: 1, Size: 0.5, End: 20})
	chart := o.Record().Gantt
	if !slices.Equal(chart.Names, []string{"node 1, T4", "node 2, T4"}) || !slices.Equal(chart.Sizes, []float64{2, 2}) {
		t.Errorf("the rows are %v of the sizes %v, want the two nodes with two GPUs each", chart.Names, chart.Sizes)
	}
}

func TestTheBusiestStretchIsFoundByGPUs(t *testing.T) {
	o := scenariotest.New(t, `
		hosts = [{ cores = 64, gpus = 8 }]
		[workload.sources]
		steady = { count = 2000, interarrival = 10, runtime = 5, gpus = 1 }
		many-cores = { count = 2, interarrival = 5000, runtime = 500, cores.cycle = [1, 60], gpus = 0 }
		many-gpus = { count = 2, interarrival = 9000, runtime = 500, gpus.cycle = [1, 7] }`).Run("")
	if busiest := o.Record().Gantt.Busiest; busiest == nil || busiest.From != 9000 {
		t.Errorf("the busiest stretch is %+v, want it to begin at 9,000 s", busiest)
	}
}

func TestTheFilesHaveGPUs(t *testing.T) {
	s := scenariotest.New(t, mixedCluster)
	s.Run("output.machines='csv'").ExpectFile("machines.csv",
		"machine,group,host,cores,mips,lifetime_s,work_mi,busy_share,energy_j,gpus,gpu_type,gpu_busy_share",
		"0,plain,0,4,1000,40,120000,0.75,,0,,",
		"1,node,1,4,1000,40,20000,0.125,,2,T4,0.25",
		"2,node,2,4,1000,40,70000,0.4375,,2,T4,0.25")
	// Tasks that never arrive have their GPUs too.
	for _, changes := range []string{"csv", "parquet", "csv; until=15; workload.interarrival=20"} {
		var gpus []float64
		for _, row := range scenariotest.ReadTasks(t, s.Run("output.tasks="+changes).RunFolder()) {
			gpus = append(gpus, row.GPUs)
		}
		if !slices.Equal(gpus, []float64{3, 0.5, 0}) {
			t.Errorf("with %s the tasks have %v GPUs, want 3, 0.5 and 0", changes, gpus)
		}
	}
}
