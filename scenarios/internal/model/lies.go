package model

import (
	"context"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/scenarios/internal/study"
)

// auditedSize keeps an audit's hundreds of auctions quick.
const auditedSize = 200

// audit searches for profitable false bids in an auction or, if it is large, in a sample with its share of the capacity.
func (b *bazaar) audit(ctx context.Context, run Run, env study.Env, mechanism market.Mechanism, a *market.Auction, metrics map[string]float64) error {
	whole := a.Capacity
	a = sample(a, max(auditedSize, b.AuditedBidders), run.Seed, "market/audited")
	for _, bid := range a.Bids[:min(len(a.Bids), 5)] { // a share of very little might hold nobody
		for r, q := range bid.Bundle {
			a.Capacity[r] = max(a.Capacity[r], min(2*q, whole[r]))
		}
	}
	probes, err := market.Audit(ctx, mechanism, a, b.AuditedBidders, engine.Stream(run.Seed, "market/audit"))
	if err != nil || probes == nil {
		return err
	}
	file := create(env.Folder, "lies.csv")
	table := study.NewCSV(file, "id", "bid", "false_bid", "gain", "any_value", "any_false_bid", "any_gain")
	for _, p := range probes {
		metrics["lie_gain"], metrics["lie_gain_any_value"] = max(metrics["lie_gain"], p.Own.Gain), max(metrics["lie_gain_any_value"], p.Any.Gain)
		table.Text(b.nameOf(&a.Bids[p.Bidder]))
		for _, lie := range []market.Lie{p.Own, p.Any} {
			table.Number(lie.Value)
			table.Number(lie.Bid)
			table.Number(lie.Gain)
		}
		table.EndRow()
	}
	return file.finish(table.Flush())
}
