package swarm

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A bitset is a set of pieces.
type bitset []uint64

func newBitset(size int) bitset { return make(bitset, (size+63)/64) }

func (b bitset) holds(i int) bool { return b[i>>6]>>(i&63)&1 == 1 }
func (b bitset) add(i int)        { b[i>>6] |= 1 << (i & 63) }
func (b bitset) remove(i int)     { b[i>>6] &^= 1 << (i & 63) }

func (b bitset) all(yield func(int) bool) {
	for i, word := range b {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// beyond counts the pieces that are not in another set.
func (b bitset) beyond(other bitset) (n int32) {
	for i, word := range b {
		n += int32(bits.OnesCount64(word &^ other[i]))
	}
	return n
}

// A roster is a set of peers to draw from.
type roster struct {
	members []int32
	places  []int32 // by peer; -1 if it is not one
}

func newRoster(peers int) roster { return roster{places: slices.Repeat([]int32{-1}, peers)} }

func (r *roster) add(id int32) {
	r.places[id], r.members = int32(len(r.members)), append(r.members, id)
}

func (r *roster) remove(id int32) {
	if at := r.places[id]; at >= 0 {
		last := r.members[len(r.members)-1]
		r.members[at], r.places[last] = last, at
		r.members, r.places[id] = r.members[:len(r.members)-1], -1
	}
}

func (r *roster) draw(luck *rand.Rand) int32 { return r.members[luck.IntN(len(r.members))] }
