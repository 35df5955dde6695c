package spec

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/workloads"
)

// Varying is a plain value or a distribution, in the given unit.
type Varying[U unit] struct {
	workloads.Distribution          // nil if absent
	Constant               *float64 // nil unless plain
	Random                 bool
}

// Given reports whether the scenario has the value.
func (v Varying[U]) Given() bool { return v.Distribution != nil }

// Or gives the distribution, or the fallback if there is none.
func (v Varying[U]) Or(fallback float64) workloads.Distribution {
	if v.Given() {
		return v.Distribution
	}
	return workloads.Constant(fallback)
}

// typical is the mean of some values, which is enough to tell a series that is all zeros.
func (v Varying[U]) typical() (mean float64) {
	const draws = 1000
	r, distribution := engine.Stream(0, ""), v.Or(0)
	for i := range draws {
		mean += distribution(r, i) / draws
	}
	return mean
}

// Decode reads a value, or a table whose one key names a distribution.
func (v *Varying[U]) Decode(value any) error {
	var u U
	if _, isList := value.([]any); isList {
		return errors.New("is a bare list; say what it means, like { uniform = [1, 4] }, { choice = [1, 2, 4] } or { cycle = [1, 2] }")
	}
	t, ok := value.(document.Table)
	if !ok {
		n, err := u.read(value)
		*v = Varying[U]{Distribution: workloads.Constant(n), Constant: &n}
		return err
	}
	readers := map[string]func(any) (workloads.Distribution, error){
		"uniform": readUniform[U], "loguniform": readLogUniform[U], "exponential": readExponential[U], "normal": readNormal[U], "lognormal": readLogNormal[U],
		"weibull": readShaped[U](workloads.Weibull), "pareto": readShaped[U](workloads.Pareto),
		"choice": readChoice[U], "cycle": readCycle[U], "sequence": readSequence[U],
	}
	names, keys := document.Keys(readers), document.Keys(t)
	if len(keys) != 1 {
		return fmt.Errorf("must name one distribution, of %s; this has %d", strings.Join(names, ", "), len(keys))
	}
	i, err := document.Choose("distribution", keys[0], names)
	if err != nil {
		return err
	}
	v.Distribution, err = readers[names[i]](t[keys[0]])
	v.Random = names[i] != "cycle" && names[i] != "sequence"
	return document.At(keys[0], err)
}

// A Count is a number of machines or tasks, which may vary.
type Count struct {
	Varying[whole]
	Most int // of some draws; 0 if absent
}

// Decode reads it.
func (c *Count) Decode(value any) error {
	err := c.Varying.Decode(value)
	if c.Constant != nil {
		c.Most = int(*c.Constant)
	} else if r := engine.Stream(0, ""); err == nil {
		for i := range 1000 {
			c.Most = max(c.Most, Whole(c.Distribution(r, i)))
		}
	}
	return err
}

// Whole makes a count of a draw.
func Whole(v float64) int { return int(max(1, min(math.Round(v), MaxMachines))) }

func readUniform[U unit](value any) (workloads.Distribution, error) {
	var r Range[U]
	if err := r.Decode(value); err != nil {
		return nil, err
	}
	counted := any(*new(U)) == cores{} || any(*new(U)) == amount{}
	_, always := any(*new(U)).(whole)
	if isFloat := func(end any) bool { _, whole := end.(int64); return !whole }; always || counted && !slices.ContainsFunc(document.List(value), isFloat) {
		return workloads.UniformWhole(int64(r.Low), int64(r.High)), nil
	}
	return workloads.Uniform(r.Low, r.High), nil
}

func readLogUniform[U unit](value any) (workloads.Distribution, error) {
	var r Range[U]
	if err := r.Decode(value); err != nil {
		return nil, err
	} else if r.Low == 0 {
		return nil, errors.New("must begin above 0")
	}
	return workloads.LogUniform(r.Low, r.High), nil
}

func readExponential[U unit](value any) (workloads.Distribution, error) {
	if t, ok := value.(document.Table); ok && len(t) == 1 && document.Get(t, "mean") != nil {
		value = document.Get(t, "mean")
	}
	var mean Fixed[U]
	err := mean.Decode(value)
	return workloads.Exponential(float64(mean)), err
}

// spread is a difference between values in unit U, and so may be smaller than any of them.
type spread[U unit] struct{}

