package cluster

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Goal is what View.Best makes as small as it can.
type Goal uint8

// The goals. A finish is a start plus a run.
const (
	EarliestStart Goal = 1 << iota
	ShortestRun
	EarliestFinish = EarliestStart | ShortestRun
)

// A Forecast says when a task would run if it were given to Enqueue now.
//
// It uses true lengths, and is exact while machines keep their pace. Time sharing, contention and changes of speed
// make it an estimate, which is renewed from the real state whenever they have touched an eighth of a machine's tasks.
type Forecast struct {
	Shares        []Share
	Start, Finish engine.Time
}

// Forecast predicts a task's run on the given machines. Both times are engine.Horizon if one cannot take it.
func (v *View) Forecast(t workloads.Task, on ...Share) Forecast {
	s := v.cluster.forecast().predict(&t, on)
	return Forecast{on, s.start, s.finish}
}

// Best finds the machine whose queue serves the goal best, the lowest-numbered on a tie, or reports that none can
// take the task now. A task that spans, and is too wide for any one machine, fills the best machines in turn.
func (v *View) Best(t workloads.Task, goal Goal) (Forecast, bool) {
	c := v.cluster
	f := c.forecast()
	s := search{forecast: f, tree: f.treeFor(goal), goal: goal, now: v.Now(), task: &t, missing: t.Need.Cores, least: t.Need}
	if t.Spans && !c.sizes.holdsOnOne(t.Need) {
		s.least = t.Part(workloads.Core)
	}
	f.shares = f.shares[:0]
	for s.missing > 0 && s.run() {
		cores := min(s.missing, t.Fit(c.machines[s.best.machine].size))
		f.shares = append(f.shares, Share{s.best.machine, cores})
		if s.missing -= cores; s.missing > 0 {
			s.tree.set(s.best.machine, closedBranch())
		}
	}
	if len(f.shares) > 1 || s.missing > 0 {
		for _, share := range f.shares {
			f.publish(share.Machine)
		}
	}
	if s.missing > 0 {
		return Forecast{}, false
	}
	run := f.predict(&t, f.shares)
	return Forecast{f.shares, run.start, run.finish}, true
}

type forecast struct {
	cluster  *Cluster
	outlooks []outlook
	trees    [2]*outlookTree // by number, by speed
	shares   []Share
}

func (c *Cluster) forecast() *forecast {
	x := &c.index
	if c.syncIndex(); x.forecast == nil {
		x.inUse, x.forecast = true, &forecast{cluster: c, outlooks: make([]outlook, len(c.machines))}
		for i, m := range c.machines {
			x.forecast.outlooks[i].rebuild(m)
		}
	}
	return x.forecast
}

func (m *machine) surprise() { m.surprises = min(m.surprises, math.MaxInt32-1) + 1 }

func (f *forecast) update(m *machine) {
	if int(m.id) >= len(f.outlooks) {
		f.outlooks = append(f.outlooks, make([]outlook, len(f.cluster.machines)-len(f.outlooks))...)
		f.trees = [2]*outlookTree{}
	}
	o := &f.outlooks[m.id]
	now := f.cluster.engine.Now()
	switch {
	case m.surprises > 0 && int(m.surprises) >= (len(m.running)+int(m.queued))/8:
		o.rebuild(m)
	case len(o.ends) > 0 && o.ends[0].at <= now:
		o.moveTo(now)
	default:
		return
	}
	f.publish(m.id)
}

func (f *forecast) predict(t *workloads.Task, on []Share) (s span) {
	now, takes := f.cluster.engine.Now(), engine.Time(0)
	for _, share := range on {
		o := &f.outlooks[share.Machine]
		if o.speed == 0 {
			return span{engine.Horizon, engine.Horizon}
		}
		s.start, takes = max(s.start, o.start(now, share.need(t))), max(takes, duration(t.Length, o.speed))
	}
	s.finish = s.start.Add(takes)
	return s
}

func (f *forecast) book(t *workloads.Task, on []Share) span {
	s := f.predict(t, on)
	if s.start == engine.Horizon {
		return span{} // a paused machine's outlook is rebuilt when it resumes
	}
	for _, share := range on {
		f.outlooks[share.Machine].book(s, share.need(t))
		f.publish(share.Machine)
	}
	return s
}

func (f *forecast) publish(id MachineID) {
	for _, tree := range f.trees {
		if tree != nil {
			tree.set(id, f.leaf(id))
		}
	}
}

