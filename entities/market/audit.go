package market

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/workloads"
)

// A Lie is a bid other than a bidder's value, and what it gains by that. Where nothing was found, the two are the same.
type Lie struct {
	Value, Bid, Gain float64
}

// A Probe is what an audit found for one bidder, while the others keep to their bids.
type Probe struct {
	Bidder int
	Own    Lie // the best, if its bid is its value
	Any    Lie // the best, over all the values that were tried
}

// ErrNoPayments is the audit's error for a mechanism that sets none.
var ErrNoPayments = errors.New("a mechanism without payments cannot be audited")

// Audit searches for profitable false bids by some of the bidders, winners and losers in turn. For each it finds the
// outcome at some 50 bids, up to three times the highest in the auction, and sets each of those, as a true value, against
// all the others. It can show that a mechanism is not truthful, but never that it is. Bundles are taken to be true.
func Audit(ctx context.Context, m Mechanism, a *Auction, bidders int, r *rand.Rand) ([]Probe, error) {
	honest, err := Hold(ctx, m, a)
	if err != nil {
		return nil, err
	} else if honest.Payments == nil {
		return nil, ErrNoPayments
	}
	var highest float64
	sides := map[bool][]int{}
	for _, i := range r.Perm(len(a.Bids)) {
		if highest = max(highest, a.Bids[i].Price); Covers(a.Capacity, a.Bids[i].Bundle) {
			sides[honest.Won[i]] = append(sides[honest.Won[i]], i)
		}
	}
	var probes []Probe
	for won := true; len(probes) < bidders && len(sides[true])+len(sides[false]) > 0; won = !won {
		if len(sides[won]) == 0 {
			continue
		}
		p := prober{ctx: ctx, mechanism: m, auction: Auction{a.Supply, slices.Clone(a.Bids), sides[won][0] + 1}}
		if p.explore(highest); p.err != nil {
			return nil, p.err
		}
		probes, sides[won] = append(probes, p.judge()), sides[won][1:]
	}
	return probes, nil
}

// A prober learns what one bidder would get at each bid.
type prober struct {
	ctx       context.Context
	mechanism Mechanism
	auction   Auction
	offers    []offer // the first is at its own bid
	err       error
}

type offer struct {
	bid, payment float64
	won          bool
}

func (p *prober) try(bid float64) offer {
	i, o := p.auction.probed-1, offer{bid: max(0, min(bid, workloads.MaxPrice))}
	if p.err != nil {
		return o
	}
	var outcome Outcome
	p.auction.Bids[i].Price = o.bid
	if outcome, p.err = Hold(p.ctx, p.mechanism, &p.auction); p.err == nil && outcome.Won[i] {
		if o.won = true; outcome.Payments != nil {
			o.payment = outcome.Payments[i]
		}
	}
	p.offers = append(p.offers, o)
	return o
}

func (p *prober) explore(highest float64) {
	own := p.try(p.auction.Bids[p.auction.probed-1].Price)
	for _, share := range []float64{0.5, 0.9, 0.99, 1.01, 1.1} {
		p.try(own.bid * share)
	}
	p.try(own.payment * (1 + 1e-6))
	p.try(own.payment * (1 - 1e-6))
	below, edges := p.try(0), 0
	for _, twelfths := range []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 20, 24, 30, 36} {
		next := p.try(highest * twelfths / 12)
		// The best lie often lies just beside the bid at which losing turns into winning.
		if low, high := below.bid, next.bid; next.won != below.won && edges < 3 {
			for range 16 {
				if middle := (low + high) / 2; p.try(middle).won == next.won {
					high = middle
				} else {
					low = middle
				}
			}
			edges++
		}
		below = next
	}
}

func (o offer) utility(value float64) float64 {
	if !o.won {
		return 0
	}
	return value - o.payment
}

func (p *prober) judge() Probe {
	found := Probe{Bidder: p.auction.probed - 1}
	for i, truth := range p.offers {
		best := Lie{Value: truth.bid, Bid: truth.bid}
		for _, lie := range p.offers {
			// Less than this is the rounding of a payment.
			if gain := lie.utility(truth.bid) - truth.utility(truth.bid); gain > max(best.Gain, 2e-6+1e-9*truth.bid) {
				best.Bid, best.Gain = lie.bid, gain
			}
		}
		if i == 0 {
			found.Own = best
		}
		if i == 0 || best.Gain > found.Any.Gain {
			found.Any = best
		}
	}
	return found
}
