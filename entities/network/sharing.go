package network

import (
	"math"

	"github.com/virga/virga/engine"
)

// sharing keeps the rates max-min fair. Each link has a level: the rate at which its flows would fill it, if each took
// that much or else what its other links allow. A flow runs at the lowest level on its path. After a change, levels are
// worked out again only as far as they go on changing; that ends in the one fair allocation (Charny, Clark and Jain, 1995).
type sharing struct {
	timer   engine.Timer
	links   []*link // whose level may be wrong
	next    []*link
	flows   []*flow // whose rate may be
	allowed []float64
}

// filling is a link's state in the sharing.
type filling struct {
	listed bool
	level  float64 // infinite if it is not full
}

// rounding is the relative change in a level that is not worth passing on.
const rounding = 1e-13

func (s *sharing) disturb(path []*link, now engine.Time) {
	for _, l := range path {
		s.list(l)
	}
	if !s.timer.IsSet() {
		s.timer.Set(now)
	}
}

func (s *sharing) list(l *link) {
	if l.level == 0 {
		l.level = math.Inf(1)
	}
	if !l.listed {
		l.listed, s.links = true, append(s.links, l)
	}
}

func (s *sharing) doubt(f *flow) {
	if !f.doubted {
		f.doubted, s.flows = true, append(s.flows, f)
	}
}

func (s *sharing) share() {
	for len(s.links) > 0 {
		s.links, s.next = s.next[:0], s.links
		for _, l := range s.next {
			l.listed = false
			s.relevel(l)
		}
	}
	for _, f := range s.flows {
		if f.doubted = false; len(f.places) > 0 {
			f.setRate(f.allowed(nil))
		}
	}
	s.flows = s.flows[:0]
}

// allowed is the lowest level on the flow's path, but for one link.
func (f *flow) allowed(except *link) float64 {
	lowest := math.Inf(1)
	for _, l := range f.path {
		if l != except && l.level < lowest {
			lowest = l.level
		}
	}
	return lowest
}

func (s *sharing) relevel(l *link) {
	s.allowed = s.allowed[:0]
	for _, f := range l.crossings {
		s.allowed = append(s.allowed, f.allowed(l))
	}
	level := fill(l.bandwidth, s.allowed)
	lower, higher := min(level, l.level), max(level, l.level)
	if higher <= lower*(1+rounding) {
		return
	}
	l.level = level
	for i, f := range l.crossings {
		if s.allowed[i] > lower {
			s.doubt(f.flow)
		}
		// A link that holds the flow to less than either level has seen no change.
		for _, other := range f.path {
			if other != l && other.level > lower {
				s.list(other)
			}
		}
	}
}

// fill gives the level at which flows with such limits use a bandwidth up.
func fill(bandwidth float64, limits []float64) (level float64) {
	for held := -1; ; {
		left, below := bandwidth, 0
		for _, limit := range limits {
			if limit < level {
				left, below = left-limit, below+1
			}
		}
		if below == len(limits) {
			return math.Inf(1)
		} else if below <= held {
			return level
		}
		level, held = max(level, left/float64(len(limits)-below)), below
	}
}
