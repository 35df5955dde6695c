package learn

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A model is a safetensors file: the length of a JSON header, the header, and the tensors' bytes.
// Besides what its learner notes there, the header's metadata has the format's version and the tensors' SHA-256.
const (
	modelVersion = 1
	metadataKey  = "__metadata__"
	versionKey   = "format_version"
	digestKey    = "sha256"
	networksKey  = "networks"
)

type tensor struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// Networks are the parts of a model, by name. A tensor is called NETWORK.LAYER.weight, of inputs by outputs, or NETWORK.LAYER.bias.
type Networks map[string]*Network

// Tensors are the numbers of a model, by name.
type Tensors map[string]Matrix

// tensors shares the networks' weights.
func (all Networks) tensors() Tensors {
	tensors := Tensors{}
	for name, n := range all {
		for _, p := range n.parameters {
			tensors[name+"."+p.name] = p.value
		}
	}
	return tensors
}

// Finite reports whether no number has overflowed.
func (all Tensors) Finite() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(all)), func(m Matrix) bool { return slices.ContainsFunc(m.Data, isNotFinite) })
}

// Finite reports whether no weight has overflowed.
func (all Networks) Finite() bool { return all.tensors().Finite() }

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Encode gives the networks as a model, with notes on what they are and what they were trained on.
func (all Networks) Encode(notes map[string]string) []byte {
	described := map[string]any{}
	for name, n := range all {
		described[name] = n.describe()
	}
	text, _ := json.Marshal(described) // is empty if an output has overflowed
	withLayers := map[string]string{networksKey: string(text)}
	maps.Copy(withLayers, notes)
	return all.tensors().Encode(withLayers)
}

// describe lets a reader in another language build the network, and check itself: it has the layers, and the outputs for the inputs sin(0), sin(1), ...
func (n *Network) describe() map[string]any {
	var layers []map[string]any
	for _, layer := range n.layers {
		about := map[string]any{"type": strings.ToLower(reflect.TypeOf(layer).Elem().Name())}
		switch l := layer.(type) {
		case *Each:
			about["inputs"] = l.Inputs
		case *Convolution:
			about["image"], about["kernel"], about["padding"] = l.Image.pair(), l.Kernel.pair(), l.Padding.pair()
		}
		layers = append(layers, about)
	}
	probe := NewMatrix(1, n.inputs)
	for i := range probe.Data {
		probe.Data[i] = float32(math.Sin(float64(i)))
	}
	return map[string]any{"inputs": n.inputs, "layers": layers, "probe": slices.Clone(n.Forward(probe).Data)}
}

func (e Extent) pair() [2]int { return [2]int{e.Height, e.Width} }

// Encode gives the tensors as a model, with such notes.
func (all Tensors) Encode(notes map[string]string) []byte {
	header := map[string]any{}
	var data []byte
	for _, name := range slices.Sorted(maps.Keys(all)) {
		value := all[name]
		header[name] = tensor{"F32", []int{value.Rows, value.Cols}, [2]int{len(data), len(data) + 4*len(value.Data)}}
		data, _ = binary.Append(data, binary.LittleEndian, value.Data) // fails only for a type of no fixed size
	}
	metadata := map[string]string{}
	maps.Copy(metadata, notes)
	metadata[versionKey], metadata[digestKey], header[metadataKey] = strconv.Itoa(modelVersion), digest(data), metadata
	text, _ := json.Marshal(header) // holds only strings and integers
	text = append(text, bytes.Repeat([]byte(" "), -len(text)&7)...)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, data)
}

// A Model is a file that has been found whole.
type Model struct {
	Notes   map[string]string
	tensors map[string]tensor
	data    []byte
}

var errDamaged = errors.New("the model is cut short or damaged; copy it again, or train a new one")

// DecodeModel checks a file, and reads its notes.
func DecodeModel(file []byte) (*Model, error) {
	if len(file) < 9 || file[8] != '{' {
		return nil, errors.New(`this is not a safetensors file; give a model that "virga train" wrote`)
	}
	size, rest := binary.LittleEndian.Uint64(file), file[8:]
	if size > uint64(len(rest)) {
		return nil, errDamaged
	}
	var header struct {
		Metadata map[string]string `json:"__metadata__"`
	}
	m := &Model{data: rest[size:]}
	if json.Unmarshal(rest[:size], &header) != nil {
		return nil, errDamaged
	}
	m.Notes = header.Metadata
	switch version, err := strconv.Atoi(m.Notes[versionKey]); {
	case err != nil:
		return nil, errors.New(`this safetensors file is not one of Virga's; give a model that "virga train" wrote`)
	case version > modelVersion:
		return nil, fmt.Errorf("this Virga reads models of format %d, not %d; install a newer one", modelVersion, version)
	case m.Notes[digestKey] != digest(m.data) || json.Unmarshal(rest[:size], &m.tensors) != nil:
		return nil, errDamaged
	}
	delete(m.tensors, metadataKey)
	return m, nil
}

// Tensors reads all that the model holds.
func (m *Model) Tensors() (Tensors, error) {
	all, unread := Tensors{}, len(m.data)
	for _, name := range slices.Sorted(maps.Keys(m.tensors)) {
		t := m.tensors[name]
		from, to := t.Offsets[0], t.Offsets[1]
		if unread -= to - from; t.Type != "F32" || len(t.Shape) != 2 || from < 0 || from > to || to > len(m.data) || unread < 0 ||
			slices.Min(t.Shape) < 0 || 4*float64(t.Shape[0])*float64(t.Shape[1]) != float64(to-from) {
			return nil, errDamaged
		}
		all[name] = NewMatrix(t.Shape[0], t.Shape[1])
		if _, err := binary.Decode(m.data[from:to], binary.LittleEndian, all[name].Data); err != nil || slices.ContainsFunc(all[name].Data, isNotFinite) {
			return nil, fmt.Errorf("%s has weights that are not finite; train again with a lower learning rate", name)
		}
	}
	return all, nil
}

// Restore gives networks the model's weights. It changes nothing unless they have exactly its tensors.
func (m *Model) Restore(all Networks) error {
	const advice = "the model was trained for another network; use the options that it was trained with, or train a new one"
	stored, err := m.Tensors()
	if err != nil {
		return err
	}
	wanted := all.tensors()
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if has, ok := stored[name]; !ok {
			return fmt.Errorf("%s is missing: %s", name, advice)
		} else if want := wanted[name]; has.Rows != want.Rows || has.Cols != want.Cols {
			return fmt.Errorf("%s is F32 [%d %d], not F32 [%d %d]: %s", name, has.Rows, has.Cols, want.Rows, want.Cols, advice)
		}
	}
	if len(stored) != len(wanted) {
		return fmt.Errorf("it has %d tensors, not %d: %s", len(stored), len(wanted), advice)
	}
	for name, value := range wanted {
		copy(value.Data, stored[name].Data)
	}
	return nil
}

func isNotFinite(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }
