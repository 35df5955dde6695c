package learn

import (
	"math/rand/v2"
	"slices"
)

// MADDPG is the multi-agent deep deterministic policy gradient method of Lowe et al. (2017). Here an agent's action is
// a vector of weights that sum to 1: the softmax of its actor's outputs.
//
// An actor sees only its own agent's state. A critic sees the actions and states of all the agents, its own agent's
// first.
//
// Agents that are alike may share one actor and one critic. A shared critic cannot tell the other agents apart, so it
// sees their mean. It values only the difference between its agent's reward and the mean reward. A teamCritic values
// the mean reward itself.
type MADDPG struct {
	Settings
	Replay Replay
	// Warmup is the number of updates in which only the critics learn. An actor that follows an untrained critic can
	// end up where it no longer explores.
	Warmup int

	agents                int
	stateSize, actionSize int // for one agent
	// criticSlots is the number of actions, and of states, in a critic's input: one for each agent or, if the critic is
	// shared, one for its own agent and one for the mean of the others.
	criticSlots int

	// A group is the agents that use the same networks. Either every agent is a group, or all are in one.
	actors, critics []*networkPair // by group
	team            *teamCritic    // nil unless the networks are shared

	// These buffers are reused from update to update.
	batch                     []transition
	actorInputs, criticInputs Matrix
	// nextActions holds what the target actors would do in the batch's next states, by sample and agent.
	nextActions []float32
}

const (
	// actorRateFactor scales the actors' learning rate, because an actor must not learn faster than its critic.
	actorRateFactor = 0.3
	// logitPenalty weighs an L2 penalty on the actors' outputs. Without it they would grow until the softmax passed no
	// gradient.
	logitPenalty = 3e-4
)

// NewMADDPG returns untrained agents whose networks have two hidden layers, of the given number of units each.
// The sizes of a state and an action are those of one agent.
func NewMADDPG(settings Settings, agents, stateSize, actionSize, hidden int, shared bool, random *rand.Rand) *MADDPG {
	m := &MADDPG{
		Settings: settings,
		Replay: Replay{
			stateSize:  agents * stateSize,
			actionSize: agents * actionSize,
			rewardSize: agents,
			capacity:   settings.Capacity,
		},
		agents:      agents,
		stateSize:   stateSize,
		actionSize:  actionSize,
		criticSlots: agents,
		batch:       make([]transition, settings.Batch),
		nextActions: make([]float32, settings.Batch*agents*actionSize),
	}
	newPair := func(inputs, outputs int) *networkPair {
		return newNetworkPair(Perceptron(random, inputs, outputs, hidden, hidden))
	}
	groups := agents
	if shared {
		groups = 1
		m.criticSlots = min(agents, 2)
		m.team = &teamCritic{networkPair: newPair(actionSize+stateSize, 1)}
	}
	for range groups {
		m.actors = append(m.actors, newPair(stateSize, actionSize))
		m.critics = append(m.critics, newPair(m.criticSlots*(actionSize+stateSize), 1))
	}
	return m
}

// Actors returns the networks that act. Their outputs are logits, which a softmax turns into an action.
func (m *MADDPG) Actors() []*Network {
	var networks []*Network
	for _, actor := range m.actors {
		networks = append(networks, actor.online)
	}
	return networks
}

// Act fills in an agent's action. For exploration it first adds noise, which may be nil, to the logits.
func (m *MADDPG) Act(agent int, state, noise, action []float32) {
	actor := m.actors[agent%len(m.actors)].online
	logits := actor.Forward(Matrix{Rows: 1, Cols: len(state), Data: state})
	copy(action, logits.Data)
	addTo(action[:len(noise)], noise)
	Softmax(action)
}

// Update learns from one batch of transitions. It does nothing until the replay buffer holds that many.
func (m *MADDPG) Update(random *rand.Rand) {
	if m.Replay.Len() < m.Batch {
		return
	}
	m.Replay.sample(random, m.batch)
	m.computeNextActions()
	if m.team != nil {
		m.updateTeamCritic()
	}
	for group := range m.actors {
		m.updateCritic(group)
		if m.critics[group].updates() > m.Warmup {
			m.updateActor(group)
		}
	}
}

// computeNextActions asks the target actors what every agent would do in the next states of the batch.
func (m *MADDPG) computeNextActions() {
	for group, actor := range m.actors {
		logits := actor.target.Forward(m.fillActorInputs(group, nextStep))
		m.forEachRow(group, func(row, sample, agent int) {
			action := logits.Row(row)
			Softmax(action)
			copy(m.nextActions[(sample*m.agents+agent)*m.actionSize:], action)
		})
	}
}

// updateCritic moves a critic's values towards the reward plus the discounted value of the next step.
func (m *MADDPG) updateCritic(group int) {
	critic := m.critics[group]
	nextValues := critic.target.Forward(m.fillCriticInputs(group, nextStep))
	values := critic.online.Forward(m.fillCriticInputs(group, currentStep))

	// The gradient of the loss overwrites the values.
	m.forEachRow(group, func(row, sample, agent int) {
		t := &m.batch[sample]
		reward := t.rewards[agent]
		if m.team != nil {
			reward -= t.meanReward()
		}
		tdError := values.Data[row] - reward - t.notDone*m.Discount*nextValues.Data[row]
		values.Data[row] = huberGradient(tdError) / float32(m.rowsPerGroup())
	})
	critic.online.Backward(values)
	critic.step(m.Rate, m.SoftUpdateRate)
}

// updateActor moves each agent's action up the gradient of its critic's value, while the other agents' actions stay as
// they were in the batch. It must follow updateCritic, whose inputs it reuses.
func (m *MADDPG) updateActor(group int) {
	actor := m.actors[group]
	logits := actor.online.Forward(m.fillActorInputs(group, currentStep))

	// In the critic's inputs, what the actor would do now replaces what the agent did.
	for row := range logits.Rows {
		action := m.ownAction(row)
		copy(action, logits.Row(row))
		Softmax(action)
	}
	valueGradients := gradientOfValue(m.critics[group].online, m.criticInputs, 1)
	if m.team != nil {
		m.addTeamGradients(valueGradients)
	}

	// The loss is the penalty on the logits minus the value. Its gradient overwrites the logits.
	for row := range logits.Rows {
		action, valueGradient := m.ownAction(row), valueGradients.Row(row)
		var meanGradient float32
		for i, weight := range action {
			meanGradient += weight * valueGradient[i]
		}
		rowLogits := logits.Row(row)
		for i, weight := range action {
			penaltyGradient := logitPenalty * rowLogits[i] / float32(m.agents)
			throughSoftmax := weight * (valueGradient[i] - meanGradient)
			rowLogits[i] = (penaltyGradient - throughSoftmax) / float32(logits.Rows)
		}
	}
	actor.online.Backward(logits)
	actor.step(actorRateFactor*m.Rate, m.SoftUpdateRate)
}

// gradientOfValue returns the gradient of factor times a critic's one output, with respect to the critic's inputs.
func gradientOfValue(critic *Network, inputs Matrix, factor float32) Matrix {
	outGradient := critic.Forward(inputs)
	for i := range outGradient.Data {
		outGradient.Data[i] = factor
	}
	return critic.inputGradient(outGradient)
}

// State returns pointers to all that a checkpoint must hold.
func (m *MADDPG) State() []any {
	state := []any{&m.Replay}
	if m.team != nil {
		state = append(state, m.team.state()...)
	}
	for _, pair := range slices.Concat(m.actors, m.critics) {
		state = append(state, pair.state()...)
	}
	return state
}
