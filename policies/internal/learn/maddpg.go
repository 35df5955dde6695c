package learn

import (
	"math/rand/v2"
	"slices"
)

// MADDPG trains agents whose actions are weights that sum to 1 (Lowe et al., 2017). An actor sees its own state,
// and a critic all the agents' states and actions, its own first. Agents that are alike may share their networks.
// A shared critic cannot tell the others apart, and so sees their mean. It values only an agent's lead over the mean reward,
// and a teamCritic values the rest.
type MADDPG struct {
	Settings
	Replay Replay
	Warmup int // updates of the critics alone. An actor that follows an untrained one can end up where it no longer explores

	agents, inputs, actions int
	seen                    int         // states and actions in a critic's input
	actors, critics         []*tracked  // one of each for every agent, or for all together
	team                    *teamCritic // if they are shared

	batch      []transition
	own, joint Matrix
	later      []float32 // the target actors' actions in the next states
}

// NewMADDPG makes agents with two hidden layers of the given size.
func NewMADDPG(s Settings, agents, inputs, actions, hidden int, shared bool, r *rand.Rand) *MADDPG {
	m := &MADDPG{
		Settings: s, Replay: Replay{states: agents * inputs, actions: agents * actions, rewards: agents, capacity: s.Capacity},
		agents: agents, inputs: inputs, actions: actions, batch: make([]transition, s.Batch),
		later: make([]float32, s.Batch*agents*actions),
	}
	if m.seen = agents; shared {
		m.seen = min(agents, 2)
		m.team = &teamCritic{tracked: newTracked(Perceptron(r, inputs+actions, 1, hidden, hidden))}
	}
	for len(m.actors) == 0 || !shared && len(m.actors) < agents {
		m.actors = append(m.actors, newTracked(Perceptron(r, inputs, actions, hidden, hidden)))
		m.critics = append(m.critics, newTracked(Perceptron(r, m.seen*(inputs+actions), 1, hidden, hidden)))
	}
	return m
}

const (
	actorPace = 0.3  // an actor must not outrun its critic
	restraint = 3e-4 // of the scores, which would otherwise grow until the softmax passes no gradient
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
	if m.team != nil {
		m.updateTeamCritic()
	}
	for group := range m.actors {
		if m.updateCritic(group); m.critics[group].adam.Steps > m.Warmup {
			m.updateActor(group)
		}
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

// sampled gives all the agents' states and actions in a transition, or those that follow it.
func (m *MADDPG) sampled(sample int, next bool) (states, actions []float32) {
	t := &m.batch[sample]
	if next {
		return t.next, m.later[sample*len(t.actions):][:len(t.actions)]
	}
	return t.state, t.actions
}

func (m *MADDPG) ownStates(group int, next bool) Matrix {
	m.own.Resize(m.rows(), m.inputs)
	m.each(group, func(row, sample, agent int) {
		states, _ := m.sampled(sample, next)
		copy(m.own.Row(row), states[agent*m.inputs:])
	})
	return m.own
}

func (m *MADDPG) jointInputs(group int, next bool) Matrix {
	m.joint.Resize(m.rows(), m.seen*(m.inputs+m.actions))
	m.each(group, func(row, sample, agent int) {
		states, actions := m.sampled(sample, next)
		m.arrange(m.joint.Row(row)[:m.seen*m.actions], actions, agent)
		m.arrange(m.joint.Row(row)[m.seen*m.actions:], states, agent)
	})
	return m.joint
}

// arrange writes an agent's own part of all, and then the others': in a ring from there, or their mean.
func (m *MADDPG) arrange(into, all []float32, agent int) {
	each := len(all) / m.agents
	if m.seen == m.agents {
		copy(into[copy(into, all[agent*each:]):], all[:agent*each])
		return
	}
	for i, own := range all[agent*each:][:each] {
		sum := -own
		for j := i; j < len(all); j += each {
			sum += all[j]
		}
		into[i], into[each+i] = own, sum/float32(m.agents-1)
	}
}

func (m *MADDPG) updateCritic(group int) {
	critic := m.critics[group]
	later := critic.target.Forward(m.jointInputs(group, true))
	values := critic.online.Forward(m.jointInputs(group, false))
	m.each(group, func(row, sample, agent int) {
		t := &m.batch[sample]
		reward := t.rewards[agent]
		if m.team != nil {
			reward -= t.meanReward()
		}
		values.Data[row] = huber(values.Data[row]-reward-t.goesOn*m.Discount*later.Data[row]) / float32(m.rows())
	})
	critic.online.Backward(values)
	critic.step(m.Rate, m.Follow)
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
	slopes := critic.slopes(m.joint, 1)
	if m.team != nil {
		m.addTeamSlopes(slopes)
	}
	for row := range scores.Rows {
		weights, slope := m.joint.Row(row)[:m.actions], slopes.Row(row)
		var mean float32
		for i, w := range weights {
			mean += w * slope[i]
		}
		for i, w := range weights {
			score := &scores.Row(row)[i]
			*score = (restraint**score/float32(m.agents) - w*(slope[i]-mean)) / float32(scores.Rows)
		}
	}
	actor.online.Backward(scores)
	actor.step(actorPace*m.Rate, m.Follow)
}

// State points to all that a checkpoint must hold.
func (m *MADDPG) State() []any {
	all := []any{&m.Replay}
	if m.team != nil {
		all = append(all, m.team.state()...)
	}
	for _, t := range slices.Concat(m.actors, m.critics) {
		all = append(all, t.state()...)
	}
	return all
}
