// Package copula is the model behind the synthetic presets. A task's attributes are the quantiles, in the real
// trace, of a hidden normal vector that follows a first-order autoregression from task to task.
package copula

import (
	"math"
	"math/rand/v2"
)

// The attributes of a task. Other is the requested time in a job log, and the memory in Borg.
const (
	Gap = iota
	Runtime
	Cores
	Other
	Attributes
)

// A Vector has a value for each attribute.
type Vector [Attributes]float64

// Quantile tables have a value for each Step from -Reach to Reach standard deviations.
const (
	Reach = 4.0
	Step  = 0.04
)

// A Model makes the hidden vector Carry * previous + Noise * fresh, where each part of fresh is standard normal.
type Model struct {
	Credit       string
	Carry, Noise [Attributes]Vector
	Quantiles    [Attributes][]float64
}

// Start gives a hidden vector that no longer shows where it began.
func (m *Model) Start(r *rand.Rand) (state Vector) {
	for range 200 {
		m.Next(&state, r)
	}
	return state
}

// Next advances the hidden vector, and gives the attributes that it stands for.
func (m *Model) Next(state *Vector, r *rand.Rand) (values Vector) {
	var next Vector
	for j, previous := range state {
		fresh := r.NormFloat64()
		for i := range next {
			next[i] += m.Carry[i][j]*previous + m.Noise[i][j]*fresh
		}
	}
	*state = next
	for i, table := range &m.Quantiles {
		at := (max(-Reach, min(next[i], Reach)) + Reach) / Step
		// Sizes and requested times come in a few popular values; gaps and run times take any.
		if low := min(int(at), len(table)-2); i == Gap || i == Runtime {
			values[i] = table[low] + (table[low+1]-table[low])*(at-float64(low))
		} else {
			values[i] = table[int(math.Round(at))]
		}
	}
	return values
}
