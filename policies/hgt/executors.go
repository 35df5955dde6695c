package hgt

import (
	"math"
	"math/rand/v2"

	"github.com/virga/virga/policies/internal/learn"
)

// executors give every pool its weights.
type executors interface {
	// act fills in a step's weights. Exploration goes from 1, at the start of a training, to 0 outside it.
	act(now *step, exploration float64, r *rand.Rand)
	remember(now *step, rewards []float32, next *step)
	update(rate float64, r *rand.Rand)
	networks() []*learn.Network
	state() []any
}

func newExecutors(o Options, r *rand.Rand) executors {
	switch o.Executors {
	case "maddpg":
		batch := batchSize
		if o.Shared {
			batch /= 2 // each transition then gives a row for every pool
		}
		m := learn.NewMADDPG(o.settings(batch), o.Pools, executorInputs, 3, hiddenUnits, o.Shared, r)
		m.Warmup = o.Episodes * o.Updates / 8
		return &actorCritics{MADDPG: m}
	case "dqn":
		e := &deepQ{grid: simplex(gridSteps)}
		for range o.Pools {
			e.pools = append(e.pools, learn.NewDQN(o.settings(batchSize), executorInputs, learn.Perceptron(r, executorInputs, len(e.grid), hiddenUnits, hiddenUnits)))
		}
		return e
	case "q-learning":
		e := &tabular{grid: simplex(gridSteps), frozen: o.Freeze == "executors"}
		for range o.Pools {
			e.pools = append(e.pools, learn.NewQTable(levels*levels*len(strategies), len(e.grid), o.settings(0).Discount))
		}
		return e
	case "fixed":
		return fixed{vector: learn.NewNetwork(r, 1, &learn.Dense{Outputs: 3, Reach: new(0.0)})}
	}
	return random{}
}

func (s *step) state(pool int) []float32 { return s.states[pool*executorInputs:][:executorInputs] }

const gridSteps = 4

// simplex lists all weights that are multiples of 1/steps, beginning with time alone.
func simplex(steps int) (grid [][3]float32) {
	for time := steps; time >= 0; time-- {
		for energy := steps - time; energy >= 0; energy-- {
			grid = append(grid, [3]float32{float32(time) / float32(steps), float32(energy) / float32(steps), float32(steps-time-energy) / float32(steps)})
		}
	}
	return grid
}

type actorCritics struct {
	*learn.MADDPG
	drift [3]float64
}

// act explores mostly in unison, and in one direction for some periods. The makespan is that of the last pool and
// a backlog builds up slowly, so what one pool does once is seldom seen.
func (e *actorCritics) act(now *step, exploration float64, r *rand.Rand) {
	const memory = 0.9
	var together, alone float64
	if exploration > 0 {
		together, alone = 0.25+0.5*exploration, 0.1+0.25*exploration
	}
	for i := 0; i < len(e.drift) && exploration > 0; i++ {
		e.drift[i] = memory*e.drift[i] + math.Sqrt(1-memory*memory)*r.NormFloat64()
	}
	for k := range now.leads {
		var noise [3]float32
		for i := range noise {
			noise[i] = float32(together*e.drift[i] + alone*r.NormFloat64())
		}
		e.Act(k, now.state(k), noise[:], now.weights[3*k:][:3])
	}
}

func (e *actorCritics) remember(now *step, rewards []float32, next *step) {
	e.Replay.Add(now.states, now.weights, rewards, next.states)
}
func (e *actorCritics) update(rate float64, r *rand.Rand) {
	e.Rate = rate
	e.Update(r)
}

func (e *actorCritics) networks() []*learn.Network { return e.Actors() }
func (e *actorCritics) state() []any               { return append(e.State(), &e.drift) }

// deepQ is an independent DQN for each pool.
type deepQ struct {
	grid  [][3]float32
	pools []*learn.DQN
}

func (e *deepQ) act(now *step, exploration float64, r *rand.Rand) {
	for k, q := range e.pools {
		now.choices[k] = q.Act(now.state(k), exploration, r)
		copy(now.weights[3*k:], e.grid[now.choices[k]][:])
	}
}

func (e *deepQ) remember(now *step, rewards []float32, next *step) {
	for k, q := range e.pools {
		q.Remember(now.state(k), now.choices[k], rewards[k], next.state(k))
	}
}

func (e *deepQ) update(rate float64, r *rand.Rand) {
	for _, q := range e.pools {
		q.Rate = rate
		q.Update(r)
	}
}

func (e *deepQ) networks() (all []*learn.Network) {
	for _, q := range e.pools {
		all = append(all, q.Network())
	}
	return all
}

func (e *deepQ) state() (all []any) {
	for _, q := range e.pools {
		all = append(all, q.State()...)
	}
	return all
}

// tabular is an independent table for each pool, by its CPU utilization, its new work and the strategy.
type tabular struct {
	grid   [][3]float32
	pools  []*learn.QTable
	frozen bool
}

const levels = 3

func cell(now *step, pool int) int {
	level := func(v float32) int { return min(int(v*levels), levels-1) }
	state := now.state(pool)
	return (level(state[0])*levels+level(state[2]))*len(strategies) + now.strategy
}

func (e *tabular) act(now *step, exploration float64, r *rand.Rand) {
	for k, q := range e.pools {
		now.choices[k] = q.Act(cell(now, k), exploration, r)
		copy(now.weights[3*k:], e.grid[now.choices[k]][:])
	}
}

func (e *tabular) remember(now *step, rewards []float32, next *step) {
	for k := 0; k < len(e.pools) && !e.frozen; k++ {
		e.pools[k].Update(cell(now, k), now.choices[k], rewards[k], cell(next, k))
	}
}

func (*tabular) update(float64, *rand.Rand) {}

func (e *tabular) networks() (all []*learn.Network) {
	for _, q := range e.pools {
		all = append(all, q.Network)
	}
	return all
}

func (e *tabular) state() (all []any) {
	for _, q := range e.pools {
		all = append(all, q.State()...)
	}
	return all
}

// random draws every pool's weights anew in each period, evenly over the simplex.
type random struct{}

func (random) act(now *step, _ float64, r *rand.Rand) {
	for k := range now.leads {
		a, b := r.Float32(), r.Float32()
		copy(now.weights[3*k:], []float32{min(a, b), max(a, b) - min(a, b), 1 - max(a, b)})
	}
}

func (random) remember(*step, []float32, *step) {}
func (random) update(float64, *rand.Rand)       {}
func (random) networks() []*learn.Network       { return nil }
func (random) state() []any                     { return nil }

// fixed gives all pools one vector, always. It is kept as a layer's weights, so that a model can hold it.
type fixed struct {
	random
	vector *learn.Network
}

func (e fixed) act(now *step, _ float64, _ *rand.Rand) {
	for k := range now.leads {
		copy(now.weights[3*k:], e.vector.Weights[:3])
	}
}

func (e fixed) networks() []*learn.Network { return []*learn.Network{e.vector} }
