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
	Count    int         `key:"count" min:"1" max:"10000000"`
	Steps    int         `key:"steps" min:"1" max:"1000000"`
	Interval engine.Time `key:"interval" above:"0" max:"86400"`

	Bidding float64 `key:"bidding" above:"0" max:"1"`

	Radius int    `key:"radius" min:"1" max:"100"`
	Shape  string `key:"shape" oneof:"disc square"`
	Stay   bool   `key:"stay"`
	Start  string `key:"start" oneof:"centre random"`

	Utility  string        `key:"utility" oneof:"linear rescaled random"`
	Weights  Range[signed] `key:"weights"`
	Scale    float64       `key:"scale" above:"0" max:"1e6"`
	Feedback string        `key:"feedback" oneof:"sign utility"`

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
	*u = Users{Count: 1000, Steps: 1000, Interval: engine.Second, Radius: 5, Stay: true, Contexts: 1}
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
	case float64(u.Steps)*u.Interval.Seconds() >= engine.Horizon.Seconds():
		return errors.New("steps × interval is past the limit of 146 years; shorten the interval")
	case u.Utility == "random" && (u.Scale > 0 || u.Weights.Range != nil):
		return errors.New("a random utility has no weights and no scale; remove them")
	case u.Scale > 0 && u.Scale < float64(u.Radius):
		return document.Errorf("scale", "must be at least the radius, so that every utility lies from -1 to 1")
	case u.Contexts == 1 && (u.ContextChange.At != nil || u.ContextChange.Chance > 0):
		return document.Errorf("context_change", "needs another context to change to, like contexts = 2")
	}
	return nil
}

func (s *Scenario) checkUsers() error {
	switch u := s.Users; {
	case s.Market != nil && s.Until > 0:
		u.Steps = int(min(int64(u.Steps), int64(s.Until/u.Interval)+1))
	case s.Market != nil:
	case len(s.Hosts)+len(s.VMs)+len(s.Changes) > 0 || s.Workload.Given() || s.Swarm != nil || s.Until > 0 || u.Bidding > 0:
		return errors.New("[users] only meet hosts, VMs, a workload, a swarm, until or bidding through a [market]; add one, or give them a scenario of their own")
	}
	return nil
}
