package learn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAConvolutionByHand(t *testing.T) {
	layer := &Convolution{Image: Extent{2, 3}, Kernel: Extent{2, 2}, Filters: 1}
	network := NewNetwork(seededRandom(), 6, layer)
	// Each weight of the kernel gives one decimal digit of an output, and the bias gives the half.
	copy(network.Weights, []float32{1, 10, 100, 1000, 0.5})

	got := network.Forward(batchOfOne([]float32{1, 2, 3, 4, 5, 6})).Data
	if want := []float32{5421.5, 6532.5}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The loss is that of REINFORCE, so this test checks PolicyGradient together with the gradients of all the layers.
func TestGradientsAgreeWithFiniteDifferences(t *testing.T) {
	random := seededRandom()
	checkGradients(t, random, newConvolutionalNetwork(random))

	// The patches of the second convolution are its image, so it copies nothing.
	checkGradients(t, random, NewNetwork(random, imageInputs,
		&Convolution{Image: Extent{4, 5}, Kernel: Extent{1, 2}, Filters: 3}, &ReLU{},
		&Convolution{Image: Extent{4, 4}, Kernel: Extent{1, 4}, Filters: 5}, &ReLU{},
		&Dense{Outputs: 4}))

	members := &PerMember{Inputs: 10}
	checkGradients(t, random, NewNetwork(random, imageInputs,
		members, &Dense{Outputs: 9}, &ReLU{}, &Dense{Outputs: 2}, &Dueling{Split: members}, &scaleColumns{}))
}

// scaleColumns is a layer that multiplies each column by a different factor. It follows a dueling layer, because a
// softmax alone would not notice the value that all the columns share.
type scaleColumns struct{}

func (*scaleColumns) build(inputs int) (int, []*parameter) { return inputs, nil }

func (*scaleColumns) forward(in Matrix) Matrix {
	for i := range in.Data {
		column := i % in.Cols
		in.Data[i] *= 0.4 * float32(1+column)
	}
	return in
}

func (s *scaleColumns) backward(gradient Matrix, _ wantedGradients) Matrix {
	return s.forward(gradient)
}

// decisions are a batch of states, with the action that was taken in each and its advantage.
type decisions struct {
	states       Matrix
	actions      []int
	advantages   []float32
	entropyBonus float32
}

// loss computes the loss of REINFORCE from its definition.
func (d decisions) loss(network *Network) float64 {
	out := network.Forward(d.states)
	var loss float64
	for i, action := range d.actions {
		probabilities := out.Row(i)
		Softmax(probabilities)
		loss -= float64(d.advantages[i]) * math.Log(float64(probabilities[action]))
		for _, probability := range probabilities {
			loss += float64(d.entropyBonus) * float64(probability) * math.Log(float64(probability))
		}
	}
	return loss
}

// backpropagate adds the gradient of the loss to the network's Gradients.
func (d decisions) backpropagate(network *Network) {
	out := network.Forward(d.states)
	for i, action := range d.actions {
		Softmax(out.Row(i))
		PolicyGradient(out.Row(i), action, d.advantages[i], d.entropyBonus)
	}
	network.Backward(out)
}

func checkGradients(t *testing.T, random *rand.Rand, network *Network) {
	t.Helper()
	batch := decisions{
		states:       normalMatrix(random, 3, imageInputs),
		actions:      []int{0, 3, 1},
		advantages:   []float32{1.5, -0.7, 0.2},
		entropyBonus: 0.3,
	}
	// The noise moves the biases away from 0.
	for i, weight := range network.Weights {
		network.Weights[i] = 0.6*weight + 0.05*float32(random.NormFloat64())
	}
	batch.backpropagate(network)

	const step, tolerance = 1e-3, 2e-3
	loss := batch.loss(network)
	for i, weight := range network.Weights {
		network.Weights[i] = weight - step
		leftSlope := (loss - batch.loss(network)) / step
		network.Weights[i] = weight + step
		rightSlope := (batch.loss(network) - loss) / step
		network.Weights[i] = weight

		// A step may cross the kink of a ReLU on one side, so the gradient need only lie between the two slopes.
		got := float64(network.Gradients[i])
		if got < min(leftSlope, rightSlope)-tolerance || got > max(leftSlope, rightSlope)+tolerance {
			t.Errorf("weight %d has gradient %v, but the loss has slopes %v and %v", i, got, leftSlope, rightSlope)
		}
	}

	for _, p := range network.parameters {
		if slices.Max(p.gradient.Data)-slices.Min(p.gradient.Data) < 10*tolerance {
			t.Errorf("the gradient of %s is too small to be checked", p.name)
		}
	}
}
