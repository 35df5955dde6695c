package workloads

import (
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// A Distribution gives value number i, counted from 0, of a random or regular series. No value is negative.
type Distribution func(r *rand.Rand, i int) float64

// Constant always gives v.
func Constant(v float64) Distribution { return func(*rand.Rand, int) float64 { return v } }

// Uniform gives any value from low to high.
func Uniform(low, high float64) Distribution {
	return func(r *rand.Rand, _ int) float64 { return low + (high-low)*r.Float64() }
}

// UniformWhole gives the whole numbers from low to high, both included.
func UniformWhole(low, high int64) Distribution {
	return func(r *rand.Rand, _ int) float64 { return float64(low + r.Int64N(high-low+1)) }
}

// LogUniform gives values from low, which is above 0, to high, whose logarithm is uniform.
func LogUniform(low, high float64) Distribution {
	return func(r *rand.Rand, _ int) float64 { return low * math.Pow(high/low, r.Float64()) }
}

// Exponential has the given mean.
func Exponential(mean float64) Distribution {
	return func(r *rand.Rand, _ int) float64 { return mean * r.ExpFloat64() }
}

// Normal draws again whenever a value is negative. The mean must not be.
func Normal(mean, sd float64) Distribution {
	return func(r *rand.Rand, _ int) float64 {
		for {
			if v := mean + sd*r.NormFloat64(); v >= 0 {
				return v
			}
		}
	}
}

// LogNormal gives values whose logarithm is normal with standard deviation sigma.
func LogNormal(median, sigma float64) Distribution {
	return func(r *rand.Rand, _ int) float64 { return median * math.Exp(sigma*r.NormFloat64()) }
}

// Weibull has P(X > x) = exp(-(x/scale)^shape).
func Weibull(shape, scale float64) Distribution {
	return func(r *rand.Rand, _ int) float64 { return scale * math.Pow(r.ExpFloat64(), 1/shape) }
}

// Pareto has P(X > x) = (scale/x)^shape, so scale is its least value.
func Pareto(shape, scale float64) Distribution {
	return func(r *rand.Rand, _ int) float64 { return scale * math.Exp(r.ExpFloat64()/shape) }
}

// Choice gives one of values, in proportion to weights, or all alike if weights is nil.
func Choice(values, weights []float64) Distribution {
	if weights == nil {
		return func(r *rand.Rand, _ int) float64 { return values[r.IntN(len(values))] }
	}
	sums := floats.CumSum(make([]float64, len(weights)), weights)
	return func(r *rand.Rand, _ int) float64 {
		return values[sort.SearchFloat64s(sums, (1-r.Float64())*sums[len(sums)-1])]
	}
}

// Cycle gives the values in turn, again and again.
func Cycle(values ...float64) Distribution {
	return func(_ *rand.Rand, i int) float64 { return values[i%len(values)] }
}

// Sequence gives first + (i*step mod modulo): a long cycle that needs no list.
func Sequence(first, step, modulo float64) Distribution {
	if s, m := uint64(step), uint64(modulo); float64(s) == step && float64(m) == modulo && s < 1<<32 {
		return func(_ *rand.Rand, i int) float64 { return first + float64(uint64(i)*s%m) }
	}
	return func(_ *rand.Rand, i int) float64 { return first + math.Mod(float64(i)*step, modulo) }
}
