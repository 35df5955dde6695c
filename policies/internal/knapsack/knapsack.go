// Package knapsack solves the multidimensional 0/1 knapsack problem exactly, within a limit on its work.
//
// Two searches start from the linear relaxation and take turns. One merges equal uses of the resources, which suits
// many small, whole weights; the other branches and bounds, which suits few large ones.
package knapsack

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// An Item has a value above 0, and a weight for each resource that is at most its capacity.
type Item struct {
	Value   float64
	Weights []int64
}

// A Solution is the best set of items that was found.
type Solution struct {
	Taken []bool
	Value float64
	Gap   float64 // how much more the optimum could be worth; 0 if this is proven to be it
	Work  int64
}

// A Solver holds one problem, with values and weights divided by their greatest common divisors.
type Solver struct {
	items    []Item
	room     []int64
	values   []float64 // whole numbers of step
	step     float64
	weights  []float64 // whole numbers, item by item
	capacity []float64
	grains   []float64 // what a resource's weights were divided by
	heaviest []float64 // weight, by resource
	rounded  bool      // sums of weights may not be exact, which only branching allows for

	root  *relaxation
	order []int32 // by value for the price of the weights, best first

	// Of the search under way:
	ctx      context.Context
	work     int64 // done so far
	pause    int64 // where the present turn ends
	excluded int32
	best     []bool
	worth    float64 // of best
	merger   merger
	path     []*relaxation
}

// New prepares a problem, and solves its relaxation.
func New(items []Item, capacity []int64) *Solver {
	s := &Solver{items: items, room: capacity, ctx: context.Background(), pause: math.MaxInt64}
	s.reduceValues()
	s.reduceWeights()
	s.root = s.newRelaxation()
	s.root.solve(s, math.Inf(-1))

	prices, merit := s.root.prices(), make([]float64, len(items))
	for j := range items {
		s.order, merit[j] = append(s.order, int32(j)), dot(prices, s.weightsOf(int32(j)))/s.values[j]
	}
	slices.SortFunc(s.order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(merit[a], merit[b]), cmp.Compare(s.values[b], s.values[a]), cmp.Compare(a, b))
	})
	return s
}

// reduceValues keeps 12 digits of the total, so that every sum is exact.
func (s *Solver) reduceValues() {
	total := math.SmallestNonzeroFloat64
	for _, item := range s.items {
		total += item.Value
	}
	unit, divisor := math.Pow10(max(-300, int(math.Ceil(math.Log10(total)))-12)), int64(0)
	for _, item := range s.items {
		whole := max(1, math.Round(item.Value/unit))
		s.values, divisor = append(s.values, whole), gcd(divisor, int64(whole))
	}
	for j := range s.values {
		s.values[j] /= float64(divisor)
	}
	s.step = unit * float64(divisor)
}

func (s *Solver) reduceWeights() {
	m := len(s.room)
	s.weights = make([]float64, m*len(s.items))
	for r, capacity := range s.room {
		var divisor int64
		var total float64
		for _, item := range s.items {
			divisor, total = gcd(divisor, item.Weights[r]), total+float64(item.Weights[r])
		}
		divisor = max(divisor, 1)
		s.rounded = s.rounded || total/float64(divisor) > 1<<52
		for j, item := range s.items {
			s.weights[j*m+r] = float64(item.Weights[r] / divisor)
		}
		s.capacity, s.grains = append(s.capacity, float64(capacity/divisor)), append(s.grains, float64(divisor))
	}
}

func gcd(a, b int64) int64 {
	for a != 0 {
		a, b = b%a, a
	}
	return b
}

