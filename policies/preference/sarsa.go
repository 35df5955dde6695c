// Package preference holds the advisers that learn which service profile a user likes, from its reactions alone.
package preference

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies/internal/learn"
)

// SARSAOptions are those of SARSA.
type SARSAOptions struct {
	Explore      string  `key:"explore" oneof:"epsilon-greedy softmax" doc:"epsilon-greedy or softmax"`
	Epsilon      float64 `key:"epsilon" min:"0" max:"1" doc:"the chance of a random move, under epsilon-greedy"`
	Temperature  float64 `key:"temperature" above:"0" max:"1e9" doc:"softmax's first, T"`
	Cooling      string  `key:"cooling" oneof:"exponential hyperbolic geometric linear power none" doc:"at step t: exponential, T exp(-mu t); hyperbolic, T / (1 + mu t); geometric, T (1 - mu)^t; linear, T - mu t; power, T mu^t; or none"`
	Mu           float64 `key:"mu" min:"0" max:"1" doc:"the rate of cooling"`
	LearningRate float64 `key:"learning_rate" above:"0" max:"1" doc:"alpha"`
	Discount     float64 `key:"discount" min:"0" max:"1" doc:"rho"`
	Initial      float64 `key:"initial" min:"0" max:"1e6" doc:"each value starts at random within this of 0"`
}

// DefaultSARSA gives the options of Huang, Zhang and Zhang (2006), with the gaps that they leave filled.
func DefaultSARSA() SARSAOptions {
	return SARSAOptions{Explore: "epsilon-greedy", Epsilon: 0.01, Temperature: 10, Cooling: "exponential", Mu: 0.01, LearningRate: 0.2, Discount: 0.9, Initial: 1}
}

// Check refuses options that the way of exploring would ignore.
func (o *SARSAOptions) Check() error {
	usual := DefaultSARSA()
	if softmax := o.Explore == "softmax"; softmax && o.Epsilon != usual.Epsilon {
		return errors.New("epsilon is not used by softmax; remove one")
	} else if !softmax && (o.Temperature != usual.Temperature || o.Cooling != usual.Cooling || o.Mu != usual.Mu) {
		return errors.New(`temperature, cooling and mu are softmax's; add explore = "softmax"`)
	}
	return nil
}

func (o *SARSAOptions) temperature(step float64) float64 {
	t := o.Temperature
	switch o.Cooling {
	case "exponential":
		t *= math.Exp(-o.Mu * step)
	case "hyperbolic":
		t /= 1 + o.Mu*step
	case "geometric":
		t *= math.Pow(1-o.Mu, step)
	case "linear":
		t -= o.Mu * step
	case "power":
		t *= math.Pow(o.Mu, step)
	}
	return max(t, 0.001)
}

type sarsa struct {
	SARSAOptions
	table              learn.SARSA
	r                  *rand.Rand
	contexts, profiles int
	taken              []int // by user, in the table
}

// SARSA keeps a table for each user, whose states are its context and its profile.
func SARSA(o SARSAOptions) market.Adviser { return &sarsa{SARSAOptions: o} }

func (s *sarsa) Begin(menu *market.Menu, users, contexts int, r *rand.Rand) {
	s.r, s.contexts, s.profiles, s.taken = r, contexts, len(menu.Profiles), make([]int, users)
	s.table = learn.SARSA{Values: learn.NewMatrix(users*contexts*s.profiles, menu.Moves), Rate: float32(s.LearningRate), Discount: float32(s.Discount)}
	for i := range s.table.Values.Data {
		s.table.Values.Data[i] = float32(s.Initial * (2*r.Float64() - 1))
	}
}

func (s *sarsa) state(t *market.Turn) int {
	return (int(t.User)*s.contexts+int(t.Context))*s.profiles + int(t.Profile)
}

func (s *sarsa) Advise(turns []market.Turn) {
	softmax, step, temperature := s.Explore == "softmax", int32(-1), 0.0
	for i := range turns {
		t := &turns[i]
		if t.Step != step {
			step, temperature = t.Step, s.temperature(float64(t.Step))
		}
		if ahead := i + 8; ahead < len(turns) { // many users' tables do not fit in the cache
			engine.Prefetch(&s.table.Values.Row(s.state(&turns[ahead]))[0])
			engine.Prefetch(&s.table.Values.Data[s.taken[turns[ahead].User]])
		}
		state, action := s.state(t), 0
		if softmax {
			action = s.table.Softmax(state, temperature, s.r)
		} else {
			action = s.table.EpsilonGreedy(state, s.Epsilon, s.r)
		}
		next := state*s.table.Values.Cols + action
		if t.Step > 0 {
			s.table.Update(s.taken[t.User], t.Reward, next)
		}
		s.taken[t.User], t.Move = next, market.Move(action)
	}
}
