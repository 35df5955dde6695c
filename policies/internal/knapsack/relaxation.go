package knapsack

import (
	"cmp"
	"math"
	"slices"
)

// A relaxation lets items be taken in part. It is solved by the dual simplex method with bound flipping, so its
// bound is valid after every pivot, and fixing an item leaves only a few pivots to do.
//
// Variables from 0 are the items, and variable -1-r is the slack of resource r.
type relaxation struct {
	bound   float64
	columns []column  // the variables outside the basis that are not fixed
	basis   []basic   // one for each resource
	inverse []float64 // of the basis, row by row

	entering []candidate // scratch
	alphas   []float64
	change   []float64
}

type column struct {
	variable int32
	taken    bool
	loss     float64 // from the bound, for each unit that it moves
}

type basic struct {
	variable        int32
	value, low, top float64
	unit            float64 // by which its violations are measured
}

type candidate struct {
	column int
	ratio  float64
}

func (s *Solver) newRelaxation() *relaxation {
	m := len(s.capacity)
	x := &relaxation{inverse: make([]float64, m*m)}
	for r, capacity := range s.capacity {
		x.basis, x.inverse[r*m+r] = append(x.basis, basic{variable: int32(-1 - r), value: capacity, top: math.Inf(1), unit: 1}), 1
	}
	for j, value := range s.values {
		x.columns, x.bound = append(x.columns, column{int32(j), true, value}), x.bound+value
		for r, w := range s.weightsOf(int32(j)) {
			x.basis[r].value, x.basis[r].unit = x.basis[r].value-w, max(x.basis[r].unit, w)
		}
	}
	for _, b := range x.basis {
		s.heaviest = append(s.heaviest, b.unit)
	}
	return x
}

// copy makes x the same as another, except that items whose move would lose more than slack are fixed, in taken.
func (x *relaxation) copy(from *relaxation, slack float64, taken []bool) *relaxation {
	x.bound, x.columns = from.bound, x.columns[:0]
	x.basis, x.inverse = append(x.basis[:0], from.basis...), append(x.inverse[:0], from.inverse...)
	for _, c := range from.columns {
		if c.loss <= slack || c.variable < 0 {
			x.columns = append(x.columns, c)
		} else {
			taken[c.variable] = c.taken
		}
	}
	return x
}

func (x *relaxation) prices() []float64 {
	prices := make([]float64, len(x.basis))
	for _, c := range x.columns {
		if c.variable < 0 {
			prices[-1-c.variable] = c.loss
		}
	}
	return prices
}

// fix holds an item at 0 or 1, or reports that it is fixed already. The relaxation must then be solved again.
func (x *relaxation) fix(s *Solver, item int32, value float64) bool {
	if row := slices.IndexFunc(x.basis, func(b basic) bool { return b.variable == item }); row >= 0 {
		x.basis[row].low, x.basis[row].top = value, value
		return true
	}
	i := slices.IndexFunc(x.columns, func(c column) bool { return c.variable == item })
	if i < 0 {
		return false
	} else if c := &x.columns[i]; c.taken != (value == 1) {
		x.bound -= c.loss
		x.move(s, c, 1)
	}
	x.columns = slices.Delete(x.columns, i, i+1)
	return true
}

func (c *column) direction() float64 {
	if c.taken {
		return -1
	}
	return 1
}

func (x *relaxation) entry(s *Solver, row []float64, variable int32) float64 {
	if variable < 0 {
		return row[-1-variable]
	}
	return dot(row, s.weightsOf(variable))
}

func (x *relaxation) row(r int) []float64 { return x.inverse[r*len(x.basis):][:len(x.basis)] }

// move takes a column some way from its bound, and leaves its entries in x.change.
func (x *relaxation) move(s *Solver, c *column, by float64) {
	x.change = x.change[:0]
	for r := range x.basis {
		x.change = append(x.change, x.entry(s, x.row(r), c.variable))
		x.basis[r].value -= x.change[r] * by * c.direction()
	}
}

