package learn

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/virga/virga/engine"
)

// encodeActor returns a model file with one network and one note.
func encodeActor(actor *Network) []byte {
	return Networks{"actor": actor}.Encode(map[string]string{"trained_on": "a test"})
}

// restore decodes a file from encodeActor, checks its note, and gives its weights to the networks.
func restore(t *testing.T, file []byte, networks Networks) error {
	t.Helper()
	model, err := decodeAnyModel(file)
	if err != nil {
		return err
	}
	if model.Notes["trained_on"] != "a test" {
		t.Errorf("the notes are %v", model.Notes)
	}
	return model.Restore(networks)
}

func TestAModelRestoresItsWeights(t *testing.T) {
	random := seededRandom()
	trained, untrained := newConvolutionalNetwork(random), newConvolutionalNetwork(random)
	if err := restore(t, encodeActor(trained), Networks{"actor": untrained}); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(untrained.Weights, trained.Weights) {
		t.Error("the weights did not come back")
	}
}

func TestAnUnusableModelIsRefusedAndChangesNothing(t *testing.T) {
	random := seededRandom()
	file := encodeActor(newConvolutionalNetwork(random))
	untrained := newConvolutionalNetwork(random)
	weightsBefore := slices.Clone(untrained.Weights)

	corrupted := slices.Clone(file)
	corrupted[len(file)-3]++
	newerVersion := bytes.Replace(file, []byte(`version":"1"`), []byte(`version":"2"`), 1)
	diverged := newConvolutionalNetwork(random)
	diverged.Weights[0] = float32(math.NaN())
	otherShape := NewNetwork(random, 2, &Dense{Outputs: 2})

	cases := []struct {
		file     []byte
		networks Networks
		want     string
	}{
		{[]byte("weights = 1, 2"), nil, "not a safetensors file"},
		{file[:40], nil, "cut short"},
		{corrupted, nil, "or damaged"},
		{newerVersion, nil, "of format 1, not 2"},
		{file, Networks{"actor": untrained, "critic": untrained}, "critic.0.bias is missing"},
		{file, Networks{"actor": otherShape}, "is F32 [1 3], not F32 [1 2"},
		{file, nil, "has 8 tensors, not 0"},
		{encodeActor(diverged), Networks{"actor": untrained}, "not finite"},
	}
	for _, c := range cases {
		err := restore(t, c.file, c.networks)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if !slices.Equal(untrained.Weights, weightsBefore) {
			t.Errorf("the weights changed in spite of the error %q", c.want)
		}
	}
}

// FuzzModel checks that no file causes a panic, or restores weights that are not finite.
func FuzzModel(f *testing.F) {
	network := NewNetwork(engine.Stream(1, ""), 2, &Dense{Outputs: 2})
	networks := Networks{"n": network}
	f.Add(networks.Encode(nil))
	f.Fuzz(func(t *testing.T, file []byte) {
		model, err := decodeAnyModel(file)
		if err != nil {
			return
		}
		if err := model.Restore(networks); err == nil && !network.Finite() {
			t.Fatal(network.Weights)
		}
	})
}
