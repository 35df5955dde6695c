// Package policies is the registry of policies by name. It drives the checking of scenarios,
// the command "virga policies" and the policy reference, so a new policy is one file and one line here.
package policies

import (
	"context"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/entities/swarm"
	"github.com/virga/virga/policies/training"
)

// A Slot is a kind of decision, and a key of a scenario's [policies].
type Slot string

// The slots.
const (
	SchedulerSlot     Slot = "scheduler"
	PlacementSlot     Slot = "placement"
	ConsolidationSlot Slot = "consolidation"
	AutoscalerSlot    Slot = "autoscaler"
	GovernorSlot      Slot = "governor"
	AuctionSlot       Slot = "auction"
	ServiceSlot       Slot = "service"
	UploadSlot        Slot = "upload"
)

// A Policy is a named way to fill a slot.
type Policy struct {
	Slot    Slot
	Name    string
	Summary string

	// Defaults is a struct of the policy's options. A field's `key` tag is its name in a scenario,
	// and its `doc` tag describes it.
	Defaults any
	// New makes the policy for one run, from options of the same type as Defaults and, for a learner, a model.
	New func(options any, model []byte) (any, error)
	// Train is nil unless the policy learns.
	Train func(ctx context.Context, options any, s *training.Session) (training.Result, error)
}

// Random is what options must be able to say if their policy draws random numbers. Replications then differ even
// where the scenario has nothing random.
type Random interface{ Random() bool }

// Ablation is what options may be able to say if their policy is a configuration of some larger method:
// how it differs from the full one, which itself says nothing. The report then sets them side by side.
type Ablation interface{ Ablation() string }

// A Reporter is a policy with figures of its own, which join those of the run when that has ended.
type Reporter interface {
	Report() (metrics map[string]float64, curves map[string][][2]float64)
}

// Scheduler describes a policy that decides when and where tasks run.
func Scheduler[O any](name, summary string, defaults O, build func(O) cluster.Scheduler) Policy {
	return fixed(SchedulerSlot, name, summary, defaults, build)
}

// Placer describes a policy that picks hosts.
func Placer[O any](name, summary string, defaults O, build func(O) cluster.Placer) Policy {
	return fixed(PlacementSlot, name, summary, defaults, build)
}

// Consolidator describes a policy that migrates VMs.
func Consolidator[O any](name, summary string, defaults O, build func(O) cluster.Consolidator) Policy {
	return fixed(ConsolidationSlot, name, summary, defaults, build)
}

// Autoscaler describes a policy that decides how many VMs run.
func Autoscaler[O any](name, summary string, defaults O, build func(O) cluster.Autoscaler) Policy {
	return fixed(AutoscalerSlot, name, summary, defaults, build)
}

// Governor describes a policy that picks a host's frequency.
func Governor[O any](name, summary string, defaults O, build func(O) cluster.Governor) Policy {
	return fixed(GovernorSlot, name, summary, defaults, build)
}

// Mechanism describes a policy that decides who wins an auction, and what they pay.
func Mechanism[O any](name, summary string, defaults O, build func(O) market.Mechanism) Policy {
	return fixed(AuctionSlot, name, summary, defaults, build)
}

// Adviser describes a policy that picks service profiles for users.
func Adviser[O any](name, summary string, defaults O, build func(O) market.Adviser) Policy {
	return fixed(ServiceSlot, name, summary, defaults, build)
}

// Uploader describes a policy that picks whom a peer uploads to.
func Uploader[O any](name, summary string, defaults O, build func(O) swarm.Uploader) Policy {
	return fixed(UploadSlot, name, summary, defaults, build)
}

func fixed[O, P any](slot Slot, name, summary string, defaults O, build func(O) P) Policy {
	return Policy{slot, name, summary, defaults, func(options any, _ []byte) (any, error) { return build(options.(O)), nil }, nil}
}

// LearnedScheduler describes a scheduler that is trained before it runs.
func LearnedScheduler[O training.Courses](name, summary string, defaults O,
	train func(context.Context, O, *training.Session) (training.Result, error), build func(O, []byte) (cluster.Scheduler, error)) Policy {
	return learned(SchedulerSlot, name, summary, defaults, train, build)
}

// LearnedMechanism describes a mechanism that is trained before it runs.
func LearnedMechanism[O training.Courses](name, summary string, defaults O,
	train func(context.Context, O, *training.Session) (training.Result, error), build func(O, []byte) (market.Mechanism, error)) Policy {
	return learned(AuctionSlot, name, summary, defaults, train, build)
}

// LearnedUploader describes an uploader that is trained before it runs.
func LearnedUploader[O training.Courses](name, summary string, defaults O,
	train func(context.Context, O, *training.Session) (training.Result, error), build func(O, []byte) (swarm.Uploader, error)) Policy {
	return learned(UploadSlot, name, summary, defaults, train, build)
}

func learned[O, P any](slot Slot, name, summary string, defaults O,
	train func(context.Context, O, *training.Session) (training.Result, error), build func(O, []byte) (P, error)) Policy {
	return Policy{
		slot, name, summary, defaults,
		func(options any, model []byte) (any, error) { return build(options.(O), model) },
		func(ctx context.Context, options any, s *training.Session) (training.Result, error) {
			return train(ctx, options.(O), s)
		},
	}
}
