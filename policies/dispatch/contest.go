package dispatch

import (
	"math/bits"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// A contest finds the class whose first task has the earliest best finish or, for Max-Min, the latest.
//
// A task that needs less and is shorter never finishes later. So each node of a tree over the classes holds an
// imaginary task with the extremes of those below it, whose best finish bounds theirs, and most are never looked at.
type contest struct {
	view    *cluster.View
	latest  bool
	classes []class
	tree    []extreme // the root is at 1, and the second half holds the classes

	winner int
	best   standing
}

type extreme struct {
	need   workloads.Resources
	length float64
	order  int
	odd    bool // some task below spans or is tied, so the imaginary one bounds nothing
	alive  bool
	// Mapping a task only makes finishes later, so for Min-Min the last one found is still a bound.
	finish engine.Time
}

// A standing is lower the better a task's claim to go next.
type standing struct {
	finish engine.Time
	order  int
}

func (a standing) beats(b standing) bool {
	return a.finish < b.finish || a.finish == b.finish && a.order < b.order
}

func (c *contest) mapAll() {
	leaves := 1 << bits.Len(uint(len(c.classes)-1))
	c.tree = make([]extreme, 2*leaves)
	for i := range c.classes {
		c.enter(i, true)
	}
	for c.tree[1].alive {
		c.best = standing{finish: engine.Horizon + 1}
		c.visit(1, standing{finish: -engine.Horizon})
		c.enter(c.winner, c.classes[c.winner].mapFirst(c.view))
	}
}

// enter puts a class's first task in the tree, or takes the class out.
func (c *contest) enter(i int, alive bool) {
	node := len(c.tree)/2 + i
	if c.tree[node] = (extreme{}); alive {
		first := c.classes[i].tasks[0]
		c.tree[node] = extreme{first.need, max(first.key, -first.key), first.order, first.spans || first.tied, true, c.classes[i].best.Finish}
	}
	for node /= 2; node > 0; node /= 2 {
		a, b := c.tree[2*node], c.tree[2*node+1]
		switch {
		case !a.alive:
			a = b
		case !b.alive:
		case c.latest:
			a = extreme{a.need.Max(b.need), max(a.length, b.length), min(a.order, b.order), a.odd || b.odd, true, 0}
		default:
			a = extreme{a.need.Min(b.need), min(a.length, b.length), min(a.order, b.order), a.odd || b.odd, true, min(a.finish, b.finish)}
		}
		c.tree[node] = a
	}
}

// bound is a standing that no class below the node beats, and a class's own at a leaf.
func (c *contest) bound(node int) standing {
	e := &c.tree[node]
	if !e.alive {
		return standing{finish: engine.Horizon + 1}
	}
	if known := (standing{e.finish, e.order}); !c.latest && !known.beats(c.best) {
		return known
	}
	if i := node - len(c.tree)/2; i >= 0 {
		c.classes[i].review(c.view)
		e.finish = c.classes[i].best.Finish
	} else if e.odd {
		return standing{finish: -engine.Horizon}
	} else if best, ok := c.view.Best(workloads.Task{Need: e.need, Length: e.length}, cluster.EarliestFinish); !ok {
		return standing{finish: -engine.Horizon}
	} else if e.finish = max(e.finish, best.Finish); c.latest {
		e.finish = best.Finish
	}
	if c.latest {
		return standing{-e.finish, e.order}
	}
	return standing{e.finish, e.order}
}

func (c *contest) visit(node int, bound standing) {
	if !bound.beats(c.best) {
		return
	}
	if i := node - len(c.tree)/2; i >= 0 {
		c.winner, c.best = i, bound
		return
	}
	first, second := 2*node, 2*node+1
	a, b := c.bound(first), c.bound(second)
	if b.beats(a) {
		first, second, a, b = second, first, b, a
	}
	c.visit(first, a)
	c.visit(second, b)
}
