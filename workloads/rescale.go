package workloads

import (
	"math"
	"slices"
	"sort"
)

// Spacing says how rescaling spreads values over their new range.
type Spacing int

// The spacings. Real lengths have so heavy a tail that Linear leaves nearly all of them at the low end.
const (
	ByRank Spacing = iota // evenly, in their order; equal values share their mean rank
	ByLog                 // in proportion to their logarithms
	Linear                // in proportion to themselves
)

// A Range is the least and the greatest of some values.
type Range struct{ Low, High float64 }

// Rescaling gives the new ranges of task attributes; nil leaves one as it is.
type Rescaling struct {
	Length, Cores, Memory *Range // MI, cores, bytes
	By                    Spacing
}

// Rescale maps attributes onto new ranges and keeps their order. An estimate keeps its ratio to the length.
// It holds the attributes' values in memory.
func (w Workload) Rescale(to Rescaling) Workload {
	if to.Length != nil {
		length := w.mapping(to.By, *to.Length, func(t *Task) float64 { return t.Length })
		w = w.Map(func(t *Task) {
			over := 1.0
			if t.Length > 0 {
				over = t.Estimate / t.Length
			}
			t.Length = length(t.Length)
			t.Estimate = t.Length * over
		})
	}
	if to.Cores != nil {
		cores := w.mapping(to.By, *to.Cores, func(t *Task) float64 { return t.Need.Cores.Float() })
		w = w.Map(func(t *Task) {
			if t.Need.Cores = CoresOf(cores(t.Need.Cores.Float())); t.Spans {
				t.Need.Cores = max(Core, (t.Need.Cores + Core/2).Whole())
			}
		})
	}
	if to.Memory != nil {
		memory := w.mapping(to.By, *to.Memory, func(t *Task) float64 { return float64(t.Need.Memory) })
		w = w.Map(func(t *Task) { t.Need.Memory = Bytes(memory(float64(t.Need.Memory))) })
	}
	return w
}

func (w Workload) mapping(by Spacing, to Range, attribute func(*Task) float64) func(float64) float64 {
	var values []float64
	for t := range w.All {
		values = append(values, attribute(t))
	}
	slices.Sort(values)
	if len(values) == 0 || values[0] == values[len(values)-1] {
		return func(float64) float64 { return (to.Low + to.High) / 2 }
	}
	above := func(v float64) int { return sort.Search(len(values), func(i int) bool { return values[i] > v }) }
	position := func(v float64) float64 { return v }
	low, high := values[0], values[len(values)-1]
	switch by {
	case ByRank:
		position = func(v float64) float64 { return float64(sort.SearchFloat64s(values, v)+above(v)-1) / 2 }
		low, high = 0, float64(len(values)-1)
	case ByLog:
		// Zero has no logarithm; it counts as the least value above it, or half that if there is no other.
		least := min(values[above(0)], high)
		if least == high {
			least /= 2
		}
		position = func(v float64) float64 { return math.Log(max(v, least)) }
		low, high = position(low), position(high)
	}
	return func(v float64) float64 { return to.Low + (to.High-to.Low)*(position(v)-low)/(high-low) }
}
