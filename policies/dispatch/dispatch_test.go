package dispatch

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/hgt"
	"github.com/virga/virga/policies/placement"
	"github.com/virga/virga/policies/search"
	"github.com/virga/virga/workloads"
)

func all() map[string]cluster.Scheduler {
	return map[string]cluster.Scheduler{
		"fcfs": FCFS(), "sjf": SJF(QueueOptions{}), "easy": EASY(QueueOptions{}), "round-robin": RoundRobin(),
		"olb": OLB(), "met": MET(), "mct": MCT(), "min-min": MinMin(BatchOptions{}), "max-min": MaxMin(BatchOptions{}),
	}
}

type world struct {
	cluster.Platform
	tasks  []workloads.Task
	placer cluster.Placer
	meddle func(*engine.Engine, *cluster.Cluster)
}

// schedule gives a line for each task: its machines, its times and its state.
func (w world) schedule(t *testing.T, s cluster.Scheduler) ([]string, cluster.Result) {
	t.Helper()
	for i := range w.tasks {
		w.tasks[i].ID = int32(i)
	}
	lines, e := make([]string, len(w.tasks)), engine.New(1)
	c, err := cluster.New(e, cluster.Config{
		Platform: w.Platform, Tasks: workloads.List(w.tasks...)(), Scheduler: s, Placer: w.placer, Audit: true,
		Observe: func(o *cluster.Outcome) {
			if lines[o.Task.ID] = o.State.String(); o.State == cluster.Completed {
				lines[o.Task.ID] = fmt.Sprintf("%v %v-%v", o.Shares, o.Start.Seconds(), o.Finish.Seconds())
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	if w.meddle != nil {
		w.meddle(e, c)
	}
	result, err := c.Run(t.Context(), 0)
	if err != nil {
		t.Fatalf("%T: %v", s, err)
	}
	return lines, result
}

// randomWorld has few distinct values, so that ties are common.
func randomWorld(r *rand.Rand, spanning bool) (w world) {
	speeds, exact, memory := 1+r.IntN(3), r.IntN(2) == 0, r.IntN(2)
	for range 1 + r.IntN(9) {
		w.Hosts = append(w.Hosts, cluster.Host{Hardware: cluster.Hardware{
			Cores: workloads.Cores(1+r.IntN(4)) * workloads.Core, MIPS: float64(int(500) << r.IntN(speeds)), Memory: workloads.Bytes(4 + r.IntN(12)),
		}})
	}
	var arrival engine.Time
	for range 70 {
		arrival += engine.Time(r.IntN(4)/3*r.IntN(9)) * engine.Second
		t := workloads.Task{Arrival: arrival, Length: float64(1000 * r.IntN(15))}
		t.Need = workloads.Resources{Cores: workloads.Cores(1+r.IntN(6)) * workloads.Core / 2, Memory: workloads.Bytes(memory * r.IntN(8))}
		if t.Spans = spanning && r.IntN(3) > 0; t.Spans {
			t.Need.Cores = workloads.Cores(1+r.IntN(8)) * workloads.Core
		}
		if t.Estimate = t.Length; !exact {
			t.Estimate += float64(1000 * r.IntN(10))
		}
		w.tasks = append(w.tasks, t)
	}
	return w
}

func TestSchedulersAgreeWithTheirNaiveDefinitions(t *testing.T) {
	for seed := range uint64(400) {
		naive := map[string]cluster.Scheduler{"fcfs": &naiveQueue{}, "sjf": &naiveQueue{shortestFirst: true}, "easy": &naiveQueue{backfill: true}}
		spanning := seed%2 == 0
		if !spanning {
			naive["olb"], naive["met"] = &naiveMapper{goal: cluster.EarliestStart}, &naiveMapper{goal: cluster.ShortestRun}
			for name, sign := range map[string]engine.Time{"mct": 0, "min-min": 1, "max-min": -1} {
				naive[name] = &naiveMapper{goal: cluster.EarliestFinish, sign: sign}
			}
		}
		w := randomWorld(rand.New(rand.NewPCG(seed, 0)), spanning)
		for name, slow := range naive {
			got, _ := w.schedule(t, all()[name])
			want, _ := w.schedule(t, slow)
			for i := range want {
				if got[i] != want[i] {
					t.Fatalf("seed %d, %s: task %d ran %s, want %s", seed, name, i, got[i], want[i])
				}
			}
		}
	}
}

// Searches remember what they have learnt only once they grow costly, which takes many full machines.
func TestMappersAgreeWithTheirDefinitionsOnAFullCluster(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	w := world{Platform: hosts(7, slices.Repeat([]float64{1000, 1000, 2000}, 60)...)}
	for i := range 2500 {
		w.tasks = append(w.tasks, job(float64(i/100), float64(1+r.IntN(300)), 0, 1+r.IntN(7)))
	}
	for name, goal := range map[string]cluster.Goal{"olb": cluster.EarliestStart, "mct": cluster.EarliestFinish} {
		got, _ := w.schedule(t, all()[name])
		if want, _ := w.schedule(t, &naiveMapper{goal: goal}); !slices.Equal(got, want) {
			t.Errorf("%s differs from its definition", name)
		}
	}
}

func randomSleep(r *rand.Rand) *cluster.Sleep {
	seconds := func() engine.Time { return engine.Time(r.IntN(4)) * engine.Second }
	return &cluster.Sleep{After: seconds(), Down: seconds(), Up: seconds(), Watts: 1, DownWatts: 20, UpWatts: 50}
}

type forecaster struct{ predicted map[int32]string }

func (f forecaster) Schedule(v *cluster.View) {
	for _, id := range v.Arrived() {
		best, _ := v.Best(v.Task(id), cluster.EarliestFinish)
		f.predicted[v.Task(id).ID] = fmt.Sprintf("%v %v-%v", best.Shares, best.Start.Seconds(), best.Finish.Seconds())
		v.Enqueue(id, best.Shares...)
	}
}

func TestForecastsComeTrueForTasksThatSpanToo(t *testing.T) {
	for seed := range uint64(200) {
		f := forecaster{map[int32]string{}}
		r := rand.New(rand.NewPCG(seed, 0))
		w := randomWorld(r, true)
		for i := 0; i < len(w.Hosts) && seed%2 == 0; i++ {
			w.Hosts[i].Sleep = randomSleep(r)
		}
		got, _ := w.schedule(t, f)
		for id, want := range f.predicted {
			if got[id] != want {
				t.Fatalf("seed %d: task %d ran %s, but was forecast %s", seed, id, got[id], want)
			}
		}
	}
}

func TestNoSchedulerLosesATaskWhileMachinesComeAndGo(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		w := randomWorld(r, true)
		w.placer = []cluster.Placer{placement.FirstFit(), placement.BestFit(), placement.WorstFit()}[r.IntN(3)]
		seconds := func() engine.Time { return engine.Time(r.IntN(3)*r.IntN(30)) * engine.Second }
		machines := len(w.Hosts)
		for i := range w.tasks {
			w.tasks[i].Standing = r.IntN(10) == 0
		}
		for i := range w.Hosts {
			w.Hosts[i].Sharing = cluster.Sharing(r.IntN(2))
			if seed%3 > 0 {
				w.VMs = append(w.VMs, cluster.VM{Hardware: w.Hosts[i].Hardware, Start: seconds(), Boot: seconds()})
			}
			if seed%2 == 0 {
				w.Hosts[i].Sleep = randomSleep(r)
			}
			w.Hosts[i].Overcommit, w.Hosts[i].Power = 3, cluster.Power{10, 30, 35}
		}
		w.meddle = func(e *engine.Engine, c *cluster.Cluster) {
			r = rand.New(rand.NewPCG(seed, 2))
			for range 4 {
				id, at := cluster.MachineID(r.IntN(machines)), seconds()
				e.At(at, engine.Failure, []func(){
					func() { c.Release(id) }, func() { c.SetSpeed(id, 0.3) }, func() { c.SetHostSpeed(int(id), 0.6) }, func() { c.Pause(id) },
				}[r.IntN(4)])
				e.At(at+seconds(), engine.Failure, func() { c.Resume(id) })
			}
		}
		schedulers := all()
		schedulers["periodic"] = MaxMin(BatchOptions{Period: 7 * engine.Second})
		quick := search.Options{Period: 7 * engine.Second, Weights: search.Weights{Time: 1, Energy: 1}, Evaluations: 6}
		schedulers["cs-pso"] = search.CSPSO(search.CSPSOOptions{Options: quick, Swarm: search.DefaultSwarm()})
		pools := hgt.Flat("random", 3)
		pools.Particles, pools.Iterations = 2, 2
		schedulers["pools"], _ = hgt.New(pools, nil)
		for name, s := range schedulers {
			if _, result := w.schedule(t, s); result.Tasks[cluster.Failed] > 0 || result.Reasons["rejected: the scheduler refused it"] > 0 {
				t.Fatalf("seed %d, %s: %v", seed, name, result.Reasons)
			}
		}
	}
}

func hosts(cores int, mips ...float64) (p cluster.Platform) {
	for _, m := range mips {
		p.Hosts = append(p.Hosts, cluster.Host{Hardware: cluster.Hardware{Cores: workloads.Cores(cores) * workloads.Core, MIPS: m}})
	}
	return p
}

func job(arrival, seconds, estimate float64, cores int) workloads.Task {
	return workloads.Task{
		Arrival: engine.Seconds(arrival), Length: 1000 * seconds, Estimate: 1000 * estimate, Spans: true,
		Need: workloads.Resources{Cores: workloads.Cores(cores) * workloads.Core},
	}
}

func TestSchedulesWorkedOutByHand(t *testing.T) {
	unequal := world{Platform: hosts(1, 1000, 2000), tasks: []workloads.Task{job(0, 4, 4, 1), job(0, 2, 2, 1), job(0, 12, 12, 1)}}
	blocked := world{Platform: hosts(4, 1000), tasks: []workloads.Task{job(0, 10, 10, 3), job(1, 5, 5, 4), job(2, 3, 20, 1)}}
	shared := world{Platform: hosts(1, 1000, 1000), tasks: slices.Repeat([]workloads.Task{job(0, 1, 1, 1)}, 4)}
	shared.Hosts[0].Sharing, shared.Hosts[1].Sharing = cluster.TimeShared, cluster.TimeShared
	wide := world{Platform: hosts(2, 1000, 1000, 1000), tasks: []workloads.Task{job(0, 1, 1, 1), job(0, 2, 2, 5), job(0, 1, 1, 1)}}
	standing := world{Platform: hosts(1, 1000), tasks: []workloads.Task{job(0, 1, 1, 1), job(0, 9, 9, 1), job(0, 9, 9, 1)}}
	standing.tasks[1].Standing, standing.tasks[2].Standing = true, true
	for name, c := range map[string]struct {
		world
		cluster.Scheduler
		want string
	}{
		"round-robin":              {unequal, RoundRobin(), "[[{0 1}] 0-4 [{1 1}] 0-1 [{0 1}] 4-16]"},
		"olb":                      {unequal, OLB(), "[[{0 1}] 0-4 [{1 1}] 0-1 [{1 1}] 1-7]"},
		"met":                      {unequal, MET(), "[[{1 1}] 0-2 [{1 1}] 2-3 [{1 1}] 3-9]"},
		"mct":                      {unequal, MCT(), "[[{1 1}] 0-2 [{0 1}] 0-2 [{1 1}] 2-8]"},
		"min-min":                  {unequal, MinMin(BatchOptions{}), "[[{1 1}] 1-3 [{1 1}] 0-1 [{1 1}] 3-9]"},
		"max-min":                  {unequal, MaxMin(BatchOptions{}), "[[{0 1}] 0-4 [{0 1}] 4-6 [{1 1}] 0-6]"},
		"a period":                 {blocked, MinMin(BatchOptions{Period: 20 * engine.Second}), "[[{0 3}] 0-10 [{0 4}] 23-28 [{0 1}] 20-23]"},
		"easy trusts the estimate": {blocked, EASY(QueueOptions{}), "[[{0 3}] 0-10 [{0 4}] 10-15 [{0 1}] 15-18]"},
		"easy with true lengths":   {blocked, EASY(QueueOptions{TrueLengths: true}), "[[{0 3}] 0-10 [{0 4}] 10-15 [{0 1}] 2-5]"},
		"sjf with true lengths":    {blocked, SJF(QueueOptions{TrueLengths: true}), "[[{0 3}] 0-10 [{0 4}] 10-15 [{0 1}] 2-5]"},
		"standing load goes first": {standing, SJF(QueueOptions{}), "[[{0 1}] 9-10 [{0 1}] 0-9 rejected]"},
		"the least crowded":        {shared, FCFS(), "[[{0 1}] 0-2 [{1 1}] 0-2 [{0 1}] 0-2 [{1 1}] 0-2]"},
		"round-robin spans":        {wide, RoundRobin(), "[[{0 1}] 0-1 [{1 2} {2 2} {0 1}] 0-2 [{2 1}] 2-3]"},
	} {
		if got, _ := c.schedule(t, c.Scheduler); fmt.Sprint(got) != c.want {
			t.Errorf("%s gave %v, want %s", name, got, c.want)
		}
	}
}

func TestThePlacerPicksTheHostOfATask(t *testing.T) {
	w := world{Platform: hosts(2, 1000, 1000, 1000), tasks: []workloads.Task{job(0, 1, 1, 1)}}
	w.Hosts[1].Cores, w.Hosts[2].Cores = workloads.Core, 3*workloads.Core
	for want, placer := range []cluster.Placer{placement.FirstFit(), placement.BestFit(), placement.WorstFit()} {
		w.placer = placer
		if got, _ := w.schedule(t, FCFS()); got[0] != fmt.Sprintf("[{%d 1}] 0-1", want) {
			t.Errorf("placer %d gave %v", want, got)
		}
	}
}