func dot(a, b []float64) (sum float64) {
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

func (s *Solver) weightsOf(item int32) []float64 {
	m := len(s.capacity)
	return s.weights[int(item)*m:][:m]
}

// Prices gives the dual price of a unit of each resource in the linear relaxation.
func (s *Solver) Prices() []float64 {
	prices := s.root.prices()
	for r := range prices {
		prices[r] *= s.step / s.grains[r]
	}
	return prices
}

// Solve looks for the optimum. The limit counts steps of a few nanoseconds. It stops early if the context is done.
func (s *Solver) Solve(ctx context.Context, limit int64) Solution {
	return s.search(ctx, limit, make([]bool, len(s.items)), -1)
}

// Without is Solve for the problem without one item, starting from a solution of the whole.
func (s *Solver) Without(ctx context.Context, limit int64, whole Solution, item int) Solution {
	start := slices.Clone(whole.Taken)
	start[item] = false
	return s.search(ctx, limit, start, int32(item))
}

func (s *Solver) search(ctx context.Context, limit int64, start []bool, excluded int32) Solution {
	s.ctx, s.work, s.pause, s.excluded, s.best, s.worth = ctx, 0, math.MaxInt64, excluded, make([]bool, len(start)), 0
	s.fill(start)
	s.offer(start)
	root := s.level(0).copy(s.root, math.Inf(1), nil)
	if excluded >= 0 {
		root.fix(s, excluded, 0)
		root.solve(s, math.Inf(-1))
	}
	s.merger.begin(s, root.prices())

	proven := false
	for turn := int64(1 << 21); !proven && s.work < limit && ctx.Err() == nil; turn *= 4 {
		s.pause = s.work + min(turn, limit-s.work)
		if proven = !s.rounded && s.merger.search(); !proven {
			if s.pause = s.work + min(turn/4, limit-s.work); s.merger.hopeless {
				s.pause = limit
			}
			if proven = s.branch(1, root, make([]bool, len(start))); s.merger.hopeless {
				break
			}
		}
	}
	solution := Solution{Taken: s.best, Value: s.worth * s.step, Work: s.work}
	if !proven && root.bound >= s.cutoff() {
		solution.Gap = max(1, math.Floor(root.bound+1e-6)-s.worth) * s.step
	}
	return solution
}

// spend counts work, and reports whether the turn may go on.
func (s *Solver) spend(steps int) bool {
	before := s.work
	if s.work += int64(steps); before>>20 != s.work>>20 && s.ctx.Err() != nil {
		s.pause = 0
	}
	return s.work <= s.pause
}

// cutoff is the least bound under which a better solution could lie: a step more, less what rounding could hide.
func (s *Solver) cutoff() float64 { return s.worth + max(1-1e-6-1e-10*s.worth, 1e-11*s.worth) }

// fill adds to a feasible set whatever still fits.
func (s *Solver) fill(taken []bool) {
	room, _ := s.left(taken)
	for _, j := range s.order {
		if weights := s.items[j].Weights; !taken[j] && j != s.excluded && covers(room, weights) {
			for r, w := range weights {
				room[r] -= w
			}
			taken[j] = true
		}
	}
}

func covers(room, weights []int64) bool {
	for r, w := range weights {
		if w > room[r] {
			return false
		}
	}
	return true
}

// left gives the room that a set leaves in the problem's own units, or else a resource that it overfills.
func (s *Solver) left(taken []bool) (room []int64, overfilled int) {
	room = slices.Clone(s.room)
	for j, in := range taken {
		for r := 0; in && r < len(room); r++ {
			if room[r] -= s.items[j].Weights[r]; room[r] < 0 {
				return nil, r
			}
		}
	}
	return room, -1
}

// offer keeps a set if it is the best so far. It gives a resource that the set overfills, or -1.
func (s *Solver) offer(taken []bool) (overfilled int) {
	s.spend(len(taken))
	if _, overfilled = s.left(taken); overfilled >= 0 {
		return overfilled
	}
	var worth float64
	for j, in := range taken {
		if in {
			worth += s.values[j]
		}
	}
	if worth > s.worth {
		s.worth = worth
		copy(s.best, taken)
	}
	return -1
}
