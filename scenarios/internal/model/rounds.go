package model

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/study"
)

// A trade is the market of one run.
type trade struct {
	*books
	run       Run
	env       study.Env
	mechanism market.Mechanism
	largest   *market.Auction // the one with the most bidders, for the audit

	// In rounds:
	market          *market.Market
	crowd           *crowd // nil unless the bidders are users
	stop            func()
	waiting, prices series
}

func (b *bazaar) newTrade(run Run, env study.Env) (*trade, error) {
	policy, err := run.build(policies.AuctionSlot, env.Models)
	if err != nil {
		return nil, err
	}
	return &trade{books: b.newBooks(env.Folder), run: run, env: env, mechanism: policy.(market.Mechanism), stop: func() {}}, nil
}

// open sets the rounds going on an engine. With hosts, the winners become their VMs.
func (t *trade) open(ctx context.Context, e *engine.Engine, on *site, hosts *cluster.Cluster, done func(error)) (err error) {
	config := market.Config{Supply: t.bazaar.supply(on, 0), Period: t.Period, Mechanism: t.mechanism, Observe: t.departs, Done: done}
	if t.crowd, err = t.newCrowd(t.run, t.env); err != nil {
		return err
	}
	config.Bids, t.stop = iter.Pull(t.bazaar.bidders(t.run, on, t.crowd, &config.Supply, 0))
	t.books.supply = &config.Supply
	config.Held = func(a *market.Auction, o market.Outcome) {
		if t.held(a, o); t.AuditedBidders > 0 && (t.largest == nil || len(a.Bids) > len(t.largest.Bids)) {
			t.largest = &market.Auction{Supply: a.Supply, Bids: slices.Clone(a.Bids)}
		}
		t.waiting.add(e.Now(), float64(t.market.Waiting()), 1)
		for i, payment := range o.Payments {
			if o.Won[i] {
				t.prices.add(e.Now(), payment, a.Cost(a.Bids[i].Bundle))
			}
		}
		if t.tasksBid() && t.env.Progress != nil {
			t.env.Progress(float64(t.books.bidders()) / float64(t.expectedTasks()))
		}
	}
	if hosts != nil {
		provider := t.hosting(on)
		provider.Cluster, config.Provider, t.leases, t.now = hosts, provider, map[int32]sale{}, e.Now
		provider.Began, provider.Ended = t.leaseBegins, t.leaseEnds
	}
	t.market, err = market.New(ctx, e, config)
	return err
}

// holdRounds is for a market that has no hosts.
func (t *trade) holdRounds(ctx context.Context) error {
	p := &player{engine: engine.New(t.run.Seed), until: t.spec.Until, drains: true}
	if err := t.open(ctx, p.engine, t.platform(t.run), nil, p.done); err != nil {
		return err
	}
	return p.play(ctx)
}

// finish follows a run, even one that has failed, and adds to its record if it has not.
func (t *trade) finish(ctx context.Context, record *study.Record, failure error) error {
	if t.market != nil {
		for r, share := range t.market.Close() {
			record.Metrics[utilizationOf(t.Resources[r])] = share
		}
		if t.leases != nil {
			record.Metrics["wins_unplaced"] = float64(t.market.Unplaced)
			for _, bid := range slices.Sorted(maps.Keys(t.leases)) {
				t.leaseEnds(bid)
			}
		}
		t.waiting.store(record.Curves, "bidders")
		t.prices.store(record.Curves, "markup")
	}
	t.stop()
	if err := cmp.Or(failure, t.close()); err != nil {
		return t.run.blame(err)
	}
	if t.crowd != nil {
		if err := t.crowd.record(record); err != nil {
			return t.run.blame(err)
		}
	}
	t.record(record)
	if addReport(record, t.mechanism); t.AuditedBidders > 0 && t.priced && t.largest != nil && !t.run.training {
		return t.run.blame(t.audit(ctx, t.run, t.env, t.mechanism, t.largest, record.Metrics))
	}
	return nil
}
