package learn

import "math/rand/v2"

// A DQN learns the value of each of a few actions, with a replay and a target network (Mnih et al., 2015).
// The online network picks the next action, and the target values it (van Hasselt et al., 2016).
type DQN struct {
	Settings
	Replay Replay
	values *tracked

	batch        []transition
	states, next Matrix
	targets      []float32
}

// NewDQN takes a function that builds the network, which has an output for each action.
func NewDQN(s Settings, inputs int, build func() *Network) *DQN {
	return &DQN{
		Settings: s, Replay: Replay{states: inputs, actions: 1, rewards: 1, capacity: s.Capacity}, values: newTracked(build),
		batch: make([]transition, s.Batch), targets: make([]float32, s.Batch),
	}
}

// Network gives the values of actions.
func (d *DQN) Network() *Network { return d.values.online }

// Act gives the best action or, with probability epsilon, any.
func (d *DQN) Act(state []float32, epsilon float64, r *rand.Rand) int {
	return epsilonGreedy(d.Network().Forward(Matrix{1, len(state), state}).Data, epsilon, r)
}

func epsilonGreedy(values []float32, epsilon float64, r *rand.Rand) (best int) {
	if epsilon > 0 && r.Float64() < epsilon {
		return r.IntN(len(values))
	}
	for action, v := range values {
		if v > values[best] {
			best = action
		}
	}
	return best
}

// Remember stores a transition. The next state is nil at the end of an episode.
func (d *DQN) Remember(state []float32, action int, reward float32, next []float32) {
	d.Replay.Add(state, []float32{float32(action)}, []float32{reward}, next)
}

// Update learns from one batch, once the replay has as many transitions.
func (d *DQN) Update(r *rand.Rand) {
	if d.Replay.Len() < d.Batch {
		return
	}
	d.Replay.sample(r, d.batch)
	d.states.Resize(d.Batch, d.Replay.states)
	d.next.Resize(d.Batch, d.Replay.states)
	for i, t := range d.batch {
		copy(d.states.Row(i), t.state)
		copy(d.next.Row(i), t.next)
	}
	online, later := d.Network().Forward(d.next), d.values.target.Forward(d.next)
	for i, t := range d.batch {
		d.targets[i] = t.rewards[0] + t.goesOn*d.Discount*later.Row(i)[epsilonGreedy(online.Row(i), 0, nil)]
	}
	values := d.Network().Forward(d.states)
	for i, t := range d.batch {
		row, action := values.Row(i), int(t.actions[0])
		gradient := huber(row[action]-d.targets[i]) / float32(d.Batch)
		clear(row)
		row[action] = gradient
	}
	d.Network().Backward(values)
	d.values.step(d.Rate, d.Follow)
}

// State points to all that a checkpoint must hold.
func (d *DQN) State() []any { return append(d.values.state(), &d.Replay) }
