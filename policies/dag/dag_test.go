package dag

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

func planners() map[string]func(*Problem) Plan {
	return map[string]func(*Problem) Plan{"HEFT": HEFT, "CPOP": CPOP, "PEFT": PEFT}
}

// randomProblem has whole seconds, some of them 0, so that ties and exact fits are common.
func randomProblem(r *rand.Rand, tasks, machines, reach int) *Problem {
	p := new(Problem)
	var dependencies []workloads.Dependency
	for child := range tasks {
		for range min(child, r.IntN(4)) {
			parent := child - 1 - r.IntN(min(child, reach))
			dependencies = append(dependencies, workloads.Dependency{Parent: int32(parent), Child: int32(child), Data: workloads.Bytes(4 * r.IntN(9))})
		}
		seconds := r.IntN(12)
		for range machines {
			p.Times = append(p.Times, engine.Time(seconds*(1+r.IntN(3)))*engine.Second)
		}
	}
	for range machines {
		p.Bandwidths = append(p.Bandwidths, float64(int(1)<<r.IntN(3)))
	}
	p.Graph, _ = workloads.NewGraph(tasks, dependencies)
	return p
}

func TestEveryPlanIsFeasible(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		p := randomProblem(r, 1+r.IntN(60), 1+r.IntN(5), 20)
		for name, planner := range planners() {
			plan := planner(p)
			for task, s := range plan.Slots {
				overlaps := func(o Slot) bool { return o.Machine == s.Machine && o.Start < s.Finish && s.Start < o.Finish }
				early := func(d workloads.Dependency) bool {
					return plan.Slots[d.Parent].Finish+p.transfer(d.Data, plan.Slots[d.Parent].Machine, s.Machine) > s.Start
				}
				if s.Finish-s.Start != p.times(int32(task))[s.Machine] || s.Finish > plan.Makespan || plan.Makespan < p.CriticalPath() ||
					slices.ContainsFunc(plan.Slots[:task], overlaps) || slices.ContainsFunc(p.Parents(int32(task)), early) {
					t.Fatalf("seed %d: %s gives task %d the impossible slot %v", seed, name, task, s)
				}
			}
		}
	}
}

func TestCalendarsAgreeWithAScan(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		var c calendar
		var booked []interval
		for range 60 {
			ready, takes := engine.Time(r.IntN(200)), engine.Time(r.IntN(8))
			want := ready
			for slices.ContainsFunc(booked, func(b interval) bool { return b.from < want+takes && want < b.to }) {
				want++
			}
			if got := c.earliest(ready, takes); got != want {
				t.Fatalf("seed %d: %d from %d starts at %d, want %d among %v", seed, takes, ready, got, want, booked)
			}
			c.book(want, want+takes)
			booked = append(booked, interval{want, want + takes})
		}
	}
}

func TestOptimisticCostsFollowTheirDefinition(t *testing.T) {
	for seed := range uint64(100) {
		p := randomProblem(rand.New(rand.NewPCG(seed, 0)), 30, 5, 10)
		costs := p.optimisticCosts()
		for i, got := range costs {
			var want engine.Time
			for _, d := range p.Children(int32(i / 5)) {
				least := engine.Horizon
				for q := range 5 {
					least = min(least, p.transfer(d.Data, i%5, q)+p.times(d.Child)[q]+costs[int(d.Child)*5+q])
				}
				want = max(want, least)
			}
			if got != want {
				t.Fatalf("seed %d: cost %d is %v, want %v", seed, i, got, want)
			}
		}
	}
}

func BenchmarkPlan100000TasksOn100Machines(b *testing.B) {
	p := randomProblem(rand.New(rand.NewPCG(1, 0)), 100_000, 100, 600)
	for name, planner := range planners() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				planner(p)
			}
		})
	}
}
