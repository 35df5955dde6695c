package knapsack

import "math"

// mostColumns bounds the memory of one path of branches.
const mostColumns = 1 << 23

func (s *Solver) level(depth int) *relaxation {
	if depth == len(s.path) {
		s.path = append(s.path, new(relaxation))
	}
	return s.path[depth]
}

// branch searches all below a solved relaxation, depth first, and reports whether it finished.
// The items that are fixed so far are in taken.
func (s *Solver) branch(depth int, x *relaxation, taken []bool) bool {
	if !s.spend(len(x.columns)+10) || depth*len(x.columns) > mostColumns {
		return false
	}
	item, value := s.fractional(x)
	if item < 0 {
		// Unless rounding has misled it, the relaxation's own solution is the best below it.
		if item = s.offerRounded(x, taken); item < 0 {
			return true
		}
	}
	for _, value := range [2]float64{value, 1 - value} {
		if x.bound < s.cutoff() {
			break
		}
		child := s.level(depth).copy(x, x.bound-s.cutoff(), taken)
		if !child.fix(s, item, value) && taken[item] != (value == 1) {
			continue // a better solution has just ruled this side out
		}
		if taken[item] = value == 1; child.solve(s, s.cutoff()) && !s.branch(depth+1, child, taken) {
			return false
		}
	}
	return true
}

// fractional picks an item that is taken in part, with the whole value nearest to its own. It is -1 if there is none.
func (s *Solver) fractional(x *relaxation) (item int32, nearest float64) {
	item, most := -1, 0.0
	for _, b := range x.basis {
		if part := min(b.value, 1-b.value); b.variable >= 0 && b.low < b.top && part > 1e-9 && s.values[b.variable]*(part+0.5) > most {
			item, nearest, most = b.variable, math.Round(b.value), s.values[b.variable]*(part+0.5)
		}
	}
	return item, nearest
}

// offerRounded gives an item that could still change for the better, or -1.
func (s *Solver) offerRounded(x *relaxation, taken []bool) (free int32) {
	for _, c := range x.columns {
		if c.variable >= 0 {
			taken[c.variable] = c.taken
		}
	}
	for _, b := range x.basis {
		if b.variable >= 0 && b.low < b.top {
			taken[b.variable] = b.value > 0.5
		}
	}
	s.offer(taken)
	for _, b := range x.basis {
		if b.variable >= 0 && b.low < b.top {
			return b.variable
		}
	}
	for _, c := range x.columns {
		if c.variable >= 0 && c.loss <= x.bound-s.cutoff() {
			return c.variable
		}
	}
	return -1
}
