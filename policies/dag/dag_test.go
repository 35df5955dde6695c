package dag

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/dispatch"
	"github.com/virga/virga/workloads"
)

// checkSchedule looks at the outcomes alone: children follow parents, and no machine runs more than it has cores for.
func (tr *trial) checkSchedule(outcomes map[int32]cluster.Outcome, exclusive bool) error {
	find := tr.series.Finder()
	for id := range int32(len(outcomes)) {
		o := outcomes[id]
		w, first := find(o.Task)
		if o.State != cluster.Completed {
			return fmt.Errorf("task %d is %v: %s", id, o.State, o.Reason)
		}
		on := o.Shares[0].Machine
		for _, d := range w.Parents(id - first) {
			parent := outcomes[first+d.Parent]
			if from := parent.Shares[0].Machine; from != on {
				parent.Finish += engine.Seconds(float64(d.Data) / min(tr.VMs[from].Bandwidth, tr.VMs[on].Bandwidth))
			}
			if o.Start < parent.Finish-engine.Microsecond {
				return fmt.Errorf("task %d starts at %v, before its data at %v", id, o.Start, parent.Finish)
			}
		}
		held := o.Task.Need.Cores
		for other, beside := range outcomes {
			if other != id && beside.Shares[0].Machine == on && beside.Start <= o.Start && o.Start < beside.Finish && (beside.Start < o.Start || o.Start < o.Finish) {
				held += beside.Task.Need.Cores
			}
		}
		if exclusive && held > tr.VMs[on].Cores {
			return fmt.Errorf("task %d starts on a full machine", id)
		}
	}
	return nil
}

func TestTheRunEqualsThePlan(t *testing.T) {
	for seed := range uint64(300) {
		tr := randomTrial(seed, shape{tasks: 30, machines: 5, cores: 1 + int(seed%3), workflows: 1 + int(seed%4)})
		for name, s := range planners() {
			result, outcomes, err := tr.simulate(t.Context(), s)
			if err = cmp.Or(err, tr.checkSchedule(outcomes, true)); err != nil {
				t.Fatalf("seed %d, %s: %v", seed, name, err)
			}
			own, ok := s.(*scheduler)
			if !ok {
				own = s.(*learntScheduler).scheduler
			}
			if own.planned != result.Makespan || own.drift > 0 || own.live > len(outcomes) {
				t.Fatalf("seed %d: %s planned %v and took %v, with %d tasks off their times", seed, name, own.planned, result.Makespan, own.drift)
			}
		}
	}
}

func TestEveryPolicyFinishesWorkflowsWhateverGetsInTheWay(t *testing.T) {
	for seed := range uint64(200) {
		tr := randomTrial(seed, shape{tasks: 25, machines: 5, cores: 1 + int(seed%3), workflows: 4})
		tr.Network.Contention = true
		tr.noise = func(t *workloads.Task) float64 { return []float64{0.3, 1, 2.5}[(t.ID+int32(seed))%3] }
		tr.VMs[len(tr.VMs)-1].Boot, tr.VMs[len(tr.VMs)/2].Start = 20*engine.Second, engine.Time(seed%2*30)*engine.Second
		tr.events = func(e *engine.Engine, c *cluster.Cluster) {
			r := rand.New(rand.NewPCG(seed, 1))
			for range 4 {
				at, m := engine.Time(r.IntN(200))*engine.Second, cluster.MachineID(r.IntN(len(tr.VMs)))
				switch r.IntN(3) {
				case 0:
					e.At(at, engine.Failure, func() { c.Pause(m) })
					e.At(at+40*engine.Second, engine.Failure, func() { c.Resume(m) })
				case 1:
					e.At(at, engine.Failure, func() { c.SetSpeed(m, 0.5) })
				default:
					if m > 0 { // the first can hold every task
						e.At(at, engine.Failure, func() { c.Release(m) })
					}
				}
			}
		}
		all := planners()
		for name, s := range map[string]cluster.Scheduler{
			"fcfs": dispatch.FCFS(), "sjf": dispatch.SJF(dispatch.QueueOptions{}), "easy": dispatch.EASY(dispatch.QueueOptions{}), "round-robin": dispatch.RoundRobin(),
			"olb": dispatch.OLB(), "met": dispatch.MET(), "mct": dispatch.MCT(), "min-min": dispatch.MinMin(dispatch.BatchOptions{}),
			"max-min": dispatch.MaxMin(dispatch.BatchOptions{Period: 7 * engine.Second}),
		} {
			all["task policy "+name] = s
		}
		for name, s := range all {
			_, outcomes, err := tr.simulate(t.Context(), s)
			if err = cmp.Or(err, tr.checkSchedule(outcomes, !strings.HasPrefix(name, "task policy"))); err != nil {
				t.Fatalf("seed %d, %s: %v", seed, name, err)
			}
		}
	}
}

