package cluster

import (
	"math"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A forecaster keeps an outlook for each machine, and finds the best machine for a task.
type forecaster struct {
	engine       *engine.Engine
	fleet        *fleet
	dependencies *dependencies

	outlooks    []outlook       // by machine
	gpuOutlooks []outlook       // by machine; nil without GPUs
	trees       [2]*outlookTree // by treeOrder; each is nil until a search needs it
	chosen      []Share         // the answer to the last call of View.Best

	searchesWithData uint64   // so far
	lastTriedIn      []uint64 // by machine, the last of those searches that has scored it
}

func newForecaster(e *engine.Engine, machines *fleet, d *dependencies) *forecaster {
	f := &forecaster{engine: e, fleet: machines, dependencies: d, outlooks: make([]outlook, len(machines.machines))}
	for _, m := range machines.machines {
		f.rebuild(m)
	}
	return f
}

// noteDeviation counts a change to the machine that its outlook could not have foreseen.
func (m *machine) noteDeviation() { m.deviations++ }

// invalidateForecast has the machine's outlook rebuilt before it is next used.
func (m *machine) invalidateForecast() { m.deviations = math.MaxInt64 / 2 }

// needsNewOutlook spreads the cost of a rebuild, which is linear in the machine's tasks, over many deviations.
func (m *machine) needsNewOutlook() bool {
	const tasksPerDeviation = 8
	return m.deviations > 0 && m.deviations >= (int64(len(m.running))+int64(m.queued))/tasksPerDeviation
}

// update brings the outlook of a machine that has changed up to date.
func (f *forecaster) update(m *machine) {
	if int(m.id) >= len(f.outlooks) {
		f.outlooks = extendTo(f.outlooks, len(f.fleet.machines))
		clear(f.trees[:])
	}
	o := &f.outlooks[m.id]
	now := f.engine.Now()
	switch {
	case m.needsNewOutlook():
		f.rebuild(m)
		for _, tree := range f.trees {
			if tree != nil {
				tree.forgetStarts()
			}
		}
	case len(o.releases) > 0 && o.releases[0].at <= now:
		o.moveTo(now)
	default:
		return
	}
	f.updateTrees(m.id)
}

// updateTrees copies a machine's outlook into the trees.
func (f *forecaster) updateTrees(id MachineID) {
	for _, tree := range f.trees {
		if tree != nil {
			tree.set(id, f.summaryOf(id))
		}
	}
}

// predict carries out View.Forecast. The shape is nil for a task without GPUs.
func (f *forecaster) predict(t *workloads.Task, shape *gpuShape, on []Share) interval {
	if shape != nil {
		return f.delayForGPUs(f.predict(t, nil, on), shape, on)
	}
	now := f.engine.Now()
	var start, takes engine.Time
	for _, share := range on {
		o := &f.outlooks[share.Machine]
		if o.isClosed() {
			return interval{start: engine.Horizon, finish: engine.Horizon}
		}
		if t.Linked {
			return f.predictLinked(t, f.dependencies.nodeOf(t), f.fleet.machines[share.Machine])
		}
		start = max(start, o.earliestStart(now+o.wakeDelay, share.need(t)))
		takes = max(takes, duration(t.Length, o.speed))
	}
	return interval{start: start, finish: start.Add(takes)}
}

// predictLinked is predict for a Linked task, which has one machine and must wait for its data.
func (f *forecaster) predictLinked(t *workloads.Task, n *node, m *machine) interval {
	o := &f.outlooks[m.id]
	notBefore := max(f.dependencies.dataDue(n, m.id), f.engine.Now()+o.wakeDelay)
	start := o.earliestStart(notBefore, t.Need)
	return interval{start: start, finish: start.Add(duration(n.lengthOn(t, m), o.speed))}
}

// book adds a task that is being queued to the outlooks of its machines, and gives its predicted run.
func (f *forecaster) book(t *workloads.Task, shape *gpuShape, on []Share) interval {
	run := f.predict(t, shape, on)
	if run.start == engine.Horizon {
		return interval{} // Some machine is paused. Its outlook is rebuilt when it resumes.
	}
	for _, share := range on {
		f.outlooks[share.Machine].book(run, share.need(t))
		if shape != nil {
			f.gpuOutlooks[share.Machine].book(run, asOutlookNeed(shape.gpusWith(share.Cores)))
		}
		f.updateTrees(share.Machine)
	}
	return run
}

// chooseByScan tries every machine. It serves a task with a run time for each machine, by which no tree can rank them.
func (f *forecaster) chooseByScan(t *workloads.Task, goal Goal) (ok bool) {
	n := f.dependencies.nodeOf(t)
	var least engine.Time
	for id, m := range f.fleet.machines {
		if f.outlooks[id].isClosed() || !m.size.Covers(t.Need) {
			continue
		}
		if value := goal.valueOf(f.predictLinked(t, n, m)); !ok || value < least {
			f.chosen = append(f.chosen[:0], Share{Machine: m.id, Cores: t.Need.Cores})
			least = value
			ok = true
		}
	}
	return ok
}

// chooseBySearch finds one machine for a task, or else several if the task may span and should not wait for one.
func (f *forecaster) chooseBySearch(t *workloads.Task, goal Goal) (ok bool) {
	if !t.Spans {
		return f.chooseShares(t, goal, t.Need)
	}
	if !f.fleet.sizes.HoldsOnOne(t.Need) {
		return f.chooseShares(t, goal, t.Part(workloads.Core))
	}
	if f.chooseShares(t, goal, t.Need) {
		return true
	}
	return f.chooseShares(t, goal, t.Part(workloads.Core)) && !f.fleet.awaited.awaitOne(f.fleet.machines, t.Need)
}

// chooseShares takes the best machine in a tree, again and again, until the task has all its cores.
// It looks only at the machines that can hold leastShare.
func (f *forecaster) chooseShares(t *workloads.Task, goal Goal, leastShare workloads.Resources) (ok bool) {
	s := search{
		forecaster: f, tree: f.treeFor(goal), goal: goal, now: f.engine.Now(),
		task: t, missing: t.Need.Cores, leastShare: leastShare,
	}
	if t.Linked && goal.countsStart() {
		s.allowForData(f.dependencies.nodeOf(t))
	}
	f.chosen = f.chosen[:0]
	for s.missing > 0 && s.findBest() {
		best := s.best.machine
		cores := min(s.missing, t.Fit(f.fleet.machines[best].size))
		f.chosen = append(f.chosen, Share{Machine: best, Cores: cores})
		s.missing -= cores
		if s.missing > 0 {
			s.tree.set(best, closedSummary()) // This hides the machine from the next search.
		}
	}
	if anyHidden := len(f.chosen) > 1 || s.missing > 0; anyHidden {
		for _, share := range f.chosen {
			f.updateTrees(share.Machine)
		}
	}
	return s.missing <= 0
}
