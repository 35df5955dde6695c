package learn

import (
	"math"
	"math/rand/v2"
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
	reach           float64 // it starts uniform within plus or minus this
}

func (p *parameter) start(r *rand.Rand) {
	for i := range p.value.Data {
		p.value.Data[i] = float32(p.reach * (2*r.Float64() - 1))
	}
}

// Dense joins every input to every output.
type Dense struct {
	Outputs int
	// Reach, if set, starts the weights uniform within plus or minus it. Otherwise they start as He et al. (2015) advise.
	Reach *float64

	weights, bias                parameter
	in, out, flipped, inGradient Matrix
}

func (d *Dense) fit(inputs int) (int, []*parameter) {
	d.weights = parameter{name: "weight", value: Matrix{Rows: inputs, Cols: d.Outputs}, reach: math.Sqrt(6 / float64(inputs))}
	if d.bias = (parameter{name: "bias", value: Matrix{Rows: 1, Cols: d.Outputs}}); d.Reach != nil {
		d.weights.reach = *d.Reach
	}
	return d.Outputs, []*parameter{&d.weights, &d.bias}
}

func (d *Dense) forward(in Matrix) Matrix {
	d.in = in
	d.out.Resize(in.Rows, d.Outputs)
	for i := range in.Rows {
		copy(d.out.Row(i), d.bias.value.Data)
	}
	addProduct(d.out, in, d.weights.value, false)
	return d.out
}

func (d *Dense) backward(outGradient Matrix, want wanted) Matrix {
	if want.parameters {
		addProduct(d.weights.gradient, d.in, outGradient, true)
		for i := range outGradient.Rows {
			add(d.bias.gradient.Data, outGradient.Row(i))
		}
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
	for i, v := range in.Data {
		bits := math.Float32bits(v)
		in.Data[i] = math.Float32frombits(bits &^ uint32(int32(bits)>>31))
	}
	l.out = in
	return in
}

func (l *ReLU) backward(gradient Matrix, _ wanted) Matrix {
	for i, v := range l.out.Data[:len(gradient.Data)] {
		positive := uint32(-int32(math.Float32bits(v)) >> 31)
		gradient.Data[i] = math.Float32frombits(math.Float32bits(gradient.Data[i]) & positive)
	}
	return gradient
}
