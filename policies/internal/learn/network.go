package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A Network is a sequence of layers. Only one goroutine may use it, because even Forward writes to its buffers.
type Network struct {
	// Weights holds the parameters of all the layers.
	Weights []float32
	// Gradients holds, for each weight, the gradient that Backward has accumulated.
	Gradients []float32

	inputs     int
	layers     []Layer
	parameters []*parameter
	// firstTrainable is the index of the first layer with parameters. Backward needs no gradient for the layers before.
	firstTrainable int
}

// NewNetwork builds a network for samples with the given number of inputs, and draws its first weights.
func NewNetwork(random *rand.Rand, inputs int, layers ...Layer) *Network {
	n := &Network{inputs: inputs, layers: layers}
	layerInputs := inputs
	for i, layer := range layers {
		outputs, parameters := layer.build(layerInputs)
		if len(n.parameters) == 0 {
			n.firstTrainable = i
		}
		for _, p := range parameters {
			p.name = fmt.Sprintf("%d.%s", i, p.name)
		}
		n.parameters = append(n.parameters, parameters...)
		layerInputs = outputs
	}
	n.allocateParameters()
	for _, p := range n.parameters {
		p.initialize(random)
	}
	return n
}

// allocateParameters makes Weights and Gradients, and gives each parameter its part of both.
func (n *Network) allocateParameters() {
	size := 0
	for _, p := range n.parameters {
		size += p.size()
	}
	n.Weights = make([]float32, size)
	n.Gradients = make([]float32, size)

	start := 0
	for _, p := range n.parameters {
		end := start + p.size()
		p.value.Data = n.Weights[start:end]
		p.gradient = Matrix{Rows: p.value.Rows, Cols: p.value.Cols, Data: n.Gradients[start:end]}
		start = end
	}
}

// Perceptron returns a function that builds multilayer perceptrons, with hidden ReLU layers of the given sizes.
// Their outputs start near 0.
func Perceptron(random *rand.Rand, inputs, outputs int, hidden ...int) func() *Network {
	const outputWeightRange = 0.003
	return func() *Network {
		var layers []Layer
		for _, units := range hidden {
			layers = append(layers, &Dense{Outputs: units}, new(ReLU))
		}
		layers = append(layers, &Dense{Outputs: outputs, WeightRange: new(outputWeightRange)})
		return NewNetwork(random, inputs, layers...)
	}
}

// Forward returns the outputs for a batch. They are valid until the next call.
// The batch must not change before the Backward that belongs to it.
func (n *Network) Forward(batch Matrix) Matrix {
	for _, layer := range n.layers {
		batch = layer.forward(batch)
	}
	return batch
}

// Backward takes the gradient of a loss with respect to the last outputs, and adds the gradient with respect to the
// weights to Gradients. It may overwrite its argument.
func (n *Network) Backward(gradient Matrix) {
	for i := len(n.layers) - 1; i >= 0; i-- {
		gradient = n.layers[i].backward(gradient, wantedGradients{parameters: true, input: i > n.firstTrainable})
	}
}

// inputGradient is like Backward, but returns the gradient with respect to the last inputs and leaves Gradients alone.
func (n *Network) inputGradient(gradient Matrix) Matrix {
	for _, layer := range slices.Backward(n.layers) {
		gradient = layer.backward(gradient, wantedGradients{input: true})
	}
	return gradient
}

// Finite reports whether every weight is finite. A training that has diverged leaves weights that are not.
func (n *Network) Finite() bool { return allFinite(n.Weights) }

func allFinite(values []float32) bool {
	for _, value := range values {
		finite := math.Abs(float64(value)) <= math.MaxFloat32 // This is false for NaN too.
		if !finite {
			return false
		}
	}
	return true
}
