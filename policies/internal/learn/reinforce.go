package learn

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Softmax turns scores into probabilities, in place.
func Softmax(scores []float32) {
	top, sum := slices.Max(scores), float32(0)
	for i, score := range scores {
		scores[i] = float32(math.Exp(float64(score - top)))
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
}

// Sample draws an action. It never draws one whose probability is 0.
func Sample(r *rand.Rand, probabilities []float32) (action int) {
	left := r.Float32()
	for i, p := range probabilities {
		if p > 0 {
			if action, left = i, left-p; left < 0 {
				break
			}
		}
	}
	return action
}

// PolicyGradient is one step of REINFORCE (Williams, 1992). It turns a softmax's probabilities, in place, into the gradient
// at its scores of the loss -(advantage * log p(action) + bonus * entropy).
func PolicyGradient(probabilities []float32, action int, advantage, bonus float32) {
	log := func(p float32) float32 { return float32(math.Log(max(float64(p), 1e-30))) }
	var entropy float32
	if bonus != 0 {
		for _, p := range probabilities {
			entropy -= p * log(p)
		}
	}
	for i, p := range probabilities {
		if probabilities[i] = advantage * p; bonus != 0 {
			probabilities[i] += bonus * p * (log(p) + entropy)
		}
	}
	probabilities[action] -= advantage
}

// Advantages turns the returns of several rollouts of one problem, in place, into how far each lies from their mean,
// in units of their standard deviation plus slack. Slack above 0 keeps nearly equal returns from looking far apart.
func Advantages(returns []float64, slack float64) {
	mean, sd := stat.PopMeanStdDev(returns, nil)
	for i, r := range returns {
		returns[i] = (r - mean) / (sd + slack)
	}
}
