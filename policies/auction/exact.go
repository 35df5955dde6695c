// Package auction holds the mechanisms that decide who wins an auction, and what they pay: exact ones, greedy ones, and
// those of Zhang, Xie, Zhang and Li (2019), which learn their scores from small auctions that are solved exactly.
package auction

import (
	"cmp"
	"context"
	"slices"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies/internal/knapsack"
	"github.com/virga/virga/workloads"
)

// ExactOptions are those of the mechanisms that search for the optimum.
type ExactOptions struct {
	WorkLimit int64 `key:"work_limit" min:"1" max:"1e15" doc:"steps of search in one auction, some 100 million a second; what is unproven by then is reported"`
}

// DefaultExact gives the default options.
func DefaultExact() ExactOptions { return ExactOptions{WorkLimit: 2e9} }

// VCGOptions are those of VCG.
type VCGOptions struct {
	ExactOptions
	ReserveOptions
}

type exact struct {
	VCGOptions
	charges bool
}

// Optimal gives the allocation with the greatest welfare, and sets no payments.
func Optimal(o ExactOptions) market.Mechanism { return exact{VCGOptions{ExactOptions: o}, false} }

// VCG gives the same allocation. A winner pays its bid less the welfare that would be lost without it.
func VCG(o VCGOptions) market.Mechanism { return exact{o, true} }

// A problem is the eligible bids of an auction as a knapsack.
type problem struct {
	*knapsack.Solver
	items   []knapsack.Item
	bidders []int // by item
}

func pose(a *market.Auction) (p problem) {
	whole := func(to []int64, quantities []workloads.Quantity) []int64 {
		for _, q := range quantities {
			to = append(to, int64(q))
		}
		return to
	}
	weights := make([]int64, 0, len(a.Bids)*len(a.Capacity))
	for i := range a.Bids {
		if b := &a.Bids[i]; a.Eligible(b) {
			weights = whole(weights, b.Bundle)
			p.items, p.bidders = append(p.items, knapsack.Item{Value: a.Net(b), Weights: weights[len(weights)-len(b.Bundle):]}), append(p.bidders, i)
		}
	}
	p.Solver = knapsack.New(p.items, whole(nil, a.Capacity))
	return p
}

func (e exact) Clear(ctx context.Context, a *market.Auction) (market.Outcome, error) {
	a = e.raise(a)
	p := pose(a)
	best := p.Solve(ctx, e.WorkLimit)
	o := market.Outcome{Won: make([]bool, len(a.Bids)), Gap: best.Gap}
	for item, bidder := range p.bidders {
		o.Won[bidder] = best.Taken[item]
	}
	if e.charges {
		o.Payments = make([]float64, len(a.Bids))
		o.PaymentGap = p.charge(ctx, a, best, e.WorkLimit-best.Work, o.Payments)
	}
	return o, ctx.Err()
}

// charge solves the auction without each winner. If the result has another winner with the same bundle and no higher
// value, that one's payment is the same, since either could stand in for the other.
func (p problem) charge(ctx context.Context, a *market.Auction, best knapsack.Solution, limit int64, payments []float64) (gap float64) {
	var unpriced []int
	for item, bidder := range p.bidders {
		if best.Taken[item] && a.Prices(bidder) {
			unpriced = append(unpriced, item)
		}
	}
	slices.SortStableFunc(unpriced, func(i, j int) int {
		return cmp.Or(slices.Compare(p.items[i].Weights, p.items[j].Weights), cmp.Compare(p.items[j].Value, p.items[i].Value))
	})
	priced := make([]bool, len(p.items))
	for at, item := range unpriced {
		if priced[item] || ctx.Err() != nil {
			continue
		}
		without := p.Without(ctx, limit, best, item)
		limit, gap = limit-without.Work, max(gap, without.Gap, best.Gap)
		var harm float64 // to the others
		for other, taken := range without.Taken {
			if taken && !best.Taken[other] {
				harm += p.items[other].Value
			} else if !taken && best.Taken[other] && other != item {
				harm -= p.items[other].Value
			}
		}
		for _, twin := range unpriced[at:] {
			if !slices.Equal(p.items[twin].Weights, p.items[item].Weights) {
				break
			} else if b := &a.Bids[p.bidders[twin]]; !priced[twin] && (twin == item || without.Taken[twin]) {
				priced[twin], payments[p.bidders[twin]] = true, min(b.Price, a.Cost(b.Bundle)+max(0, harm))
			}
		}
	}
	return gap
}
