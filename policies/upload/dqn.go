package upload

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/swarm"
	"github.com/virga/virga/policies/internal/learn"
)

// A greedyUploader takes the action to which its Q-network gives the highest value. The network has an output for each
// neighbour, and a last output for idling.
type greedyUploader struct {
	// options has had its defaults resolved.
	options DQNOptions
	encoder encoder
	network *learn.Network
	// peers is the number of peers in training. A convolutional network suits no other number.
	peers int

	// These fields are scratch space, which is kept to avoid allocation.
	state  []float32
	inputs learn.Matrix
}

// newGreedyUploader makes an uploader whose network has yet to be set.
func newGreedyUploader(options DQNOptions, peers int) *greedyUploader {
	options = options.resolved()
	return &greedyUploader{options: options, encoder: newEncoder(options), peers: peers}
}

// policyName marks a model file as this package's.
const policyName = "dqn"

// DQN makes an uploader from a model that Train gave.
func DQN(options DQNOptions, file []byte) (swarm.Uploader, error) {
	model, err := learn.DecodeModel(file, policyName)
	if err != nil {
		return nil, err
	}
	wanted := architectureNotes(options.resolved())
	for _, key := range []string{"network", "input", "history"} {
		if model.Notes[key] != wanted[key] {
			return nil, fmt.Errorf("the model's %s is %q, not %q; use the options that it was trained with, "+
				"or train a new one", key, model.Notes[key], wanted[key])
		}
	}
	peers, err := strconv.Atoi(model.Notes["peers"])
	if err != nil || peers < 2 || peers > maxTrainingPeers {
		return nil, errors.New("the model is damaged; copy it again, or train a new one")
	}
	u := newGreedyUploader(options, peers)
	u.network = u.newNetwork(engine.Stream(0, "")) // The model replaces these random weights.
	return u, model.Restore(u.networks())
}

// architectureNotes gives the notes by which a model says what its network looks like. The options must be resolved.
func architectureNotes(options DQNOptions) map[string]string {
	return map[string]string{
		"policy":  policyName,
		"network": options.Network,
		"input":   options.Input,
		"history": strconv.Itoa(options.History),
	}
}

// networks gives the network under the name that it has in a model file.
func (u *greedyUploader) networks() learn.Networks { return learn.Networks{"values": u.network} }

// inputCount gives the number of the network's inputs in training.
func (u *greedyUploader) inputCount() int { return (u.peers - 1) * u.encoder.inputsPerNeighbour }

const (
	// hiddenUnits is the number of units that describe one neighbour, in either kind of network.
	hiddenUnits = 32
	// The first weights of a layer are drawn uniformly, within these distances of 0.
	hiddenWeightRange = 0.3
	outputWeightRange = 0.05
)

// newNetwork makes a Q-network with random weights.
func (u *greedyUploader) newNetwork(random *rand.Rand) *learn.Network {
	// Every action starts with the value of getting one piece in every tick, for ever.
	initialValue := float32(1 / (1 - u.options.Discount))
	if u.options.convolutional() {
		return learn.NewNetwork(random, u.inputCount(), u.convolutionalLayers(initialValue)...)
	}
	return learn.NewNetwork(random, u.inputCount(), u.sharedLayers(initialValue)...)
}

// sharedLayers describes a dueling network. The same small network gives each neighbour a value and an advantage. An
// upload is worth the mean of the values plus its neighbour's advantage, and idling is worth that mean alone.
func (u *greedyUploader) sharedLayers(initialValue float32) []learn.Layer {
	eachNeighbour := &learn.PerMember{Inputs: u.encoder.inputsPerNeighbour}
	return []learn.Layer{
		eachNeighbour,
		&learn.Dense{Outputs: hiddenUnits, WeightRange: new(hiddenWeightRange), BiasRange: hiddenWeightRange},
		new(learn.ReLU),
		&learn.Dense{Outputs: 2, WeightRange: new(outputWeightRange), Bias: []float32{initialValue, 0}},
		&learn.Dueling{Split: eachNeighbour},
	}
}

// convolutionalLayers describes a network that sees the history as an image. The image has a row for each neighbour and
// a column for each tick, and a pixel's two channels are the upload and the download. The filters of the first layer
// span two ticks, and the filters of the second layer span all ticks.
func (u *greedyUploader) convolutionalLayers(initialValue float32) []learn.Layer {
	neighbours := u.peers - 1
	actions := neighbours + 1
	ticks := u.options.History
	return []learn.Layer{
		&learn.Convolution{
			Image:   learn.Extent{Height: neighbours, Width: ticks},
			Kernel:  learn.Extent{Height: 1, Width: 2},
			Filters: 16,
		},
		new(learn.ReLU),
		&learn.Convolution{
			Image:   learn.Extent{Height: neighbours, Width: ticks - 1},
			Kernel:  learn.Extent{Height: 1, Width: ticks - 1},
			Filters: hiddenUnits,
		},
		new(learn.ReLU),
		&learn.Dense{Outputs: 64},
		new(learn.ReLU),
		&learn.Dense{
			Outputs:     actions,
			WeightRange: new(outputWeightRange),
			Bias:        slices.Repeat([]float32{initialValue}, actions),
		},
	}
}

// Choose gives the allowed action with the highest value. It breaks ties at random, because values are often equal, as
// at the start of a trial, and peers that share the network would otherwise all pick the same neighbour.
func (u *greedyUploader) Choose(v *swarm.View) int {
	neighbours := len(v.Neighbours)
	u.state = u.encoder.appendState(u.state[:0], v)
	u.inputs.Resize(1, neighbours*u.encoder.inputsPerNeighbour)
	u.encoder.expand(u.state, u.inputs.Data)
	values := u.network.Forward(u.inputs).Data

	var buffer [64]int // This buffer is on the stack, so a view of ordinary size allocates nothing.
	tied := append(buffer[:0], swarm.Idle)
	highest := values[neighbours] // The last value is that of idling.
	for i, value := range values[:neighbours] {
		if !v.Neighbours[i].Eligible || value < highest {
			continue
		}
		if value > highest {
			highest = value
			tied = tied[:0]
		}
		tied = append(tied, i)
	}
	return tied[v.Pick(len(tied))]
}

// CheckPeers refuses any number of peers that a convolutional network was not trained for. The piece model has 0.
func (u *greedyUploader) CheckPeers(peers int) error {
	if u.options.convolutional() && peers != u.peers {
		return fmt.Errorf(`the convolutional network is only for rounds among %d peers; train a new one, `+
			`or use network = "shared"`, u.peers)
	}
	return nil
}
