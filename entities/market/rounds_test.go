package market_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/workloads"
)

type mechanism func(a *market.Auction) market.Outcome

func (m mechanism) Clear(_ context.Context, a *market.Auction) (market.Outcome, error) {
	return m(a), nil
}

// secondPrice sells to the highest bidder alone.
func secondPrice(a *market.Auction) market.Outcome {
	o, best := market.Outcome{Won: make([]bool, len(a.Bids)), Payments: make([]float64, len(a.Bids))}, 0
	for i, b := range a.Bids {
		if b.Price > a.Bids[best].Price {
			best = i
		}
	}
	o.Won[best], o.Payments[best] = true, a.Cost(a.Bids[best].Bundle)
	for i, b := range a.Bids {
		if i != best {
			o.Payments[best] = max(o.Payments[best], b.Price)
		}
	}
	return o
}

// inTurn charges whoever fits its bid.
func inTurn(a *market.Auction) market.Outcome {
	o, room := market.Outcome{Won: make([]bool, len(a.Bids)), Payments: make([]float64, len(a.Bids))}, slices.Clone(a.Capacity)
	for i, b := range a.Bids {
		if o.Won[i] = market.Take(room, b.Bundle); o.Won[i] {
			o.Payments[i] = b.Price
		}
	}
	return o
}

func ExampleAudit() {
	a := &market.Auction{Supply: cores(1), Bids: []workloads.Bid{bid(10, 1, 0, 0, 0), bid(6, 1, 0, 0, 0)}}
	for _, m := range []mechanism{secondPrice, inTurn} {
		probes, _ := market.Audit(context.Background(), m, a, 1, engine.Stream(1, "audit"))
		fmt.Printf("%+v\n", probes[0].Own)
	}
	// Output:
	// {Value:10 Bid:10 Gain:0}
	// {Value:10 Bid:0 Gain:10}
}

func cores(n float64) market.Supply {
	return market.Supply{Resources: []string{"cpu"}, Capacity: []workloads.Quantity{workloads.QuantityOf(n)}, UnitCost: []float64{1}}
}

func bid(price, cpu, arrival, duration, patience float64) workloads.Bid {
	return workloads.Bid{
		Price: price, Bundle: []workloads.Quantity{workloads.QuantityOf(cpu)}, Arrival: engine.Seconds(arrival), Duration: engine.Seconds(duration), Patience: engine.Seconds(patience),
	}
}

type played struct {
	fates       []string
	rounds      int
	market      *market.Market
	utilization []float64
	cluster     *cluster.Cluster
	result      cluster.Result
	began       int
	err         error
}

// play holds a round every 10 s.
func play(m market.Mechanism, s market.Supply, hosts []cluster.Host, until engine.Time, bids ...workloads.Bid) (p played) {
	e, next := engine.New(1), 0
	p.fates = make([]string, len(bids))
	config := market.Config{
		Supply: s, Period: 10 * engine.Second, Mechanism: m, Done: func(err error) { p.err = err }, Held: func(*market.Auction, market.Outcome) { p.rounds++ },
		Observe: func(d *market.Departure) {
			p.fates[d.Bid.ID] += fmt.Sprint(d.Fate, " ", d.At.Seconds(), " ", d.Payment)
		},
		Bids: func() (b workloads.Bid, ok bool) {
			if ok = next < len(bids); ok {
				b = bids[next]
				b.ID, next = int32(next), next+1
			}
			return b, ok
		},
	}
	if hosts != nil {
		p.cluster, _ = cluster.New(e, cluster.Config{Platform: cluster.Platform{Hosts: hosts}, Leases: true, Audit: true})
		config.Provider, config.Done = &market.Hosting{Cluster: p.cluster, Cores: []float64{1}, Memory: []float64{0}, MIPS: 1000, Began: func(int32) { p.began++ }, Utilization: 0.5}, p.cluster.EndLeases
	}
	if p.market, _ = market.New(context.Background(), e, config); hosts != nil {
		p.result, p.err = p.cluster.Run(context.Background(), until)
	} else {
		e.Run()
	}
	p.utilization = p.market.Close()
	return p
}

