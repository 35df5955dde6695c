package learn

import (
	"flag"
	"math/rand/v2"
)

func init() {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.nofailfile", "true")
	flag.Set("rapid.checks", "600")
}

func seededRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// normalMatrix returns a matrix of draws from the standard normal distribution.
func normalMatrix(random *rand.Rand, rows, cols int) Matrix {
	m := NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(random.NormFloat64())
	}
	return m
}

// batchOfOne returns a batch whose only sample has the given inputs.
func batchOfOne(inputs []float32) Matrix { return Matrix{Rows: 1, Cols: len(inputs), Data: inputs} }

// imageInputs is the size of an image of 4 by 5 pixels with 2 channels.
const imageInputs = 4 * 5 * 2

// newConvolutionalNetwork returns a network with two convolutions.
func newConvolutionalNetwork(random *rand.Rand) *Network {
	return NewNetwork(random, imageInputs,
		&Convolution{Image: Extent{4, 5}, Kernel: Extent{2, 3}, Filters: 3}, &ReLU{},
		&Convolution{Image: Extent{3, 3}, Kernel: Extent{2, 2}, Filters: 2}, &ReLU{},
		&Dense{Outputs: 9}, &ReLU{},
		&Dense{Outputs: 4})
}
