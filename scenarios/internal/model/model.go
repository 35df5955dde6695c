// Package model builds and runs the simulation of a cluster that a scenario describes, and measures it.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads/trace"
)

// A Model is a scenario with its inputs read. Nothing changes it, so any number of runs can use it at once.
type Model struct {
	spec     *spec.Scenario
	machines [][]trace.Machine // by group of hosts; nil where there is no trace
	sources  []*source
}

// Prepare reads the scenario's inputs, and finds whatever is wrong with it that its keys alone do not show.
func Prepare(s *spec.Scenario, replications int, inputs *Inputs) (*Model, error) {
	m := &Model{spec: s}
	if err := m.readMachines(inputs); err != nil {
		return nil, err
	}
	if err := m.checkChanges(); err != nil {
		return nil, err
	}
	return m, document.At("workload", m.prepareSources(replications, inputs))
}

// A Run is one simulation of a model.
type Run struct {
	Replication int
	Seed        uint64
	Policies    map[policies.Slot]spec.Choice

	training bool // it is an episode, which its replication numbers
	opening  bool // of the tasks that arrive first
}

// Simulate carries out a run.
func (m *Model) Simulate(ctx context.Context, run Run, env study.Env) (study.Record, error) {
	site := m.platform(run)
	scheduler, err := run.build(policies.SchedulerSlot, env.Models)
	if err != nil {
		return study.Record{}, err
	}
	watch := m.newWatcher(run, site, env)
	c, result, err := m.simulate(ctx, run, site, cluster.Config{
		Scheduler: scheduler.(cluster.Scheduler), Workflows: watch.paths.watch(m.finder(run, site), site),
		Observe: watch.observe, Audit: env.Audit, Timeline: run.Replication == 0,
	})
	if err = cmp.Or(err, watch.close()); err == nil && m.spec.Output.Machines == "csv" {
		err = m.writeMachines(env.Folder, c, site)
	}
	if err != nil {
		return study.Record{}, err
	}
	record := watch.record(c, &result, site)
	if reporter, ok := scheduler.(policies.Reporter); ok {
		metrics, curves := reporter.Report()
		maps.Copy(record.Metrics, metrics)
		addCurves(record.Curves, curves)
	}
	return record, nil
}

// simulate completes a configuration that has its scheduler and its finder, and runs it.
func (m *Model) simulate(ctx context.Context, run Run, on *site, config cluster.Config) (*cluster.Cluster, cluster.Result, error) {
	placer, err := run.build(policies.PlacementSlot, nil)
	if err != nil {
		return nil, cluster.Result{}, err
	}
	config.Platform, config.Tasks, config.Placer, config.Noise = on.Platform, m.workload(run, on)(), placer.(cluster.Placer), m.noise(run.Seed)
	e := engine.New(run.Seed)
	c, err := cluster.New(e, config)
	if err != nil {
		return nil, cluster.Result{}, run.blame(err)
	}
	m.scheduleChanges(e, c, on)
	result, err := c.Run(ctx, m.spec.Until)
	return c, result, run.blame(err)
}

// blame puts a policy's name on its illegal answer.
func (r Run) blame(err error) error {
	if illegal, ok := errors.AsType[*cluster.PolicyError](err); ok {
		return fmt.Errorf("the %s policy %q %s", illegal.Slot, r.Policies[policies.Slot(illegal.Slot)].Label, illegal.Problem)
	}
	return err
}

// Seed is the scenario's.
func (m *Model) Seed() uint64 { return uint64(m.spec.Seed) }

// Describe says in a few lines what the first replication would simulate.
func (m *Model) Describe() []string { return m.describe(Run{Seed: m.Seed()}) }

// DescribeTraining says what the episodes of a training are.
func (m *Model) DescribeTraining() string {
	return strings.Join(m.describe(Run{Seed: m.Seed(), training: true}), "; ")
}

func (m *Model) describe(run Run) (lines []string) {
	site := m.platform(run)
	hosts, vms := m.spec.Groups()
	mostHosts, mostVMs := m.mostCounts()
	describe := func(what string, groups []spec.Group, most []int, n int, at func(i int) *cluster.Hardware) {
		var cores float64
		for i := range n {
			cores += at(i).Cores.Float()
		}
		if slices.ContainsFunc(groups, spec.Group.CountVaries) {
			lines = append(lines, "up to "+study.Count(sum(most), what))
		} else if n > 0 {
			lines = append(lines, fmt.Sprintf("%s with %s cores in all", study.Count(n, what), study.Figure(cores)))
		}
	}
	describe("host", hosts, mostHosts, len(site.Hosts), func(i int) *cluster.Hardware { return &site.Hosts[i].Hardware })
	describe("VM", vms, mostVMs, len(site.VMs), func(i int) *cluster.Hardware { return &site.VMs[i].Hardware })
	for _, s := range m.sources {
		lines = append(lines, s.describe(run))
	}
	return lines
}

// Varies reports whether replications can differ.
func (m *Model) Varies() bool {
	hosts, vms := m.spec.Groups()
	return slices.ContainsFunc(append(hosts, vms...), func(g spec.Group) bool {
		return g.CountVaries() || g.Bandwidth.Random || g.Price.Random || g.Cores.Random || g.MIPS.Random || g.Memory.Random || g.Power != nil && (g.Power.Idle.Random || g.Power.Peak.Random)
	}) || slices.ContainsFunc(m.spec.VMs, func(v spec.VMs) bool {
		return v.Start.Random || v.Boot.Random || v.Lifetime.Random
	}) || slices.ContainsFunc(m.sources, (*source).varies)
}

// Reads stands for all that the model takes from outside its scenario.
func (m *Model) Reads() string {
	reads := []any{m.machines}
	for _, s := range m.sources {
		if reads = append(reads, s.name, s.full); s.trace != nil {
			reads = append(reads, s.trace.SHA256)
		}
	}
	return study.Digest(reads)
}
