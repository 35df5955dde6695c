package swarm

import (
	"errors"
	"math/rand/v2"

	"github.com/virga/virga/engine"
)

// Rounds describes the model of Naito and Fujita. All peers are neighbours, and begin with nothing. In each tick, which is
// a second, every peer chooses from what it knew at the end of the last; then the uploads land together.
type Rounds struct {
	Peers  int
	Pieces int // uploads that make a leecher a seeder
	Trials int
	Limit  int // ticks, after which a trial is given up

	Observed Uploader
	Opponent func(r *rand.Rand) Uploader // draws one for each other peer in each trial

	Observe func(*Trial) // which is valid until it returns
	Done    func(error)
}

// A Trial ends when the observed peer becomes a seeder.
type Trial struct {
	Ticks    int    // Limit if it never did
	Reason   string // why not
	Progress []int  // its count after each tick that was played
	Last     *View  // what it knew at the end
}

// TooSlow is why a trial ends that reaches its limit while some still upload.
const TooSlow = "the limit on ticks was reached"

type game struct {
	Rounds
	engine  *engine.Engine
	timer   engine.Timer
	seeds   *rand.Rand
	players []player
	trial   Trial
	quiet   int // ticks in a row with no upload
}

type player struct {
	view     View
	uploader Uploader // nil once it seeds
	luck     rand.PCG
	count    int
	choice   int
}

// Play sets the trials going on an engine, one after another. Whatever the observed peer does, a trial has the same
// opponents, and each peer the same random numbers.
func (r Rounds) Play(e *engine.Engine) error {
	if r.Peers < 2 || min(r.Pieces, r.Trials, r.Limit) < 1 || r.Observed == nil || r.Opponent == nil || r.Observe == nil || r.Done == nil {
		return errors.New("rounds need two peers, pieces, trials, a limit, uploaders, and someone to tell")
	}
	g := &game{Rounds: r, engine: e, seeds: e.Stream("swarm/trials"), players: make([]player, r.Peers)}
	for i := range g.players {
		g.players[i].view = View{Neighbours: make([]Neighbour, r.Peers-1), Observed: i == 0}
	}
	g.timer = e.NewTimer(engine.Upload, g.tick)
	g.begin()
	g.timer.Set(e.Now())
	return nil
}

func (g *game) begin() {
	g.trial, g.quiet = Trial{Progress: g.trial.Progress[:0], Last: &g.players[0].view}, 0
	for i := range g.players {
		p := &g.players[i]
		if p.uploader, p.count = g.Observed, 0; i > 0 {
			p.uploader = g.Opponent(g.seeds)
		}
		p.luck.Seed(g.seeds.Uint64(), g.seeds.Uint64())
		for j := range p.view.Neighbours {
			p.view.Neighbours[j] = Neighbour{Eligible: true}
		}
	}
}

// between gives what one peer knows of another. It is not its own neighbour.
func (g *game) between(peer, other int) *Neighbour {
	if other > peer {
		other--
	}
	return &g.players[peer].view.Neighbours[other]
}

func (g *game) tick() {
	for i := range g.players {
		p, err := &g.players[i], error(nil)
		p.view.draw = float64(p.luck.Uint64()>>11) / (1 << 53)
		if p.choice, err = ask(p.uploader, &p.view); err != nil {
			g.Done(err)
			return
		} else if p.choice >= i {
			p.choice++
		}
		for j := range p.view.Neighbours {
			n := &p.view.Neighbours[j]
			n.Sent, n.Got, n.Received = n.Sent<<1, n.Got<<1, 0
		}
	}
	g.quiet++
	for i := range g.players {
		if to := g.players[i].choice; to != Idle {
			g.land(i, to)
		}
	}
	g.trial.Progress = append(g.trial.Progress, min(g.Pieces, g.players[0].count))
	if g.over() {
		if g.Observe(&g.trial); g.Trials == 1 {
			g.Done(nil)
			return
		}
		g.Trials--
		g.begin()
	}
	g.timer.Set(g.engine.Now() + engine.Second)
}

func (g *game) land(from, to int) {
	giver, p := g.between(to, from), &g.players[to]
	giver.Got, giver.Received, g.quiet = giver.Got|1, 1, 0
	g.between(from, to).Sent |= 1
	if p.count++; p.count == g.Pieces {
		p.uploader = nil
		for other := range g.players {
			if other != to {
				g.between(other, to).Eligible = false
			}
		}
	}
}

func (g *game) over() bool {
	t := &g.trial
	switch t.Ticks = len(t.Progress); {
	case g.players[0].uploader == nil:
	case g.quiet >= min(patience, g.Limit):
		t.Ticks, t.Reason = g.Limit, EveryoneWaits
	case t.Ticks == g.Limit:
		t.Reason = TooSlow
	default:
		return false
	}
	return true
}
