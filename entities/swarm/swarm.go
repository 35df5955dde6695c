package swarm

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/workloads"
)

// Config describes the piece model.
type Config struct {
	Size   workloads.Bytes
	Pieces int

	Slots      int         // uploads at a time, for each peer
	Neighbours int         // that a peer looks for; it accepts twice as many
	Rechoke    engine.Time // between choices of whom to upload to
	Optimistic int         // how many of those the optimistic slot lasts for
	Direct     bool        // there is no swarm: each peer fetches the whole file from the origin

	Tree    *network.Tree
	Network *network.Network // with contention
	Origin  Peer             // it has the file from time 0, and needs no uploader
	Peers   []Peer           // the first is the observed one

	Audit bool
	// Done is called once: when every peer has finished or left, when no more can, or with the error that ends the swarm.
	Done func(error)
}

// A Peer is one who comes for the file.
type Peer struct {
	Port     network.Port
	Uploader Uploader
	SeedTime engine.Time // how long it seeds; engine.Horizon is for good
	Lifetime engine.Time // from joining until it leaves, finished or not; 0 is no limit
}

// A Swarm is one running piece model.
type Swarm struct {
	config Config
	engine *engine.Engine
	luck   *rand.Rand

	peers             []peer // and last, the origin
	present, leechers roster
	holders           []int32 // by piece: peers that have it, and have not left for good
	unsettled         int     // peers that may yet finish
	transfers         int     // under way
	spare             []*transfer

	rechoke, serving engine.Timer
	restless         []*peer // those with something to decide in this instant
	ticks, quiet     int
	view             View
	equals           []int // scratch

	result Result
	stride float64 // bytes between the points of its progress
	latest [2]float64
	over   bool
}

type peer struct {
	Peer
	id      int32
	arrived func()

	has, claimed bitset // the second with the pieces that are on their way
	missing      int
	copies       []uint8 // by piece, among its neighbours
	links        []link
	history      []Neighbour // by link
	uploads      int         // under way
	whole        network.Flow

	Fate
	online, restless, lonely, askedTwice bool
}

// New puts the origin in place. The other peers come through Join.
func New(e *engine.Engine, config Config) (*Swarm, error) {
	if min(config.Pieces, config.Slots, config.Neighbours, config.Optimistic, len(config.Peers)) < 1 || config.Neighbours > 127 ||
		config.Size < workloads.Bytes(config.Pieces) || config.Rechoke <= 0 || config.Tree == nil || config.Network == nil || config.Done == nil {
		return nil, errors.New("a swarm needs peers, a byte for each piece, slots, 1 to 127 neighbours, intervals, a network and someone to tell")
	}
	n := len(config.Peers)
	s := &Swarm{config: config, engine: e, luck: e.Stream("swarm"), peers: make([]peer, n+1), holders: make([]int32, config.Pieces), unsettled: n}
	s.present, s.leechers, s.rechoke, s.serving = newRoster(n+1), newRoster(n+1), e.NewTimer(engine.Upload, s.tick), e.NewTimer(engine.Upload, s.serveAll)
	for i, p := range append(config.Peers[:n:n], config.Origin) {
		s.peers[i] = peer{Peer: p, id: int32(i), missing: config.Pieces}
	}
	origin := s.origin()
	s.equip(origin)
	for piece := range config.Pieces {
		origin.claimed.add(piece)
		s.gain(origin, piece)
	}
	origin.State, origin.online = Finished, true
	s.present.add(origin.id)
	s.leaveAfter(origin, origin.SeedTime)
	return s, nil
}

func (s *Swarm) origin() *peer { return &s.peers[len(s.peers)-1] }

func (s *Swarm) equip(p *peer) {
	p.has, p.claimed, p.copies = newBitset(s.config.Pieces), newBitset(s.config.Pieces), make([]uint8, s.config.Pieces)
}

// Join brings a peer in, or back after Pause. arrived, which may be nil, is called when it has the whole file.
func (s *Swarm) Join(id int, arrived func()) {
	p := &s.peers[id]
	if s.over || p.online || p.State != Awaited && p.has == nil {
		return
	}
	if p.State == Awaited {
		p.State, p.Joined, p.arrived = Unfinished, s.engine.Now(), arrived
		if s.equip(p); p.Lifetime > 0 {
			s.leaveAfter(p, p.Lifetime)
		}
	}
	if p.online = true; s.config.Direct {
		s.fetchWhole(p)
		return
	}
	if s.present.add(p.id); p.missing > 0 {
		s.leechers.add(p.id)
		if !s.rechoke.IsSet() {
			s.rechoke.Set(s.engine.Now().Add(s.config.Rechoke))
		}
	}
	s.stir(p, true)
}

// Pause takes a peer off the network. It keeps its whole pieces.
func (s *Swarm) Pause(id int) {
	p := &s.peers[id]
	if !p.online {
		return
	}
	p.online = false
	p.whole.Cancel()
	s.present.remove(p.id)
	for s.leechers.remove(p.id); len(p.links) > 0; {
		s.disconnect(p, len(p.links)-1)
	}
}

// Remaining is how long a peer would need for the pieces that it lacks, at the speed of its own link or, with no swarm, of the origin's.
func (s *Swarm) Remaining(id int) engine.Time {
	p := &s.peers[id]
	_, speed := s.config.Tree.Bandwidths(p.Port)
	if origin, _ := s.config.Tree.Bandwidths(s.origin().Port); s.config.Direct && origin > 0 {
		speed = min(cmp.Or(speed, origin), origin)
	}
	return engine.Seconds(float64(s.config.Size) * float64(p.missing) / float64(s.config.Pieces) / cmp.Or(speed, math.Inf(1)))
}

func (s *Swarm) leaveAfter(p *peer, wait engine.Time) {
	if at := s.engine.Now().Add(wait); at < engine.Horizon {
		s.engine.At(at, engine.Failure, func() { s.leave(p) })
	}
}

// PieceLost is why a swarm ends when the last peer with some piece has left.
const PieceLost = "a piece is lost, since the last peer that had it has left"

func (s *Swarm) leave(p *peer) {
	if s.over || p.has == nil {
		return
	}
	s.Pause(int(p.id))
	lost := s.config.Direct && p == s.origin()
	for piece := range p.has.all {
		s.holders[piece]--
		lost = lost || s.holders[piece] == 0
	}
	if p.has, p.claimed, p.copies = nil, nil, nil; p.State == Unfinished {
		s.settle(p, Left)
	}
	if lost {
		s.end(PieceLost, nil)
	}
}

func (s *Swarm) finish(p *peer) {
	s.leechers.remove(p.id)
	for i := len(p.links) - 1; i >= 0; i-- {
		if s.peers[p.links[i].peer].missing == 0 { // seeders have nothing for each other
			s.disconnect(p, i)
		}
	}
	s.leaveAfter(p, p.SeedTime)
	if s.settle(p, Finished); p.arrived != nil {
		p.arrived()
	}
}

func (s *Swarm) settle(p *peer, state State) {
	p.State, p.Ended = state, s.engine.Now()
	if s.unsettled--; s.unsettled == 0 {
		s.end("", nil)
	}
}

func (s *Swarm) end(reason string, err error) {
	if s.over {
		return
	}
	s.over, s.result.Reason = true, reason
	s.rechoke.Cancel()
	s.serving.Cancel()
	s.config.Done(err)
}
