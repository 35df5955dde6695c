package learn

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// A Model is a model file whose version and digest have been checked.
type Model struct {
	// Notes is the file's metadata.
	Notes map[string]string

	entries map[string]tensorEntry
	data    []byte
}

var errDamaged = errors.New("the model is cut short or damaged; copy it again, or train a new one")

// DecodeModel checks a model file, and reads its notes. It refuses a model whose note "policy" names another policy.
func DecodeModel(file []byte, policy string) (*Model, error) {
	model, err := decodeAnyModel(file)
	if err != nil {
		return nil, err
	}
	if trainedBy := model.Notes["policy"]; trainedBy != policy {
		return nil, fmt.Errorf("this is a model of %q, not of %s; give one that this policy trained", trainedBy, policy)
	}
	return model, nil
}

func decodeAnyModel(file []byte) (*Model, error) {
	header, data, err := splitFile(file)
	if err != nil {
		return nil, err
	}
	var parsed struct {
		Metadata map[string]string `json:"__metadata__"`
	}
	if err := json.Unmarshal(header, &parsed); err != nil {
		return nil, errDamaged
	}
	model := &Model{Notes: parsed.Metadata, data: data}

	version, err := strconv.Atoi(model.Notes[versionKey])
	if err != nil {
		return nil, errors.New(`this safetensors file is not one of Virga's; give a model that "virga train" wrote`)
	}
	if version > modelVersion {
		return nil, fmt.Errorf("this Virga reads models of format %d, not %d; install a newer one",
			modelVersion, version)
	}
	if model.Notes[digestKey] != digest(data) {
		return nil, errDamaged
	}

	if err := json.Unmarshal(header, &model.entries); err != nil {
		return nil, errDamaged
	}
	delete(model.entries, metadataKey)
	return model, nil
}

// splitFile returns the JSON header of a safetensors file, and the bytes of its tensors.
func splitFile(file []byte) (header, data []byte, err error) {
	if len(file) <= headerLengthBytes || file[headerLengthBytes] != '{' {
		return nil, nil, errors.New(`this is not a safetensors file; give a model that "virga train" wrote`)
	}
	headerLength := binary.LittleEndian.Uint64(file)
	rest := file[headerLengthBytes:]
	// The header has room for the largest scenario. A longer one could take many times its size to decode.
	const maxHeaderBytes = 64 << 20
	if headerLength > uint64(min(len(rest), maxHeaderBytes)) {
		return nil, nil, errDamaged
	}
	return rest[:headerLength], rest[headerLength:], nil
}

// Tensors reads all the tensors of the model.
func (m *Model) Tensors() (Tensors, error) {
	tensors := Tensors{}
	// Entries that overlap could otherwise claim far more memory than the file has bytes.
	unclaimedBytes := len(m.data)
	for _, name := range slices.Sorted(maps.Keys(m.entries)) {
		entry := m.entries[name]
		if !entry.isMatrixWithin(len(m.data)) {
			return nil, errDamaged
		}
		data := m.data[entry.Offsets[0]:entry.Offsets[1]]
		unclaimedBytes -= len(data)
		if unclaimedBytes < 0 {
			return nil, errDamaged
		}

		tensor := NewMatrix(entry.Shape[0], entry.Shape[1])
		_, err := binary.Decode(data, binary.LittleEndian, tensor.Data)
		if err != nil || !allFinite(tensor.Data) {
			return nil, fmt.Errorf("%s has weights that are not finite; train again with a lower learning rate", name)
		}
		tensors[name] = tensor
	}
	return tensors, nil
}

// isMatrixWithin reports whether the entry describes a float32 matrix that lies within data of the given length.
func (e tensorEntry) isMatrixWithin(dataLength int) bool {
	if e.Type != float32Type || len(e.Shape) != 2 || slices.Min(e.Shape) < 0 {
		return false
	}
	start, end := e.Offsets[0], e.Offsets[1]
	if start < 0 || start > end || end > dataLength {
		return false
	}
	// The size is computed in floating point, where a huge shape cannot wrap around.
	size := float32Bytes * float64(e.Shape[0]) * float64(e.Shape[1])
	return size == float64(end-start)
}

// Restore copies the model's weights into networks. It changes nothing unless the model has exactly the tensors that
// the networks need.
func (m *Model) Restore(networks Networks) error {
	stored, err := m.Tensors()
	if err != nil {
		return err
	}
	needed := networks.tensors()
	if err := checkSameShapes(stored, needed); err != nil {
		return fmt.Errorf("%w: the model was trained for another network; "+
			"use the options that it was trained with, or train a new one", err)
	}
	for name, tensor := range needed {
		copy(tensor.Data, stored[name].Data)
	}
	return nil
}

// checkSameShapes describes the first difference, in names or shapes, between the stored tensors and those needed.
func checkSameShapes(stored, needed Tensors) error {
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		got, ok := stored[name]
		if !ok {
			return fmt.Errorf("%s is missing", name)
		}
		if want := needed[name]; got.Rows != want.Rows || got.Cols != want.Cols {
			return fmt.Errorf("%s is F32 [%d %d], not F32 [%d %d]", name, got.Rows, got.Cols, want.Rows, want.Cols)
		}
	}
	if len(stored) != len(needed) {
		return fmt.Errorf("it has %d tensors, not %d", len(stored), len(needed))
	}
	return nil
}
