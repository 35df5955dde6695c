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

func (s *search) run() bool {
	s.best = noScore()
	s.visit(1, s.bound(1))
	return s.best != noScore()
}

func (s *search) visit(node int, bound score) {
	for bound.beats(s.best) {
		if node >= len(s.tree.nodes)/2 {
			if exact := s.exact(&s.tree.nodes[node], bound); exact.beats(s.best) {
				s.best = exact
			}
			return
		}
		node *= 2
		first, second := s.bound(node), s.bound(node+1)
		if second.beats(first) {
			first, second, node = second, first, node+1
		}
		s.visit(node, first)
		node, bound = node^1, second
	}
}

// bound is a score that no machine below the node beats.
func (s *search) bound(node int) score {
	b := &s.tree.nodes[node]
	switch {
	case !b.size.Covers(s.least):
		return noScore()
	case s.goal&EarliestStart == 0:
		return s.score(b, 0)
	case b.free.Covers(s.least):
		return s.score(b, max(s.now, b.opens))
	}
	return s.score(b, max(s.now, b.frees))
}

func (s *search) exact(leaf *branch, bound score) score {
	if s.goal&EarliestStart == 0 {
		return bound
	}
	return s.score(leaf, s.outlooks[leaf.machine].start(s.now, s.task.Part(min(s.missing, s.task.Fit(leaf.size)))))
}

func (s *search) score(b *branch, start engine.Time) score {
	if s.goal&ShortestRun != 0 && b.speed != s.speed {
		s.speed, s.takes = b.speed, duration(s.task.Length, b.speed)
	}
	return score{start.Add(s.takes), b.machine}
}
