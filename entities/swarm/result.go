package swarm

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A State is how far a peer got.
type State uint8

// Every peer ends in one of these.
const (
	Awaited    State = iota // it never joined
	Unfinished              // the swarm stalled, or the run ended first
	Finished
	Left
)

// A Fate says how one peer fared.
type Fate struct {
	State         State
	Joined, Ended engine.Time
}

// A Result sums up a piece model.
type Result struct {
	Fates  []Fate
	Reason string // why it stalled, if it did

	Delivered, FromOrigin float64      // bytes
	Progress              [][2]float64 // seconds, and the bytes delivered by then; a few hundred at most

	// Time runs from the first join to the last finish. Bound is the least that it could be if the file were a fluid.
	Time, Bound engine.Time
}

func (s *Swarm) deliver(from *peer, size workloads.Bytes) {
	r := &s.result
	if r.Delivered += float64(size); from == s.origin() {
		r.FromOrigin += float64(size)
	}
	s.latest = [2]float64{s.engine.Now().Seconds(), r.Delivered}
	if r.Delivered < s.stride*float64(len(r.Progress)+1) {
		return
	}
	// Nobody knows how many peers will come, so the points are thinned as they grow.
	const points = 128
	if r.Progress = append(r.Progress, s.latest); len(r.Progress) == 2*points {
		for i := range points {
			r.Progress[i] = r.Progress[2*i+1]
		}
		r.Progress, s.stride = r.Progress[:points], r.Delivered/points
	}
}

// Progress is the share of all that the peers could want which has been delivered.
func (s *Swarm) Progress() float64 {
	return s.result.Delivered / float64(s.config.Size) / float64(len(s.config.Peers))
}

// Result sums up the swarm as it stands. Under audit, its error says which invariant does not hold.
func (s *Swarm) Result() (Result, error) {
	r, size := s.result, float64(s.config.Size)
	if r.Delivered > 0 {
		r.Progress = slices.Compact(append(slices.Clone(r.Progress), s.latest))
	}
	limit := func(bandwidth float64) float64 { return cmp.Or(bandwidth, math.Inf(1)) }
	origin, _ := s.config.Tree.Bandwidths(s.origin().Port)
	first, last, slowest, finished, uplinks := engine.Horizon, engine.Time(0), 0.0, 0.0, limit(origin)
	for i := range s.config.Peers {
		p := &s.peers[i]
		up, down := s.config.Tree.Bandwidths(p.Port)
		if r.Fates = append(r.Fates, p.Fate); p.State != Awaited {
			first, uplinks = min(first, p.Joined), uplinks+limit(up)
		}
		if p.State == Finished {
			last, slowest, finished = max(last, p.Ended), max(slowest, p.Joined.Seconds()+size/limit(down)), finished+1
		}
	}
	if finished > 0 {
		r.Time, r.Bound = last-first, engine.Seconds(max(size/limit(origin), slowest-first.Seconds(), finished*size/uplinks))
	}
	// Each piece rounds its time to a nanosecond.
	if s.config.Audit && (r.Time+engine.Time(2*s.config.Pieces) < r.Bound-r.Bound>>30 || r.Delivered < finished*size*(1-1e-9)) {
		return r, s.broken("the file took %v, against a bound of %v, and %v bytes went to %v peers", r.Time, r.Bound, r.Delivered, finished)
	}
	return r, nil
}

func (s *Swarm) broken(format string, args ...any) error {
	return fmt.Errorf("audit failed at %v: swarm: %s; this is a fault in Virga, please report it", s.engine.Now(), fmt.Sprintf(format, args...))
}

// audit counts afresh all that is kept up to date step by step.
func (s *Swarm) audit() {
	copies := make([]uint8, s.config.Pieces)
	for _, id := range s.present.members {
		p, uploads, downloads, whole := &s.peers[id], 0, int32(0), true
		clear(copies)
		for i := range p.links {
			l := &p.links[i]
			other, back := s.otherEnd(l)
			for piece := range other.has.all {
				copies[piece]++
			}
			if t := l.transfer; t != nil {
				uploads, whole = uploads+1, whole && p.has.holds(t.piece) && !other.has.holds(t.piece)
			}
			if back.transfer != nil && !back.transfer.overdue {
				downloads++
			}
			whole = whole && other.online && back.peer == id && l.wants == p.has.beyond(other.claimed)
		}
		if !whole || uploads != p.uploads || uploads > s.config.Slots || len(p.links) > 2*s.config.Neighbours || downloads != p.claimed.beyond(p.has) || !slices.Equal(copies, p.copies) {
			s.end("", s.broken("peer %d exceeds its slots or its neighbours, or has lost count of the pieces", id))
		}
	}
}
