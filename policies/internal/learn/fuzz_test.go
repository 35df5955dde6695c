package learn

import (
	"testing"

	"github.com/virga/virga/engine"
)

func FuzzModel(f *testing.F) {
	n := NewNetwork(engine.Stream(1, ""), 2, &Dense{Outputs: 2})
	f.Add(Networks{"n": n}.Encode(nil))
	f.Fuzz(func(t *testing.T, file []byte) {
		if m, err := DecodeModel(file); err == nil && m.Restore(Networks{"n": n}) == nil && !n.Finite() {
			t.Fatal(n.Weights)
		}
	})
}
