// Package market simulates the buyers of a cloud: bidders in sealed-bid auctions, once or in rounds, and users with
// hidden preferences. It holds the mechanics, and asks a Mechanism and an Adviser for every decision.
package market

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// A Supply is what is for sale. Its slices are by resource.
type Supply struct {
	Resources []string
	Capacity  []workloads.Quantity
	UnitCost  []float64 // to the seller
}

// Cost is what a bundle costs the seller.
func (s *Supply) Cost(bundle []workloads.Quantity) (cost float64) {
	for r, q := range bundle {
		cost += q.Float() * s.UnitCost[r]
	}
	return cost
}

// Net is what selling to a bidder adds to the welfare: its price less its cost. It is 0 if only rounding tells them apart.
func (s *Supply) Net(b *workloads.Bid) float64 {
	if net := b.Price - s.Cost(b.Bundle); max(net, -net) > 1e-14*b.Price {
		return net
	}
	return 0
}

// Eligible reports whether a bid is above its cost, and within the capacity.
func (s *Supply) Eligible(b *workloads.Bid) bool { return Covers(s.Capacity, b.Bundle) && s.Net(b) > 0 }

// Covers reports whether a bundle fits.
func Covers(room, bundle []workloads.Quantity) bool {
	for r, q := range bundle {
		if q > room[r] {
			return false
		}
	}
	return true
}

// Take takes a bundle out of room, if it fits.
func Take(room, bundle []workloads.Quantity) bool {
	if !Covers(room, bundle) {
		return false
	}
	for r, q := range bundle {
		room[r] -= q
	}
	return true
}

// An Auction is one round of sealed bids. They are in order of arrival.
type Auction struct {
	Supply
	Bids []workloads.Bid

	probed int // the one bidder whose payment matters, from 1
}

// Prices reports whether a bidder's payment will be read. An audit reads only one, and a mechanism may save itself the others.
func (a *Auction) Prices(bidder int) bool { return a.probed == 0 || a.probed == bidder+1 }

// Among gives an auction among some of the bids, with their share of the capacity.
func (a *Auction) Among(bids []workloads.Bid) *Auction {
	part := &Auction{Supply: a.Supply, Bids: bids}
	part.Capacity = slices.Clone(a.Capacity)
	for r, capacity := range a.Capacity {
		high, low := bits.Mul64(uint64(capacity), uint64(len(bids)))
		share, _ := bits.Div64(high, low, uint64(max(1, len(a.Bids))))
		part.Capacity[r] = workloads.Quantity(share)
	}
	return part
}

// Welfare is the sum of the winners' net values.
func (a *Auction) Welfare(won []bool) (welfare float64) {
	for i := range a.Bids {
		if won[i] {
			welfare += a.Net(&a.Bids[i])
		}
	}
	return welfare
}

// Agreement is the share of all bidders whose outcome is the same in two allocations.
func Agreement(won, other []bool) float64 {
	same := 0
	for i := range won {
		if won[i] == other[i] {
			same++
		}
	}
	return float64(same) / float64(len(won))
}

// An Outcome is a mechanism's answer. Its slices are by bid.
type Outcome struct {
	Won      []bool
	Payments []float64 // nil if the mechanism sets none

	// An exact search that was cut short says how much more the optimum could be worth, and how far a payment could be off.
	Gap, PaymentGap float64
}

// A Mechanism decides who wins an auction, and what they pay.
type Mechanism interface {
	// Clear must not change the auction, nor keep it. It may sell no more than the capacity, and charge a winner
	// no more than its bid and a loser nothing.
	Clear(ctx context.Context, a *Auction) (Outcome, error)
}

// Hold has a mechanism clear an auction, and checks its answer. An illegal one is a cluster.PolicyError.
func Hold(ctx context.Context, m Mechanism, a *Auction) (Outcome, error) {
	o, err := m.Clear(ctx, a)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return Outcome{}, err
	}
	illegal := func(format string, args ...any) (Outcome, error) {
		return Outcome{}, &cluster.PolicyError{Slot: "auction", Problem: fmt.Sprintf(format, args...)}
	}
	if len(o.Won) != len(a.Bids) || o.Payments != nil && len(o.Payments) != len(a.Bids) {
		return illegal("gave %d outcomes and %d payments for %d bids", len(o.Won), len(o.Payments), len(a.Bids))
	}
	room := slices.Clone(a.Capacity)
	for i, b := range a.Bids {
		switch {
		case o.Won[i] && !Take(room, b.Bundle):
			return illegal("sold more than the capacity, by the time of bid %d", i)
		case o.Payments == nil:
		case !o.Won[i] && o.Payments[i] != 0:
			return illegal("charged %v for bid %d, which lost", o.Payments[i], i)
		case !(o.Payments[i] >= 0 && o.Payments[i] <= b.Price):
			return illegal("charged %v for bid %d, which offers %v", o.Payments[i], i, b.Price)
		}
	}
	return o, nil
}