func (p played) expect(t *testing.T, want ...string) {
	t.Helper()
	if p.err != nil || !slices.Equal(p.fates, want) {
		t.Errorf("%q, not %q (%v)", p.fates, want, p.err)
	}
}

func TestRoundsSellWhatIsFree(t *testing.T) {
	p := play(mechanism(secondPrice), cores(1), nil, 0,
		bid(5, 1, 1, 30, 100), bid(9, 1, 10, 20, 0), bid(4, 1, 10, 5, 19), bid(1, 1, 10, 5, 99), bid(50, 2, 11, 5, 99), bid(3, 1, 12, 10, 1e6))
	p.expect(t, "won 30 3", "won 10 5", "lost 20 0", "rejected 10 0", "rejected 20 0", "won 60 1")
	if p.rounds != 3 || math.Abs(p.utilization[0]-6.0/7) > 1e-12 {
		t.Error(p.rounds, p.utilization)
	}
}

// This is what truthfulness within a round does not cover.
func TestAPatientBidderCanGainByLosingARound(t *testing.T) {
	play(mechanism(secondPrice), cores(1), nil, 0, bid(10, 1, 0, 10, 60), bid(8, 1, 0, 10, 0)).expect(t, "won 0 8", "lost 0 0")
	play(mechanism(secondPrice), cores(1), nil, 0, bid(2, 1, 0, 10, 60), bid(8, 1, 0, 10, 0)).expect(t, "won 10 1", "won 0 2")
}

func TestNoRoundIsHeldInVain(t *testing.T) {
	nobody := mechanism(func(a *market.Auction) market.Outcome { return market.Outcome{Won: make([]bool, len(a.Bids))} })
	p := play(nobody, cores(1), nil, 0, bid(5, 1, 0, 1, 1e9))
	if p.expect(t, "lost 1e+09 0"); p.rounds != 2 {
		t.Error(p.rounds)
	}
}

func hosts(n int, size workloads.Cores, sleep *cluster.Sleep) []cluster.Host {
	return slices.Repeat([]cluster.Host{{Hardware: cluster.Hardware{Cores: size * workloads.Core, MIPS: 1000, Power: cluster.Power{100, 300}}, Sleep: sleep}}, n)
}

func TestAWinnerThatCannotBePlacedIsNotCharged(t *testing.T) {
	p := play(mechanism(inTurn), cores(8), hosts(2, 4, nil), 0, bid(9, 3, 0, 20, 0), bid(8, 3, 0, 40, 0), bid(7, 2, 0, 10, 0), bid(9, 5, 0, 10, 0), bid(6, 2, 0, 10, 30))
	p.expect(t, "won 0 9", "won 0 8", "lost 0 0", "rejected 0 0", "won 20 6")
	// Two hosts idle for 40 s, and 50 W for each busy core: half of 3 x 20 + 3 x 40 + 2 x 10 core-seconds.
	if p.market.Unplaced != 1 || p.result.End != 40*engine.Second || math.Abs(p.result.Joules-13_000) > 1e-6 || math.Abs(p.result.Utilization-100.0/320) > 1e-12 {
		t.Errorf("%d unplaced, %+v", p.market.Unplaced, p.result)
	}
}

func TestALeaseHoldsItsCapacityWhileItsHostWakes(t *testing.T) {
	p := play(mechanism(inTurn), cores(4), hosts(1, 4, &cluster.Sleep{After: engine.Second, Up: 7 * engine.Second}), 0, bid(9, 4, 10, 10, 0), bid(9, 4, 15, 10, 60))
	if p.expect(t, "won 10 9", "won 30 9"); p.result.End != 47*engine.Second || p.result.Wakes != 2 {
		t.Errorf("%+v", p.result)
	}
	play(mechanism(inTurn), cores(4), hosts(1, 4, nil), 25*engine.Second, bid(9, 4, 0, 60, 0), bid(9, 4, 5, 10, 60), bid(9, 4, 22, 10, 60), bid(9, 4, 26, 1, 0)).
		expect(t, "won 0 9", "unfinished 25 0", "unfinished 25 0", "")
}

