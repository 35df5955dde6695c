package learn

import "math/rand/v2"

// A DQN learns the value of each of a few actions, with a replay and a target network (Mnih et al., 2015).
// Unless it is Single, the online network picks the next action, and the target values it (van Hasselt et al., 2016).
type DQN struct {
	Settings
	Replay Replay

	// Unpack, if set, turns a state into the network's Inputs, so that the replay can hold a shorter form.
	Unpack func(state, inputs []float32)
	Inputs int
	// Allowed, if set, says which actions a state has. It must have one.
	Allowed func(state []float32, action int) bool

	values       *tracked
	batch        []transition
	states, next Matrix
	targets      []float32
}

// NewDQN takes a function that builds the network, which has an output for each action.
func NewDQN(s Settings, states int, build func() *Network) *DQN {
	return &DQN{
		Settings: s, Replay: Replay{states: states, actions: 1, rewards: 1, capacity: s.Capacity}, values: newTracked(build),
		Unpack: func(state, inputs []float32) { copy(inputs, state) }, Inputs: states, batch: make([]transition, s.Batch), targets: make([]float32, s.Batch),
	}
}

// Network gives the values of actions.
func (d *DQN) Network() *Network { return d.values.online }

// Act gives the best action or, with probability epsilon, any.
func (d *DQN) Act(state []float32, epsilon float64, r *rand.Rand) int {
	d.states.Resize(1, d.Inputs)
	d.Unpack(state, d.states.Data)
	values := d.Network().Forward(d.states).Data
	if epsilon == 0 || r.Float64() >= epsilon {
		return d.best(state, values)
	}
	for {
		if action := r.IntN(len(values)); d.Allowed == nil || d.Allowed(state, action) {
			return action
		}
	}
}

func (d *DQN) best(state, values []float32) int {
	best := -1
	for action, v := range values {
		if (best < 0 || v > values[best]) && (d.Allowed == nil || d.Allowed(state, action)) {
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
	d.states.Resize(d.Batch, d.Inputs)
	d.next.Resize(d.Batch, d.Inputs)
	for i, t := range d.batch {
		d.Unpack(t.state, d.states.Row(i))
		d.Unpack(t.next, d.next.Row(i))
	}
	later := d.values.target.Forward(d.next)
	picker := later
	if !d.Single {
		picker = d.Network().Forward(d.next)
	}
	for i, t := range d.batch {
		d.targets[i] = t.rewards[0] + t.goesOn*d.Discount*later.Row(i)[d.best(t.next, picker.Row(i))]
	}
	values := d.Network().Forward(d.states)
	for i, t := range d.batch {
		row, action := values.Row(i), int(t.actions[0])
		gradient := huber(row[action]-d.targets[i]) / float32(d.Batch)
		clear(row)
		row[action] = gradient
	}
	d.Network().Backward(values)
	if d.values.step(d.Rate, d.Follow); d.CopyEvery > 0 && d.values.adam.Steps%d.CopyEvery == 0 {
		copy(d.values.target.Weights, d.Network().Weights)
	}
}

// State points to all that a checkpoint must hold.
func (d *DQN) State() []any { return append(d.values.state(), &d.Replay) }
