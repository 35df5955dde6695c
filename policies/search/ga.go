package search

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/entities/cluster"
)

// GAOptions are those of GA.
type GAOptions struct {
	Options
	Origin
	Population int     `key:"population" min:"2" max:"1000" doc:"mappings"`
	Crossover  float64 `key:"crossover" min:"0" max:"1" doc:"the chance that a child has two parents"`
}

// GA is a steady-state genetic algorithm whose genes are the tasks' lanes. Parents win tournaments of two, a child takes
// a stretch of genes from the second and is mutated, and it replaces the worst member if it is better.
func GA(o GAOptions) cluster.Scheduler { return Scheduler(o.Options, o.search) }

type member struct {
	genes Mapping
	score float32
}

func (o GAOptions) search(p *Problem, r *rand.Rand) {
	var all []member
	for starts := o.orders(p); len(all) < o.Population && !p.Spent(); {
		m := member{genes: make(Mapping, p.Tasks())}
		if len(all) < len(starts) {
			m.score = p.Greedy(starts[len(all)], m.genes)
		} else {
			p.RandomMapping(r, m.genes)
			m.score = p.Evaluate(m.genes)
		}
		all = append(all, m)
	}
	byScore := func(a, b member) int { return cmp.Compare(a.score, b.score) }
	slices.SortStableFunc(all, byScore)
	parent := func() Mapping { return all[min(r.IntN(len(all)), r.IntN(len(all)))].genes }
	for child := make(Mapping, p.Tasks()); !p.Spent(); {
		if copy(child, parent()); r.Float64() < o.Crossover {
			a, b := r.IntN(len(child)+1), r.IntN(len(child)+1)
			copy(child[min(a, b):max(a, b)], parent()[min(a, b):])
		}
		p.mutate(child, r)
		born := member{child, p.Evaluate(child)}
		// A twin would only crowd others out.
		if at, twin := slices.BinarySearchFunc(all, born, byScore); at < len(all) && !twin {
			child = all[len(all)-1].genes
			copy(all[at+1:], all[at:])
			all[at] = born
		}
	}
}

// mutate moves a task anywhere or, since few such moves can shorten a makespan, relieves the lane that ends last.
func (p *Problem) mutate(m Mapping, r *rand.Rand) {
	if task := r.IntN(len(m)); r.IntN(4) == 0 {
		lanes := p.Lanes(task)
		m[task] = lanes[r.IntN(len(lanes))]
		return
	}
	sum := p.reset()
	for task, lane := range m {
		p.put(&sum, task, lane)
	}
	for range 1 + r.IntN(4) {
		p.relieve(m, r)
	}
}

// relieve takes a task off the lane that ends last, and moves or swaps it so that the later of the two lanes ends soonest.
// That looks at each lane and each task once, which is far less than the greedy decoder does.
func (p *Problem) relieve(m Mapping, r *rand.Rand) {
	chosen, seen := 0, 0
	for task, lane := range m {
		if *p.ready(lane) > *p.ready(m[chosen]) {
			chosen, seen = task, 1
		} else if lane == m[chosen] {
			if seen++; r.IntN(seen) == 0 {
				chosen = task
			}
		}
	}
	from := m[chosen]
	rest := *p.ready(from) - p.takes(chosen, from)
	to, partner, least := from, -1, *p.ready(from)
	for _, lane := range p.Lanes(chosen) {
		if end := max(rest, *p.ready(lane)+p.takes(chosen, lane)); end < least {
			to, least = lane, end
		}
	}
	for other, lane := range m {
		if end := rest + p.takes(other, from); end < least && lane != from {
			if end = max(end, *p.ready(lane)-p.takes(other, lane)+p.takes(chosen, lane)); end < least {
				to, partner, least = lane, other, end
			}
		}
	}
	move := func(task int, to int32) {
		*p.ready(m[task]) -= p.takes(task, m[task])
		*p.ready(to) += p.takes(task, to)
		m[task] = to
	}
	if move(chosen, to); partner >= 0 {
		move(partner, from)
	}
}