// A pupil notes whom it has learnt from, and objects to meeting one of them in an auction.
type pupil struct {
	taught map[int32]bool
	ratios []float64
}

func (p *pupil) Lesson() int { return 50 }

func (p *pupil) Learn(_ context.Context, past *market.Auction) error {
	for _, b := range past.Bids {
		p.taught[b.ID] = true
	}
	p.ratios = append(p.ratios, past.Capacity[0].Float()/float64(len(past.Bids)))
	return nil
}

func (p *pupil) Clear(_ context.Context, a *market.Auction) (market.Outcome, error) {
	if slices.ContainsFunc(a.Bids, func(b workloads.Bid) bool { return p.taught[b.ID] }) {
		return market.Outcome{}, errors.New("it has learnt from a bid that is still to be priced")
	}
	return inTurn(a), nil
}

func TestManyBiddersUnderAudit(t *testing.T) {
	for seed := range uint64(20) {
		r, at := engine.Stream(seed, ""), 0.0
		var bids []workloads.Bid
		for range 1000 {
			at += 4 * r.ExpFloat64()
			bids = append(bids, bid(12*r.Float64(), float64(1+r.IntN(16))/2, at, 80*r.Float64()*float64(min(1, r.IntN(50))), 100*r.Float64()))
		}
		learner := &pupil{taught: map[int32]bool{}}
		p := play(learner, cores(18), hosts(3, 6, &cluster.Sleep{After: 3 * engine.Second, Down: engine.Second, Up: 2 * engine.Second}), 0, bids...)
		won := len(slices.DeleteFunc(slices.Clone(p.fates), func(fate string) bool { return !strings.HasPrefix(fate, "won") }))
		if p.err != nil || slices.ContainsFunc(p.fates, func(fate string) bool { return len(strings.Fields(fate)) != 3 }) || won != p.began {
			t.Fatal(seed, p.err, won, p.began)
		}
		if p.cluster.Machines() > 37 || len(learner.taught) < 900 || p.market.Unplaced == 0 {
			t.Errorf("seed %d: %d machines for at most 36 leases, %d bids taught, %d unplaced", seed, p.cluster.Machines(), len(learner.taught), p.market.Unplaced)
		}
		// Ten bidders would hold resources at a time, if all were served.
		if slices.Sort(learner.ratios); math.Abs(learner.ratios[len(learner.ratios)/2]-1.8) > 0.9 {
			t.Errorf("seed %d: the capacity for each bidder is %v, not about 1.8", seed, learner.ratios)
		}
	}
}

func TestIllegalOutcomesAreRefused(t *testing.T) {
	a := &market.Auction{Supply: cores(1), Bids: []workloads.Bid{bid(5, 1, 0, 0, 0), bid(4, 1, 0, 0, 0)}}
	for want, o := range map[string]market.Outcome{
		"gave 1 outcomes":     {Won: []bool{true}},
		"sold more":           {Won: []bool{true, true}},
		"which lost":          {Won: []bool{true, false}, Payments: []float64{1, 1}},
		"5.5 for bid 0":       {Won: []bool{true, false}, Payments: []float64{5.5, 0}},
		"NaN for bid 0":       {Won: []bool{true, false}, Payments: []float64{math.NaN(), 0}},
		"and 1 payments for ": {Won: []bool{true, false}, Payments: []float64{1}},
	} {
		_, err := market.Hold(t.Context(), mechanism(func(*market.Auction) market.Outcome { return o }), a)
		if illegal, ok := errors.AsType[*cluster.PolicyError](err); !ok || !strings.Contains(illegal.Problem, want) {
			t.Errorf("%v, not %q", err, want)
		}
	}
}
