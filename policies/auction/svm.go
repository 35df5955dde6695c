package auction

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies/internal/learn"
	"github.com/virga/virga/workloads"
)

// SVMOptions are those of SVM-ALLOC, which learns who wins from a bidder's likeness to each training bidder.
type SVMOptions struct {
	LearnerOptions
	C     []float64 `key:"c" above:"0" max:"1e6" doc:"the weights of the hinge loss to try"`
	Sigma []float64 `key:"sigma" min:"1e-6" max:"1e12" doc:"the widths of the Gaussian to try, in the units of demands and bids"`
}

// DefaultSVM gives the default options.
func DefaultSVM() SVMOptions {
	return SVMOptions{defaultLearner(), []float64{1, 10, 100}, []float64{8, 16, 32, 64}}
}

// mostLandmarks bounds the kernel matrix, whose cost is cubic.
const mostLandmarks = 2000

// Check wants sets of a size that it can fit.
func (o *SVMOptions) Check() error {
	if max(o.TrainingBidders, o.Refit) > mostLandmarks*o.Sets {
		return fmt.Errorf("can fit sets of at most %d bidders; raise sets, or lower training_bidders or refit", mostLandmarks)
	}
	return o.Sampling.Check()
}

// Course is all that decides the model.
func (o SVMOptions) Course(int) any { return []any{o.name(), o.Sampling, o.Reserve, o.C, o.Sigma} }

func (SVMOptions) name() string { return "svm-alloc" }

// svm does not rise with the bid everywhere, so no payment makes it truthful.
type svm struct {
	landmarks []float64 // the attributes of each
	theta     []float64 // a constant, and a weight for each landmark
	sigma     float64
}

func likeness(a, b []float64, sigma float64) float64 {
	var distance float64
	for i, v := range a {
		distance += (v - b[i]) * (v - b[i])
	}
	if exponent := distance / (2 * sigma * sigma); exponent < 100 {
		return math.Exp(-exponent)
	}
	return 0 // subnormal numbers would make the products slow
}

func (s svm) score(_ *market.Supply, b *workloads.Bid) float64 {
	own, score := attributes(b), s.theta[0]
	for j, weight := range s.theta[1:] {
		score += weight * likeness(own, s.landmarks[j*len(own):], s.sigma)
	}
	return score
}

// priceFor finds what the paper's bisection would: one of the prices at which the score crosses the rival's.
// A likeness is that of the bundles times that of the prices, so landmarks with one price count as one.
func (s svm) priceFor(supply *market.Supply, b *workloads.Bid, rival float64) float64 {
	bundle := attributes(b)[:len(b.Bundle)]
	var prices, weights []float64
	for j, weight := range s.theta[1:] {
		landmark := s.landmarks[j*(len(bundle)+1):]
		if price := landmark[len(bundle)]; j == 0 || price != prices[len(prices)-1] {
			prices, weights = append(prices, price), append(weights, 0)
		}
		weights[len(weights)-1] += weight * likeness(bundle, landmark, s.sigma)
	}
	return bisect(supply, *b, func(trial *workloads.Bid) bool {
		score := s.theta[0]
		for j, weight := range weights {
			score += weight * likeness([]float64{trial.Price}, prices[j:], s.sigma)
		}
		return score > rival
	})
}

func (SVMOptions) restore(t learn.Tensors, resources int) (rule, bool) {
	n := t["landmarks"].Rows
	landmarks, placed := vector(t, "landmarks", n*(resources+1))
	theta, weighted := vector(t, "theta", n+1)
	sigma, given := vector(t, "sigma", 1)
	if !placed || !weighted || !given {
		return nil, false
	}
	return svm{landmarks, theta, sigma[0]}, sigma[0] > 0
}

