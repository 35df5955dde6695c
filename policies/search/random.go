package search

import (
	"math/rand/v2"

	"github.com/virga/virga/entities/cluster"
)

// RandomSearch keeps the best of mappings that are drawn at random. It is the control for every other search.
func RandomSearch(o Options) cluster.Scheduler { return Scheduler(o, randomSearch) }

func randomSearch(p *Problem, r *rand.Rand) {
	for m := make(Mapping, p.Tasks()); !p.Spent(); {
		p.RandomMapping(r, m)
		p.Evaluate(m)
	}
}
