package model

import (
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// prioritized gives a source's tasks the priorities that the scenario asks for.
func (s *source) prioritized(w workloads.Workload, seed uint64) workloads.Workload {
	if !s.Priority.Given() {
		return w
	}
	priority := s.draws(seed).byID("priority", s.Priority.Distribution)
	return w.Map(func(t *workloads.Task) {
		t.Priority = int16(max(math.MinInt16, min(math.Round(priority(t.ID)), math.MaxInt16)))
	})
}

func (s *source) draws(seed uint64) draws { return draws{seed, "workload/" + s.name + "/"} }

func (s *source) hasDeadlines() bool {
	return s.Deadline.Given() || s.Slack.Given() || s.trace != nil && s.trace.HasDeadlines()
}

// deadlines gives nil if no task has one. The scenario's take the place of a trace's.
func (m *Model) deadlines(seed uint64) func(*workloads.Task) engine.Time {
	if !slices.ContainsFunc(m.sources, (*source).hasDeadlines) {
		return nil
	}
	var fixed, slack []func(int32) float64
	for _, s := range m.sources {
		fixed, slack = append(fixed, s.draws(seed).byID("deadline", s.Deadline.Or(0))), append(slack, s.draws(seed).byID("slack", s.Slack.Or(0)))
	}
	return func(t *workloads.Task) engine.Time {
		switch s := m.sources[t.Source]; {
		case s.Deadline.Given() || s.Slack.Given():
			return t.Arrival.Add(engine.Seconds(fixed[t.Source](t.ID) + slack[t.Source](t.ID)*t.Estimate/s.scale().MIPS))
		case s.hasDeadlines():
			return t.Arrival.Add(s.trace.Allowance(int32(s.first) + (t.ID-int32(s.first))%int32(s.trace.Tasks-s.first)))
		}
		return engine.Horizon
	}
}
