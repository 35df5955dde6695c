package network

import (
	"container/heap"

	"github.com/virga/virga/engine"
)

// sharing finds max-min fair rates by progressive filling: the link that offers its flows the least
// fixes their rates, and what they take is subtracted from their other links.
// It looks only at the flows that are joined, link by link, to one that has come or gone.
type sharing struct {
	timer engine.Timer
	round uint64
	links linkHeap // those disturbed, and during a sharing all that are joined to them
}

// filling is a link's state during a sharing.
type filling struct {
	listed  bool
	left    float64 // bandwidth
	unfixed int
	offer   float64 // to each unfixed flow, when last worked out; it only grows
}

func (s *sharing) disturb(path []*Link, now engine.Time) {
	s.list(path)
	if !s.timer.IsSet() {
		s.timer.Set(now)
	}
}

func (s *sharing) list(path []*Link) {
	for _, l := range path {
		if !l.listed {
			l.listed, s.links = true, append(s.links, l)
		}
	}
}

func (s *sharing) share() {
	s.round++
	for i := 0; i < len(s.links); i++ {
		l := s.links[i]
		l.left, l.unfixed, l.offer = l.Bandwidth, len(l.crossings), l.Bandwidth/float64(len(l.crossings))
		for _, f := range l.crossings {
			if f.round != s.round {
				f.round, f.fixed = s.round, false
				s.list(f.path)
			}
		}
	}
	for heap.Init(&s.links); len(s.links) > 0; {
		l := s.links[0]
		if offer := l.left / float64(l.unfixed); l.unfixed > 0 && offer > l.offer {
			l.offer = offer
			heap.Fix(&s.links, 0)
			continue
		}
		heap.Pop(&s.links)
		l.listed = false
		l.fix()
	}
}

func (l *Link) fix() {
	for _, f := range l.crossings {
		if f.fixed {
			continue
		}
		f.fixed = true
		f.setRate(l.offer)
		for _, crossed := range f.path {
			crossed.left -= l.offer
			crossed.unfixed--
		}
	}
}

type linkHeap []*Link

func (h linkHeap) Len() int           { return len(h) }
func (h linkHeap) Less(i, j int) bool { return h[i].offer < h[j].offer }
func (h linkHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *linkHeap) Push(l any)        { *h = append(*h, l.(*Link)) }

func (h *linkHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
