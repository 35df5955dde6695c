package model

import (
	"cmp"
	"context"
	"errors"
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
	slots := append([]policies.Slot{policies.SchedulerSlot, policies.PlacementSlot}, m.upkeepSlots()...)
	if !m.schedules {
		slots = append(m.upkeepSlots(), policies.PlacementSlot)
	}
	if m.images != nil {
		slots = append(slots, policies.UploadSlot)
	}
	return slots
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
	watch := m.newWatcher(run, site, env)
	config := cluster.Config{Workflows: m.finder(run, site), Observe: watch.observe, Interrupted: watch.interrupted, Timeline: run.Replication == 0}
	if m.spec.Market == nil { // a critical path goes by machines that are known beforehand
		config.Workflows = watch.paths.watch(config.Workflows, site)
	}
	if m.schedules {
		scheduler, err := run.build(policies.SchedulerSlot, env.Models)
		if err != nil {
			return study.Record{}, errors.Join(err, watch.close())
		}
		config.Scheduler = scheduler.(cluster.Scheduler)
	}
	c, result, err := m.runTasks(ctx, run, env, site, config)
	if err = cmp.Or(err, watch.close()); err == nil && m.spec.Output.Machines == "csv" {
		err = m.writeMachines(env.Folder, c, site)
	}
	record := newRecord()
	if err == nil {
		record = watch.record(c, &result, site)
		addReport(&record, config.Scheduler)
	}
	if err == nil && site.sharing != nil {
		err = site.sharing.record(&record)
	}
	return record, site.finish(ctx, &record, err)
}

func newRecord() study.Record {
	return study.Record{Metrics: map[string]float64{}, Notes: map[string]int{}, Curves: map[string]study.Curve{}}
}

// finish must follow runTasks, and takes its error.
func (s *site) finish(ctx context.Context, record *study.Record, err error) error {
	if s.trade == nil {
		return err
	}
	return s.trade.finish(ctx, record, err)
}

// runTasks completes a configuration that has its scheduler and its finder, and runs it with all that shares its engine.
func (m *Model) runTasks(ctx context.Context, run Run, env study.Env, on *site, config cluster.Config) (*cluster.Cluster, cluster.Result, error) {
	err := m.configure(&config, run, env, on)
	if err != nil {
		return nil, cluster.Result{}, err
	}
	if m.schedules {
		config.Tasks, config.Noise, config.Deadlines = m.workload(run, on)(), m.noise(run.Seed), m.deadlines(run.Seed)
	}
	e := engine.New(run.Seed)
	var c *cluster.Cluster
	if m.images != nil {
		on.sharing = &sharing{pieces: m.images}
		config.Images = on.sharing.serve(e, run, env, func(err error) { c.Fail(err) })
	}
	config.Leases = m.spec.Market != nil
	if c, err = cluster.New(e, config); err == nil && config.Leases {
		if on.trade, err = m.subject.(*bazaar).newTrade(run, env); err == nil {
			err = on.trade.open(ctx, e, on, c, c.EndLeases)
		}
	}
	if err != nil {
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
	for i, name := range spec.Names(vms) {
		if t := m.services[i]; t != nil && !slices.Contains(m.services[:i], t) {
			lines = append(lines, fmt.Sprintf("utilization from %s", study.Count(len(t.VMs), string(t.Format)+" VM")))
		} else if u := m.spec.VMs[i].Utilization; t == nil && u != nil && !slices.Contains(lines, "synthetic utilization") {
			lines = append(lines, "synthetic utilization")
		} else if scale := m.spec.VMs[i].Scale; scale != nil {
			lines = append(lines, fmt.Sprintf("%s scales from %d to %s", name, scale.Min, study.Count(scale.Max, "VM")))
		}
	}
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
		return v.Start.Random || v.Boot.Random || v.Lifetime.Random || v.Interarrival.Random || v.Utilization.Random()
	}) || slices.ContainsFunc(m.spec.Hosts, func(h spec.Hosts) bool {
		return h.Failures != nil && h.Failures.Enabled && h.Failures.Trace == nil
	}) || slices.ContainsFunc(m.sources, (*source).varies)
}