func (spread[U]) read(value any) (float64, error) {
	var u U
	n, err := u.read(value)
	if bare, notBare := between(value, 0, 1); err != nil && notBare == nil {
		return bare, nil
	}
	return n, err
}

func readNormal[U unit](value any) (workloads.Distribution, error) {
	if pair, ok := value.([]any); ok && len(pair) == 2 {
		value = document.Table{"mean": pair[0], "sd": pair[1]}
	}
	var p struct {
		Mean *Fixed[U]         `key:"mean"`
		SD   *Fixed[spread[U]] `key:"sd"`
	}
	if err := document.Decode(value, &p); err != nil {
		return nil, err
	}
	if p.Mean == nil || p.SD == nil {
		return nil, errors.New("needs a mean and an sd")
	}
	return workloads.Normal(float64(*p.Mean), float64(*p.SD)), nil
}

func readLogNormal[U unit](value any) (workloads.Distribution, error) {
	var p struct {
		Median *Fixed[U]         `key:"median"`
		Mu     *float64          `key:"mu" min:"-40" max:"40"`
		Sigma  *float64          `key:"sigma" min:"0" max:"10"`
		Mean   *Fixed[U]         `key:"mean"`
		SD     *Fixed[spread[U]] `key:"sd"`
	}
	t, _ := value.(document.Table)
	switch err := document.Decode(value, &p); {
	case err != nil && t != nil:
		return nil, err
	case len(t) != 2:
	case p.Median != nil && p.Sigma != nil:
		return workloads.LogNormal(float64(*p.Median), *p.Sigma), nil
	case p.Mu != nil && p.Sigma != nil:
		return workloads.LogNormal(math.Exp(*p.Mu), *p.Sigma), nil
	case p.Mean != nil && p.SD != nil && *p.Mean > 0:
		mean := float64(*p.Mean)
		variance := math.Log1p(math.Pow(float64(*p.SD)/mean, 2))
		return workloads.LogNormal(mean/math.Exp(variance/2), math.Sqrt(variance)), nil
	}
	return nil, errors.New("needs its two parameters by name: { median = .., sigma = .. }, { mu = .., sigma = .. } or { mean = .., sd = .. }")
}

func readShaped[U unit](build func(shape, scale float64) workloads.Distribution) func(any) (workloads.Distribution, error) {
	return func(value any) (workloads.Distribution, error) {
		var p struct {
			Shape *Fixed[positive] `key:"shape"`
			Scale *Fixed[U]        `key:"scale"`
		}
		if err := document.Decode(value, &p); err != nil {
			return nil, err
		}
		if p.Shape == nil || p.Scale == nil {
			return nil, errors.New("needs a shape and a scale")
		}
		return build(float64(*p.Shape), float64(*p.Scale)), nil
	}
}

func readValues[U unit](value any) ([]float64, error) {
	var fixed []Fixed[U]
	err := document.Decode(value, &fixed)
	values := make([]float64, len(fixed))
	for i, v := range fixed {
		values[i] = float64(v)
	}
	return values, err
}

func readChoice[U unit](value any) (workloads.Distribution, error) {
	var p struct {
		Values  any       `key:"values"`
		Weights []float64 `key:"weights" min:"0" max:"1e18"`
	}
	if _, weighted := value.(document.Table); !weighted {
		p.Values = value
	} else if err := document.Decode(value, &p); err != nil {
		return nil, err
	}
	values, err := readValues[U](p.Values)
	if err == nil && p.Weights != nil && (len(p.Weights) != len(values) || floats.Sum(p.Weights) == 0) {
		err = document.Errorf("weights", "must be as many as the values, and not all 0")
	}
	return workloads.Choice(values, p.Weights), err
}

func readCycle[U unit](value any) (workloads.Distribution, error) {
	values, err := readValues[U](value)
	return workloads.Cycle(values...), err
}

func readSequence[U unit](value any) (workloads.Distribution, error) {
	var p struct {
		First  *Fixed[U]        `key:"first"`
		Step   Fixed[spread[U]] `key:"step"`
		Modulo Fixed[spread[U]] `key:"modulo"`
	}
	if err := document.Decode(value, &p); err != nil {
		return nil, err
	}
	if p.First == nil || p.Step == 0 || p.Modulo == 0 {
		return nil, errors.New("needs first, and a step and a modulo above 0: value i is first + (i * step mod modulo)")
	}
	return workloads.Sequence(float64(*p.First), float64(p.Step), float64(p.Modulo)), nil
}