func TestWhenTheOnlyMachineThatFitsIsReleased(t *testing.T) {
	for seed := range uint64(100) {
		tr := randomTrial(seed, shape{tasks: 25, machines: 4, cores: 3, workflows: 3})
		tr.events = func(e *engine.Engine, c *cluster.Cluster) {
			e.At(engine.Time(seed)*engine.Second, engine.Failure, func() { c.Release(0) })
		}
		result, _, err := tr.simulate(t.Context(), HEFT(Options{true}))
		for reason := range result.Reasons {
			if !strings.HasPrefix(reason, "rejected: ") && !strings.Contains(reason, "depends on") {
				err = errors.New(reason)
			}
		}
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func TestCalendarsAgreeWithAScan(t *testing.T) {
	type booked struct {
		from, to engine.Time
		cores    workloads.Cores
	}
	for seed := range uint64(400) {
		r, size := rand.New(rand.NewPCG(seed, 0)), workloads.Cores(1+seed%3)
		var c calendar
		var all []booked
		// A task that takes no time is in the way only of one that runs across it.
		fits := func(b booked) bool {
			for at := 2 * b.from; at < max(2*b.to, 2*b.from+1); at++ {
				held := b.cores
				for _, o := range all {
					if 2*o.from < at && at < 2*o.to || 2*o.from == at && at > 2*b.from && (o.to > o.from || size == 1) {
						held += o.cores
					}
				}
				if held > size {
					return false
				}
			}
			return true
		}
		c.clear(0, workloads.Resources{Cores: size})
		for range 60 {
			ready, takes, need := engine.Time(r.IntN(200)), engine.Time(r.IntN(8)+min(1, int(size-1))), 1+workloads.Cores(r.IntN(int(size)))
			want := booked{ready, ready + takes, need}
			for !fits(want) {
				want.from, want.to = want.from+1, want.to+1
			}
			if got := c.earliest(ready, takes, workloads.Resources{Cores: need}); got != want.from {
				t.Fatalf("seed %d: from %d, want %v, not %d, among %v", seed, ready, want, got, all)
			}
			c.book(want.from, want.to, workloads.Resources{Cores: need})
			all = append(all, want)
		}
	}
}

func TestOptimisticCostsFollowTheirDefinition(t *testing.T) {
	for seed := range uint64(100) {
		p := randomTrial(seed, shape{tasks: 30, machines: 6, cores: 2, workflows: 1}).problem(t)
		costs, m := p.optimisticCosts(), len(p.machines)
		for i, got := range costs {
			var want engine.Time
			for _, d := range p.Children(int32(i / m)) {
				least := never
				for q := range m {
					least = min(least, p.transfer(d.Data, i%m, q).Add(p.row(p.times, d.Child)[q]).Add(p.row(costs, d.Child)[q]))
				}
				want = max(want, least)
			}
			if got != want {
				t.Fatalf("seed %d: cost %d is %v, want %v", seed, i, got, want)
			}
		}
	}
}

func TestMoreSearchGivesShorterPlans(t *testing.T) {
	var sums [3]engine.Time
	for seed := range uint64(20) {
		p := family(int(seed)).problem(t)
		restarted, _ := restarts(t.Context(), p, engine.Stream(seed, ""), 20)
		annealed, _ := AnnealingOptions{Restarts: 20, Moves: 3000, Reorder: true}.anneal(t.Context(), p, engine.Stream(seed, ""))
		ends := []engine.Time{annealed.end, restarted.end, min(heft(p).end, heftWithOCT(p).end)}
		if !slices.IsSorted(ends) {
			t.Errorf("seed %d: annealing, restarts and their start give %v", seed, ends)
		}
		for i, end := range ends {
			sums[i] += end
		}
	}
	if float64(sums[0]) > 0.99*float64(sums[1]) || float64(sums[1]) > 0.99*float64(sums[2]) {
		t.Errorf("the sums are %v", sums)
	}
}
