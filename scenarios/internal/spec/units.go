package spec

import (
	"errors"
	"fmt"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/workloads"
)

// A unit reads one value of its kind. Only a signed one can be negative.
type unit interface {
	read(value any) (float64, error)
}

type (
	seconds      struct{}
	watts        struct{}
	size         struct{}
	machineSize  struct{}
	instructions struct{}
	mips         struct{}
	cores        struct{}
	factor       struct{}
	positive     struct{}
	whole        struct{}
	share        struct{}
	ratio        struct{}
	money        struct{}
	bandwidth    struct{}
	amount       struct{}
	signed       struct{}
)

func (seconds) read(value any) (float64, error)      { return document.Seconds(value) }
func (watts) read(value any) (float64, error)        { return document.Watts(value) }
func (instructions) read(value any) (float64, error) { return between(value, 0, workloads.MaxLength) }
func (mips) read(value any) (float64, error)         { return between(value, 1e-3, 1e12) }
func (cores) read(value any) (float64, error) {
	return between(value, 1e-6, workloads.MaxCores.Float())
}
func (factor) read(value any) (float64, error)   { return between(value, 1, 1e9) }
func (positive) read(value any) (float64, error) { return between(value, 0.01, 100) }

func (share) read(value any) (float64, error)     { return between(value, 0, 1) }
func (ratio) read(value any) (float64, error)     { return between(value, 0, 1e6) }
func (money) read(value any) (float64, error)     { return between(value, 0, 1e12) }
func (amount) read(value any) (float64, error)    { return between(value, 0, 1e12) }
func (signed) read(value any) (float64, error)    { return between(value, -1e6, 1e6) }
func (bandwidth) read(value any) (float64, error) { return document.Bandwidth(value) }

func (whole) read(value any) (float64, error) {
	var n int
	err := document.DecodeWithin(value, &n, `min:"1" max:"2000000"`)
	return float64(n), err
}

func (size) read(value any) (float64, error) {
	bytes, err := document.Size(value)
	return float64(bytes), err
}

func (machineSize) read(value any) (float64, error) {
	bytes, err := size{}.read(value)
	if err == nil && bytes == 0 {
		err = errors.New("must be above 0; leave it out for unlimited memory")
	}
	return bytes, err
}

func between(value any, low, high float64) (float64, error) {
	n, err := document.Number(value)
	if err == nil && (n < low || n > high) {
		err = fmt.Errorf("must be from %g to %g, not %v", low, high, value)
	}
	return n, err
}

// Fixed is one value in the given unit.
type Fixed[U unit] float64

// Decode reads the value.
func (f *Fixed[U]) Decode(value any) error {
	var u U
	n, err := u.read(value)
	*f = Fixed[U](n)
	return err
}

// A Range is [low, high] in the given unit, and is nil if absent.
type Range[U unit] struct{ *workloads.Range }

// Decode reads the pair.
func (r *Range[U]) Decode(value any) error {
	var ends []Fixed[U]
	if len(document.List(value)) != 2 {
		return document.Expected("[low, high]", value)
	}
	if err := document.Decode(value, &ends); err != nil {
		return err
	}
	if r.Range = (&workloads.Range{Low: float64(ends[0]), High: float64(ends[1])}); r.High < r.Low {
		return errors.New("must be [low, high], with the lower value first")
	}
	return nil
}
