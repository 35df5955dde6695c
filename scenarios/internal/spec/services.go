package spec

import (
	"errors"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
)

// Utilization is what a VM wants of its MIPS over time: a trace's, or else generated.
type Utilization struct {
	Mean        Varying[share] `key:"mean"`
	Deviation   Varying[share] `key:"sd"`
	Correlation float64        `key:"correlation" min:"0" max:"0.9999"`
	Step        engine.Time    `key:"step" min:"0.001"`
	Tide        *Tide          `key:"tide"`

	Trace  []string `key:"trace"`
	Repeat bool     `key:"repeat"`

	ReleaseIdle engine.Time `key:"release_idle" above:"0"`
}

// Decode takes a lone value or distribution for the mean.
func (u *Utilization) Decode(value any) error {
	type keys Utilization
	*u = Utilization{Correlation: 0.8, Step: 5 * engine.Minute}
	if t, ok := value.(document.Table); !ok || document.IsDistribution(t) {
		return u.Mean.Decode(value)
	} else if err := document.Decode(value, (*keys)(u)); err != nil || u.Mean.Given() || u.Trace != nil {
		return err
	}
	return errors.New("needs a mean or a trace")
}

// Random reports whether replications differ in it.
func (u *Utilization) Random() bool {
	return u != nil && u.Trace == nil && (u.Mean.Random || u.Deviation.typical() > 0)
}

// Serves reports whether some VMs follow a utilization.
func (s *Scenario) Serves() bool {
	return slices.ContainsFunc(s.VMs, func(v VMs) bool { return v.Utilization != nil })
}

// Scale is the limits within which an autoscaler keeps a group.
type Scale struct {
	Min int `key:"min" min:"0" max:"2000000"`
	Max int `key:"max" min:"1" max:"2000000"`
}

// Defaults keeps one VM.
func (s *Scale) Defaults() { s.Min = 1 }

// Check wants room between them.
func (s *Scale) Check() error {
	if s.Max < max(1, s.Min) {
		return errors.New("needs a max that is at least its min, like { min = 1, max = 20 }")
	}
	return nil
}

// Scales reports whether some group does.
func (s *Scenario) Scales() bool {
	return slices.ContainsFunc(s.VMs, func(v VMs) bool { return v.Scale != nil })
}

// Check refuses what cannot go together.
func (v *VMs) Check() error {
	switch {
	case v.BillingPeriod > 0 && (!v.Price.Given() || v.Billing == "use"):
		return document.Errorf("billing_period", `rounds up the lifetime that a price is paid for; give a price, without billing = "use"`)
	case v.Scale == nil:
		return nil
	case v.Utilization != nil:
		return document.Errorf("scale", "is for VMs that run tasks, and these follow a utilization")
	case v.CountVaries() || v.Count.Most > v.Scale.Max || v.Count.Given() && v.Count.Most < v.Scale.Min:
		return document.Errorf("count", "is what a group that scales begins with, so it must be a plain number from its min to its max")
	}
	return nil
}

// Migration is how VMs move.
type Migration struct {
	Bandwidth   Fixed[bandwidth] `key:"bandwidth"`
	Slowdown    float64          `key:"slowdown" min:"0" max:"0.99"`
	Copies      float64          `key:"copies" min:"1" max:"1000"`
	Admission   string           `key:"admission" oneof:"rating demand"`
	CheckMemory bool             `key:"check_memory"`
}

// Defaults has the slowdown that CloudSim's studies assume.
func (m *Migration) Defaults() { m.Slowdown, m.CheckMemory = 0.1, true }

// Migrates reports whether VMs may, and gives the scenario the rules for that if it has none.
func (s *Scenario) Migrates() bool {
	if s.Migration == nil && (document.Get(s.Policies, "consolidation") != nil || s.changes("migrate")) {
		s.Migration = new(Migration)
		s.Migration.Defaults()
	}
	return s.Migration != nil
}

func (s *Scenario) changes(action string) bool {
	return slices.ContainsFunc(s.Changes, func(c Change) bool { return c.Action == action })
}
