package swarm_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/entities/swarm"
	"github.com/virga/virga/workloads"
)

type rule func(*swarm.View) int

func (r rule) Choose(v *swarm.View) int { return r(v) }

var (
	anyone = rule((*swarm.View).Any)
	nobody = rule(func(*swarm.View) int { return swarm.Idle })
	repay  = rule(func(v *swarm.View) int { return v.Best(func(n *swarm.Neighbour) float32 { return n.Received }) })
)

func trials(r swarm.Rounds, opponent swarm.Uploader) (all []string, err error) {
	e := engine.New(1)
	r.Opponent, r.Done = func(*rand.Rand) swarm.Uploader { return opponent }, func(ended error) { err = ended }
	r.Observe = func(t *swarm.Trial) {
		all = append(all, fmt.Sprint(t.Ticks, t.Progress[:min(5, len(t.Progress))], t.Reason))
	}
	if refused := r.Play(e); refused != nil {
		return nil, refused
	}
	e.Run()
	return all, err
}

func TestRoundsByHand(t *testing.T) {
	for want, c := range map[string][2]swarm.Uploader{
		// The other answers a tick later, and once it seeds needs no asking.
		"4 [0 1 2 3]":                           {anyone, repay},
		"6 [0 0 0 1 2]":                         {anyone, nobody},
		"3 [1 2 3]":                             {nobody, anyone},
		"500 [0 0 0 0 0]" + swarm.EveryoneWaits: {repay, repay},
	} {
		if got, err := trials(swarm.Rounds{Peers: 2, Pieces: 3, Trials: 2, Limit: 500, Observed: c[0]}, c[1]); err != nil || !slices.Equal(got, []string{want, want}) {
			t.Errorf("%q, not %q (%v)", got, want, err)
		}
	}
	if got, _ := trials(swarm.Rounds{Peers: 2, Pieces: 3, Trials: 1, Limit: 2, Observed: anyone}, anyone); got[0] != "2 [1 2]"+swarm.TooSlow {
		t.Error(got)
	}
	_, err := trials(swarm.Rounds{Peers: 2, Pieces: 3, Trials: 1, Limit: 9, Observed: rule(func(*swarm.View) int { return 0 })}, nobody)
	if _, illegal := errors.AsType[*cluster.PolicyError](err); !illegal {
		t.Errorf("an upload to a seeder gave %v", err)
	}
}

// A crowd is a piece model in which a piece is a megabyte, and bandwidths are in those a second.
type crowd struct {
	swarm.Config
	engine *engine.Engine
	joins  []float64
}

func newCrowd(seed uint64, pieces int, origin float64) *crowd {
	c := &crowd{engine: engine.New(seed)}
	c.Config = swarm.Config{
		Size: workloads.Bytes(pieces) * 1e6, Pieces: pieces, Slots: 4, Neighbours: 20, Rechoke: 10 * engine.Second, Optimistic: 3,
		Tree: new(network.Tree), Network: network.New(c.engine, true), Audit: true,
	}
	c.Origin = swarm.Peer{Port: c.Tree.AddHost(origin*1e6, 0), SeedTime: engine.Horizon}
	return c
}

func (c *crowd) add(u swarm.Uploader, up, down, join float64) *swarm.Peer {
	c.Peers, c.joins = append(c.Peers, swarm.Peer{Port: c.Tree.AddHost(up*1e6, down*1e6), Uploader: u, SeedTime: engine.Horizon}), append(c.joins, join)
	return &c.Peers[len(c.Peers)-1]
}

func (c *crowd) run(t *testing.T, meddle func(*swarm.Swarm)) swarm.Result {
	t.Helper()
	ends := 0
	c.Done = func(err error) {
		if ends++; err != nil {
			t.Fatal(err)
		}
	}
	s, err := swarm.New(c.engine, c.Config)
	if err != nil {
		t.Fatal(err)
	}
	for i, at := range c.joins {
		c.engine.At(engine.Seconds(at), engine.Arrival, func() { s.Join(i, nil) })
	}
	if meddle != nil {
		meddle(s)
	}
	c.engine.RunUntil(100 * engine.Day)
	r, err := s.Result()
	if err != nil || ends != 1 {
		t.Fatal(err, "; it ended ", ends, " times")
	}
	return r
}

func TestPiecesByHand(t *testing.T) {
	c := newCrowd(1, 10, 2)
	c.add(anyone, 1, 1, 5)
	if r := c.run(t, nil); r.Time != 10*engine.Second || r.Bound != r.Time || r.FromOrigin != 10e6 {
		t.Errorf("behind its own link: %+v", r)
	}
	c = newCrowd(1, 10, 2)
	c.Direct = true
	c.add(anyone, 9, 0, 0)
	c.add(anyone, 9, 0, 2)
	if r := c.run(t, nil); r.Fates[0].Ended != 8*engine.Second || r.Fates[1].Ended != 10*engine.Second {
		t.Errorf("from the origin: %+v", r)
	}
	// Half a piece is lost in the pause.
	c = newCrowd(1, 10, 1)
	c.add(anyone, 1, 0, 0)
	if r := c.run(t, func(s *swarm.Swarm) {
		c.engine.At(engine.Seconds(3.5), engine.Failure, func() { s.Pause(0) })
		c.engine.At(engine.Seconds(100), engine.Arrival, func() { s.Join(0, nil) })
	}); r.Time != 107*engine.Second {
		t.Errorf("with a pause: %+v", r)
	}
}

