package learn

import (
	"math/rand/v2"
	"slices"
)

// MADDPG trains agents whose actions are weights that sum to 1 (Lowe et al., 2017). An actor sees its own state,
// and a critic all the agents' states and actions, its own first and the others in a ring from there.
type MADDPG struct {
	Settings
	Replay Replay

	agents, inputs, actions int
	actors, critics         []*tracked // one of each for every agent, or for all together

	batch      []transition
	own, joint Matrix
	later      []float32 // the target actors' actions in the next states
}

// NewMADDPG makes agents with two hidden layers of the given size. Agents that are alike learn faster if they share their networks.
func NewMADDPG(s Settings, agents, inputs, actions, hidden int, shared bool, r *rand.Rand) *MADDPG {
	m := &MADDPG{
		Settings: s, Replay: Replay{states: agents * inputs, actions: agents * actions, rewards: agents, capacity: s.Capacity},
		agents: agents, inputs: inputs, actions: actions, batch: make([]transition, s.Batch),
		later: make([]float32, s.Batch*agents*actions),
	}
	for len(m.actors) == 0 || !shared && len(m.actors) < agents {
		m.actors = append(m.actors, newTracked(Perceptron(r, inputs, actions, hidden, hidden), s.Rate*actorPace))
		m.critics = append(m.critics, newTracked(Perceptron(r, agents*(inputs+actions), 1, hidden, hidden), s.Rate))
	}
	return m
}

const (
	actorPace = 0.3  // an actor must not outrun its critic
	restraint = 1e-4 // of the scores, which would otherwise grow until the softmax passes no gradient
)

// Actors gives the networks that act. Their outputs are scores for a softmax.
func (m *MADDPG) Actors() (all []*Network) {
	for _, a := range m.actors {
		all = append(all, a.online)
	}
	return all
}

// Act writes an agent's weights, after adding noise, which may be nil, to their scores.
func (m *MADDPG) Act(agent int, state, noise, into []float32) {
	copy(into, m.actors[agent%len(m.actors)].online.Forward(Matrix{1, len(state), state}).Data)
	add(into[:len(noise)], noise)
	Softmax(into)
}

// Update learns from one batch, once the replay has as many transitions.
func (m *MADDPG) Update(r *rand.Rand) {
	if m.Replay.Len() < m.Batch {
		return
	}
	m.Replay.sample(r, m.batch)
	for group, actor := range m.actors {
		scores := actor.target.Forward(m.ownStates(group, true))
		m.each(group, func(row, sample, agent int) {
			Softmax(scores.Row(row))
			copy(m.later[(sample*m.agents+agent)*m.actions:], scores.Row(row))
		})
	}
	for group := range m.actors {
		m.updateCritic(group)
		m.updateActor(group)
	}
}

func (m *MADDPG) rows() int { return m.Batch * m.agents / len(m.actors) }

// each visits the rows of a batch for one pair of networks: every sample, as each agent that has them sees it.
func (m *MADDPG) each(group int, visit func(row, sample, agent int)) {
	row := 0
	for sample := range m.batch {
		for agent := group; agent < m.agents; agent += len(m.actors) {
			visit(row, sample, agent)
			row++
		}
	}
}

func (m *MADDPG) ownStates(group int, next bool) Matrix {
	m.own.Resize(m.rows(), m.inputs)
	m.each(group, func(row, sample, agent int) {
		states := m.batch[sample].state
		if next {
			states = m.batch[sample].next
		}
		copy(m.own.Row(row), states[agent*m.inputs:])
	})
	return m.own
}

func (m *MADDPG) jointInputs(group int, next bool) Matrix {
	m.joint.Resize(m.rows(), m.agents*(m.inputs+m.actions))
	ring := func(into, all []float32, first int) { copy(into[copy(into, all[first:]):], all[:first]) }
	m.each(group, func(row, sample, agent int) {
		states, actions := m.batch[sample].state, m.batch[sample].actions
		if next {
			states, actions = m.batch[sample].next, m.later[sample*len(actions):][:len(actions)]
		}
		ring(m.joint.Row(row), actions, agent*m.actions)
		ring(m.joint.Row(row)[len(actions):], states, agent*m.inputs)
	})
	return m.joint
}

func (m *MADDPG) updateCritic(group int) {
	critic := m.critics[group]
	later := critic.target.Forward(m.jointInputs(group, true))
	values := critic.online.Forward(m.jointInputs(group, false))
	m.each(group, func(row, sample, agent int) {
		t := &m.batch[sample]
		values.Data[row] = huber(values.Data[row]-t.rewards[agent]-t.goesOn*m.Discount*later.Data[row]) / float32(m.rows())
	})
	critic.online.Backward(values)
	critic.step(m.Follow)
}

// updateActor moves each agent's weights up its critic's slope, with the others' actions as they were. It follows updateCritic.
func (m *MADDPG) updateActor(group int) {
	actor, critic := m.actors[group], m.critics[group].online
	scores := actor.online.Forward(m.ownStates(group, false))
	for row := range scores.Rows {
		weights := m.joint.Row(row)[:m.actions]
		copy(weights, scores.Row(row))
		Softmax(weights)
	}
	values := critic.Forward(m.joint)
	for i := range values.Data {
		values.Data[i] = 1
	}
	slopes := critic.InputGradient(values)
	for row := range scores.Rows {
		weights, slope := m.joint.Row(row)[:m.actions], slopes.Row(row)
		var mean float32
		for i, w := range weights {
			mean += w * slope[i]
		}
		for i, w := range weights {
			score := &scores.Row(row)[i]
			*score = (restraint**score - w*(slope[i]-mean)) / float32(scores.Rows)
		}
	}
	actor.online.Backward(scores)
	actor.step(m.Follow)
}

// State points to all that a checkpoint must hold.
func (m *MADDPG) State() []any {
	all := []any{&m.Replay}
	for _, t := range slices.Concat(m.actors, m.critics) {
		all = append(all, t.state()...)
	}
	return all
}
