package swarm

import "slices"

// A link is one peer's end of a connection, and all about what it uploads there.
type link struct {
	peer, back int32 // the other, and the index of this connection among its links
	wants      int32 // pieces that the other lacks, and has not asked anyone for

	chosen, optimistic bool
	sent               float32   // bytes in this tick
	transfer           *transfer // under way
}

func (s *Swarm) otherEnd(l *link) (*peer, *link) {
	other := &s.peers[l.peer]
	return other, &other.links[l.back]
}

func (s *Swarm) full(p *peer) bool { return len(p.links) >= 2*s.config.Neighbours }

// announce finds a peer its neighbours at random, as a tracker would. A full one makes room for a leecher,
// or else latecomers would only ever meet each other.
func (s *Swarm) announce(p *peer) {
	among := &s.present
	if p.missing == 0 {
		among = &s.leechers
	}
	for tries := 2 * min(s.config.Neighbours, 2*len(among.members)); tries > 0 && len(p.links) < s.config.Neighbours; tries-- {
		other := &s.peers[among.draw(s.luck)]
		if other == p || slices.ContainsFunc(p.links, func(l link) bool { return l.peer == other.id }) {
			continue
		} else if s.full(other) && p.missing > 0 {
			s.dropOne(other)
		}
		if !s.full(other) {
			s.connect(p, other)
		}
	}
}

// dropOne ends a connection at random, unless something is crossing it.
func (s *Swarm) dropOne(p *peer) {
	i := s.luck.IntN(len(p.links))
	if _, back := s.otherEnd(&p.links[i]); p.links[i].transfer == nil && back.transfer == nil {
		s.disconnect(p, i)
	}
}

// starves reports whether no neighbour has anything for a leecher.
func (s *Swarm) starves(p *peer) bool {
	for i := range p.links {
		if _, back := s.otherEnd(&p.links[i]); back.wants > 0 || back.transfer != nil {
			return false
		}
	}
	return p.missing > 0 && len(p.links) > 0
}

func (s *Swarm) connect(a, b *peer) {
	add := func(p, other *peer, back int) {
		p.links, p.history = append(p.links, link{peer: other.id, back: int32(back), wants: p.has.beyond(other.claimed)}), append(p.history, Neighbour{})
		for piece := range other.has.all {
			p.copies[piece]++
		}
		s.stir(p, false)
	}
	add(a, b, len(b.links))
	add(b, a, len(a.links)-1)
}

func (s *Swarm) disconnect(p *peer, i int) {
	other, back := s.otherEnd(&p.links[i])
	s.abort(&p.links[i])
	s.abort(back)
	j := int(p.links[i].back)
	s.unlink(p, i, other)
	s.unlink(other, j, p)
}

func (s *Swarm) unlink(p *peer, i int, other *peer) {
	for piece := range other.has.all {
		p.copies[piece]--
	}
	if last := len(p.links) - 1; i < last {
		p.links[i], p.history[i] = p.links[last], p.history[last]
		if s.peers[p.links[i].peer].links[p.links[i].back].back = int32(i); p.links[i].transfer != nil {
			p.links[i].transfer.link = i
		}
	}
	p.links, p.history = p.links[:len(p.links)-1], p.history[:len(p.links)-1]
	s.stir(p, len(p.links) == 0)
}
