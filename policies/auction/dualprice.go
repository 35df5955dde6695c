package auction

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies/internal/learn"
	"github.com/virga/virga/workloads"
)

// DualPriceOptions are those of the rule that learns what each resource is worth in the linear relaxation.
type DualPriceOptions struct{ LearnerOptions }

// DefaultDualPrice gives the default options. It solves no training set exactly, so it can afford a larger pool.
func DefaultDualPrice() DualPriceOptions {
	o := DualPriceOptions{defaultLearner()}
	o.TrainingBidders = 50_000
	return o
}

// Course is all that decides the model.
func (o DualPriceOptions) Course(int) any { return []any{o.name(), o.Sampling, o.Reserve} }

func (DualPriceOptions) name() string { return "dual-price" }

// dualPrices are by resource. They come from other auctions, so no bidder can move them.
type dualPrices []float64

// worth falls back on the bundle's size where nothing in it has a price.
func (y dualPrices) worth(s *market.Supply, bundle []workloads.Quantity) float64 {
	worth := 1e-9 * scarcity(s, bundle)
	for r, q := range bundle {
		worth += y[r] * q.Float()
	}
	return worth
}

func (y dualPrices) score(s *market.Supply, b *workloads.Bid) float64 {
	return s.Net(b) / y.worth(s, b.Bundle)
}

func (y dualPrices) priceFor(s *market.Supply, b *workloads.Bid, score float64) float64 {
	return s.Cost(b.Bundle) + score*y.worth(s, b.Bundle)
}

func (DualPriceOptions) restore(t learn.Tensors, resources int) (rule, bool) {
	y, ok := vector(t, "prices", resources)
	return dualPrices(y), ok && slices.Min(y) >= 0
}

func (DualPriceOptions) fit(t *trial) error {
	mean := make([]float64, len(t.train[0].Resources))
	for _, a := range t.train {
		floats.AddScaled(mean, 1/float64(len(t.train)), pose(a).Prices())
	}
	floats.Scale(float64(workloads.QuantityOf(1)), mean)
	t.offer(learn.Tensors{"prices": tensor(1, mean)})
	return nil
}
