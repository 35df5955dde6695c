package auction

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/workloads"
)

// GreedyOptions are those of every mechanism that admits bidders in order of a score.
type GreedyOptions struct {
	Misfit  string `key:"misfit" oneof:"skip stop" doc:"at a bidder that does not fit: skip it, or stop"`
	Payment string `key:"payment" oneof:"critical bisection bid" doc:"critical, the least bid that would have won; bisection, the same by trial to 1e-6; or bid, which is not truthful"`
	ReserveOptions
}

// DefaultGreedy gives the default options.
func DefaultGreedy() GreedyOptions { return GreedyOptions{"skip", "critical", ReserveOptions{1}} }

// A rule scores a bid by itself alone. If the score rises with the price, critical payments make it truthful.
type rule interface {
	score(s *market.Supply, b *workloads.Bid) float64
	// priceFor gives the price at which a bid would have a lower score than its own.
	priceFor(s *market.Supply, b *workloads.Bid, score float64) float64
}

type greedy struct {
	GreedyOptions
	rule rule
}

// GVMPAC is G-VMPAC-II (Nejad, Mashayekhy and Grosu, 2015).
func GVMPAC(o GreedyOptions) market.Mechanism { return &greedy{o, vmpac{}} }

type vmpac struct{}

// scarcity is a bundle's shares of the capacities, summed.
func scarcity(s *market.Supply, bundle []workloads.Quantity) (sum float64) {
	for r, q := range bundle {
		sum += float64(q) / float64(max(1, s.Capacity[r]))
	}
	return sum
}

func (vmpac) score(s *market.Supply, b *workloads.Bid) float64 {
	return b.Price / math.Sqrt(scarcity(s, b.Bundle))
}

func (vmpac) priceFor(s *market.Supply, b *workloads.Bid, score float64) float64 {
	return score * math.Sqrt(scarcity(s, b.Bundle))
}

type ranked struct {
	score  float64
	bidder int
}

func (a ranked) compare(b ranked) int {
	return cmp.Or(cmp.Compare(b.score, a.score), a.bidder-b.bidder)
}

// rank sorts the eligible bids, best first.
func rank(r rule, a *market.Auction) []ranked {
	order := make([]ranked, 0, len(a.Bids))
	for i := range a.Bids {
		if b := &a.Bids[i]; a.Eligible(b) {
			order = append(order, ranked{r.score(&a.Supply, b), i})
		}
	}
	slices.SortFunc(order, ranked.compare)
	return order
}

// admit tells missed, if that is set, of each bidder that does not fit, and of the room that was left for it.
func admit(a *market.Auction, order []ranked, stop bool, missed func(position int, room []workloads.Quantity)) (won []bool) {
	won, room := make([]bool, len(a.Bids)), slices.Clone(a.Capacity)
	for position, next := range order {
		if won[next.bidder] = market.Take(room, a.Bids[next.bidder].Bundle); won[next.bidder] {
			continue
		} else if missed != nil {
			missed(position, room)
		}
		if stop {
			break
		}
	}
	return won
}

func (g *greedy) Clear(ctx context.Context, a *market.Auction) (market.Outcome, error) {
	a = g.raise(a)
	order, stop := rank(g.rule, a), g.Misfit == "stop"
	losers := rivals{resources: len(a.Capacity)}
	o := market.Outcome{Payments: make([]float64, len(a.Bids)), Won: admit(a, order, stop, func(position int, room []workloads.Quantity) {
		losers.add(position, a.Bids[order[position].bidder].Bundle, room)
	})}
	losers.index()
	for position, own := range order {
		if !o.Won[own.bidder] || !a.Prices(own.bidder) {
			continue
		} else if err := ctx.Err(); err != nil {
			return o, err
		}
		b, price := &a.Bids[own.bidder], 0.0
		switch g.Payment {
		case "bid":
			price = b.Price
		case "bisection":
			price = bisect(&a.Supply, *b, func(trial *workloads.Bid) bool {
				return wins(a, order, ranked{g.rule.score(&a.Supply, trial), own.bidder}, stop)
			})
		default:
			if rival, ok := losers.first(position, b.Bundle, stop); ok {
				price = g.rule.priceFor(&a.Supply, b, order[rival].score)
			}
		}
		o.Payments[own.bidder] = min(b.Price, max(price, a.Cost(b.Bundle)))
	}
	return o, nil
}

// bisect is the paper's CV-PAY.
func bisect(s *market.Supply, trial workloads.Bid, wins func(*workloads.Bid) bool) float64 {
	low, high := 0.0, trial.Price
	for high-low > max(1e-6, 1e-15*high) {
		if trial.Price = (low + high) / 2; s.Net(&trial) > 0 && wins(&trial) {
			high = trial.Price
		} else {
			low = trial.Price
		}
	}
	return high
}

// wins runs the allocation again, with another score for one bidder.
func wins(a *market.Auction, order []ranked, own ranked, stop bool) bool {
	room := slices.Clone(a.Capacity)
	for _, next := range order {
		if next.bidder == own.bidder {
			continue
		} else if own.compare(next) < 0 {
			break
		} else if !market.Take(room, a.Bids[next.bidder].Bundle) && stop {
			return false
		}
	}
	return market.Covers(room, a.Bids[own.bidder].Bundle)
}
