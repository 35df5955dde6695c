package external

// The environments in this file put the agent in the place of a built-in learner.

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/policies/dag"
	"github.com/virga/virga/policies/dispatch"
	"github.com/virga/virga/policies/hgt"
)

type backfillingOptions struct {
	Slots int `key:"slots" min:"1" max:"10000"`
}

// newBackfillingPolicy lets the agent order the queue of easy, as the policy learned-priority does.
func newBackfillingPolicy(config environmentConfig) (any, error) {
	options := backfillingOptions{Slots: 32}
	if err := config.decodeOptions(&options); err != nil {
		return nil, err
	}
	return watchBatches(dispatch.Played(options.Slots, config.port), config), nil
}

// newWorkflowPolicy lets the agent plan workflows, as the policy reinforce does.
func newWorkflowPolicy(config environmentConfig) (any, error) {
	options := dag.Options{Insertion: true}
	if err := config.decodeOptions(&options); err != nil {
		return nil, err
	}
	return watchAssignments(dag.Played(options, config.setting.Width, config.port), config), nil
}

// weightsOptions are the options of HGT that the environment weights lets a user set.
type weightsOptions struct {
	Period     engine.Time `key:"period" min:"0.001"`
	Pools      int         `key:"pools" min:"1" max:"100"`
	Particles  int         `key:"particles" min:"2" max:"1000"`
	Iterations int         `key:"iterations" min:"1" max:"1000000"`
}

// newWeightsPolicy lets the agent choose the weights of HGT's searches. By default the searches are as small as they
// are in HGT's own training.
func newWeightsPolicy(config environmentConfig) (any, error) {
	full := hgt.Full()
	options := weightsOptions{
		Period:     full.Period,
		Pools:      full.Pools,
		Particles:  full.TrainingParticles,
		Iterations: full.TrainingIterations,
	}
	if err := config.decodeOptions(&options); err != nil {
		return nil, err
	}
	full.Period = options.Period
	full.Pools = options.Pools
	full.Particles = options.Particles
	full.Iterations = options.Iterations
	return watchBatches(hgt.Played(full, config.port), config), nil
}
