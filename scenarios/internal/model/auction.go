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
	slots := []policies.Slot{policies.AuctionSlot}
	if b.spec.Users != nil {
		slots = append(slots, policies.ServiceSlot)
	}
	if len(b.spec.Hosts) > 0 {
		slots = append(slots, tasks{b.Model}.slots()...)
	}
	return slots
}

func (b *bazaar) simulate(ctx context.Context, run Run, env study.Env) (study.Record, error) {
	if len(b.spec.Hosts) > 0 {
		return tasks{b.Model}.simulate(ctx, run, env)
	}
	t, err := b.newTrade(run, env)
	if err != nil {
		return study.Record{}, err
	}
	record := newRecord()
	if b.Period > 0 {
		err = t.holdRounds(ctx)
	} else {
		t.largest, err = b.holdOnce(ctx, run, t.mechanism, t.books, &record)
	}
	return record, t.finish(ctx, &record, err)
}

// holdOnce sets the outcome of one auction against its optimum.
func (b *bazaar) holdOnce(ctx context.Context, run Run, mechanism market.Mechanism, books *books, record *study.Record) (*market.Auction, error) {
	most := workloads.MaxBidders
	if b.file == nil && b.Bidders > 0 {
		most = b.Bidders
	}
	a := b.auction(run, b.platform(run), nil, most)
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
			d.Fate = market.Rejected
		}
		books.departs(&d)
	}
	for r, name := range a.Resources {
		record.Metrics[utilizationOf(name)] = float64(sold[r]) / float64(max(1, a.Capacity[r]))
	}
	if limit := *cmp.Or(b.WorkLimit, new(auction.DefaultExact().WorkLimit)); limit > 0 && len(a.Bids) > 0 {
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
