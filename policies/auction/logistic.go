package auction

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies/internal/learn"
	"github.com/virga/virga/workloads"
)

// LogisticOptions are those of LG-ALLOC, which learns who wins by logistic regression.
type LogisticOptions struct {
	LearnerOptions
	Lambda   []float64 `key:"lambda" above:"0" max:"1e9" doc:"the penalties on the slopes to try"`
	Exponent float64   `key:"exponent" min:"0.1" max:"4" doc:"of the bid, as a feature"`
}

// DefaultLogistic gives the default options.
func DefaultLogistic() LogisticOptions {
	return LogisticOptions{defaultLearner(), []float64{0.01, 0.1, 1, 3, 10, 30, 50}, 2}
}

// Course is all that decides the model.
func (o LogisticOptions) Course(int) any {
	return []any{o.name(), o.Sampling, o.Reserve, o.Lambda, o.Exponent}
}

func (LogisticOptions) name() string { return "lg-alloc" }

// logistic is the score before the sigmoid, which would round the best bidders to a tie.
type logistic struct {
	theta []float64 // a constant, a slope for each demand, and one for the power of the bid
	power float64
}

func (l logistic) unpriced(bundle []workloads.Quantity) float64 {
	score := l.theta[0]
	for r, q := range bundle {
		score += l.theta[1+r] * q.Float()
	}
	return score
}

func (l logistic) score(_ *market.Supply, b *workloads.Bid) float64 {
	return l.unpriced(b.Bundle) + l.theta[len(l.theta)-1]*math.Pow(b.Price, l.power)
}

func (l logistic) priceFor(_ *market.Supply, b *workloads.Bid, score float64) float64 {
	return math.Pow(max(0, score-l.unpriced(b.Bundle))/l.theta[len(l.theta)-1], 1/l.power)
}

// restore refuses a score that does not rise with the bid, since it would not be truthful.
func (LogisticOptions) restore(t learn.Tensors, resources int) (rule, bool) {
	theta, whole := vector(t, "theta", resources+2)
	power, given := vector(t, "power", 1)
	if !whole || !given {
		return nil, false
	}
	return logistic{theta, power[0]}, theta[resources+1] > 0 && power[0] > 0
}

func (o LogisticOptions) fit(t *trial) error {
	return t.eachSet(labels, func(a *market.Auction, solved market.Outcome) error {
		if !slices.Contains(solved.Won, true) || !slices.Contains(solved.Won, false) {
			return nil
		}
		features := mat.NewDense(len(a.Bids), len(a.Resources)+2, nil)
		for i, b := range a.Bids {
			row := features.RawRowView(i)
			copy(row[1:], attributes(&b))
			row[0], row[len(row)-1] = 1, math.Pow(b.Price, o.Exponent)
		}
		means, deviations := standardise(features)
		for _, lambda := range o.Lambda {
			theta := regress(features, solved.Won, lambda)
			floats.Div(theta, deviations)
			theta[0] -= floats.Dot(theta, means)
			t.offer(learn.Tensors{"theta": tensor(1, theta), "power": tensor(1, []float64{o.Exponent})}, setting{"lambda", lambda})
		}
		return nil
	})
}

// attributes are a bid's demands, and then its price.
func attributes(b *workloads.Bid) []float64 {
	all := make([]float64, 0, len(b.Bundle)+1)
	for _, q := range b.Bundle {
		all = append(all, q.Float())
	}
	return append(all, b.Price)
}

// standardise changes every column but the first, which is the constant.
func standardise(features *mat.Dense) (means, deviations []float64) {
	_, width := features.Dims()
	means, deviations = make([]float64, width), slices.Repeat([]float64{1}, width)
	for j := 1; j < width; j++ {
		column := mat.Col(nil, j, features)
		mean, deviation := stat.PopMeanStdDev(column, nil)
		if means[j] = mean; deviation > 1e-12*mean {
			deviations[j] = deviation
		}
		floats.AddConst(-mean, column)
		floats.Scale(1/deviations[j], column)
		features.SetCol(j, column)
	}
	return means, deviations
}

// regress minimises the cross-entropy, plus lambda/2 times the squares of the slopes, by Newton's method.
func regress(features *mat.Dense, won []bool, lambda float64) []float64 {
	_, width := features.Dims()
	// each gives the margin by which every bidder is on the right side.
	each := func(theta []float64, visit func(row []float64, side, margin float64)) {
		for i := range won {
			row, side := features.RawRowView(i), -1.0
			if won[i] {
				side = 1
			}
			visit(row, side, side*floats.Dot(row, theta))
		}
	}
	problem := optimize.Problem{
		Func: func(theta []float64) float64 {
			loss := lambda / 2 * floats.Dot(theta[1:], theta[1:])
			each(theta, func(_ []float64, _, margin float64) {
				loss += max(0, -margin) + math.Log1p(math.Exp(-math.Abs(margin)))
			})
			return loss
		},
		Grad: func(gradient, theta []float64) {
			floats.ScaleTo(gradient, lambda, theta)
			gradient[0] = 0
			each(theta, func(row []float64, side, margin float64) { floats.AddScaled(gradient, -side/(1+math.Exp(margin)), row) })
		},
		Hess: func(hessian *mat.SymDense, theta []float64) {
			hessian.Zero()
			for j := 1; j < width; j++ {
				hessian.SetSym(j, j, lambda)
			}
			each(theta, func(row []float64, _, margin float64) {
				p := 1 / (1 + math.Exp(margin))
				hessian.SymRankOne(hessian, p*(1-p), mat.NewVecDense(width, row))
			})
		},
	}
	// A line search fails only where rounding hides any further gain, and the result is then the best point so far.
	result, _ := optimize.Minimize(problem, make([]float64, width), &optimize.Settings{GradientThreshold: 1e-6, MajorIterations: 200}, &optimize.Newton{})
	return result.X
}
