package learn

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// A Network is layers in a row. It belongs to one goroutine, since even Forward writes to its buffers.
type Network struct {
	// Weights holds every parameter, and Gradients what Backward has added up for each.
	Weights, Gradients []float32

	layers     []Layer
	parameters []*parameter
	inputs     int
	first      int // of the layers with parameters
}

// NewNetwork builds a network for samples with the given number of inputs, and draws its first weights.
func NewNetwork(r *rand.Rand, inputs int, layers ...Layer) *Network {
	n, size := &Network{layers: layers, inputs: inputs}, 0
	for i, layer := range layers {
		var own []*parameter
		inputs, own = layer.fit(inputs)
		if n.parameters == nil {
			n.first = i
		}
		for _, p := range own {
			p.name, size = fmt.Sprint(i, ".", p.name), size+p.value.Rows*p.value.Cols
		}
		n.parameters = append(n.parameters, own...)
	}
	n.Weights, n.Gradients, size = make([]float32, size), make([]float32, size), 0
	for _, p := range n.parameters {
		end := size + p.value.Rows*p.value.Cols
		p.gradient = p.value
		p.value.Data, p.gradient.Data, size = n.Weights[size:end], n.Gradients[size:end], end
		p.start(r)
	}
	return n
}

// Forward gives the outputs for a batch. They are valid until the next call, and the batch must not change before Backward.
func (n *Network) Forward(batch Matrix) Matrix {
	for _, layer := range n.layers {
		batch = layer.forward(batch)
	}
	return batch
}

// Backward takes the gradient of a loss at the last outputs, which it may overwrite, and adds that of the weights to Gradients.
func (n *Network) Backward(gradient Matrix) {
	for i := len(n.layers) - 1; i >= 0; i-- {
		gradient = n.layers[i].backward(gradient, wanted{parameters: true, input: i > n.first})
	}
}

// InputGradient is Backward for the gradient at the last inputs, and leaves Gradients alone.
func (n *Network) InputGradient(gradient Matrix) Matrix {
	for _, layer := range slices.Backward(n.layers) {
		gradient = layer.backward(gradient, wanted{input: true})
	}
	return gradient
}

// Finite reports whether no weight has overflowed.
func (n *Network) Finite() bool { return !slices.ContainsFunc(n.Weights, isNotFinite) }
