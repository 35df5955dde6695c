package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

// linked reports whether the source's tasks come in workflows.
func (s *source) linked() bool {
	if s.trace != nil {
		return s.trace.Linked() || s.trace.Graph != nil && s.workflows() > 1
	}
	return s.Workflows != nil
}

func (s *source) workflows() int {
	if s.Workflows == nil {
		return 1
	}
	return s.Workflows.Count
}

func (m *Model) linked() bool { return slices.ContainsFunc(m.sources, (*source).linked) }

// series gives the source's workflows: a part of its trace again and again, or random ones.
func (s *source) series(run Run, on *site) workloads.Series {
	series := workloads.Series{Count: s.workflows()}
	if s.Workflows != nil {
		series.Interarrival = s.Workflows.Interarrival.Distribution
	}
	if series.Interarrival == nil && s.Load > 0 {
		series.Interarrival = workloads.Exponential(1)
	}
	if s.trace == nil {
		series.Workflow = func(n int) *workloads.Workflow { return s.randomWorkflow(run, n, on) }
		return series
	}
	first, end := s.part(run)
	workflow := s.trace.Workflow(s.scale(), first, end)
	series.FirstID, series.Workflow = int32(first), func(int) *workloads.Workflow { return workflow }
	return series
}

// randomWorkflow counts on through the replications, so that a cycle of sizes does too.
func (s *source) randomWorkflow(run Run, n int, on *site) *workloads.Workflow {
	w, d := s.Workflows, draws{run.Seed, fmt.Sprint("workload/", s.name, "/", n, "/")}
	number := run.Replication*w.Count + n
	shape := workloads.Layered{Tasks: d.count("tasks", w.Tasks, number), Data: w.Data.Distribution}
	if w.CCR.Given() {
		shape.BytesPerMI = d.of("ccr", w.CCR.Distribution)(number) * on.perMI / on.perByte
	}
	tasks := s.generator()
	if tasks.Length == nil {
		tasks.Length = workloads.Uniform(10_000, 100_000)
	}
	return shape.Workflow(tasks, run.Seed, d.prefix+"workflow")
}

// finder is nil if there are no workflows.
func (m *Model) finder(run Run, on *site) workloads.Finder {
	if !m.linked() {
		return nil
	}
	finders := make([]workloads.Finder, len(m.sources))
	for i, s := range m.sources {
		if s.linked() {
			finders[i] = s.series(run, on).Finder()
		}
	}
	return func(t *workloads.Task) (*workloads.Workflow, int32) { return finders[t.Source](t) }
}

// checkWorkflows finds what is wrong between a source's workflows and the platform.
func (m *Model) checkWorkflows(s *source, inputs *Inputs) error {
	if !s.linked() {
		return nil
	}
	groups := m.machineGroups()
	bounded := m.spec.Network.Bandwidth > 0 || !slices.ContainsFunc(groups, func(g spec.Group) bool { return !g.Bandwidth.Given() })
	hosts, vms := m.spec.Groups()
	hasNetwork := m.spec.Network != spec.Network{} || slices.ContainsFunc(append(hosts, vms...), func(g spec.Group) bool { return g.Bandwidth.Given() })
	t, counts := s.trace, slices.ContainsFunc(groups, spec.Group.CountVaries)
	if !hasNetwork && (t != nil && t.Facts["edge_bytes"] > 0 || t == nil && s.Workflows.Data.Given()) {
		inputs.Warn(`no bandwidth is given, so data between tasks takes no time; add [network] with, say, bandwidth = "125 MB/s"`)
	}
	switch {
	case t == nil && s.Workflows.CCR.Given() && !bounded:
		return document.Errorf("workflows.ccr", `sets the time that data takes, so it needs a bandwidth; add [network] with, say, bandwidth = "125 MB/s"`)
	case t == nil:
	case t.Columns > 0 && m.spec.Market != nil:
		return document.Errorf("trace", "has run times for each machine, and a market's are not known beforehand; give its tasks lengths")
	case t.Columns > 0 && (t.Columns != m.mostMachines() || counts):
		return document.Errorf("trace", "has run times for %s, but the scenario has %d; give it exactly %d", study.Count(t.Columns, "machine"), m.mostMachines(), t.Columns)
	case s.workflows() > 1 && (s.Window != spec.Window{} || t.Facts["last_arrival_s"] > 0):
		return document.Errorf("workflows.count", "only a whole workflow whose tasks all arrive at 0 can be repeated; remove the window, or the arrival times")
	case s.size() > spec.MaxStreamed || s.size() > spec.MaxLinked && s.workflows() > 1 && !s.Workflows.Interarrival.Given():
		return document.Errorf("workflows.count", "makes more than the limit of %d tasks, or %d at once; lower it", spec.MaxStreamed, spec.MaxLinked)
	}
	return nil
}

// measureCosts finds the mean seconds of one MI on a machine, and of one byte between two, by their own bandwidths.
func (s *site) measureCosts() {
	var tree network.Tree
	var ports []network.Address
	for i := range s.machines() {
		h := s.machine(i)
		s.perMI += 1 / h.MIPS / float64(s.machines())
		ports = append(ports, tree.Address(tree.AddHost(h.Bandwidth, h.Bandwidth)))
	}
	if len(ports) == 1 {
		ports = append(ports, ports[0])
	}
	s.perByte, _ = network.MeanTransfer(ports)
}

// noise gives each task a lognormal factor with mean 1, the same under every policy. It is nil if no source has any.
func (m *Model) noise(seed uint64) func(*workloads.Task) float64 {
	if !slices.ContainsFunc(m.sources, func(s *source) bool { return s.Noise > 0 }) {
		return nil
	}
	var factors []func(int32) float64
	for _, s := range m.sources {
		sigma := math.Sqrt(math.Log1p(s.Noise * s.Noise))
		factors = append(factors, s.draws(seed).byID("noise", func(r *rand.Rand, _ int) float64 { return math.Exp(sigma*r.NormFloat64() - sigma*sigma/2) }))
	}
	return func(t *workloads.Task) float64 { return factors[t.Source](t.ID) }
}
