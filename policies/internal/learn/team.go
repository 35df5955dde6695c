package learn

// A teamCritic values the mean reward of agents that are alike, from their mean state and mean action.
//
// One agent of many moves that reward so little that a critic of its own cannot tell the slope from noise.
// The slope along the mean is as many times larger as there are agents, and by symmetry each has an equal part in it.
type teamCritic struct {
	*tracked
	inputs Matrix
}

func meanOf(into, all []float32) {
	clear(into)
	for rest := all; len(rest) > 0; rest = rest[len(into):] {
		add(into, rest)
	}
	for i := range into {
		into[i] *= float32(len(into)) / float32(len(all))
	}
}

func (t *transition) meanReward() float32 {
	var mean [1]float32
	meanOf(mean[:], t.rewards)
	return mean[0]
}

func (m *MADDPG) teamInputs(next bool) Matrix {
	in := &m.team.inputs
	in.Resize(m.Batch, m.actions+m.inputs)
	for sample := range m.batch {
		states, actions := m.sampled(sample, next)
		meanOf(in.Row(sample)[:m.actions], actions)
		meanOf(in.Row(sample)[m.actions:], states)
	}
	return *in
}

func (m *MADDPG) updateTeamCritic() {
	later := m.team.target.Forward(m.teamInputs(true))
	values := m.team.online.Forward(m.teamInputs(false))
	for sample := range m.batch {
		t := &m.batch[sample]
		values.Data[sample] = huber(values.Data[sample]-t.meanReward()-t.goesOn*m.Discount*later.Data[sample]) / float32(m.Batch)
	}
	m.team.online.Backward(values)
	m.team.step(m.Rate, m.Follow)
}

// cohesion draws agents towards their mean action. The team's critic cannot see what it costs when they stray from that.
const cohesion = 1

// addTeamSlopes adds each agent's part in the team's slope, at the actions that the joint inputs begin with.
// It follows updateTeamCritic.
func (m *MADDPG) addTeamSlopes(slopes Matrix) {
	in, part := m.team.inputs, 1/float32(m.agents)
	for sample := range m.batch {
		clear(in.Row(sample)[:m.actions])
	}
	m.each(0, func(row, sample, _ int) {
		for i, w := range m.joint.Row(row)[:m.actions] {
			in.Row(sample)[i] += part * w
		}
	})
	team := m.team.online.slopes(in, part)
	m.each(0, func(row, sample, _ int) {
		for i, w := range m.joint.Row(row)[:m.actions] {
			slopes.Row(row)[i] += team.Row(sample)[i] - cohesion*part*(w-in.Row(sample)[i])
		}
	})
}

// slopes gives the gradient, at its inputs, of a multiple of a network's one output.
func (n *Network) slopes(batch Matrix, times float32) Matrix {
	values := n.Forward(batch)
	for i := range values.Data {
		values.Data[i] = times
	}
	return n.InputGradient(values)
}
