package knapsack

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"
)

// random makes problems with ties, twins, free items, idle resources, and weights and values of every size.
func random(r *rand.Rand, n int) (items []Item, capacity []int64) {
	capacity = make([]int64, 1+r.IntN(5))
	heaviest, dearest := []int64{2, 10, 1000, 1e15}[r.IntN(4)], []int{1, 3, 100, 1e6}[r.IntN(4)]
	correlated, fractional := r.IntN(3) == 0, r.IntN(3) == 0
	for j := range n {
		item := Item{Value: 0.05 * float64(1+r.IntN(dearest))}
		for k := range capacity {
			item.Weights = append(item.Weights, r.Int64N(heaviest+1))
			if capacity[k] += item.Weights[k]; correlated {
				item.Value += float64(item.Weights[k]*100/heaviest) / 10
			}
		}
		if fractional {
			item.Value += r.Float64()
		}
		if j > 0 && r.IntN(4) == 0 {
			item.Weights = items[r.IntN(j)].Weights
		}
		items = append(items, item)
	}
	for k := range capacity {
		capacity[k] = max(heaviest, int64(float64(capacity[k])*r.Float64()))
	}
	return items, capacity
}

// nearlyEqual makes problems in which only the last digits of huge weights say what fits.
func nearlyEqual(r *rand.Rand, n int) (items []Item, capacity []int64) {
	base := []int64{1e9, 1e12, 1e17}[r.IntN(3)]
	for range n {
		items = append(items, Item{float64(1 + r.IntN(100)), []int64{base + r.Int64N(1e6)}})
	}
	return items, []int64{items[0].Weights[0] + items[r.IntN(n)].Weights[0] - r.Int64N(2)}
}

func bruteForce(items []Item, room []int64, without int) float64 {
	if len(items) == 0 {
		return 0
	}
	best := bruteForce(items[1:], room, without-1)
	if without != 0 && covers(room, items[0].Weights) {
		left := make([]int64, len(room))
		for k := range room {
			left[k] = room[k] - items[0].Weights[k]
		}
		best = max(best, items[0].Value+bruteForce(items[1:], left, without-1))
	}
	return best
}

func check(t *testing.T, what string, seed uint64, s *Solver, taken []bool, want float64) {
	t.Helper()
	var got float64
	for j, in := range taken {
		if in {
			got += s.items[j].Value
		}
	}
	if _, overfilled := s.left(taken); overfilled >= 0 || math.Abs(got-want) > 1e-9*want {
		t.Fatalf("seed %d, %s: %v, not %v; overfilled resource %d", seed, what, got, want, overfilled)
	}
}

func TestEachSearchAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(10_000) {
		r := rand.New(rand.NewPCG(seed, 1))
		items, capacity := random(r, r.IntN(15))
		if seed%3 == 0 {
			items, capacity = nearlyEqual(r, 2+r.IntN(7))
		}
		s, want := New(items, capacity), bruteForce(items, capacity, -1)
		whole := s.Solve(t.Context(), 1e9)
		if check(t, "both", seed, s, whole.Taken, want); whole.Gap != 0 {
			t.Fatalf("seed %d: a gap of %v", seed, whole.Gap)
		}
		if len(items) > 0 {
			item := r.IntN(len(items))
			check(t, "without one", seed, s, s.Without(t.Context(), 1e9, whole, item).Taken, bruteForce(items, capacity, item))
		}
		s.pause, s.excluded, s.best, s.worth = math.MaxInt64, -1, make([]bool, len(items)), 0
		if !s.branch(1, s.root, make([]bool, len(items))) {
			t.Fatalf("seed %d: branching gave up", seed)
		}
		check(t, "branching", seed, s, s.best, want)
	}
}

func TestTheSearchesAgreeOnLargerProblems(t *testing.T) {
	for seed := range uint64(150) {
		items, capacity := random(rand.New(rand.NewPCG(seed, 2)), 32)
		s := New(items, capacity)
		found := s.Solve(t.Context(), 1e9)
		s.pause, s.best, s.worth = math.MaxInt64, make([]bool, len(items)), 0
		s.branch(1, s.root, make([]bool, len(items)))
		check(t, "branching", seed, s, s.best, found.Value)
	}
}

func TestPricesGiveTheBoundOfTheLinearProgram(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 3))
		const n, m = 20, 3
		var items []Item
		capacity, costs, limits, rows := []int64{100, 200, 900}, make([]float64, 2*n+m), make([]float64, n+m), mat.NewDense(n+m, 2*n+m, nil)
		for j := range n {
			items = append(items, Item{1 + 99*r.Float64(), []int64{2 * r.Int64N(20), r.Int64N(50), 3 * r.Int64N(30)}})
			costs[j], limits[j] = -items[j].Value, 1
			rows.Set(j, j, 1)
			for k, w := range items[j].Weights {
				rows.Set(n+k, j, float64(w))
				limits[n+k] = float64(capacity[k])
			}
		}
		for i := range n + m {
			rows.Set(i, n+i, 1)
		}
		want, _, err := lp.Simplex(costs, rows, limits, 1e-10, nil)
		prices, bound := New(items, capacity).Prices(), 0.0
		for _, item := range items {
			for k, w := range item.Weights {
				item.Value -= prices[k] * float64(w)
			}
			bound += max(0, item.Value)
		}
		if bound += dot(prices, limits[n:]); err != nil || math.Abs(bound+want) > 1e-6 {
			t.Fatalf("seed %d: the bound is %v, not %v (%v)", seed, bound, -want, err)
		}
	}
}

func TestASearchThatIsCutShortReportsAGapThatHoldsTheOptimum(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	gaps := 0
	for seed := range uint64(200) {
		items, capacity := random(rand.New(rand.NewPCG(seed, 4)), 14)
		s, want := New(items, capacity), bruteForce(items, capacity, -1)
		for _, cut := range []Solution{s.Solve(t.Context(), 0), s.Solve(t.Context(), 200), s.Solve(cancelled, 1e9)} {
			if check(t, "cut short", seed, s, cut.Taken, cut.Value); cut.Value+cut.Gap < want*(1-1e-9) {
				t.Fatalf("seed %d: %v with a gap of %v, but the optimum is %v", seed, cut.Value, cut.Gap, want)
			} else if cut.Gap > 0 {
				gaps++
			}
		}
	}
	if gaps < 100 {
		t.Errorf("only %d searches were cut short", gaps)
	}
}
