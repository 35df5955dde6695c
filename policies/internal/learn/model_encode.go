package learn

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
)

// Encode returns a model file that holds the networks. The notes say what they are, and what they were trained on.
func (networks Networks) Encode(notes map[string]string) []byte {
	descriptions := map[string]any{}
	for name, network := range networks {
		descriptions[name] = network.describe()
	}
	// Marshal fails only if the output of a network has overflowed. The description is then left empty.
	text, _ := json.Marshal(descriptions)

	allNotes := map[string]string{networksKey: string(text)}
	maps.Copy(allNotes, notes)
	return networks.tensors().Encode(allNotes)
}

// describe returns what a program in another language needs to rebuild the network. The description includes a probe,
// by which that program can check its work: the network's outputs for the inputs sin(0), sin(1), and so on.
func (n *Network) describe() map[string]any {
	var layers []map[string]any
	for _, layer := range n.layers {
		layers = append(layers, describeLayer(layer))
	}
	probeInputs := NewMatrix(1, n.inputs)
	for i := range probeInputs.Data {
		probeInputs.Data[i] = float32(math.Sin(float64(i)))
	}
	probe := slices.Clone(n.Forward(probeInputs).Data)
	return map[string]any{"inputs": n.inputs, "layers": layers, "probe": probe}
}

// describeLayer returns a layer's type, and whatever else about the layer its tensors do not show.
func describeLayer(layer Layer) map[string]any {
	switch layer := layer.(type) {
	case *Dense:
		return map[string]any{"type": "dense"}
	case *ReLU:
		return map[string]any{"type": "relu"}
	case *PerMember:
		return map[string]any{"type": "each", "inputs": layer.Inputs}
	case *Dueling:
		return map[string]any{"type": "duel"}
	case *Convolution:
		return map[string]any{
			"type":    "convolution",
			"image":   []int{layer.Image.Height, layer.Image.Width},
			"kernel":  []int{layer.Kernel.Height, layer.Kernel.Width},
			"padding": []int{0, 0}, // The format has this field, and readers require it.
		}
	}
	panic("learn: the model format has no name for a layer")
}

// Encode returns a model file that holds the tensors. The notes say what they are, and what they were trained on.
func (tensors Tensors) Encode(notes map[string]string) []byte {
	header := map[string]any{}
	var data []byte
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		tensor := tensors[name]
		start := len(data)
		data, _ = binary.Append(data, binary.LittleEndian, tensor.Data) // This cannot fail for float32 values.
		header[name] = tensorEntry{
			Type:    float32Type,
			Shape:   []int{tensor.Rows, tensor.Cols},
			Offsets: [2]int{start, len(data)},
		}
	}

	metadata := map[string]string{}
	maps.Copy(metadata, notes)
	metadata[versionKey] = strconv.Itoa(modelVersion)
	metadata[digestKey] = digest(data)
	header[metadataKey] = metadata

	headerText, _ := json.Marshal(header) // This cannot fail for strings and integers.
	const dataAlignment = 8               // bytes
	for len(headerText)%dataAlignment != 0 {
		headerText = append(headerText, ' ')
	}
	headerLength := binary.LittleEndian.AppendUint64(nil, uint64(len(headerText)))
	return slices.Concat(headerLength, headerText, data)
}
