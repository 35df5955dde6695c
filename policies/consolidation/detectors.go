package consolidation

import (
	"math"
	"slices"

	"github.com/virga/virga/entities/cluster"
)

// ThresholdOptions are those of Threshold.
type ThresholdOptions struct {
	Options
	Limit float64 `key:"limit" above:"0" max:"1" doc:"the load above which a host is overloaded"`
}

// Threshold has one limit for every host.
func Threshold(o ThresholdOptions) cluster.Consolidator { return New(o.Options, threshold(o.Limit)) }

type threshold float64

func (threshold) History() int                                 { return 0 }
func (t threshold) Headroom(load float64, _ []float64) float64 { return float64(t) - load }

// AdaptiveOptions are those of the detectors that go by a host's history.
type AdaptiveOptions struct {
	Options
	Safety   float64 `key:"safety" min:"0" max:"100" doc:"the factor on the spread, or on the forecast"`
	History  int     `key:"history" min:"3" max:"1000" doc:"rounds that it looks back"`
	Fallback float64 `key:"fallback" above:"0" max:"1" doc:"the limit while a host has fewer than 12 rounds, or than the history if that is shorter"`
}

const usualHistory, enoughHistory = 30, 12

// DefaultAdaptive gives the paper's options with a safety factor.
func DefaultAdaptive(safety float64) AdaptiveOptions {
	return AdaptiveOptions{Defaults(), safety, usualHistory, 0.7}
}

type adaptive struct {
	options  AdaptiveOptions
	headroom func(load float64, history []float64) float64
}

func (a *adaptive) History() int { return a.options.History }

func (a *adaptive) Headroom(load float64, history []float64) float64 {
	if len(history) < min(enoughHistory, a.options.History) {
		return a.options.Fallback - load
	}
	return a.headroom(load, history)
}

// IQR keeps a multiple of the interquartile range of a host's load free.
func IQR(o AdaptiveOptions) cluster.Consolidator {
	return New(o.Options, &adaptive{o, func(load float64, history []float64) float64 { return 1 - o.Safety*interquartile(history) - load }})
}

func interquartile(values []float64) float64 {
	slices.Sort(values)
	n := len(values)
	return values[min(n, (3*(n+1)+2)/4)-1] - values[(n+1+2)/4-1]
}

// MAD keeps a multiple of the median absolute deviation of a host's load free.
func MAD(o AdaptiveOptions) cluster.Consolidator {
	return New(o.Options, &adaptive{o, func(load float64, history []float64) float64 { return 1 - o.Safety*medianDeviation(history) - load }})
}

// medianDeviation walks outwards from the median, which meets the deviations in order.
func medianDeviation(values []float64) float64 {
	slices.Sort(values)
	n := len(values)
	median, below, above := (values[(n-1)/2]+values[n/2])/2, (n-1)/2, (n-1)/2+1
	var last, next float64
	for range n/2 + 1 {
		if last = next; above == n || below >= 0 && median-values[below] <= values[above]-median {
			next, below = median-values[below], below-1
		} else {
			next, above = values[above]-median, above+1
		}
	}
	if n%2 == 1 {
		return next
	}
	return (last + next) / 2
}

// RegressionOptions are those of Regression.
type RegressionOptions struct {
	AdaptiveOptions
	Kernel string `key:"kernel" oneof:"tricube equal" doc:"weighs the rounds in the fit; tricube favours recent ones"`
}

// DefaultRegression gives the paper's options.
func DefaultRegression() RegressionOptions {
	return RegressionOptions{AdaptiveOptions{Defaults(), 1.2, 10, 0.7}, "tricube"}
}

// Regression fits a line to a host's load, and finds it overloaded if the next round's, times the safety factor, would be above all it has.
func Regression(o RegressionOptions) cluster.Consolidator {
	return New(o.Options, &adaptive{o.AdaptiveOptions, func(_ float64, history []float64) float64 {
		return 1/math.Max(o.Safety, 1e-9) - forecast(history, o.Kernel != "equal")
	}})
}

// forecast reads a weighted least-squares line one step after the last value.
func forecast(values []float64, tricube bool) float64 {
	var w, wx, wxx, wy, wxy float64
	for i, y := range values {
		x, weight := float64(i-len(values)), 1.0
		if tricube {
			far := (-x - 1) / float64(len(values))
			weight = 1 - far*far*far
			weight *= weight * weight
		}
		w, wx, wxx, wy, wxy = w+weight, wx+weight*x, wxx+weight*x*x, wy+weight*y, wxy+weight*x*y
	}
	return (wxx*wy - wx*wxy) / (w*wxx - wx*wx)
}
