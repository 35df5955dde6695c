// Package scaling holds the policies that fit capacity to demand: autoscalers, by the number of VMs, and governors, by a host's frequency.
package scaling

import (
	"math"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// Options are what all autoscalers have in common.
type Options struct {
	Period      engine.Time `key:"period" min:"0.001" doc:"between decisions"`
	CooldownOut engine.Time `key:"cooldown_out" doc:"after adding VMs, before it may add more"`
	CooldownIn  engine.Time `key:"cooldown_in" doc:"after any change, before it may release some"`
}

// Defaults decide each minute, and wait five before they release a VM.
func Defaults() Options { return Options{Period: engine.Minute, CooldownIn: 5 * engine.Minute} }

// TargetOptions are those of TargetUtilization.
type TargetOptions struct {
	Options
	Target float64 `key:"target" min:"0.01" max:"1" doc:"the share of the cores that should be busy"`
}

// TargetUtilization keeps as many VMs as would have been busy for the target share of the last period.
// While tasks wait and no VM is on its way, the pool counts as full, whatever holds them up.
func TargetUtilization(o TargetOptions) cluster.Autoscaler {
	return &autoscaler{options: o.Options, wants: func(s cluster.PoolState) float64 {
		if size := float64(s.Size); s.Waiting > 0 && s.Booting == 0 {
			return max(s.Busy/o.Target, min(max(size/o.Target, size+1), size+s.Wanted))
		}
		return s.Busy / o.Target
	}}
}

// QueueOptions are those of QueueLength.
type QueueOptions struct {
	Options
	PerVM float64 `key:"per_vm" min:"0.001" doc:"waiting tasks for which it wants one more VM"`
}

// QueueLength keeps the VMs that were busy, and one more for every so many waiting tasks.
func QueueLength(o QueueOptions) cluster.Autoscaler {
	return &autoscaler{options: o.Options, wants: func(s cluster.PoolState) float64 { return s.Busy + float64(s.Waiting)/o.PerVM }}
}

type autoscaler struct {
	options Options
	wants   func(cluster.PoolState) float64
	pools   []cooldown
}

// A cooldown is when a pool may next grow, and shrink.
type cooldown struct{ out, in engine.Time }

func (a *autoscaler) Period() engine.Time { return a.options.Period }

func (a *autoscaler) Scale(s cluster.PoolState) int {
	for len(a.pools) <= s.Number {
		// At time 0 nothing has been measured, which is no reason to shrink.
		a.pools = append(a.pools, cooldown{in: max(a.options.CooldownIn, a.options.Period)})
	}
	want, next := max(s.Widest, int(min(math.Ceil(a.wants(s)-1e-9), float64(s.Max)))), &a.pools[s.Number]
	if s.Waiting > 0 {
		want += s.Down // which serve nobody
	}
	want = max(s.Min, want)
	switch {
	case want > s.Size && s.Now >= next.out:
		next.out = s.Now.Add(a.options.CooldownOut)
	case want < s.Size && s.Now >= next.in:
	default:
		return s.Size
	}
	next.in = s.Now.Add(a.options.CooldownIn)
	return want
}
