package learn

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func random(r *rand.Rand, rows, cols int) (m Matrix) {
	m.Resize(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(r.NormFloat64())
	}
	return m
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func TestBothProductsAgreeWithTheDefinition(t *testing.T) {
	r := seeded()
	for trial := range 600 {
		rows, depth, cols, transposed := 1+r.IntN(15), 1+r.IntN(20), 1+r.IntN(42), trial%2 == 0
		a, b, before := random(r, rows, depth), random(r, depth, cols), random(r, rows+1, cols)
		want := slices.Clone(before.Data) // its last row lies beyond the product, and must not change
		for i := range rows * cols {
			for k := range depth {
				want[i] += a.Row(i / cols)[k] * b.Row(k)[i%cols]
			}
		}
		if transposed {
			plain := a
			a = Matrix{}
			a.transpose(plain)
		}
		for name, product := range map[string]func(c, a, b Matrix, transposed bool){"this processor's": addProduct, "gonum's": addProductByGonum} {
			got := slices.Clone(before.Data)
			product(Matrix{rows, cols, got[:rows*cols]}, a, b, transposed)
			if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
				t.Fatalf("%s product of %d x %d x %d is wrong", name, rows, depth, cols)
			}
		}
	}
}

func convolutional(r *rand.Rand) *Network {
	return NewNetwork(r, 4*5*2,
		&Convolution{Image: Extent{4, 5}, Kernel: Extent{2, 3}, Filters: 3}, &ReLU{},
		&Convolution{Image: Extent{3, 3}, Kernel: Extent{3, 3}, Padding: Extent{1, 1}, Filters: 2}, &ReLU{},
		&Dense{Outputs: 9}, &ReLU{}, &Dense{Outputs: 4})
}

func TestAConvolutionByHand(t *testing.T) {
	n := NewNetwork(seeded(), 6, &Convolution{Image: Extent{2, 3}, Kernel: Extent{2, 2}, Padding: Extent{0, 1}, Filters: 1})
	copy(n.Weights, []float32{1, 10, 100, 1000, 0.5})
	if got := n.Forward(Matrix{1, 6, []float32{1, 2, 3, 4, 5, 6}}).Data; !slices.Equal(got, []float32{4010.5, 5421.5, 6532.5, 603.5}) {
		t.Errorf("got %v", got)
	}
}

// The loss is REINFORCE's, so this checks its gradient together with those of all the layers.
func TestGradientsAgreeWithFiniteDifferences(t *testing.T) {
	r := seeded()
	checkGradients(t, r, convolutional(r))
	// The second convolution's patches are its image.
	checkGradients(t, r, NewNetwork(r, 40, &Convolution{Image: Extent{4, 5}, Kernel: Extent{1, 2}, Filters: 3}, &ReLU{},
		&Convolution{Image: Extent{4, 4}, Kernel: Extent{1, 4}, Filters: 5}, &ReLU{}, &Dense{Outputs: 4}))
	each := &Each{Inputs: 10}
	checkGradients(t, r, NewNetwork(r, 40, each, &Dense{Outputs: 9}, &ReLU{}, &Dense{Outputs: 2}, &Duel{Of: each}, &tilt{}))
}

// tilt scales a row's columns differently, since a softmax alone would not see the value that they share.
type tilt struct{}

func (*tilt) fit(inputs int) (int, []*parameter) { return inputs, nil }

func (v *tilt) backward(gradient Matrix, _ wanted) Matrix { return v.forward(gradient) }

func (*tilt) forward(in Matrix) Matrix {
	for i := range in.Data {
		in.Data[i] *= 0.4 * float32(1+i%in.Cols)
	}
	return in
}

func TestAdamIsTheSameInVectors(t *testing.T) {
	r := seeded()
	weights, gradients := random(r, 1, 19).Data, random(r, 3, 19)
	whole, adam := &Network{Weights: slices.Clone(weights)}, Adam{Rate: 0.1}
	for step := range 3 {
		whole.Gradients = slices.Clone(gradients.Row(step))
		adam.Step(whole)
	}
	for i, w := range weights {
		one, adam := &Network{Weights: []float32{w}}, Adam{Rate: 0.1}
		for step := range 3 {
			one.Gradients = []float32{gradients.Row(step)[i]}
			adam.Step(one)
		}
		if math.Abs(float64(one.Weights[0]-whole.Weights[i])) > 1e-6 {
			t.Errorf("weight %d is %v, but %v alone", i, whole.Weights[i], one.Weights[0])
		}
	}
}

func checkGradients(t *testing.T, r *rand.Rand, n *Network) {
	const bonus = 0.3
	batch := random(r, 3, 40)
	actions, advantages := []int{0, 3, 1}, []float32{1.5, -0.7, 0.2}
	for i := range n.Weights {
		n.Weights[i] = 0.6*n.Weights[i] + 0.05*float32(r.NormFloat64())
	}
	loss := func() (total float64) {
		out := n.Forward(batch)
		for i, action := range actions {
			Softmax(out.Row(i))
			total -= float64(advantages[i]) * math.Log(float64(out.Row(i)[action]))
			for _, p := range out.Row(i) {
				total += bonus * float64(p) * math.Log(float64(p))
			}
		}
		return total
	}
	out := n.Forward(batch)
	for i, action := range actions {
		Softmax(out.Row(i))
		PolicyGradient(out.Row(i), action, advantages[i], bonus)
	}
	n.Backward(out)
	for i, w := range n.Weights {
		at := func(step float32) float64 {
			defer func() { n.Weights[i] = w }()
			n.Weights[i] = w + step
			return loss()
		}
		// A step may cross the kink of a ReLU on one side, so the slope must lie between the two one-sided ones.
		const step = 1e-3
		left, right, got := (at(0)-at(-step))/step, (at(step)-at(0))/step, float64(n.Gradients[i])
		if got < min(left, right)-2e-3 || got > max(left, right)+2e-3 {
			t.Errorf("weight %d has gradient %v, but the loss has slopes %v and %v", i, got, left, right)
		}
	}
	for _, p := range n.parameters {
		if slices.Max(p.gradient.Data)-slices.Min(p.gradient.Data) < 0.02 {
			t.Errorf("the gradient of %s is too small to be checked", p.name)
		}
	}
}

