package auction

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies/internal/learn"
	"github.com/virga/virga/workloads"
)

// LinearOptions are those of LN-ALLOC, which learns the VCG price of a bundle by ridge regression.
type LinearOptions struct {
	LearnerOptions
	Lambda []float64 `key:"lambda" above:"0" max:"1e9" doc:"the penalties on the slopes to try"`
}

// DefaultLinear gives the default options.
func DefaultLinear() LinearOptions {
	return LinearOptions{defaultLearner(), []float64{0.01, 0.1, 1, 3, 10, 30, 100}}
}

// Course is all that decides the model.
func (o LinearOptions) Course(int) any { return []any{o.name(), o.Sampling, o.Reserve, o.Lambda} }

func (LinearOptions) name() string { return "ln-alloc" }

// linear is a price: a constant, then a slope for each demand, then one for its square root.
type linear []float64

func (theta linear) price(bundle []workloads.Quantity) float64 {
	price := theta[0]
	for r, q := range bundle {
		price += theta[1+r]*q.Float() + theta[1+len(bundle)+r]*math.Sqrt(q.Float())
	}
	return price
}

func (theta linear) score(_ *market.Supply, b *workloads.Bid) float64 {
	return b.Price - theta.price(b.Bundle)
}

func (theta linear) priceFor(_ *market.Supply, b *workloads.Bid, score float64) float64 {
	return theta.price(b.Bundle) + score
}

func (LinearOptions) restore(t learn.Tensors, resources int) (rule, bool) {
	theta, ok := vector(t, "theta", 1+2*resources)
	return linear(theta), ok
}

func (o LinearOptions) fit(t *trial) error {
	return t.eachSet(prices, func(a *market.Auction, solved market.Outcome) error {
		for _, lambda := range o.Lambda {
			if theta, ok := fitPrices(a, solved, lambda); ok {
				t.offer(learn.Tensors{"theta": tensor(1, theta)}, setting{"lambda", lambda})
			}
		}
		return nil
	})
}

// fitPrices fits the winners alone: a loser's payment of 0 is no price.
func fitPrices(a *market.Auction, solved market.Outcome, lambda float64) (linear, bool) {
	n := len(a.Resources)
	gram, moments, features := mat.NewSymDense(1+2*n, nil), mat.NewVecDense(1+2*n, nil), mat.NewVecDense(1+2*n, nil)
	for i := 1; i <= 2*n; i++ {
		gram.SetSym(i, i, lambda)
	}
	features.SetVec(0, 1)
	for i, b := range a.Bids {
		if !solved.Won[i] {
			continue
		}
		for r, q := range b.Bundle {
			features.SetVec(1+r, q.Float())
			features.SetVec(1+n+r, math.Sqrt(q.Float()))
		}
		gram.SymRankOne(gram, 1, features)
		moments.AddScaledVec(moments, solved.Payments[i], features)
	}
	var factors mat.Cholesky
	var theta mat.VecDense
	if !factors.Factorize(gram) {
		return nil, false
	}
	_ = factors.SolveVecTo(&theta, moments) // large units alone make the condition poor, and validation judges the fit
	return theta.RawVector().Data, true
}
