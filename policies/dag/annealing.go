package dag

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// AnnealingOptions are those of Annealing.
type AnnealingOptions struct {
	Options
	Restarts int  `key:"restarts" min:"1" max:"100000000" doc:"start from the best of so many random restarts"`
	Moves    int  `key:"moves" min:"0" max:"1000000000" doc:"how many to try"`
	Reorder  bool `key:"reorder" doc:"also move tasks out of HEFT's order"`
}

// Random reports that the plan depends on the seed.
func (AnnealingOptions) Random() bool { return true }

// Annealing shows how short a plan can be made with time to spare. It moves a task to another machine, sometimes
// with a parent; swaps the machines of two; or shifts one in the order in which they are placed.
func Annealing(o AnnealingOptions) cluster.Scheduler { return newScheduler(o.Options, o.anneal) }

// A recipe is a plan less its times.
type recipe struct {
	order    []int32
	machines []int // by task
}

func (o AnnealingOptions) anneal(ctx context.Context, p *problem, r *rand.Rand) (plan, error) {
	best, err := restarts(ctx, p, r, o.Restarts)
	if err != nil {
		return best, err
	}
	d, end := newDraft(p), best.end
	current, next := recipe{order: p.byUpwardRank()}, recipe{}
	for _, s := range best.slots {
		current.machines = append(current.machines, s.machine)
	}
	const hot, cold = 0.15, 0.0075
	unit := float64(best.end-p.now) / float64(p.Tasks())
	for move := 0; move < o.Moves && ctx.Err() == nil; move++ {
		next.order, next.machines = append(next.order[:0], current.order...), append(next.machines[:0], current.machines...)
		next.change(p, r, o.Reorder)
		// Drawing the limit first lets a plan be given up as soon as it passes that.
		temperature := unit * hot * math.Pow(cold/hot, float64(move)/float64(o.Moves))
		if d.follow(next, end.Add(engine.Round(temperature*r.ExpFloat64()))) {
			current, next, end = next, current, d.end
			best.keepIfShorter(d.plan)
		}
	}
	return best, ctx.Err()
}

// follow makes the plan of a recipe, and reports whether it ends by the limit.
func (d *draft) follow(r recipe, limit engine.Time) bool {
	d.begin(d.problem)
	for _, task := range r.order {
		s := d.slotOn(task, r.machines[task])
		if s.finish > limit || s.finish == never {
			return false
		}
		d.place(task, s)
	}
	return true
}

func (c *recipe) change(p *problem, r *rand.Rand, reorder bool) {
	at := r.IntN(p.Tasks())
	task := c.order[at]
	switch kind := r.Float64(); {
	case reorder && kind < 0.3:
		c.shift(p, r, at)
	case kind > 0.7:
		other := r.IntN(p.Tasks())
		c.machines[task], c.machines[other] = c.machines[other], c.machines[task]
	default:
		c.machines[task] = r.IntN(len(p.machines))
		if parents := p.Parents(task); len(parents) > 0 && r.IntN(3) == 0 {
			c.machines[parents[r.IntN(len(parents))].Parent] = c.machines[task]
		}
	}
}

// shift moves a task to anywhere between its last parent and its first child.
func (c *recipe) shift(p *problem, r *rand.Rand, at int) {
	task, first, last := c.order[at], at, at
	for first > 0 && !slices.ContainsFunc(p.Parents(task), func(d workloads.Dependency) bool { return d.Parent == c.order[first-1] }) {
		first--
	}
	for last < len(c.order)-1 && !slices.ContainsFunc(p.Children(task), func(d workloads.Dependency) bool { return d.Child == c.order[last+1] }) {
		last++
	}
	c.order = slices.Insert(slices.Delete(c.order, at, at+1), first+r.IntN(last-first+1), task)
}
