package auction

import (
	"math"
	"math/bits"
	"slices"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/workloads"
)

// rivals finds the bidder whose score a winner had to beat, without running the allocation again. Without the winner,
// all goes as before until a loser comes whose shortfall the winner's bundle covers. That one is admitted, and leaves no room.
type rivals struct {
	resources  int
	positions  []int                // of the losers, in the order of scores
	shortfalls []workloads.Quantity // by loser and resource
	leaves     int
	least      []workloads.Quantity // a binary tree of the least shortfalls below each node, from 1
}

func (v *rivals) add(position int, bundle, room []workloads.Quantity) {
	v.positions = append(v.positions, position)
	for r, q := range bundle {
		v.shortfalls = append(v.shortfalls, q-room[r])
	}
}

func (v *rivals) node(n int) []workloads.Quantity { return v.least[n*v.resources:][:v.resources] }

func (v *rivals) index() {
	v.leaves = 1 << bits.Len(uint(len(v.positions)))
	v.least = slices.Repeat([]workloads.Quantity{math.MaxInt64}, 2*v.leaves*v.resources)
	copy(v.least[v.leaves*v.resources:], v.shortfalls)
	for n := v.leaves - 1; n > 0; n-- {
		for r := range v.resources {
			v.node(n)[r] = min(v.node(2 * n)[r], v.node(2*n + 1)[r])
		}
	}
}

// first gives the position of a winner's rival. Where a misfit stops the allocation, that is every winner's.
func (v *rivals) first(position int, bundle []workloads.Quantity, stop bool) (rival int, ok bool) {
	from, _ := slices.BinarySearch(v.positions, position)
	if stop && len(v.positions) > 0 {
		return v.positions[0], true
	}
	for n := v.leaves + from; ; {
		switch {
		case !market.Covers(bundle, v.node(n)):
			if n = n>>bits.TrailingZeros(^uint(n)) + 1; n == 1 { // up past the right children, and across
				return 0, false
			}
		case n < v.leaves:
			n *= 2
		default:
			return v.positions[n-v.leaves], true
		}
	}
}
