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
	"slices"
	"strconv"
)

// A model is a safetensors file: the length of a JSON header, the header, and the tensors' bytes.
// Besides what its learner notes there, the header's metadata has the format's version and the tensors' SHA-256.
const (
	modelVersion = 1
	metadataKey  = "__metadata__"
	versionKey   = "format_version"
	digestKey    = "sha256"
)

type tensor struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// Networks are the parts of a model, by name. A tensor is called NETWORK.LAYER.weight, of inputs by outputs, or NETWORK.LAYER.bias.
type Networks map[string]*Network

func (all Networks) each(visit func(name string, value Matrix)) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, p := range all[name].parameters {
			visit(name+"."+p.name, p.value)
		}
	}
}

// Finite reports whether no weight has overflowed.
func (all Networks) Finite() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(all)), func(n *Network) bool { return !n.Finite() })
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Encode gives the networks as a model, with notes on what they are and what they were trained on.
func (all Networks) Encode(notes map[string]string) []byte {
	header := map[string]any{}
	var data []byte
	all.each(func(name string, value Matrix) {
		header[name] = tensor{"F32", []int{value.Rows, value.Cols}, [2]int{len(data), len(data) + 4*len(value.Data)}}
		data, _ = binary.Append(data, binary.LittleEndian, value.Data) // fails only for a type of no fixed size
	})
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

// Restore gives networks the model's weights. It changes nothing unless they have exactly its tensors.
func (m *Model) Restore(all Networks) (err error) {
	const advice = "the model was trained for another network; use the options that it was trained with, or train a new one"
	values := map[string][]float32{}
	all.each(func(name string, value Matrix) {
		t, ok := m.tensors[name]
		values[name] = make([]float32, len(value.Data))
		switch from, to := t.Offsets[0], t.Offsets[1]; {
		case err != nil:
		case !ok:
			err = fmt.Errorf("%s is missing: %s", name, advice)
		case t.Type != "F32" || !slices.Equal(t.Shape, []int{value.Rows, value.Cols}):
			err = fmt.Errorf("%s is %s %v, not F32 [%d %d]: %s", name, t.Type, t.Shape, value.Rows, value.Cols, advice)
		case from < 0 || from > to || to > len(m.data) || to-from != 4*len(value.Data):
			err = errDamaged
		default:
			if _, err = binary.Decode(m.data[from:to], binary.LittleEndian, values[name]); slices.ContainsFunc(values[name], isNotFinite) {
				err = fmt.Errorf("%s has weights that are not finite; train again with a lower learning rate", name)
			}
		}
	})
	if err == nil && len(values) != len(m.tensors) {
		err = fmt.Errorf("it has %d tensors, not %d: %s", len(m.tensors), len(values), advice)
	}
	if err == nil {
		all.each(func(name string, value Matrix) { copy(value.Data, values[name]) })
	}
	return err
}

func isNotFinite(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }
