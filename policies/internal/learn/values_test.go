package learn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// In the corridor, a step left from the first of five cells pays 0.85 and a step right from the last pays 1.
// At a discount of 0.9 only the first two cells are better off going left.
const cells, discount = 5, 0.9

func corridor(cell, action int) (next int, reward float32) {
	switch next = cell + 2*action - 1; next {
	case -1:
		return -1, 0.85
	case cells:
		return -1, 1
	}
	return next, 0
}

func wantCorridorValues(t *testing.T, values func(cell int) []float32) {
	t.Helper()
	for cell := range cells {
		left, right := 0.85*math.Pow(discount, float64(cell)), math.Pow(discount, float64(cells-1-cell))
		got := values(cell)
		if math.Abs(float64(slices.Max(got))-max(left, right)) > 0.01 || (got[0] > got[1]) != (left > right) {
			t.Errorf("cell %d has the values %v; left is worth %.3f and right %.3f", cell, got, left, right)
		}
	}
}

func TestQLearningSolvesTheCorridor(t *testing.T) {
	r, q := rand.New(rand.NewPCG(1, 0)), NewQTable(cells, 2, discount)
	for range 3000 {
		for cell := r.IntN(cells); cell >= 0; {
			action := q.Act(cell, 0.5, r)
			next, reward := corridor(cell, action)
			q.Update(cell, action, reward, next)
			cell = next
		}
	}
	wantCorridorValues(t, q.values.Row)
}

func oneHot(cell int) []float32 {
	if cell < 0 {
		return nil
	}
	state := make([]float32, cells)
	state[cell] = 1
	return state
}

func TestDQNSolvesTheCorridor(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	d := NewDQN(Settings{Rate: 0.001, Discount: discount, Follow: 0.02, Batch: 32, Capacity: 500}, cells, Perceptron(r, cells, 2, 32))
	for range 1500 {
		for cell := r.IntN(cells); cell >= 0; d.Update(r) {
			action := d.Act(oneHot(cell), 0.5, r)
			next, reward := corridor(cell, action)
			d.Remember(oneHot(cell), action, reward, oneHot(next))
			cell = next
		}
	}
	wantCorridorValues(t, func(cell int) []float32 { return d.Network().Forward(Matrix{1, cells, oneHot(cell)}).Data })
	if state := oneHot(0); d.Replay.Len() != 500 || testing.AllocsPerRun(10, func() { d.Remember(state, 0, 0, state); d.Update(r) }) > 0 {
		t.Errorf("the replay has %d transitions, or a step allocates", d.Replay.Len())
	}
}

// In Cournot's market, each of three firms sells x at a price of 1 - x less half of what the others sell. The Nash equilibrium
// has x = 1/3, and a cartel would have 1/4. Under a tax of 0.4, which the firms see, it has 0.2.
func TestMADDPGFindsCournotsEquilibrium(t *testing.T) {
	const firms = 3
	for _, shared := range []bool{false, true} {
		r := rand.New(rand.NewPCG(1, 0))
		m := NewMADDPG(Settings{Rate: 0.003, Follow: 0.05, Batch: 64, Capacity: 1000}, firms, 1, 2, 32, shared, r)
		actions, rewards := make([]float32, 2*firms), make([]float32, firms)
		const rounds = 4000
		for round := range rounds {
			tax := 0.4 * float32(round%2)
			states, price := slices.Repeat([]float32{tax}, firms), 1-tax
			for k := range firms {
				m.Act(k, states[k:][:1], []float32{float32((0.3 + max(0, 2-float64(round)/1000)) * r.NormFloat64())}, actions[2*k:][:2])
				price -= actions[2*k] / 2
			}
			for k := range firms {
				rewards[k] = (price - actions[2*k]/2) * actions[2*k]
			}
			m.Replay.Add(states, actions, rewards, nil)
			m.Rate = 0.003 * (1 - 0.95*float64(round)/rounds)
			m.Update(r)
		}
		for k := range firms {
			for tax, want := range map[float32]float64{0: 1. / 3, 0.4: 0.2} {
				if m.Act(k, []float32{tax}, nil, actions[:2]); math.Abs(float64(actions[0])-want) > 0.025 {
					t.Errorf("shared %v: at a tax of %v, firm %d sells %.3f, want %v", shared, tax, k, actions[0], want)
				}
			}
		}
		if testing.AllocsPerRun(10, func() { m.Update(r) }) > 0 {
			t.Errorf("shared %v: an update allocates", shared)
		}
	}
}
