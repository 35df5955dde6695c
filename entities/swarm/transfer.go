package swarm

import (
	"math"
	"math/bits"

	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/workloads"
)

// A transfer is one piece on its way.
type transfer struct {
	swarm       *Swarm
	from, to    *peer
	link, piece int
	flow        network.Flow
	landed      func()
	tick        int  // in which it began
	overdue     bool // its piece may be asked of another neighbour too
}

// sizeOf spreads the odd bytes over the first pieces.
func (s *Swarm) sizeOf(piece int) workloads.Bytes {
	n := workloads.Bytes(s.config.Pieces)
	return (s.config.Size + n - 1 - workloads.Bytes(piece)) / n
}

// rarest picks, of the pieces that one peer could send another, the one that fewest of that one's neighbours have.
func (s *Swarm) rarest(from, to *peer) (piece int) {
	fewest, equals, words := uint8(math.MaxUint8), s.equals[:0], len(from.has)
	// Pieces that only the sender has cannot be beaten, so a few of them are enough.
	for n, i := 0, s.luck.IntN(words); n < words && (fewest > 1 || len(equals) < 32); n, i = n+1, i+1 {
		if i == words {
			i = 0
		}
		for word := from.has[i] &^ to.claimed[i]; word != 0; word &= word - 1 {
			if piece := 64*i + bits.TrailingZeros64(word); to.copies[piece] < fewest {
				fewest, equals = to.copies[piece], append(equals[:0], piece)
			} else if to.copies[piece] == fewest {
				equals = append(equals, piece)
			}
		}
	}
	s.equals = equals
	return equals[s.luck.IntN(len(equals))]
}

func (s *Swarm) start(from *peer, i int) {
	var t *transfer
	if last := len(s.spare) - 1; last >= 0 {
		t, s.spare = s.spare[last], s.spare[:last]
	} else {
		t = &transfer{swarm: s}
		t.landed = t.land
	}
	to := &s.peers[from.links[i].peer]
	t.from, t.to, t.link, t.piece, t.tick, t.overdue = from, to, i, s.rarest(from, to), s.ticks, false
	from.links[i].transfer, from.uploads, s.transfers, s.quiet = t, from.uploads+1, s.transfers+1, 0
	to.claimed.add(t.piece)
	s.offer(to, t.piece, -1)
	t.flow = s.config.Tree.Send(s.config.Network, s.sizeOf(t.piece), from.Port, to.Port, t.landed)
}

// offer changes what a peer wants of each neighbour that has a piece.
func (s *Swarm) offer(p *peer, piece int, change int32) {
	for i := range p.links {
		if other := &s.peers[p.links[i].peer]; other.has.holds(piece) {
			if other.links[p.links[i].back].wants += change; change > 0 {
				s.stir(other, false)
			}
		}
	}
}

func (t *transfer) close() {
	s := t.swarm
	t.from.links[t.link].transfer, t.from.uploads, s.transfers, s.spare = nil, t.from.uploads-1, s.transfers-1, append(s.spare, t)
	s.stir(t.from, false)
}

// abort loses what has come of a piece.
func (s *Swarm) abort(l *link) {
	if t := l.transfer; t != nil {
		t.flow.Cancel()
		t.close()
		s.disclaim(t)
	}
}

func (s *Swarm) disclaim(t *transfer) {
	if !t.overdue {
		t.to.claimed.remove(t.piece)
		s.offer(t.to, t.piece, 1)
	}
}

// endgame lets a leecher that has asked for every piece ask again for those that have been a whole tick on their way,
// or else one slow neighbour could hold it up.
func (s *Swarm) endgame(p *peer) {
	if int(p.claimed.beyond(p.has)) < p.missing {
		return
	}
	for i := range p.links {
		if _, back := s.otherEnd(&p.links[i]); back.transfer != nil && back.transfer.tick < s.ticks-1 {
			s.disclaim(back.transfer)
			back.transfer.overdue, p.askedTwice = true, true
		}
	}
}

// dropCopies stops the other transfers of a piece that has come.
func (s *Swarm) dropCopies(p *peer, piece int) {
	for i := range p.links {
		if _, back := s.otherEnd(&p.links[i]); back.transfer != nil && back.transfer.piece == piece {
			back.transfer.flow.Cancel()
			back.transfer.close()
		}
	}
	if !p.claimed.holds(piece) {
		p.claimed.add(piece)
		s.offer(p, piece, -1)
	}
}

func (t *transfer) land() {
	s, size := t.swarm, t.swarm.sizeOf(t.piece)
	if s.over {
		return
	}
	if t.close(); t.to.askedTwice {
		s.dropCopies(t.to, t.piece)
	}
	t.from.links[t.link].sent += float32(size)
	s.deliver(t.from, size)
	if s.gain(t.to, t.piece); t.to.missing == 0 {
		s.finish(t.to)
	}
}

func (s *Swarm) gain(p *peer, piece int) {
	p.has.add(piece)
	p.missing--
	s.holders[piece]++
	for i := range p.links {
		l := &p.links[i]
		other := &s.peers[l.peer]
		if other.copies[piece]++; !other.claimed.holds(piece) {
			if l.wants++; l.wants == 1 {
				s.stir(p, false)
			}
		}
	}
}

func (s *Swarm) fetchWhole(p *peer) {
	if p.missing == 0 {
		return
	}
	p.whole = s.config.Tree.Send(s.config.Network, s.config.Size, s.origin().Port, p.Port, func() {
		if !s.over {
			p.missing = 0
			s.deliver(s.origin(), s.config.Size)
			s.finish(p)
		}
	})
}
