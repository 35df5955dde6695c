// Package policies is the registry of policies by name. It drives the checking of scenarios,
// the command "virga policies" and the policy reference, so a new policy needs only its code and an entry in Builtin.
package policies

import (
	"context"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/federation"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/entities/serverless"
	"github.com/virga/virga/entities/swarm"
	"github.com/virga/virga/policies/figures"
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
	BrokerSlot        Slot = "broker"
	KeepAliveSlot     Slot = "keep_alive"
)

// A Policy is a named way to fill a slot. The functions below make one for each built-in slot.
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

// Random is implemented by the options of a policy that draws random numbers.
// The replications of a study then differ even if its scenario has nothing random.
type Random interface{ Random() bool }

// Ablation is implemented by the options of a policy that is one form of a larger method. It says how that form differs
// from the full method, and is empty for the full method itself. The report sets the forms side by side.
type Ablation interface{ Ablation() string }

// Reference is implemented by the options of a policy that repeats what really happened. The report sets the other
// policies beside it, and never names it as the best.
type Reference interface{ IsReference() bool }

// A Reporter is a policy, in any slot, that has metrics or curves of its own. Report is called when a run has ended.
// The metrics get columns in the table, and the curves get charts. Describer says more about them.
type Reporter interface {
	Report() (metrics map[string]float64, curves map[string][][2]float64)
}

// Describer is implemented by the options of a policy whose runs or training report figures. It gives those figures
// titles and units, and gives a metric the direction that a study's headline needs. It is called on the defaults.
type Describer interface {
	Figures() ([]figures.Metric, []figures.Chart)
}

// Scheduler describes a policy that decides when and where tasks run.
func Scheduler[O any](name, summary string, defaults O, build func(O) cluster.Scheduler) Policy {
	return For(SchedulerSlot, name, summary, defaults, build)
}

// Placer describes a policy that picks hosts.
func Placer[O any](name, summary string, defaults O, build func(O) cluster.Placer) Policy {
	return For(PlacementSlot, name, summary, defaults, build)
}

// Consolidator describes a policy that migrates VMs.
func Consolidator[O any](name, summary string, defaults O, build func(O) cluster.Consolidator) Policy {
	return For(ConsolidationSlot, name, summary, defaults, build)
}

// Autoscaler describes a policy that decides how many VMs run.
func Autoscaler[O any](name, summary string, defaults O, build func(O) cluster.Autoscaler) Policy {
	return For(AutoscalerSlot, name, summary, defaults, build)
}

// Governor describes a policy that picks a host's frequency.
func Governor[O any](name, summary string, defaults O, build func(O) cluster.Governor) Policy {
	return For(GovernorSlot, name, summary, defaults, build)
}

// Mechanism describes a policy that decides who wins an auction, and what they pay.
func Mechanism[O any](name, summary string, defaults O, build func(O) market.Mechanism) Policy {
	return For(AuctionSlot, name, summary, defaults, build)
}

// Adviser describes a policy that picks service profiles for users.
func Adviser[O any](name, summary string, defaults O, build func(O) market.Adviser) Policy {
	return For(ServiceSlot, name, summary, defaults, build)
}

// Uploader describes a policy that picks whom a peer uploads to.
func Uploader[O any](name, summary string, defaults O, build func(O) swarm.Uploader) Policy {
	return For(UploadSlot, name, summary, defaults, build)
}

// Broker describes a policy that picks the site of each task.
func Broker[O any](name, summary string, defaults O, build func(O) federation.Broker) Policy {
	return For(BrokerSlot, name, summary, defaults, build)
}

// KeepAlive describes a policy that decides how long a function's idle containers stay.
func KeepAlive[O any](name, summary string, defaults O, build func(O) serverless.KeepAlive) Policy {
	return For(KeepAliveSlot, name, summary, defaults, build)
}

// For describes a policy for any slot, such as the slot of a part that your program adds.
// P must be the interface that the slot asks for.
func For[O, P any](slot Slot, name, summary string, defaults O, build func(O) P) Policy {
	return Policy{
		Slot:     slot,
		Name:     name,
		Summary:  summary,
		Defaults: defaults,
		New:      func(options any, _ []byte) (any, error) { return build(options.(O)), nil },
	}
}

// LearnedScheduler describes a scheduler that is trained before it runs.
func LearnedScheduler[O training.Courses](
	name, summary string,
	defaults O,
	train func(context.Context, O, *training.Session) (training.Result, error),
	build func(options O, model []byte) (cluster.Scheduler, error),
) Policy {
	return learned(SchedulerSlot, name, summary, defaults, train, build)
}

// LearnedMechanism describes a mechanism that is trained before it runs.
func LearnedMechanism[O training.Courses](
	name, summary string,
	defaults O,
	train func(context.Context, O, *training.Session) (training.Result, error),
	build func(options O, model []byte) (market.Mechanism, error),
) Policy {
	return learned(AuctionSlot, name, summary, defaults, train, build)
}

// LearnedUploader describes an uploader that is trained before it runs.
func LearnedUploader[O training.Courses](
	name, summary string,
	defaults O,
	train func(context.Context, O, *training.Session) (training.Result, error),
	build func(options O, model []byte) (swarm.Uploader, error),
) Policy {
	return learned(UploadSlot, name, summary, defaults, train, build)
}

func learned[O, P any](
	slot Slot,
	name, summary string,
	defaults O,
	train func(context.Context, O, *training.Session) (training.Result, error),
	build func(O, []byte) (P, error),
) Policy {
	return Policy{
		Slot:     slot,
		Name:     name,
		Summary:  summary,
		Defaults: defaults,
		New:      func(options any, model []byte) (any, error) { return build(options.(O), model) },
		Train: func(ctx context.Context, options any, s *training.Session) (training.Result, error) {
			return train(ctx, options.(O), s)
		},
	}
}
