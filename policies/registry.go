// Package policies is the registry of policies by name. It drives the checking of scenarios,
// the command "virga policies" and the policy reference, so a new policy is one file and one line here.
package policies

import (
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/dispatch"
	"github.com/virga/virga/policies/placement"
)

// A Slot is a kind of decision, and a key of a scenario's [policies].
type Slot string

// The slots.
const (
	SchedulerSlot Slot = "scheduler"
	PlacementSlot Slot = "placement"
)

// A Policy is a named way to fill a slot.
type Policy struct {
	Slot    Slot
	Name    string
	Summary string

	// Defaults is a struct of the policy's options. A field's `key` tag is its name in a scenario,
	// and its `doc` tag describes it.
	Defaults any
	// New makes the policy for one run, from options of the same type as Defaults.
	New func(options any) any
}

// Scheduler describes a policy that decides when and where tasks run.
func Scheduler[O any](name, summary string, defaults O, build func(O) cluster.Scheduler) Policy {
	return Policy{SchedulerSlot, name, summary, defaults, func(options any) any { return build(options.(O)) }}
}

// Placer describes a policy that picks hosts.
func Placer[O any](name, summary string, defaults O, build func(O) cluster.Placer) Policy {
	return Policy{PlacementSlot, name, summary, defaults, func(options any) any { return build(options.(O)) }}
}

type noOptions struct{}

func plain[P any](build func() P) func(noOptions) P { return func(noOptions) P { return build() } }

// Builtin lists the policies that come with Virga. The first of each slot is its default.
func Builtin() []Policy {
	return []Policy{
		Scheduler("fcfs", "Starts tasks in order of arrival; the first that does not fit holds up the rest. Uses no lengths.", noOptions{}, plain(dispatch.FCFS)),
		Scheduler("sjf", "Starts the shortest task first; if it does not fit, it holds up the rest. Uses estimates.", dispatch.QueueOptions{}, dispatch.SJF),
		Scheduler("easy", "As fcfs, but a later task may go ahead if that does not delay the first. Uses estimates.", dispatch.QueueOptions{}, dispatch.EASY),
		Scheduler("round-robin", "Queues task i on machine i mod M, or on the next that can hold it. Uses no lengths.", noOptions{}, plain(dispatch.RoundRobin)),
		Scheduler("olb", "Queues each task where it would start first. Uses true lengths.", noOptions{}, plain(dispatch.OLB)),
		Scheduler("met", "Queues each task where it would run fastest, however long the queue. Uses true lengths.", noOptions{}, plain(dispatch.MET)),
		Scheduler("mct", "Queues each task where it would finish first. Uses true lengths.", noOptions{}, plain(dispatch.MCT)),
		Scheduler("min-min", "Of a batch, queues first the task whose best finish is earliest. Uses true lengths.", dispatch.BatchOptions{}, dispatch.MinMin),
		Scheduler("max-min", "Of a batch, queues first the task whose best finish is latest. Uses true lengths.", dispatch.BatchOptions{}, dispatch.MaxMin),

		Placer("first-fit", "Takes the lowest-numbered host that fits.", noOptions{}, plain(placement.FirstFit)),
		Placer("best-fit", "Takes the host that is left with the least free CPU, which packs hosts.", noOptions{}, plain(placement.BestFit)),
		Placer("worst-fit", "Takes the host that is left with the most free CPU, which spreads the load.", noOptions{}, plain(placement.WorstFit)),
	}
}