// With rarest first, two peers take different pieces from the origin, and so hold the file between them as soon as could be.
func TestRarestFirstOutlivesTheOrigin(t *testing.T) {
	for stay, want := range map[float64]string{39: swarm.PieceLost, 46: ""} {
		c := newCrowd(1, 40, 1)
		c.Origin.SeedTime = engine.Seconds(stay)
		c.add(anyone, 0.1, 0, 0)
		c.add(anyone, 0.1, 0, 0)
		if r := c.run(t, nil); r.Reason != want || (r.Fates[0].State == swarm.Finished) != (want == "") {
			t.Errorf("if the origin stays for %v s: %+v", stay, r)
		}
	}
}

func TestASwarmInWhichEveryoneWaitsEnds(t *testing.T) {
	c := newCrowd(1, 40, 1)
	c.Origin.SeedTime = 50 * engine.Second
	c.add(repay, 1, 0, 0)
	c.add(repay, 1, 0, 0)
	if r := c.run(t, nil); r.Reason != swarm.EveryoneWaits || r.Fates[1].State != swarm.Unfinished {
		t.Errorf("%+v", r)
	}
}

// The audit holds each to the fluid bound, and recounts the pieces at every tick.
func TestRandomSwarmsEnd(t *testing.T) {
	reasons := map[string]int{}
	for seed := range uint64(400) {
		r := engine.Stream(seed, "test")
		c := newCrowd(seed, 1+r.IntN(90), 0.5+3*r.Float64())
		c.Size += workloads.Bytes(r.IntN(1000))
		c.Slots, c.Neighbours, c.Optimistic, c.Direct = 1+r.IntN(5), 1+r.IntN(6), 1+r.IntN(3), r.IntN(10) == 0
		c.Tree.Latency, c.Rechoke = engine.Time(r.IntN(2))*engine.Second/10, engine.Seconds(1+9*r.Float64())
		restless, spread := r.IntN(2) == 0, float64(r.IntN(3)*50)
		if restless {
			c.Origin.SeedTime = engine.Seconds(300 * r.Float64())
		}
		for range 1 + r.IntN(25) {
			p := c.add([]swarm.Uploader{anyone, anyone, repay, nobody}[r.IntN(4)], 0.2+r.Float64(), float64(r.IntN(3)), spread*r.Float64())
			if p.SeedTime = engine.Seconds(100 * r.Float64() * float64(r.IntN(2))); restless && r.IntN(3) == 0 {
				p.Lifetime = engine.Seconds(200 * r.Float64())
			}
		}
		result := c.run(t, func(s *swarm.Swarm) {
			for range r.IntN(5) {
				id := r.IntN(len(c.Peers))
				at := engine.Seconds(c.joins[id] + 50*r.Float64())
				c.engine.At(at, engine.Failure, func() { s.Pause(id) })
				c.engine.At(at+20*engine.Second, engine.Arrival, func() { s.Join(id, nil) })
			}
		})
		if reasons[result.Reason]++; !restless && slices.ContainsFunc(result.Fates, func(f swarm.Fate) bool { return f.State != swarm.Finished }) {
			t.Fatalf("seed %d: the origin stayed, but %+v", seed, result)
		}
	}
	if len(reasons) != 3 {
		t.Error(reasons)
	}
}

func TestASlowUploaderHoldsNobodyUp(t *testing.T) {
	c := newCrowd(1, 80, 1)
	c.add(anyone, 0.0001, 0, 0)
	for range 9 {
		c.add(anyone, 1, 0, 0)
	}
	if r := c.run(t, nil); r.Time > 2*r.Bound || r.Delivered != 10*80e6 {
		t.Errorf("%v against a bound of %v, and %v bytes", r.Time, r.Bound, r.Delivered)
	}
}

func TestProgressIsDrawnHoweverFewCome(t *testing.T) {
	for _, pieces := range []int{3, 5000} {
		c := newCrowd(1, pieces, 1)
		for range 1000 {
			c.add(anyone, 1, 0, 0)
		}
		c.Audit, c.Done = false, func(error) {}
		s, _ := swarm.New(c.engine, c.Config)
		s.Join(0, nil)
		c.engine.RunUntil(engine.Day)
		r, _ := s.Result()
		if n := len(r.Progress); n < min(pieces, 100) || n > 300 || r.Progress[n-1] != [2]float64{float64(pieces), float64(pieces) * 1e6} {
			t.Errorf("%d pieces: %v", pieces, r.Progress)
		}
	}
}