// solve pivots until the relaxation is optimal, or has gone on for too long. It reports whether the bound reaches the cutoff.
func (x *relaxation) solve(s *Solver, cutoff float64) bool {
	for range 100 + 20*len(x.basis) {
		leaving, worst := -1, 1e-9
		for r, b := range x.basis {
			if violation := max(b.low-b.value, b.value-b.top) / b.unit; violation > worst {
				leaving, worst = r, violation
			}
		}
		if leaving < 0 || x.bound < cutoff {
			break
		}
		s.spend((len(x.columns) + len(x.basis)) * (len(x.basis) + 3) / 4)
		if !x.pivot(s, leaving) {
			return worst < 1e-6 // so small a violation may be rounding
		}
	}
	return x.bound >= cutoff
}

// pivot brings one basic variable back within its bounds, or reports that nothing can.
func (x *relaxation) pivot(s *Solver, leaving int) bool {
	b := x.basis[leaving]
	sign, violation := 1.0, b.value-b.top
	if b.value < b.low {
		sign, violation = -1, b.low-b.value
	}
	flipped, ok := x.ratioTest(s, leaving, sign, violation)
	if !ok {
		return false
	}
	in := x.entering[flipped]
	for _, f := range x.entering[:flipped] {
		c := &x.columns[f.column]
		x.move(s, c, 1)
		x.bound, violation, c.taken = x.bound-c.loss, violation-x.alphas[f.column], !c.taken
	}
	for i, alpha := range x.alphas {
		x.columns[i].loss = math.Abs(x.columns[i].loss - in.ratio*alpha)
	}
	c, by := &x.columns[in.column], violation/x.alphas[in.column]
	x.move(s, c, by)
	x.bound -= in.ratio * violation
	x.exchange(leaving)

	entered := basic{variable: c.variable, value: by, top: 1, unit: 1}
	if c.variable < 0 {
		entered.top, entered.unit = math.Inf(1), s.heaviest[-1-c.variable]
	} else if c.taken {
		entered.value = 1 - by
	}
	if x.basis[leaving], *c = entered, (column{b.variable, sign > 0, in.ratio}); b.low == b.top {
		*c, x.columns = x.columns[len(x.columns)-1], x.columns[:len(x.columns)-1]
	}
	return true
}

// ratioTest puts first in x.entering the columns that mend a violation most cheaply. So many are flipped, and the next enters.
func (x *relaxation) ratioTest(s *Solver, leaving int, sign, violation float64) (flipped int, ok bool) {
	row, least := x.row(leaving), 1e-11*x.basis[leaving].unit
	x.entering, x.alphas = x.entering[:0], x.alphas[:0]
	for i := range x.columns {
		c, size := &x.columns[i], 1.0
		alpha := x.entry(s, row, c.variable) * sign * c.direction()
		if c.variable < 0 {
			size = s.heaviest[-1-c.variable]
		}
		if x.alphas = append(x.alphas, alpha); alpha*size > least {
			x.entering = append(x.entering, candidate{i, c.loss / alpha})
		}
	}
	const few = 8 // most pivots flip fewer, and need no sort
	for flipped := range x.entering {
		if rest := x.entering[flipped:]; flipped < few {
			first := 0
			for i := range rest {
				if rest[i].ratio < rest[first].ratio {
					first = i
				}
			}
			rest[0], rest[first] = rest[first], rest[0]
		} else if flipped == few {
			slices.SortFunc(rest, func(a, b candidate) int { return cmp.Compare(a.ratio, b.ratio) })
		}
		i := x.entering[flipped].column
		if violation -= x.alphas[i]; violation <= 100*least || x.columns[i].variable < 0 {
			return flipped, true
		}
	}
	return 0, false
}

// exchange updates the inverse for the column that was moved last.
func (x *relaxation) exchange(leaving int) {
	pivot := x.row(leaving)
	for k := range pivot {
		pivot[k] /= x.change[leaving]
	}
	for r, factor := range x.change {
		if row := x.row(r); r != leaving {
			for k, v := range pivot {
				row[k] -= factor * v
			}
		}
	}
}
