package learn

import (
	"math"
	"math/rand/v2"
	"slices"
)

// SARSA is the tabular on-policy method of Rummery and Niranjan (1994). Learners with states of their own can share one.
type SARSA struct {
	Values         Matrix // by state and action
	Rate, Discount float32
}

// Update moves the value of one action towards its reward and the value of the action that was really taken next.
// Both are given as positions in Values.Data.
func (s *SARSA) Update(taken int, reward float32, next int) {
	q := s.Values.Data
	q[taken] += s.Rate * (reward + s.Discount*q[next] - q[taken])
}

// EpsilonGreedy gives the best action or, with probability epsilon, any.
func (s *SARSA) EpsilonGreedy(state int, epsilon float64, r *rand.Rand) int {
	return epsilonGreedy(s.Values.Row(state), epsilon, r)
}

// Softmax draws an action with probability in proportion to exp(value / temperature).
func (s *SARSA) Softmax(state int, temperature float64, r *rand.Rand) int {
	values := s.Values.Row(state)
	best, total, cumulative := slices.Max(values), 0.0, make([]float64, 0, 16)
	for _, v := range values {
		if v == best {
			total++
		} else if exponent := float64(v-best) / temperature; exponent > -37 { // less would not change the sum
			total += math.Exp(exponent)
		}
		cumulative = append(cumulative, total)
	}
	drawn, action := r.Float64()*total, 0
	for action < len(values)-1 && cumulative[action] <= drawn {
		action++
	}
	return action
}
