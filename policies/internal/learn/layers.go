package learn

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A Layer is one step of a Network.
type Layer interface {
	// fit tells the layer its number of inputs, and gives its number of outputs and the shapes of its parameters.
	fit(inputs int) (outputs int, parameters []*parameter)
	forward(in Matrix) (out Matrix)
	// backward adds to the parameters' gradients, and gives the gradient of the last input, each if that is wanted.
	backward(outGradient Matrix, want wanted) (inGradient Matrix)
}

type wanted struct{ parameters, input bool }

// A parameter and its gradient are parts of their network's two arrays.
type parameter struct {
	name            string
	value, gradient Matrix
	reach           float64   // it starts uniform within plus or minus this
	centre          []float32 // or around these, if they are set
}

func (p *parameter) start(r *rand.Rand) {
	for i := range p.value.Data {
		p.value.Data[i] = float32(p.reach * (2*r.Float64() - 1))
	}
	add(p.value.Data[:len(p.centre)], p.centre)
}

// Dense joins every input to every output.
type Dense struct {
	Outputs int
	// Reach, if set, starts the weights uniform within plus or minus it. Otherwise they start as He et al. (2015) advise.
	Reach *float64
	// The biases start within BiasReach of Bias, or of 0.
	Bias      []float32
	BiasReach float64

	weights, bias                      parameter
	in, out, flipped, inGradient, ones Matrix
}

func (d *Dense) fit(inputs int) (int, []*parameter) {
	d.weights = parameter{name: "weight", value: Matrix{Rows: inputs, Cols: d.Outputs}, reach: math.Sqrt(6 / float64(inputs))}
	if d.bias = (parameter{name: "bias", value: Matrix{Rows: 1, Cols: d.Outputs}, reach: d.BiasReach, centre: d.Bias}); d.Reach != nil {
		d.weights.reach = *d.Reach
	}
	return d.Outputs, []*parameter{&d.weights, &d.bias}
}

func (d *Dense) forward(in Matrix) Matrix {
	d.in = in
	d.out.Resize(in.Rows, d.Outputs)
	for filled := copy(d.out.Data, d.bias.value.Data); filled < len(d.out.Data); {
		filled += copy(d.out.Data[filled:], d.out.Data[:min(filled, 64*d.Outputs)])
	}
	addProduct(d.out, in, d.weights.value, false)
	return d.out
}

func (d *Dense) backward(outGradient Matrix, want wanted) Matrix {
	if want.parameters {
		addProduct(d.weights.gradient, d.in, outGradient, true)
		if cap(d.ones.Data) < outGradient.Rows {
			d.ones.Data = slices.Repeat([]float32{1}, outGradient.Rows)
		}
		d.ones.Resize(1, outGradient.Rows)
		addProduct(d.bias.gradient, d.ones, outGradient, false)
	}
	if !want.input {
		return Matrix{}
	}
	d.inGradient.Resize(d.in.Rows, d.in.Cols)
	clear(d.inGradient.Data)
	d.flipped.transpose(d.weights.value)
	addProduct(d.inGradient, outGradient, d.flipped, false)
	return d.inGradient
}

func add(to, from []float32) {
	for i, v := range from[:len(to)] {
		to[i] += v
	}
}

// ReLU replaces negative values by 0. It works in place, so it cannot be a network's first layer.
type ReLU struct{ out Matrix }

func (*ReLU) fit(inputs int) (int, []*parameter) { return inputs, nil }

// The signs are as good as random, so both passes mask bits instead of branching.
func (l *ReLU) forward(in Matrix) Matrix {
	for i := rectifyVectors(in.Data); i < len(in.Data); i++ {
		bits := math.Float32bits(in.Data[i])
		in.Data[i] = math.Float32frombits(bits &^ uint32(int32(bits)>>31))
	}
	l.out = in
	return in
}

func (l *ReLU) backward(gradient Matrix, _ wanted) Matrix {
	for i := gateVectors(gradient.Data, l.out.Data); i < len(gradient.Data); i++ {
		positive := uint32(-int32(math.Float32bits(l.out.Data[i])) >> 31)
		gradient.Data[i] = math.Float32frombits(math.Float32bits(gradient.Data[i]) & positive)
	}
	return gradient
}