// A branch holds the best of each thing that the machines below it offer, which bounds what any of them can do.
type branch struct {
	opens, frees engine.Time // frees is when more than free is first available
	free, size   workloads.Resources
	speed        float64
	machine      MachineID // the lowest
}

func closedBranch() branch {
	return branch{opens: engine.Horizon, frees: engine.Horizon, machine: math.MaxInt32}
}

func (f *forecast) leaf(id MachineID) branch {
	o := &f.outlooks[id]
	if o.speed == 0 {
		return closedBranch()
	}
	b := branch{o.opens, engine.Horizon, o.free, f.cluster.machines[id].size, o.speed, id}
	if len(o.ends) > 0 {
		b.frees = o.ends[0].at
	}
	if o.free.Cores <= 0 {
		b.opens = b.frees // every task needs some of a core
	}
	return b
}

// An outlookTree has its root at 1, and the machines in its second half.
type outlookTree struct {
	nodes  []branch
	leafOf []int32
}

// treeFor orders the machines so that neighbours are alike in what breaks a goal's ties: speed, or number.
func (f *forecast) treeFor(goal Goal) *outlookTree {
	slot := &f.trees[goal&ShortestRun/ShortestRun]
	if *slot != nil {
		return *slot
	}
	order := slices.Clone(f.cluster.machines)
	if goal&ShortestRun != 0 {
		slices.SortFunc(order, func(a, b *machine) int { return cmp.Or(cmp.Compare(b.mips, a.mips), cmp.Compare(a.id, b.id)) })
	}
	leaves := 1 << bits.Len(uint(len(order)-1))
	t := &outlookTree{slices.Repeat([]branch{closedBranch()}, 2*leaves), make([]int32, len(order))}
	for i, m := range order {
		t.nodes[leaves+i], t.leafOf[m.id] = f.leaf(m.id), int32(leaves+i)
	}
	for node := leaves - 1; node > 0; node-- {
		t.join(node)
	}
	*slot = t
	return t
}

func (t *outlookTree) join(node int) (changed bool) {
	a, b := &t.nodes[2*node], &t.nodes[2*node+1]
	joined := branch{min(a.opens, b.opens), min(a.frees, b.frees), a.free.Max(b.free), a.size.Max(b.size), a.speed, min(a.machine, b.machine)}
	if b.speed > a.speed {
		joined.speed = b.speed
	}
	changed, t.nodes[node] = joined != t.nodes[node], joined
	return changed
}

func (t *outlookTree) set(id MachineID, b branch) {
	node := int(t.leafOf[id])
	t.nodes[node] = b
	for node /= 2; node > 0 && t.join(node); node /= 2 {
	}
}

// A search is branch and bound over an outlookTree.
type search struct {
	*forecast
	tree    *outlookTree
	goal    Goal
	now     engine.Time
	task    *workloads.Task
	missing workloads.Cores
	least   workloads.Resources // the smallest share worth having
	best    score
}

type score struct {
	value   engine.Time
	machine MachineID
}

func noScore() score { return score{math.MaxInt64, math.MaxInt32} }

func (a score) beats(b score) bool {
	return a.value < b.value || a.value == b.value && a.machine < b.machine
}

func (s *search) run() bool {
	s.best = noScore()
	s.visit(1, s.bound(1))
	return s.best != noScore()
}

func (s *search) visit(node int, bound score) {
	if !bound.beats(s.best) {
		return
	}
	if node >= len(s.tree.nodes)/2 {
		s.best = bound
		return
	}
	if left, right := s.bound(2*node), s.bound(2*node+1); right.beats(left) {
		s.visit(2*node+1, right)
		s.visit(2*node, left)
	} else {
		s.visit(2*node, left)
		s.visit(2*node+1, right)
	}
}

// bound is a score that no machine below the node beats, and the exact score at a leaf.
func (s *search) bound(node int) score {
	b := &s.tree.nodes[node]
	if !b.size.Covers(s.least) {
		return noScore()
	}
	var value engine.Time
	switch {
	case s.goal&EarliestStart == 0:
	case node >= len(s.tree.nodes)/2:
		value = s.outlooks[b.machine].start(s.now, s.task.Part(min(s.missing, s.task.Fit(b.size))))
	case b.free.Covers(s.least):
		value = max(s.now, b.opens)
	default:
		value = max(s.now, b.frees)
	}
	if s.goal&ShortestRun != 0 {
		value = value.Add(duration(s.task.Length, b.speed))
	}
	return score{value, b.machine}
}
