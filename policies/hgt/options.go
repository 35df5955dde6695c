// Package hgt is HGT-MARL-CS-PSO, with its baselines and ablations as configurations of the same parts.
//
// Each period a manager picks a strategy, an executor for each pool of hosts turns that into the weights of an
// objective, and a CS-PSO for each pool maps that pool's share of the batch under those weights.
package hgt

import (
	"errors"
	"fmt"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/policies/search"
	"github.com/virga/virga/policies/training"
)

// Options are those of every configuration.
type Options struct {
	learner

	Period engine.Time `key:"period" min:"0.001" doc:"between decisions"`
	Pools  int         `key:"pools" min:"1" max:"100" doc:"of whole hosts, each with its executor and its search"`
	search.Swarm
	Iterations int `key:"iterations" min:"1" max:"1000000" doc:"evaluations for each particle"`
	Patience   int `key:"patience" min:"0" doc:"end a search after so many evaluations in a row that are no better; 0 is never"`

	Manager     string  `key:"manager" oneof:"dqn none" doc:"dqn, or none, which always has the strategy balance"`
	Executors   string  `key:"executors" oneof:"maddpg dqn q-learning fixed random" doc:"what picks the weights: maddpg, dqn, q-learning, fixed or random"`
	Competition float64 `key:"competition" min:"0" max:"1" doc:"the share of an executor's reward that is its pool's utilization less the system's"`
	Shared      bool    `key:"shared" doc:"maddpg's executors share one actor and one critic"`

	Reward  search.Weights `key:"reward" doc:"what the manager is scored by: makespan, energy, and utilization as balance"`
	Horizon engine.Time    `key:"horizon" above:"0" doc:"the unit of makespan in the reward; a backlog that would keep all the machines busy for longer is penalised"`

	Episodes           int     `key:"episodes" min:"1" max:"1000000" doc:"of training"`
	Updates            int     `key:"updates" min:"1" max:"1000000" doc:"of the networks in each episode"`
	LearningRate       float64 `key:"learning_rate" above:"0" max:"1" doc:"of Adam, at first; it falls to a twentieth"`
	Discount           float64 `key:"discount" min:"0" max:"0.999" doc:"of each later period's reward"`
	Span               int     `key:"span" min:"1" max:"1000" doc:"periods whose rewards a transition adds up before it relies on an estimate"`
	TrainingParticles  int     `key:"training_particles" min:"2" max:"1000" doc:"in place of particles"`
	TrainingIterations int     `key:"training_iterations" min:"1" max:"1000000" doc:"in place of iterations"`
	Freeze             string  `key:"freeze" oneof:"none manager executors" doc:"leave the manager or the executors untrained"`

	Probe
}

type learner = training.Options

// A Probe overrides a trained policy in the runs, to see what a player could gain by acting otherwise.
type Probe struct {
	Strategy             string          `key:"strategy" oneof:"learnt performance energy balance" doc:"hold the manager to performance, energy or balance"`
	Weights              *search.Weights `key:"weights" doc:"hold every executor to these"`
	FirstExecutorWeights *search.Weights `key:"first_executor_weights" doc:"hold the first executor alone to these"`
}

// Full is all three layers.
func Full() Options {
	return Options{
		Period: 10 * engine.Second, Pools: 10, Swarm: search.DefaultSwarm(), Iterations: 100,
		Manager: "dqn", Executors: "maddpg", Competition: 0.4, Shared: true,
		Reward: search.Weights{Time: 0.22, Energy: 0.68, Balance: 0.1}, Horizon: 30 * engine.Second,
		Episodes: 150, Updates: 100, LearningRate: 0.001, Discount: 0.9, Span: 12, TrainingParticles: 10, TrainingIterations: 20, Freeze: "none",
		Probe: Probe{Strategy: "learnt"},
	}
}

// WithoutGame is Full with executors that only share the reward.
func WithoutGame() Options {
	o := Full()
	o.Competition = 0
	return o
}

// WithoutManager is Full with the executors alone.
func WithoutManager() Options {
	o := Full()
	o.Manager = "none"
	return o
}

// Flat has neither manager nor game, but the given executors on so many pools.
func Flat(executors string, pools int) Options {
	o := WithoutGame()
	o.Manager, o.Executors, o.Pools = "none", executors, pools
	return o
}

// Check refuses options that contradict each other.
func (o *Options) Check() error {
	switch {
	case o.Manager == "none" && o.Freeze == "manager":
		return errors.New("there is no manager to freeze; remove freeze")
	case o.Manager != "none" && !o.executorsListen():
		return fmt.Errorf(`%s executors take no notice of a strategy; set manager = "none"`, o.Executors)
	case o.Freeze == "executors" && !o.executorsListen():
		return fmt.Errorf("%s executors cannot be frozen; remove freeze", o.Executors)
	case o.Manager == "none" && o.Strategy != "learnt":
		return errors.New("executors that were trained with no manager know no strategy; remove strategy")
	}
	return nil
}

func (o *Options) executorsListen() bool { return o.Executors != "fixed" && o.Executors != "random" }

// Random reports that the searches depend on the seed.
func (Options) Random() bool { return true }

// Course leaves out the options that only matter once the policy is trained.
func (o Options) Course(int) any {
	if o.Executors == "random" || o.Executors == "fixed" && o.Weights != nil {
		return nil
	}
	o.learner, o.Probe, o.Particles, o.Iterations = learner{}, Probe{}, 0, 0
	return o
}

// Ablation says how the configuration differs from the full method, and is empty if it does not.
func (o Options) Ablation() string {
	var parts []string
	note := func(differs bool, text string) {
		if differs {
			parts = append(parts, text)
		}
	}
	note(o.Manager == "none", "no manager")
	note(o.Competition == 0 && o.executorsListen(), "no game")
	note(o.Pools == 1, "one pool")
	note(o.Executors != "maddpg", o.Executors+map[bool]string{true: " executors", false: " weights"}[o.executorsListen()])
	note(!o.Shared && o.Executors == "maddpg", "separate networks")
	note(o.Decoder == "rank", "the rank decoder")
	note(o.Origin != search.DefaultOrigin(), "random starts")
	note(o.Freeze != "none", "untrained "+o.Freeze)
	note(o.Strategy != "learnt", "always "+o.Strategy)
	note(o.Weights != nil, "given weights")
	note(o.FirstExecutorWeights != nil, "one executor deviates")
	return strings.Join(parts, ", ")
}
