// Package spec gives the keys of a scenario file their types, defaults and limits.
package spec

import (
	"errors"
	"fmt"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
)

// Version is that of the scenario format.
const Version = 1

// A Scenario is a whole scenario file, with one case and one point of the sweep applied.
type Scenario struct {
	Study
	Seed  int64       `key:"seed" min:"0"`
	Until engine.Time `key:"until" above:"0"`

	Hosts    []Hosts  `key:"hosts"`
	VMs      []VMs    `key:"vms"`
	Changes  []Change `key:"changes"`
	Network  Network  `key:"network"`
	Workload Workload `key:"workload"`
	Market   *Market  `key:"market"`
	Users    *Users   `key:"users"`
	Swarm    *Swarm   `key:"swarm"`
	Energy   Energy   `key:"energy"`

	Migration *Migration `key:"migration"`
	Recovery  Recovery   `key:"recovery"`

	Policies document.Table `key:"policies"` // read against the registry, by Choices
	Output   Output         `key:"output"`
}

// Output says what each run records.
type Output struct {
	Tasks     string      `key:"tasks" oneof:"csv parquet none"`
	Machines  string      `key:"machines" oneof:"csv none"`
	Bidders   string      `key:"bidders" oneof:"csv none"`
	GroupBy   string      `key:"group_by" oneof:"source user priority"`
	GanttFrom engine.Time `key:"gantt_from"`
}

// Parse decodes and checks a scenario.
func Parse(t document.Table) (*Scenario, error) {
	s := &Scenario{Seed: 1, Recovery: Recovery{Retries: UsualRetries}}
	err := document.Decode(t, s)
	if unknown, ok := errors.AsType[document.UnknownKey](err); ok && slices.ContainsFunc(append(StudyKeys(), "seed", "until"), func(key string) bool { return document.Same(key, unknown.Key) }) {
		err = document.Errorf(unknown.Key, "is a key of the whole scenario; move it above the first [table]")
	}
	return s, err
}

// Check looks for what is wrong between sections.
func (s *Scenario) Check() error {
	hosts, vms := s.Groups()
	alone := len(hosts)+len(vms) == 0 && (s.Users != nil || s.Market != nil || s.Swarm != nil)
	if s.Users != nil {
		if err := s.checkUsers(); err != nil {
			return err
		}
	}
	if s.Market != nil {
		if err := s.checkMarket(); err != nil {
			return err
		}
	}
	if s.Swarm != nil {
		if err := s.checkSwarm(); err != nil {
			return document.At("swarm", err)
		}
	}
	switch {
	case firstGiven(s.Energy) != "" && !slices.ContainsFunc(append(hosts, vms...), func(g Group) bool { return g.Power != nil }):
		return document.Errorf("energy."+firstGiven(s.Energy), "needs a power curve on the hosts or the VMs")
	case s.Market != nil && s.Output.Machines == "csv" || (alone || s.Market != nil) && !s.Schedules() && (s.Output.Machines == "csv" || s.Output.Tasks == "parquet" || s.Output.Tasks == "csv" && s.Market == nil || s.Output.GroupBy != ""):
		if s.Market == nil {
			return document.Errorf("output", "tasks, machines and group_by are for scheduled tasks, and this study has none")
		}
		return document.Errorf("output", `tasks, machines and group_by are for scheduled tasks; a market has bidders = "csv"`)
	case s.Market == nil && s.Output.Bidders == "csv":
		return document.Errorf("output.bidders", "needs a [market]")
	case alone && (s.Migrates() || s.Fails() || s.Recovery != Recovery{Retries: UsualRetries}):
		return errors.New("migration, failures and recovery need [[hosts]]")
	case alone:
		return nil
	case len(s.Hosts)+len(s.VMs) == 0:
		return errors.New("there is nothing to run tasks on; add [[hosts]] or [[vms]]")
	}
	if err := s.checkPlatform(); err != nil {
		return err
	}
	for i := range s.Changes {
		if err := s.checkChange(&s.Changes[i]); err != nil {
			return document.At(fmt.Sprint("changes.", i), err)
		}
	}
	if s.Market != nil || s.Serves() && !s.Workload.Given() {
		return nil
	} else if s.Workload.Trace == nil && s.Serves() && !slices.ContainsFunc(s.VMs, func(v VMs) bool { return v.Utilization == nil }) {
		return errors.New("every VM follows a utilization, so none could run the workload; add a group without one, or remove [workload]")
	}
	return document.At("workload", s.Workload.check(s.Until > 0))
}
