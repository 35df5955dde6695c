package model

import (
	"cmp"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/scenarios/internal/study"
)

// books hear of each auction in a run, and of how each bidder ends.
type books struct {
	*bazaar
	supply *market.Supply
	file   output
	table  *study.CSV // nil if the scenario asks for none

	fates                  [market.Unfinished + 1]int
	welfare, revenue, cost float64
	wait                   float64
	priced                 bool           // the mechanism sets payments
	leases                 map[int32]sale // on hosts, those that have not ended
	now                    func() engine.Time
	overtime               float64 // seconds

	rounds, unproven, inexact int
	gap, paymentGap           float64 // the largest
}

func (b *bazaar) newBooks(folder string) *books {
	k := &books{bazaar: b, priced: true}
	if wanted := b.spec.Output.Bidders; folder != "" && (wanted == "csv" || wanted == "" && (b.file != nil || b.spec.Output.Tasks == "csv")) {
		header := slices.Concat([]string{"id"}, b.Resources, []string{"bid", "cost", "won", "payment", "state"})
		if b.Period > 0 {
			header = append(header, "arrival_s", "left_s", "duration_s")
		}
		k.file = create(folder, "bidders.csv")
		k.table = study.NewCSV(k.file)
		for _, heading := range header {
			k.table.Text(heading)
		}
		k.table.EndRow()
	}
	return k
}

func (k *books) held(a *market.Auction, o market.Outcome) {
	k.rounds, k.priced = k.rounds+1, o.Payments != nil
	if o.Gap > 0 {
		k.unproven, k.gap = k.unproven+1, max(k.gap, o.Gap/(a.Welfare(o.Won)+o.Gap))
	}
	if o.PaymentGap > 0 {
		k.inexact, k.paymentGap = k.inexact+1, max(k.paymentGap, o.PaymentGap)
	}
}

// A sale's amounts are for an hour, if the market has rounds.
type sale struct {
	net, payment, cost float64
	duration, ends     engine.Time
}

// settle counts the hours that fall within the run.
func (k *books) settle(s sale, start engine.Time) {
	hours := 1.0
	if k.Period > 0 {
		hours = float64(min(s.duration, cmp.Or(k.spec.Until, engine.Horizon)-start)) / float64(engine.Hour)
	}
	k.welfare, k.revenue, k.cost = k.welfare+hours*s.net, k.revenue+hours*s.payment, k.cost+hours*s.cost
}

func (k *books) leaseBegins(bid int32) {
	s := k.leases[bid]
	k.settle(s, k.now())
	s.ends = k.now().Add(s.duration)
	k.leases[bid] = s
}

// leaseEnds charges the seller for the time that a VM has stayed on to finish its tasks, which nobody bid or pays for.
func (k *books) leaseEnds(bid int32) {
	if s := k.leases[bid]; k.now() > s.ends {
		over := (k.now() - s.ends).Seconds()
		cost := s.cost * over / engine.Hour.Seconds()
		k.overtime, k.welfare, k.cost = k.overtime+over, k.welfare-cost, k.cost+cost
	}
	delete(k.leases, bid)
}

func (k *books) departs(d *market.Departure) {
	k.fates[d.Fate]++
	b, won := d.Bid, d.Fate == market.Won
	if won {
		s := sale{k.supply.Net(b), d.Payment, k.supply.Cost(b.Bundle), b.Duration, engine.Horizon}
		if k.wait += (d.At - b.Arrival).Seconds(); k.leases != nil {
			k.leases[b.ID] = s
		} else {
			k.settle(s, d.At)
		}
	}
	if k.table == nil {
		return
	}
	k.table.Text(k.nameOf(b))
	for _, q := range b.Bundle {
		k.table.Number(q.Float())
	}
	k.table.Number(b.Price)
	k.table.Number(tidy(k.supply.Cost(b.Bundle)))
	k.table.Number(map[bool]float64{true: 1}[won])
	k.table.Optional(tidy(d.Payment), k.priced)
	if k.table.Text(d.Fate.String()); k.Period > 0 {
		k.table.Time(b.Arrival, true)
		k.table.Time(d.At, true)
		k.table.Time(b.Duration, true)
	}
	k.table.EndRow()
}

// tidy drops the digits that only the rounding of a sum has left in an amount of money.
func tidy(amount float64) float64 { return study.Significant(amount, 12) }

func (k *books) close() error {
	if k.table == nil {
		return nil
	}
	return k.file.finish(k.table.Flush())
}

func (k *books) bidders() int { return sum(k.fates[:]) }

func (k *books) record(r *study.Record) {
	m, winners := r.Metrics, float64(k.fates[market.Won])
	m["welfare"], m["winners"], m["bidders"] = tidy(k.welfare), winners, float64(k.bidders())
	m["bidders_lost"], m["bidders_rejected"] = float64(k.fates[market.Lost]), float64(k.fates[market.Rejected])
	if k.priced {
		m["revenue"], m["profit"] = tidy(k.revenue), tidy(k.revenue)-tidy(k.cost)-m["energy_cost"]
	}
	if k.Period > 0 {
		if m["rounds"], m["bidders_unfinished"] = float64(k.rounds), float64(k.fates[market.Unfinished]); winners > 0 {
			m["bidder_wait_mean_s"] = k.wait / winners
		}
	}
	if k.schedules {
		m["lease_overtime_s"] = k.overtime
	}
	if k.unproven > 0 {
		m["optimality_gap"], r.Notes["the search reached its work_limit, so the allocation is NOT proven optimal, and may fall short by the gap"] = k.gap, k.unproven
	}
	if k.inexact > 0 {
		m["payment_gap"], r.Notes["the search reached its work_limit, so payments may be off by the payment gap, and so not truthful"] = k.paymentGap, k.inexact
	}
}
