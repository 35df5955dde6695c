package model

import (
	"context"
	"iter"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/scenarios/internal/study"
)

// holdRounds gives the round with the most bidders.
func (b *bazaar) holdRounds(ctx context.Context, run Run, env study.Env, mechanism market.Mechanism, books *books, record *study.Record) (largest *market.Auction, err error) {
	e, on := engine.New(run.Seed), b.platform(run)
	config := market.Config{Supply: b.supply(on, 0), Period: b.Period, Mechanism: mechanism, Observe: books.departs}
	next, stop := iter.Pull(b.bidders(run, on, &config.Supply, 0))
	defer stop()
	var m *market.Market
	var waiting, prices series
	config.Bids, books.supply = next, &config.Supply
	config.Held = func(a *market.Auction, o market.Outcome) {
		if books.held(a, o); b.Audit > 0 && (largest == nil || len(a.Bids) > len(largest.Bids)) {
			largest = &market.Auction{Supply: a.Supply, Bids: slices.Clone(a.Bids)}
		}
		waiting.add(e.Now(), float64(m.Waiting()), 1)
		for i, payment := range o.Payments {
			if o.Won[i] {
				prices.add(e.Now(), payment, a.Cost(a.Bids[i].Bundle))
			}
		}
		if b.file == nil {
			env.Progress(float64(books.bidders()) / float64(b.expectedTasks()))
		}
	}
	var hosts *cluster.Cluster
	free := &player{engine: e, until: b.spec.Until, drains: true}
	if config.Done = free.done; len(on.Hosts) > 0 {
		if hosts, err = b.newHosts(e, run, on, env, books); err != nil {
			return nil, err
		}
		provider := b.hosting(on)
		provider.Cluster, config.Provider, config.Done = hosts, provider, hosts.EndLeases
	}
	if m, err = market.New(ctx, e, config); err != nil {
		return nil, err
	}
	if hosts == nil {
		err = free.play(ctx)
	} else {
		err = b.runHosts(ctx, hosts, on, record)
	}
	for r, share := range m.Close() {
		record.Metrics[utilizationOf(b.Resources[r])] = share
	}
	if hosts != nil {
		record.Metrics["wins_unplaced"] = float64(m.Unplaced)
	}
	waiting.store(record.Curves, "bidders")
	prices.store(record.Curves, "markup")
	return largest, err
}

func (b *bazaar) newHosts(e *engine.Engine, run Run, on *site, env study.Env, books *books) (*cluster.Cluster, error) {
	config := cluster.Config{Leases: true, Observe: books.leaseEnds, Timeline: run.Replication == 0}
	if err := b.configure(&config, run, env, on); err != nil {
		return nil, err
	}
	books.leases = map[int32]sale{}
	return cluster.New(e, config)
}

func (b *bazaar) runHosts(ctx context.Context, hosts *cluster.Cluster, on *site, record *study.Record) error {
	result, err := hosts.Run(ctx, b.spec.Until)
	if err == nil {
		b.measureHosts(&result, record.Metrics)
		record.Curves = b.curves(&result, on, new(tally))
		delete(record.Curves, "queue")
	}
	return err
}
