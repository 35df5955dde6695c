package dag

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/policies/training"
	"github.com/virga/virga/workloads"
)

// A trial is a seeded platform and workflows with whole seconds, some of them 0, so that ties and exact fits are common.
type trial struct {
	cluster.Platform
	series workloads.Series
	noise  func(*workloads.Task) float64
	events func(*engine.Engine, *cluster.Cluster)
}

type shape struct{ tasks, machines, cores, workflows int }

func randomTrial(seed uint64, s shape) *trial {
	r, tr := rand.New(rand.NewPCG(seed, 0)), new(trial)
	rate := func() float64 { return float64(int(1) << r.IntN(3)) }
	for range 1 + r.IntN(s.machines) {
		h := cluster.Hardware{Cores: workloads.Cores(1+r.IntN(s.cores)) * workloads.Core, MIPS: 1000 / rate(), Bandwidth: rate(), Sharing: cluster.Sharing(r.IntN(2))}
		tr.VMs = append(tr.VMs, cluster.VM{Hardware: h})
	}
	if tr.VMs[0].Cores = workloads.Cores(s.cores) * workloads.Core; r.IntN(2) == 0 {
		for range tr.VMs {
			tr.Hosts = append(tr.Hosts, cluster.Host{Hardware: cluster.Hardware{Cores: tr.VMs[0].Cores, MIPS: 1000, Bandwidth: rate()}})
		}
	}
	if r.IntN(2) == 0 {
		tr.Network.Tree = network.Tree{RackSize: 2, CoreBandwidth: rate(), Latency: engine.Time(r.IntN(2)) * engine.Second}
	}
	var all []*workloads.Workflow
	for range s.workflows {
		all = append(all, randomWorkflow(r, 1+r.IntN(s.tasks), s.cores, len(tr.VMs)))
	}
	tr.series = workloads.Series{Count: len(all), Workflow: func(n int) *workloads.Workflow { return all[n] }, Interarrival: workloads.UniformWhole(0, 60)}
	return tr
}

func randomWorkflow(r *rand.Rand, tasks, cores, machines int) *workloads.Workflow {
	w := &workloads.Workflow{Runtimes: make([][]float64, tasks)}
	var dependencies []workloads.Dependency
	names := r.Perm(tasks) // so that a child may come before its parent
	for child := range tasks {
		for range min(child, r.IntN(4)) {
			parent := child - 1 - r.IntN(min(child, 20))
			dependencies = append(dependencies, workloads.Dependency{Parent: int32(names[parent]), Child: int32(names[child]), Data: workloads.Bytes(4 * r.IntN(9))})
		}
		// On several cores, a plan is only cautious about tasks that take no time.
		seconds := r.IntN(12) + min(1, cores-1)
		w.Members = append(w.Members, workloads.Task{Length: float64(1000 * seconds), Need: workloads.Resources{Cores: workloads.Cores(1+r.IntN(cores)) * workloads.Core}})
		if r.IntN(3) == 0 {
			for range machines {
				w.Runtimes[child] = append(w.Runtimes[child], float64(seconds*(1+r.IntN(3))))
			}
		}
	}
	w.Graph, _ = workloads.NewGraph(tasks, dependencies)
	return w
}

func (tr *trial) simulate(ctx context.Context, s cluster.Scheduler) (cluster.Result, map[int32]cluster.Outcome, error) {
	outcomes, e := map[int32]cluster.Outcome{}, engine.New(1)
	c, err := cluster.New(e, cluster.Config{
		Platform: tr.Platform, Tasks: tr.series.Workload(1, "")(), Workflows: tr.series.Finder(), Noise: tr.noise, Scheduler: s, Audit: true,
		Observe: func(o *cluster.Outcome) {
			kept := *o
			kept.Task, kept.Shares = new(*o.Task), slices.Clone(o.Shares)
			outcomes[o.Task.ID] = kept
		},
	})
	if err != nil {
		return cluster.Result{}, nil, err
	}
	if tr.events != nil {
		tr.events(e, c)
	}
	result, err := c.Run(ctx, 0)
	return result, outcomes, err
}

func (tr *trial) problem(t testing.TB) *problem {
	p, err := firstProblem(t.Context(), Options{true}, &training.Session{Opening: func(ctx context.Context, _ int, s cluster.Scheduler) (cluster.Result, error) {
		result, _, err := tr.simulate(ctx, s)
		return result, err
	}}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func planners() map[string]cluster.Scheduler {
	o, all := Options{true}, map[string]cluster.Scheduler{}
	for _, state := range []string{rawState, normalisedState, sharedState, fullState} {
		learner := DefaultReinforce()
		learner.State, learner.PerWorkflow, learner.Episodes, learner.Samples = state, true, 8, 2
		all[state], _ = Reinforce(learner, nil)
	}
	maps.Copy(all, map[string]cluster.Scheduler{
		"heft": HEFT(o), "appending": HEFT(Options{}), "cpop": CPOP(o), "peft": PEFT(o), "heft-oct": HEFTWithOCT(o),
		"restarts": RandomRestarts(RestartOptions{o, 5}), "annealing": Annealing(AnnealingOptions{o, 3, 50, true}),
	})
	return all
}
