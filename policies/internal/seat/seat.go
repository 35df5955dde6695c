// Package seat is the place of an agent that sees only numbers. A policy fills in what the agent is to see, and asks it.
// The same policy serves an agent that is training and one that is being compared with others.
package seat

import "slices"

// A Seat is one agent's in one run.
type Seat struct {
	Observation []float32
	Allowed     []bool  // by action, if the agent picks one of several
	Controls    int     // or else how many numbers from 0 to 1 it gives
	Reward      float64 // earned since it was last asked

	Ask func() (action []float32)
	// Settle, if set, adds to the reward what the last action has earned, once an episode is over.
	Settle func()
}

// Reach bounds every number of an observation, on both sides.
const Reach = 10

// Size says how many numbers the agent sees, and among how many actions it picks.
func (s *Seat) Size(observation, actions int) {
	s.Observation, s.Allowed = make([]float32, observation), make([]bool, actions)
}

// Control asks for the agent's numbers.
func (s *Seat) Control() []float32 {
	for i, v := range s.Observation {
		if !(v >= -Reach && v <= Reach) {
			s.Observation[i] = map[bool]float32{true: -Reach, false: Reach}[v < 0]
		}
	}
	action := s.Ask()
	s.Reward = 0
	return action
}

// Choose asks for an action. One that is not allowed counts as the next that is, so that an agent may ignore masks.
func (s *Seat) Choose() int {
	action := int(s.Control()[0])
	if next := slices.Index(s.Allowed[action:], true); next >= 0 {
		return action + next
	}
	return slices.Index(s.Allowed, true)
}

// Squash brings any size to between -1 and 1.
func Squash(x float64) float32 { return float32(x / (1 + max(x, -x))) }