func TestAdamByHand(t *testing.T) {
	n, adam := &Network{Weights: []float32{1, 1}, Gradients: []float32{0, 0}}, Adam{Rate: 0.1}
	for _, gradient := range []float32{2, -1} {
		n.Gradients[0] = gradient
		adam.Step(n)
	}
	second := (0.9*0.2 - 0.1) / 0.19 / math.Sqrt((0.999*0.004+0.001)/0.001999)
	if math.Abs(float64(n.Weights[0])-(0.9-0.1*second)) > 1e-6 || n.Weights[1] != 1 || n.Gradients[0] != 0 {
		t.Errorf("got weights %v and gradients %v", n.Weights, n.Gradients)
	}
}

// The best action is that of the largest of three inputs, and the only signal is a noisy reward.
func TestReinforceLearnsAContextualBanditWithoutAllocating(t *testing.T) {
	const rollouts = 8
	r := seeded()
	n, adam := NewNetwork(r, 3, &Dense{Outputs: 16}, &ReLU{}, &Dense{Outputs: 3, Reach: new(0.0)}), Adam{Rate: 0.01}
	batch, returns, actions := random(r, rollouts, 3), make([]float64, rollouts), make([]int, rollouts)
	step := func() {
		context := [3]float32{r.Float32(), r.Float32(), r.Float32()}
		for i := range rollouts {
			copy(batch.Row(i), context[:])
		}
		out := n.Forward(batch)
		for i := range rollouts {
			Softmax(out.Row(i))
			actions[i] = Sample(r, out.Row(i))
			returns[i] = float64(context[actions[i]]) + 0.1*r.NormFloat64()
		}
		Advantages(returns, 0.01)
		for i := range rollouts {
			PolicyGradient(out.Row(i), actions[i], float32(returns[i]), 0.03)
		}
		n.Backward(out)
		adam.Step(n)
	}
	if allocations := testing.AllocsPerRun(20_000, step); allocations > 0 {
		t.Errorf("a step allocates %v times", allocations)
	}
	right := 0
	for range 1000 {
		context := []float32{r.Float32(), r.Float32(), r.Float32()}
		if scores := n.Forward(Matrix{1, 3, context}).Data; slices.Index(scores, slices.Max(scores)) == slices.Index(context, slices.Max(context)) {
			right++
		}
	}
	if right < 900 {
		t.Errorf("%d of 1,000 choices are the best", right)
	}
}

func TestModels(t *testing.T) {
	r := seeded()
	trained, blank := convolutional(r), convolutional(r)
	file := Networks{"actor": trained}.Encode(map[string]string{"trained_on": "a test"})
	restore := func(file []byte, into Networks) error {
		m, err := DecodeModel(file)
		if err != nil {
			return err
		}
		if m.Notes["trained_on"] != "a test" {
			t.Errorf("the notes are %v", m.Notes)
		}
		return m.Restore(into)
	}
	flipped, diverged := slices.Clone(file), convolutional(r)
	flipped[len(file)-3]++
	diverged.Weights[0] = float32(math.NaN())
	before := slices.Clone(blank.Weights)
	for want, err := range map[string]error{
		"not a safetensors file":     restore([]byte("weights = 1, 2"), nil),
		"cut short":                  restore(file[:40], nil),
		"or damaged":                 restore(flipped, nil),
		"of format 1, not 2":         restore(bytes.Replace(file, []byte(`version":"1"`), []byte(`version":"2"`), 1), nil),
		"critic.0.bias is missing":   restore(file, Networks{"actor": blank, "critic": blank}),
		"is F32 [1 3], not F32 [1 2": restore(file, Networks{"actor": NewNetwork(r, 2, &Dense{Outputs: 2})}),
		"has 8 tensors, not 0":       restore(file, nil),
		"not finite":                 restore(Networks{"actor": diverged}.Encode(map[string]string{"trained_on": "a test"}), Networks{"actor": blank}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) || !slices.Equal(blank.Weights, before) {
			t.Errorf("got %v, want %q and no change", err, want)
		}
	}
	if err := restore(file, Networks{"actor": blank}); err != nil || !slices.Equal(blank.Weights, trained.Weights) {
		t.Errorf("the weights did not come back: %v", err)
	}
}

func BenchmarkProduct(b *testing.B) {
	r := seeded()
	x, w, y := random(r, 64, 128), random(r, 128, 128), random(r, 64, 128)
	for name, product := range map[string]func(c, a, b Matrix, transposed bool){"kernel": addProduct, "gonum": addProductByGonum} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				product(y, x, w, false)
			}
			b.ReportMetric(2*64*128*128*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}
