package learn

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A QTable is tabular Q-learning (Watkins, 1989). Its values are a one-layer network's weights, so that a model can hold them.
type QTable struct {
	Discount float32
	Network  *Network
	values   Matrix
	visits   []float32
}

// NewQTable starts with every value at 0.
func NewQTable(states, actions int, discount float32) *QTable {
	n := NewNetwork(rand.New(new(rand.PCG)), states, &Dense{Outputs: actions, Reach: new(0.0)})
	return &QTable{discount, n, n.parameters[0].value, make([]float32, states*actions)}
}

// Act gives the best action or, with probability epsilon, any.
func (q *QTable) Act(state int, epsilon float64, r *rand.Rand) int {
	return epsilonGreedy(q.values.Row(state), epsilon, r)
}

// Update learns from one transition. The next state is negative at the end of an episode.
// The step falls with the visits, slowly enough that early errors are forgotten.
func (q *QTable) Update(state, action int, reward float32, next int) {
	if next >= 0 {
		reward += q.Discount * slices.Max(q.values.Row(next))
	}
	i := state*q.values.Cols + action
	q.visits[i]++
	q.values.Data[i] += (reward - q.values.Data[i]) * float32(math.Pow(float64(q.visits[i]), -0.7))
}

// State points to all that a checkpoint must hold.
func (q *QTable) State() []any { return []any{&q.Network.Weights, &q.visits} }

func epsilonGreedy(values []float32, epsilon float64, r *rand.Rand) (best int) {
	if epsilon > 0 && r.Float64() < epsilon {
		return r.IntN(len(values))
	}
	for action, v := range values {
		if v > values[best] {
			best = action
		}
	}
	return best
}
