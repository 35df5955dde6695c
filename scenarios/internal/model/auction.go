package model

import (
	"cmp"
	"context"
	"sync"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/policies/auction"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

func (b *bazaar) slots() []policies.Slot {
	if len(b.spec.Hosts) > 0 {
		return append([]policies.Slot{policies.AuctionSlot, policies.PlacementSlot}, b.upkeepSlots()...)
	}
	return []policies.Slot{policies.AuctionSlot}
}

func (b *bazaar) simulate(ctx context.Context, run Run, env study.Env) (study.Record, error) {
	policy, err := run.build(policies.AuctionSlot, env.Models)
	if err != nil {
		return study.Record{}, err
	}
	mechanism, hold := policy.(market.Mechanism), b.holdOnce
	if b.Period > 0 {
		hold = b.holdRounds
	}
	record, books := study.Record{Metrics: map[string]float64{}, Notes: map[string]int{}, Curves: map[string]study.Curve{}}, b.newBooks(env.Folder)
	largest, err := hold(ctx, run, env, mechanism, books, &record)
	if err = cmp.Or(err, books.close()); err != nil {
		return study.Record{}, run.blame(err)
	}
	books.record(&record)
	addReport(&record, mechanism)
	if b.Audit > 0 && books.priced && largest != nil {
		err = b.audit(ctx, run, env, mechanism, largest, record.Metrics)
	}
	return record, run.blame(err)
}

// holdOnce sets the outcome of one auction against its optimum.
func (b *bazaar) holdOnce(ctx context.Context, run Run, _ study.Env, mechanism market.Mechanism, books *books, record *study.Record) (*market.Auction, error) {
	most := workloads.MaxBidders
	if b.file == nil && b.Bidders > 0 {
		most = b.Bidders
	}
	a := b.auction(run, b.platform(run), most)
	o, err := market.Hold(ctx, mechanism, a)
	if err != nil {
		return nil, err
	}
	books.supply = &a.Supply
	books.held(a, o)
	sold := make([]workloads.Quantity, len(a.Capacity))
	for i := range a.Bids {
		d := market.Departure{Bid: &a.Bids[i], Fate: market.Lost}
		if o.Won[i] {
			if d.Fate = market.Won; o.Payments != nil {
				d.Payment = o.Payments[i]
			}
			for r, q := range d.Bid.Bundle {
				sold[r] += q
			}
		} else if !a.Eligible(d.Bid) {
			d.Fate = market.Refused
		}
		books.departs(&d)
	}
	for r, name := range a.Resources {
		record.Metrics[utilizationOf(name)] = float64(sold[r]) / float64(max(1, a.Capacity[r]))
	}
	if limit := *cmp.Or(b.WorkLimit, new(auction.Exact().WorkLimit)); limit > 0 && len(a.Bids) > 0 {
		best, err := b.optima.of(ctx, run.Seed, a, limit)
		if err != nil {
			return nil, err
		}
		judge(a, o, best, record)
	}
	return a, nil
}

// judge claims nothing of an optimum that is unproven: the share is then of its upper bound, and there is no accuracy.
func judge(a *market.Auction, o, best market.Outcome, record *study.Record) {
	bound := a.Welfare(best.Won) + best.Gap
	if record.Metrics["welfare_share"] = 1; bound > 0 {
		record.Metrics["welfare_share"] = min(1, a.Welfare(o.Won)/bound)
	}
	if best.Gap > 0 {
		record.Notes["the optimum was not proven within market.work_limit, so the welfare share is of an upper bound, and there is no accuracy"] = 1
	} else {
		record.Metrics["accuracy"] = market.Agreement(o.Won, best.Won)
	}
}

// optima solves each replication's auction once, for all the policies.
type optima struct{ bySeed sync.Map }

type optimum struct {
	sync.Mutex
	market.Outcome
}

func (all *optima) of(ctx context.Context, seed uint64, a *market.Auction, limit int64) (market.Outcome, error) {
	stored, _ := all.bySeed.LoadOrStore(seed, new(optimum))
	o := stored.(*optimum)
	o.Lock()
	defer o.Unlock()
	if o.Won == nil {
		found, err := auction.Optimal(auction.ExactOptions{WorkLimit: limit}).Clear(ctx, a)
		if err != nil {
			return found, err
		}
		o.Outcome = found
	}
	return o.Outcome, nil
}
