package preference

import (
	"math/rand/v2"

	"github.com/virga/virga/entities/market"
)

type random struct {
	moves int
	r     *rand.Rand
}

// Random makes any move, and learns nothing.
func Random() market.Adviser { return new(random) }

func (a *random) Begin(menu *market.Menu, _, _ int, r *rand.Rand) { a.moves, a.r = menu.Moves, r }

func (a *random) Advise(turns []market.Turn) {
	for i := range turns {
		turns[i].Move = market.Move(a.r.IntN(a.moves))
	}
}
