package learn

import "math"

// Adam is the optimiser of Kingma and Ba (2015), with their constants. It serves one network.
type Adam struct {
	Rate float64

	// These are its state, for a checkpoint.
	Steps          int
	Mean, Variance []float32
}

// Step moves the weights against their gradients, and clears those.
func (a *Adam) Step(n *Network) {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	// The moments of a weight whose gradient stays 0 would decay into denormal numbers, which are a hundred times slower.
	const floor = 1e-25
	if a.Mean == nil {
		a.Mean, a.Variance = make([]float32, len(n.Weights)), make([]float32, len(n.Weights))
	}
	a.Steps++
	unbias := math.Sqrt(1 - math.Pow(beta2, float64(a.Steps)))
	rate, least := float32(a.Rate*unbias/(1-math.Pow(beta1, float64(a.Steps)))), float32(epsilon*unbias)
	weights, means, variances := n.Weights[:len(n.Gradients)], a.Mean[:len(n.Gradients)], a.Variance[:len(n.Gradients)]
	constants := [...]float32{beta1, 1 - beta1, beta2, 1 - beta2, floor, rate, least}
	for i := adamVectors(weights, n.Gradients, means, variances, &constants); i < len(weights); i++ {
		g := n.Gradients[i]
		mean, variance := beta1*means[i]+(1-beta1)*g+floor, beta2*variances[i]+(1-beta2)*g*g+floor
		means[i], variances[i] = mean, variance
		weights[i] -= rate * mean / (float32(math.Sqrt(float64(variance))) + least)
	}
	clear(n.Gradients)
}
