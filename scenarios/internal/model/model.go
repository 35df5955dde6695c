// Package model builds and runs the simulation of a cluster that a scenario describes, and measures it.
package model

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
func Prepare(s *spec.Scenario, inputs *Inputs) (*Model, error) {
	m := &Model{spec: s}
	if err := m.readMachines(inputs); err != nil {
		return nil, err
	}
	if err := m.checkChanges(); err != nil {
		return nil, err
	}
	return m, document.At("workload", m.prepareSources(inputs))
}

// A Run is one simulation of a model.
type Run struct {
	Seed     uint64
	Policies map[policies.Slot]spec.Choice
}

// Simulate carries out a run.
func (m *Model) Simulate(ctx context.Context, run Run, env study.Env) (study.Record, error) {
	site := m.platform(run.Seed)
	tasks := m.workload(run.Seed, site)
	watch := newWatcher(m, env)
	defer watch.close()

	e := engine.New(run.Seed)
	c, err := cluster.New(e, cluster.Config{
		Platform:  site.Platform,
		Tasks:     tasks(),
		Scheduler: run.Policies[policies.SchedulerSlot].Build().(cluster.Scheduler),
		Placer:    run.Policies[policies.PlacementSlot].Build().(cluster.Placer),
		Observe:   watch.observe,
		Audit:     env.Audit,
	})
	if err != nil {
		return study.Record{}, run.blame(err)
	}
	m.scheduleChanges(e, c, site)
	result, err := c.Run(ctx, m.spec.Until)
	if err != nil {
		return study.Record{}, run.blame(err)
	}
	if m.spec.Output.Machines == "csv" {
		err = m.writeMachines(env, c)
	}
	return m.record(&result, watch, site), errors.Join(err, watch.close())
}

// blame puts a policy's name on its illegal answer.
func (r Run) blame(err error) error {
	if illegal, ok := errors.AsType[*cluster.PolicyError](err); ok {
		return fmt.Errorf("the %s policy %q %s", illegal.Slot, r.Policies[policies.Slot(illegal.Slot)].Label, illegal.Problem)
	}
	return err
}

// Describe says in a few lines what a run with the given seed would simulate.
func (m *Model) Describe(seed uint64) (lines []string) {
	site := m.platform(seed)
	describe := func(what string, n int, at func(i int) *cluster.Hardware) {
		var cores float64
		for i := range n {
			cores += at(i).Cores.Float()
		}
		if n > 0 {
			lines = append(lines, fmt.Sprintf("%s with %s cores in all", study.Count(n, what), study.Figure(cores)))
		}
	}
	describe("host", len(site.Hosts), func(i int) *cluster.Hardware { return &site.Hosts[i].Hardware })
	describe("VM", len(site.VMs), func(i int) *cluster.Hardware { return &site.VMs[i].Hardware })
	for _, s := range m.sources {
		lines = append(lines, s.describe(site))
	}
	return lines
}

// Synthetic reports whether any of the tasks are generated.
func (m *Model) Synthetic() bool {
	return slices.ContainsFunc(m.sources, func(s *source) bool { return s.trace == nil })
}
