package cluster

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A branch holds the best of each thing that the machines below it offer, which bounds what any of them can do.
type branch struct {
	opens, frees engine.Time // frees is when more than free is first available
	delay        engine.Time
	free, size   workloads.Resources
	speed        float64
	machine      MachineID // the lowest
}

func closedBranch() branch {
	return branch{opens: engine.Horizon, frees: engine.Horizon, delay: engine.Horizon, machine: math.MaxInt32}
}

func (f *forecast) leaf(id MachineID) branch {
	o := &f.outlooks[id]
	if o.speed == 0 {
		return closedBranch()
	}
	b := branch{o.opens, engine.Horizon, o.delay, o.free, f.cluster.machines[id].size, o.speed, id}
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

	// On a full cluster the branches bound little. But a booking only makes starts later, so what one search has
	// learnt about each node holds for the next task with that need, until some outlook is rebuilt.
	learnt map[workloads.Resources][]engine.Time
}

const (
	costlySearch = 48      // nodes visited
	mostLearnt   = 8 << 20 // times, over all needs
)

func (t *outlookTree) startLearning(need workloads.Resources) {
	if t.learnt == nil || (len(t.learnt)+1)*len(t.nodes) > mostLearnt {
		t.learnt = map[workloads.Resources][]engine.Time{}
	}
	if _, seen := t.learnt[need]; seen {
		t.learnt[need] = make([]engine.Time, len(t.nodes))
	} else {
		t.learnt[need] = nil // a need that never comes again is not worth the memory
	}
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
	leaves := 1 << bits.Len(uint(max(1, len(order))-1))
	t := &outlookTree{nodes: slices.Repeat([]branch{closedBranch()}, 2*leaves), leafOf: make([]int32, len(order))}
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
	joined := branch{min(a.opens, b.opens), min(a.frees, b.frees), min(a.delay, b.delay), a.free.Max(b.free), a.size.Max(b.size), a.speed, min(a.machine, b.machine)}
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
	tied    *node               // nil unless the task has data to fetch
	soonest engine.Time         // when a machine that has none of that could have it all

	best    score
	learnt  []engine.Time
	visited int

	speed float64 // the last one met, since most machines share theirs with many others
	takes engine.Time
}

type score struct {
	value   engine.Time
	machine MachineID
}

func noScore() score { return score{math.MaxInt64, math.MaxInt32} }

func (a score) beats(b score) bool {
	return a.value < b.value || a.value == b.value && a.machine < b.machine
}

// tie makes the search allow for a task's data, which cannot arrive before it has left its parents' hosts.
func (s *search) tie(n *node) {
	s.tied = n
	for _, d := range n.parents() {
		if p := n.relative(d.Parent); p.progress == done {
			s.soonest = max(s.soonest, s.now.Add(s.cluster.fabric.addresses[p.machine].Leave(d.Data)))
		}
	}
}

// tryHolders begins with the machines that have some of the data on their host, for which the bounds do not hold.
func (s *search) tryHolders() {
	s.tryTied(s.tied.machine)
	for _, d := range s.tied.parents() {
		p := s.tied.relative(d.Parent)
		if p.progress != done {
			continue
		}
		s.tryTied(p.machine)
		if h := s.cluster.machines[p.machine].host; h != nil {
			for _, m := range h.vms {
				s.tryTied(m.id)
			}
		}
	}
}

func (s *search) tryTied(id MachineID) {
	if id == noMachine || s.outlooks[id].speed == 0 || !s.cluster.machines[id].size.Covers(s.least) {
		return
	}
	if exact := (score{s.goal.of(s.predictLinked(s.task, s.tied, s.cluster.machines[id])), id}); exact.beats(s.best) {
		s.best = exact
	}
}

func (s *search) run() bool {
	s.best, s.visited = noScore(), 0
	learns := s.least == s.task.Need && s.tied == nil
	if learns {
		s.learnt = s.tree.learnt[s.least]
	} else if s.tied != nil {
		s.tryHolders()
	}
	s.visit(1, s.bound(1))
	if s.learnt == nil && s.visited > costlySearch && learns {
		s.tree.startLearning(s.least)
	}
	return s.best != noScore()
}

func (s *search) visit(node int, bound score) {
	if !bound.beats(s.best) {
		return
	}
	s.visited++
	if node >= len(s.tree.nodes)/2 {
		s.visitLeaf(node, bound)
		return
	}
	left, right := 2*node, 2*node+1
	if first, second := s.bound(left), s.bound(right); second.beats(first) {
		s.visit(right, second)
		s.visit(left, first)
	} else {
		s.visit(left, first)
		s.visit(right, second)
	}
	if s.learnt != nil {
		s.learnt[node] = min(s.start(left), s.start(right))
	}
}

func (s *search) visitLeaf(node int, exact score) {
	if leaf := &s.tree.nodes[node]; s.tied != nil {
		s.tryTied(leaf.machine)
		return
	} else if s.goal&EarliestStart != 0 {
		need := s.task.Part(min(s.missing, s.task.Fit(leaf.size)))
		start := s.outlooks[leaf.machine].start(s.now+leaf.delay, need)
		if exact = s.score(leaf, start); s.learnt != nil {
			s.learnt[node] = start
		}
	}
	if exact.beats(s.best) {
		s.best = exact
	}
}

// start is a time before which no machine below the node could start the task.
func (s *search) start(node int) engine.Time {
	b := &s.tree.nodes[node]
	start := b.frees
	if b.free.Covers(s.least) {
		start = b.opens
	} else if !b.size.Covers(s.least) {
		return engine.Horizon
	}
	if s.learnt != nil {
		start = max(start, s.learnt[node])
	}
	return max(start, s.now.Add(b.delay), s.soonest)
}

// bound is a score that no machine below the node beats.
func (s *search) bound(node int) score {
	switch b := &s.tree.nodes[node]; {
	case !b.size.Covers(s.least):
		return noScore()
	case s.goal&EarliestStart == 0:
		return s.score(b, 0)
	default:
		return s.score(b, s.start(node))
	}
}

func (s *search) score(b *branch, start engine.Time) score {
	if s.goal&ShortestRun != 0 && b.speed != s.speed {
		s.speed, s.takes = b.speed, duration(s.task.Length, b.speed)
	}
	return score{start.Add(s.takes), b.machine}
}
