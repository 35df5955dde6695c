package study

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// An Interval is a lower and an upper limit.
type Interval = [2]float64

// An Estimate is a metric over a combination's runs.
type Estimate struct {
	Mean         float64     `json:"mean"`
	CI95         *Interval   `json:"ci95"` // Student's t; nil for one value
	Values       []float64   `json:"values"`
	Replications []int       `json:"replications,omitempty"` // those that gave the values, if not all did
	Versus       *Difference `json:"versus,omitempty"`
	Published    *float64    `json:"published,omitempty"`

	byReplication []float64 // NaN where a run lacks the metric
	exact         bool
}

// A Difference is the mean by which an estimate exceeds another, replication by replication.
type Difference struct {
	Difference  float64   `json:"difference"`
	CI95        *Interval `json:"ci95"`
	P           *float64  `json:"p"` // of the two-sided paired t-test, after Holm's correction; nil for one pair
	Uncorrected *float64  `json:"p_uncorrected"`

	// Relative is the difference as a share of the other's mean, and nil if that is not above 0.
	// Its interval is Fieller's, and nil where the other's mean is itself too uncertain for one.
	Relative     *float64  `json:"relative"`
	RelativeCI95 *Interval `json:"relative_ci95"`

	Exact bool `json:"-"` // neither side is random
}

// Alpha is the level below which a corrected p-value makes a difference clear.
const Alpha = 0.05

// Clear reports whether the difference has been tested, and is more than chance.
func (d *Difference) Clear() bool { return d.P != nil && *d.P < Alpha }

func newEstimate(byReplication []float64, exact bool) *Estimate {
	e := &Estimate{Values: slices.DeleteFunc(slices.Clone(byReplication), math.IsNaN), byReplication: byReplication, exact: exact}
	for replication, v := range byReplication {
		if len(e.Values) < len(byReplication) && !math.IsNaN(v) {
			e.Replications = append(e.Replications, replication)
		}
	}
	e.Mean, e.CI95, _ = tTest(e.Values)
	return e
}

// tTest gives the mean and, from two values on, its 95% interval and the p-value against a true mean of 0.
func tTest(values []float64) (mean float64, interval *Interval, p *float64) {
	if len(values) == 1 {
		return values[0], nil, nil
	}
	if slices.Min(values) == slices.Max(values) { // summing could make a spread out of rounding
		if values[0] == 0 {
			return 0, &Interval{}, new(1.0)
		}
		return values[0], &Interval{values[0], values[0]}, new(0.0)
	}
	mean, sd := stat.MeanStdDev(values, nil)
	standardError := stat.StdErr(sd, float64(len(values)))
	t := distuv.StudentsT{Sigma: 1, Nu: float64(len(values) - 1)}
	reach := t.Quantile(0.975) * standardError
	return mean, &Interval{mean - reach, mean + reach}, new(2 * t.Survival(math.Abs(mean)/standardError))
}

// at gives the value in a replication, or NaN.
func (e *Estimate) at(replication int) float64 {
	if e.exact {
		return e.Mean
	} else if replication >= len(e.byReplication) {
		return math.NaN()
	}
	return e.byReplication[replication]
}

// Minus pairs two estimates, and gives nil if they have no replication in common. Its P is yet to be corrected.
func (e *Estimate) Minus(base *Estimate) *Difference {
	var differences, bases []float64
	for r := range max(len(e.byReplication), len(base.byReplication)) {
		if difference := e.at(r) - base.at(r); !math.IsNaN(difference) {
			// The same figure summed in another order must not pass for a difference, however regular.
			if math.Abs(difference) <= 1e-12*math.Abs(base.at(r)) {
				difference = 0
			}
			differences, bases = append(differences, difference), append(bases, base.at(r))
		}
	}
	if differences == nil {
		return nil
	}
	d := &Difference{Exact: e.exact && base.exact}
	d.Difference, d.CI95, d.Uncorrected = tTest(differences)
	if mean := stat.Mean(bases, nil); mean > 0 {
		d.Relative, d.RelativeCI95 = new(d.Difference/mean), fieller(differences, bases)
	}
	return d
}

// fieller gives the ratios r for which the t-test does not reject that y - r*x has mean 0. Dividing the interval of y
// by the mean of x would ignore how closely the two move together, and give the likes of "120% lower".
func fieller(y, x []float64) *Interval {
	n := float64(len(x))
	if n < 2 {
		return nil
	}
	t := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975)
	term := func(u, v []float64) float64 {
		return stat.Mean(u, nil)*stat.Mean(v, nil) - t*t*stat.Covariance(u, v, nil)/n
	}
	a, b, c := term(x, x), term(x, y), term(y, y)
	if a <= 0 {
		return nil
	}
	reach := math.Sqrt(max(0, b*b-a*c))
	return &Interval{(b - reach) / a, (b + reach) / a}
}

// Holm corrects the p-values of a family of tests, so that the chance of any false claim among them is at most Alpha.
func Holm(family []*Difference) {
	tested := slices.DeleteFunc(slices.Clone(family), func(d *Difference) bool { return d == nil || d.Uncorrected == nil })
	slices.SortStableFunc(tested, func(a, b *Difference) int { return cmp.Compare(*a.Uncorrected, *b.Uncorrected) })
	var p float64
	for rank, d := range tested {
		p = min(1, max(p, float64(len(tested)-rank)**d.Uncorrected))
		d.P = new(p)
	}
}
