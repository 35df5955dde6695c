package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// tasks is the subject of a model that schedules its workload on a cluster.
type tasks struct{ *Model }

func (m tasks) slots() []policies.Slot {
	if m.images != nil {
		return []policies.Slot{policies.SchedulerSlot, policies.PlacementSlot, policies.UploadSlot}
	}
	return []policies.Slot{policies.SchedulerSlot, policies.PlacementSlot}
}

func (m tasks) describe(run Run) []string {
	if m.images != nil {
		return append(m.describePlatformAndTasks(run), m.images.describe(run)...)
	}
	return m.describePlatformAndTasks(run)
}

func (m tasks) varies() bool { return m.platformOrTasksVary() || m.images != nil && m.images.varies() }

func (m tasks) simulate(ctx context.Context, run Run, env study.Env) (study.Record, error) {
	site := m.platform(run)
	scheduler, err := run.build(policies.SchedulerSlot, env.Models)
	if err != nil {
		return study.Record{}, err
	}
	watch := m.newWatcher(run, site, env)
	c, result, err := m.runTasks(ctx, run, env, site, cluster.Config{
		Scheduler: scheduler.(cluster.Scheduler), Workflows: watch.paths.watch(m.finder(run, site), site),
		Observe: watch.observe, Timeline: run.Replication == 0,
	})
	if err = cmp.Or(err, watch.close()); err == nil && m.spec.Output.Machines == "csv" {
		err = m.writeMachines(env.Folder, c, site)
	}
	if err != nil {
		return study.Record{}, err
	}
	record := watch.record(c, &result, site)
	addReport(&record, scheduler)
	if site.sharing != nil {
		err = site.sharing.record(&record)
	}
	return record, err
}

// runTasks completes a configuration that has its scheduler and its finder, and runs it.
func (m *Model) runTasks(ctx context.Context, run Run, env study.Env, on *site, config cluster.Config) (*cluster.Cluster, cluster.Result, error) {
	placer, err := run.build(policies.PlacementSlot, nil)
	if err != nil {
		return nil, cluster.Result{}, err
	}
	config.Platform, config.Tasks, config.Placer, config.Noise = on.Platform, m.workload(run, on)(), placer.(cluster.Placer), m.noise(run.Seed)
	e := engine.New(run.Seed)
	var c *cluster.Cluster
	if config.Audit = env.Audit; m.images != nil {
		on.sharing = &sharing{pieces: m.images}
		config.Images = on.sharing.serve(e, run, env, func(err error) { c.Fail(err) })
	}
	if c, err = cluster.New(e, config); err != nil {
		return nil, cluster.Result{}, run.blame(err)
	}
	m.scheduleChanges(e, c, on)
	result, err := c.Run(ctx, m.spec.Until)
	return c, result, run.blame(err)
}

func (m *Model) describePlatformAndTasks(run Run) (lines []string) {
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

func (m *Model) platformOrTasksVary() bool {
	hosts, vms := m.spec.Groups()
	return slices.ContainsFunc(append(hosts, vms...), func(g spec.Group) bool {
		return g.CountVaries() || g.Bandwidth.Random || g.Price.Random || g.Cores.Random || g.MIPS.Random || g.Memory.Random || g.Power != nil && (g.Power.Idle.Random || g.Power.Peak.Random)
	}) || slices.ContainsFunc(m.spec.VMs, func(v spec.VMs) bool {
		return v.Start.Random || v.Boot.Random || v.Lifetime.Random
	}) || slices.ContainsFunc(m.sources, (*source).varies)
}
