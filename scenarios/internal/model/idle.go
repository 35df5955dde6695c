package model

import (
	"slices"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
)

// Idle lists the keys that the scenario gives and its model never reads, each with the reason.
func (m *Model) Idle() (idle []string) {
	s := m.spec
	note := func(holds bool, text string) {
		if holds {
			idle = append(idle, text)
		}
	}
	hosts, vms := s.Groups()
	some := slices.ContainsFunc[[]spec.Group]
	linkless := !m.linked() && s.Migration == nil && s.Swarm == nil
	note(linkless && (s.Network != spec.Network{} || some(append(hosts, vms...), func(g spec.Group) bool { return g.Bandwidth.Given() })),
		"[network] and bandwidths have no effect without workflows, migration or a swarm")
	note(!s.Fails() && (s.Recovery.Retries != spec.UsualRetries || s.Recovery.Restart != ""), "recovery.retries and recovery.restart have no effect, since no host fails")
	note(!m.schedules && s.Recovery.Checkpoint != spec.Checkpoint{}, "recovery.checkpoint has no effect, since no task is run")
	note(some(append(hosts, vms...), func(g spec.Group) bool { return g.Billing != "" && !g.Price.Given() }), "billing has no effect without a price")
	note(s.Virtual() && some(hosts, func(g spec.Group) bool { return g.Sharing != "" }), "the hosts' sharing has no effect, since tasks run on VMs; give it to those")
	note(slices.ContainsFunc(s.VMs, func(v spec.VMs) bool { return v.Sharing != "" && v.Utilization != nil }), "sharing has no effect on VMs that follow a utilization")
	note(!s.Virtual() && slices.ContainsFunc(s.Hosts, func(h spec.Hosts) bool { return h.Admission != "" }), "admission has no effect without VMs")
	note(len(hosts) == 0 && document.Get(s.Policies, "placement") != nil, "policies.placement has no effect without [[hosts]]")
	note(!m.schedules && s.Market == nil && s.Output.Tasks != "" && s.Output.Tasks != "none", "output.tasks has no effect, since no task is run")
	note(!m.schedules && slices.ContainsFunc(m.sources, func(s *source) bool { return s.Priority.Given() || s.Deadline.Given() || s.Slack.Given() }),
		"priority, deadline and slack have no effect on tasks that are bidders; give them market.patience")
	return idle
}
