package dispatch

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

type outcome struct {
	machine       cluster.MachineID
	start, finish engine.Time
}

// runWorkflow runs a seeded workflow in which some tasks have a run time for each machine.
func runWorkflow(t *testing.T, seed uint64, s cluster.Scheduler) map[int32]outcome {
	r := rand.New(rand.NewPCG(seed, 0))
	var p cluster.Platform
	for range 5 {
		p.VMs = append(p.VMs, cluster.VM{Hardware: cluster.Hardware{Cores: workloads.Cores(2+r.IntN(2)) * workloads.Core, MIPS: 1 + 3*r.Float64(), Bandwidth: 1000}})
	}
	tasks := workloads.Generator{Length: workloads.Uniform(1, 50), Cores: workloads.UniformWhole(1, 2)}
	w := workloads.Layered{Tasks: 80, Data: workloads.Choice([]float64{0, 0, 3000, 20_000}, nil)}.Workflow(tasks, seed, "")
	w.Runtimes = make([][]float64, w.Tasks())
	for i := 0; i < len(w.Runtimes); i += 3 {
		w.Runtimes[i] = []float64{30 * r.Float64(), 30 * r.Float64(), 30 * r.Float64(), 30 * r.Float64(), 30 * r.Float64()}
	}
	series, outcomes := workloads.Series{Count: 1, Workflow: func(int) *workloads.Workflow { return w }}, map[int32]outcome{}
	c, err := cluster.New(engine.New(seed), cluster.Config{
		Platform: p, Tasks: series.Workload(seed, "")(), Workflows: series.Finder(), Scheduler: s, Audit: true,
		Observe: func(o *cluster.Outcome) { outcomes[o.Task.ID] = outcome{o.Shares[0].Machine, o.Start, o.Finish} },
	})
	if err == nil {
		_, err = c.Run(t.Context(), 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return outcomes
}

// A byForecast is Min-Min or Max-Min by their definitions, and notes what it was told to expect.
type byForecast struct {
	sign     engine.Time
	expected map[int32]outcome
}

func (p *byForecast) Schedule(v *cluster.View) {
	best := func(id cluster.TaskID) (least outcome) {
		for m := range cluster.MachineID(v.Machines()) {
			if f := v.Forecast(v.Task(id), cluster.Share{Machine: m}); m == 0 || f.Finish < least.finish {
				least = outcome{m, f.Start, f.Finish}
			}
		}
		return least
	}
	for batch := slices.Clone(v.Arrived()); len(batch) > 0; {
		id := slices.MinFunc(batch, func(a, b cluster.TaskID) int { return cmp.Compare(p.sign*best(a).finish, p.sign*best(b).finish) })
		p.expected[v.Task(id).ID] = best(id)
		v.Enqueue(id, cluster.Share{Machine: best(id).machine})
		batch = slices.DeleteFunc(batch, func(other cluster.TaskID) bool { return other == id })
	}
}

func TestForecastsAndBatchesAllowForDataAndRunTimes(t *testing.T) {
	for seed := range uint64(100) {
		for sign, build := range map[engine.Time]func(BatchOptions) cluster.Scheduler{1: MinMin, -1: MaxMin} {
			naive := &byForecast{sign, map[int32]outcome{}}
			want := runWorkflow(t, seed, naive)
			if !maps.Equal(want, naive.expected) {
				t.Fatalf("seed %d: the run differs from the forecasts", seed)
			}
			if !maps.Equal(runWorkflow(t, seed, build(BatchOptions{})), want) {
				t.Fatalf("seed %d: the policy with sign %d differs from its definition", seed, sign)
			}
		}
	}
}
