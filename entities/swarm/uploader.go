// Package swarm simulates peers that share a file, as in BitTorrent. In the round model a peer only counts the uploads that it
// gets; in the piece model pieces have an identity, and cross a network. Both ask an Uploader for every leecher's decision.
package swarm

import (
	"fmt"

	"github.com/virga/virga/entities/cluster"
)

// An Uploader decides whom a leecher uploads to. One may serve many peers, so all that it needs is in the view.
// Seeders ask nobody, and pick at random.
type Uploader interface {
	// Choose gives the index of an eligible neighbour, or Idle. In the piece model it is asked for each free slot in turn.
	Choose(v *View) int
}

// Idle is the choice of no neighbour.
const Idle = -1

// A View is what one peer knows. It must not be changed, and is valid until Choose returns.
type View struct {
	Neighbours []Neighbour
	Observed   bool // it is the peer whose time to seed is measured
	Optimistic bool // the choice is for the piece model's one slot that lasts for several ticks

	draw float64
}

// A Neighbour is what has passed between a peer and another. A tick of the piece model is one rechoke interval.
type Neighbour struct {
	Sent, Got uint64  // bit k is set if anything went that way k+1 ticks ago
	Received  float32 // how much came in the last tick
	Eligible  bool    // it wants something, and has not been chosen already
}

// Pick gives one of n at random. A peer draws one number for each choice, used or not, so that policies meet the same luck.
func (v *View) Pick(n int) int {
	i := min(n-1, int(v.draw*float64(n)))
	v.draw = v.draw*float64(n) - float64(i)
	return i
}

// Best gives the eligible neighbour with the highest score above 0, at random among equals, or else Idle.
func (v *View) Best(score func(*Neighbour) float32) int {
	var best float32
	var room [64]int32
	equals := room[:0]
	for i := range v.Neighbours {
		if n := &v.Neighbours[i]; !n.Eligible {
		} else if s := score(n); s > best {
			best, equals = s, append(equals[:0], int32(i))
		} else if s == best && s > 0 {
			equals = append(equals, int32(i))
		}
	}
	if len(equals) == 0 {
		return Idle
	}
	return int(equals[v.Pick(len(equals))])
}

// Any gives an eligible neighbour at random, or else Idle.
func (v *View) Any() int {
	eligible := 0
	for i := range v.Neighbours {
		if v.Neighbours[i].Eligible {
			eligible++
		}
	}
	if eligible == 0 {
		return Idle
	}
	for i, skip := 0, v.Pick(eligible); ; i++ {
		if v.Neighbours[i].Eligible {
			if skip--; skip < 0 {
				return i
			}
		}
	}
}

// ask checks an uploader's answer. A seeder has none.
func ask(u Uploader, v *View) (int, error) {
	if u == nil {
		return v.Any(), nil
	}
	choice := u.Choose(v)
	if choice != Idle && (choice < 0 || choice >= len(v.Neighbours) || !v.Neighbours[choice].Eligible) {
		return Idle, &cluster.PolicyError{Slot: "upload", Problem: fmt.Sprintf("chose neighbour %d of %d, which is not eligible", choice, len(v.Neighbours))}
	}
	return choice, nil
}

// patience is how many ticks without any upload end a swarm. By then every history is blank.
const patience = 64

// EveryoneWaits is why a swarm ends in which no peer will upload first.
const EveryoneWaits = "everyone waits for another to upload first"