// fit minimises C (11/16) times the hinge loss, plus half the squares of the weights. That is an ordinary SVM whose kernel
// is the square of the matrix of likenesses.
func (o SVMOptions) fit(t *trial) error {
	return t.eachSet(labels, func(a *market.Auction, solved market.Outcome) error {
		if !slices.Contains(solved.Won, true) || !slices.Contains(solved.Won, false) {
			return nil
		}
		n, width := min(len(a.Bids), mostLandmarks), len(a.Resources)+1
		var landmarks []float64
		var won []bool
		picks := make([]int, n)
		for j := range picks {
			picks[j] = j * len(a.Bids) / n
		}
		slices.SortStableFunc(picks, func(i, j int) int { return cmp.Compare(a.Bids[i].Price, a.Bids[j].Price) })
		for _, i := range picks {
			landmarks, won = append(landmarks, attributes(&a.Bids[i])...), append(won, solved.Won[i])
		}
		for _, sigma := range o.Sigma {
			likenesses, kernel := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
			likenesses.Apply(func(i, j int, _ float64) float64 {
				return likeness(landmarks[i*width:][:width], landmarks[j*width:], sigma)
			}, likenesses)
			kernel.Mul(likenesses, likenesses)
			d := newDual(kernel, won)
			for _, c := range slices.Sorted(slices.Values(o.C)) {
				bias, err := d.solve(t.ctx, c*11/16)
				if err != nil {
					return err
				}
				theta := append([]float64{bias}, make([]float64, n)...)
				mat.NewVecDense(n, theta[1:]).MulVec(likenesses, mat.NewVecDense(n, d.beta))
				t.offer(learn.Tensors{"landmarks": tensor(n, landmarks), "theta": tensor(1, theta), "sigma": tensor(1, []float64{sigma})},
					setting{"c", c}, setting{"sigma", sigma})
			}
		}
		return nil
	})
}

// A dual is an SVM's dual problem, solved by sequential minimal optimisation with second-order selection (Fan, Chen and Lin, 2005).
type dual struct {
	kernel   *mat.Dense
	diagonal []float64
	won      []bool
	beta     []float64 // from 0 to C for a winner, and from -C to 0 for a loser; they sum to 0
	residual []float64 // the label, +1 or -1, less the score without its bias
}

func newDual(kernel *mat.Dense, won []bool) *dual {
	d := &dual{kernel: kernel, won: won, beta: make([]float64, len(won))}
	for i := range won {
		d.diagonal, d.residual = append(d.diagonal, kernel.At(i, i)), append(d.residual, map[bool]float64{true: 1, false: -1}[won[i]])
	}
	return d
}

// solve goes on from the solution for a lower C.
func (d *dual) solve(ctx context.Context, c float64) (bias float64, err error) {
	const tolerance, mostSteps = 1e-3, 200_000
	low, high := make([]float64, len(d.won)), make([]float64, len(d.won))
	for i, won := range d.won {
		if low[i] = -c; won {
			low[i], high[i] = 0, c
		}
	}
	for step := 0; ; step++ {
		up, most := 0, math.Inf(-1)
		for i, r := range d.residual {
			if r > most && d.beta[i] < high[i] {
				up, most = i, r
			}
		}
		row, down, least, gain, move := d.kernel.RawRowView(up), 0, most, 0.0, 0.0
		for j, r := range d.residual {
			if d.beta[j] > low[j] && r < most {
				slope, curvature := most-r, max(1e-12, d.diagonal[up]+d.diagonal[j]-2*row[j])
				if least = min(least, r); slope*slope > gain*curvature {
					down, gain, move = j, slope*slope/curvature, slope/curvature
				}
			}
		}
		if !(most-least > tolerance) || step == mostSteps || step%1024 == 0 && ctx.Err() != nil {
			return (most + least) / 2, ctx.Err()
		}
		move = min(move, high[up]-d.beta[up], d.beta[down]-low[down])
		d.beta[up], d.beta[down] = min(high[up], d.beta[up]+move), max(low[down], d.beta[down]-move)
		for i, k := range d.kernel.RawRowView(down) {
			d.residual[i] -= move * (row[i] - k)
		}
	}
}
