// Package inflation is the part of a scenario that measures how full a placement policy can pack a cluster's GPUs,
// by the experiment of Weng et al. (ATC 2023). It has the table [inflation].
//
// The tasks are shuffled, and inflated or thinned until they ask for a set share of the GPUs. Each is offered once to
// the shuffled hosts. Nothing waits, and nothing leaves.
package inflation

import (
	"errors"
	"fmt"
	"slices"

	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/scenarios/internal/values"
	"github.com/virga/virga/scenarios/internal/workload"
)

// Keys are the table [inflation].
type Keys struct {
	// To is the share of the GPUs that the offers ask for. It is 0 if the tasks are offered as they are.
	To      float64 `key:"to" min:"0" max:"10"`
	Shuffle bool    `key:"shuffle"`
}

// Defaults shuffles the tasks and the hosts.
func (k *Keys) Defaults() { k.Shuffle = true }

// A Context is what the keys need to know of the rest of the scenario.
type Context struct {
	Machines *platform.Keys
	Workload *workload.Keys
	// OtherKeys has the scenario's keys at the top level that are given.
	OtherKeys []string
}

// Validate refuses whatever needs time to pass, and whatever stands between the tasks and the hosts.
func (in Context) Validate() error {
	if len(in.Machines.Hosts) == 0 || !in.Workload.Given() {
		return errors.New("needs [[hosts]] with GPUs, and a [workload] that asks for some")
	}
	if key := in.firstConflict(); key != "" {
		return fmt.Errorf("offers each task once to the hosts, and no time passes, so it cannot go with %s; "+
			"remove one of them", key)
	}
	return nil
}

// firstConflict names a key that cannot go with [inflation]. It is empty if there is none.
func (in Context) firstConflict() (key string) {
	for _, key := range []string{"until", "vms", "changes", "cell", "market", "users", "swarm", "sites", "tenants"} {
		if slices.Contains(in.OtherKeys, key) {
			return key
		}
	}
	if in.Machines.HasFailures() {
		return "hosts.failures"
	}
	for _, key := range []string{"workflows", "use_think_times", "load", "speedup", "tide", "start", "warmup"} {
		if in.Workload.Any(func(s *workload.SourceKeys) bool { return slices.Contains(values.GivenKeys(*s), key) }) {
			return "workload." + key
		}
	}
	return ""
}
