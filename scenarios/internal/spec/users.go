package spec

import (
	"errors"
	"fmt"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
)

// Users have hidden preferences over service profiles.
type Users struct {
	Count  int         `key:"count" min:"1" max:"10000000"`
	Steps  int         `key:"steps" min:"1" max:"1000000"`
	Period engine.Time `key:"period" above:"0" max:"86400"`

	BidChance float64 `key:"bid_chance" above:"0" max:"1"`

	Radius       int    `key:"radius" min:"1" max:"100"`
	Shape        string `key:"shape" oneof:"disc square"`
	MayStay      bool   `key:"may_stay"`
	FirstProfile string `key:"first_profile" oneof:"centre random"`

	Utility      string        `key:"utility" oneof:"linear rescaled random"`
	WeightRange  Range[signed] `key:"weight_range"`
	UtilityScale float64       `key:"utility_scale" above:"0" max:"1e6"`
	Feedback     string        `key:"feedback" oneof:"sign utility"`

	Contexts         int   `key:"contexts" min:"1" max:"100"`
	ContextChange    Whims `key:"context_change"`
	PreferenceChange Whims `key:"preference_change"`
}

// Whims are changes before some steps, and by chance before any.
type Whims struct {
	At     []int   `key:"at" min:"1"`
	Chance float64 `key:"chance" min:"0" max:"1"`
}

// Defaults are the paper's.
func (u *Users) Defaults() {
	*u = Users{Count: 1000, Steps: 1000, Period: engine.Second, Radius: 5, MayStay: true, Contexts: 1}
}

// mostPreferences keeps a table for every user within the memory of an ordinary computer.
const mostPreferences = 100_000_000

// Check refuses what cannot go together.
func (u *Users) Check() error {
	for _, whims := range []Whims{u.ContextChange, u.PreferenceChange} {
		if whims.At != nil && slices.Max(whims.At) >= u.Steps {
			return fmt.Errorf("a change at step %d is after the last, which is %d; move it, or raise steps", slices.Max(whims.At), u.Steps-1)
		}
	}
	switch side := int64(2*u.Radius + 1); {
	case int64(u.Count)*int64(u.Contexts)*side*side > mostPreferences:
		return fmt.Errorf("count × contexts × (2 radius + 1)² is above the limit of %d; lower the count, and use replications", mostPreferences)
	case float64(u.Steps)*u.Period.Seconds() >= engine.Horizon.Seconds():
		return errors.New("steps × period is past the limit of 146 years; shorten the period")
	case u.Utility == "random" && (u.UtilityScale > 0 || u.WeightRange.Range != nil):
		return errors.New("a random utility has no weight_range and no utility_scale; remove them")
	case u.UtilityScale > 0 && u.UtilityScale < float64(u.Radius):
		return document.Errorf("utility_scale", "must be at least the radius, so that every utility lies from -1 to 1")
	case u.Contexts == 1 && (u.ContextChange.At != nil || u.ContextChange.Chance > 0):
		return document.Errorf("context_change", "needs another context to change to, like contexts = 2")
	}
	return nil
}

func (s *Scenario) checkUsers() error {
	switch u := s.Users; {
	case s.Market != nil && s.Until > 0:
		u.Steps = int(min(int64(u.Steps), int64(s.Until/u.Period)+1))
	case s.Market != nil:
	case len(s.Hosts)+len(s.VMs)+len(s.Changes) > 0 || s.Workload.Given() || s.Swarm != nil || s.Until > 0 || u.BidChance > 0:
		return errors.New("[users] only meet hosts, VMs, a workload, a swarm, until or bid_chance through a [market]; add one, or give them a scenario of their own")
	}
	return nil
}
