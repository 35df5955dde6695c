package learn

import (
	"bytes"
	"encoding/gob"
)

// Save gives the values that some pointers point to, which must be plain data.
func Save(state ...any) []byte {
	var b bytes.Buffer
	encoder := gob.NewEncoder(&b)
	for _, part := range state {
		if err := encoder.Encode(part); err != nil {
			panic(err)
		}
	}
	return b.Bytes()
}

// Resume undoes Save, into values that are as they were before any training. It does nothing without a checkpoint.
// A slice that is long enough is filled in place, so a network's layers keep their hold on its weights.
func Resume(checkpoint []byte, state ...any) (err error) {
	decoder := gob.NewDecoder(bytes.NewReader(checkpoint))
	for i := 0; i < len(state) && err == nil && checkpoint != nil; i++ {
		err = decoder.Decode(state[i])
	}
	return err
}
