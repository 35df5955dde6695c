package model

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// adoptVMTrace gives a workload's trace, if it is of VMs, to the groups that follow a utilization or, if none does, to all.
func (m *Model) adoptVMTrace(inputs *Inputs) error {
	s := m.spec
	if s.Workload.Trace == nil || s.Market != nil {
		return nil
	}
	t, err := inputs.Trace(s.Workload.Trace, TraceOptions(&s.Workload.Source))
	if err != nil || len(t.VMs) == 0 {
		return document.At("trace", err)
	}
	for _, f := range document.Fields(reflect.ValueOf(s.Workload)) {
		if !f.Value.IsZero() && f.Key != "trace" && f.Key != "format" {
			return document.Errorf(f.Key, "is for tasks, but the trace is of VMs; give it as utilization.trace in [[vms]], or remove the other keys")
		}
	}
	if s.VMs == nil {
		s.VMs = []spec.VMs{{Group: spec.Group{Name: "vm"}}}
	}
	for i, all := 0, !s.Serves(); i < len(s.VMs); i++ {
		if v := &s.VMs[i]; all || v.Utilization != nil {
			v.Utilization = cmp.Or(v.Utilization, new(spec.Utilization))
			if v.Utilization.Trace = s.Workload.Trace; v.Scale != nil {
				return document.Errorf("trace", "is of VMs, which cannot scale; give a trace of tasks")
			}
		}
	}
	s.Workload = spec.Workload{}
	return nil
}

func (m *Model) readServices(inputs *Inputs) error {
	_, groups := m.spec.Groups()
	m.services = make([]*trace.Trace, len(groups))
	for i, name := range spec.Names(groups) {
		v := &m.spec.VMs[i]
		if v.Utilization == nil {
			continue
		} else if paths := v.Utilization.Trace; paths != nil {
			t, err := inputs.Trace(paths, trace.Options{})
			if m.services[i] = t; err == nil && len(t.VMs) == 0 {
				err = fmt.Errorf("%s has no VMs; give PlanetLab's or Bitbrains' files", paths[0])
			}
			if err != nil {
				return document.At("vms."+name+".utilization.trace", err)
			}
		}
		if ends := v.Lifetime.Given() || m.services[i] != nil && !v.Utilization.Repeat; !ends && m.spec.Until == 0 && !m.spec.Workload.Given() && m.spec.Market == nil {
			return document.At("vms."+name, errors.New(`would run for ever; give them a lifetime, or the scenario an end, like until = "24 h"`))
		}
	}
	return nil
}

func (m *Model) tracedVMs(group int) int {
	if m.services[group] == nil {
		return 0
	}
	return len(m.services[group].VMs)
}

// addVMs draws one group. Groups with the same trace take its VMs in turn, and begin again when those run out.
func (s *site) addVMs(group *spec.VMs, count int, d draws, hardware func(int) cluster.Hardware, recorded *trace.Trace) {
	start, boot, lifetime := d.of("start", group.Start.Or(0)), d.of("boot", group.Boot.Or(0)), d.of("lifetime", group.Lifetime.Distribution)
	gap, generated := d.of("interarrival", group.Interarrival.Or(0)), d.utilization(group.Utilization)
	if scale := group.Scale; scale != nil {
		s.Pools = append(s.Pools, cluster.Pool{First: cluster.MachineID(len(s.VMs)), Min: scale.Min, Max: scale.Max})
	}
	var offset engine.Time
	for i := range count {
		vm := cluster.VM{Hardware: hardware(i), Start: offset.Add(engine.Seconds(start(i))), Boot: engine.Seconds(boot(i)), Billing: group.BillingPeriod}
		offset, vm.Standby = offset.Add(engine.Seconds(gap(i))), group.Scale != nil && i >= cmp.Or(group.Count.Most, group.Scale.Min)
		if u := group.Utilization; u == nil {
			s.largest = s.largest.Max(workloads.Resources{Cores: vm.Cores, Memory: vm.Memory})
		} else if recorded == nil {
			vm.Utilization = generated(i, vm.Start)
		} else {
			follow(&vm, group, &recorded.VMs[s.taken[recorded]%len(recorded.VMs)])
			s.taken[recorded]++
		}
		if u := group.Utilization; u != nil && u.ReleaseIdle > 0 {
			vm.Utilization = vm.Utilization.UntilIdle(u.ReleaseIdle)
		}
		if group.Lifetime.Given() {
			s.releases = append(s.releases, release{vm.Start.Add(engine.Seconds(lifetime(i))), cluster.MachineID(len(s.VMs))})
		}
		s.VMs = append(s.VMs, vm)
	}
}

// follow gives a VM a recorded one's utilization, and its size wherever the group gives none.
func follow(vm *cluster.VM, group *spec.VMs, recorded *trace.VM) {
	vm.Utilization, vm.Start, vm.Memory = recorded.Utilization(group.Utilization.Repeat), vm.Start.Add(recorded.Start), cmp.Or(vm.Memory, recorded.Size.Memory)
	if !group.Cores.Given() {
		vm.Cores = cmp.Or(recorded.Size.Cores, vm.Cores)
	}
	if !group.MIPS.Given() {
		vm.MIPS = cmp.Or(recorded.MIPS, vm.MIPS)
	}
}

func (d draws) utilization(u *spec.Utilization) func(i int, start engine.Time) workloads.Utilization {
	if u == nil {
		return nil
	}
	mean, deviation := d.of("utilization/mean", u.Mean.Distribution), d.of("utilization/deviation", u.Deviation.Or(0))
	return func(i int, start engine.Time) workloads.Utilization {
		w := workloads.Wander{Mean: mean(i), Deviation: deviation(i), Correlation: u.Correlation, Step: u.Step}
		if u.Tide != nil {
			w.Period, w.Ratio = u.Tide.Period, u.Tide.Ratio
		}
		return w.Utilization(d.stream("utilization", i), start)
	}
}

func migrationOf(m *spec.Migration) *cluster.Migration {
	if m == nil {
		return nil
	}
	rules := &cluster.Migration{Bandwidth: float64(m.Bandwidth), Copies: m.Copies, Slowdown: m.Slowdown, IgnoresMemory: !m.CheckMemory}
	if m.Admission != "" {
		rules.Admission = new(admissionOf(m.Admission))
	}
	return rules
}

func admissionOf(word string) cluster.Admission {
	if word == "demand" {
		return cluster.ByDemand
	}
	return cluster.ByRating
}

// checkMigration warns of a study that would show nothing.
func (m *Model) checkMigration(inputs *Inputs) error {
	s := m.spec
	if !s.Migrates() {
		return nil
	} else if !s.Virtual() {
		return errors.New("migration and consolidation need [[hosts]] and [[vms]]")
	}
	on := m.platform(Run{Seed: m.Seed()})
	if s.Migration.Bandwidth == 0 && slices.ContainsFunc(on.Hosts, func(h cluster.Host) bool { return h.Bandwidth == 0 }) ||
		slices.ContainsFunc(on.VMs, func(vm cluster.VM) bool { return vm.Memory == 0 }) {
		inputs.Warn("some VMs would migrate in no time; give them memory, and the network or [migration] a bandwidth")
	}
	if document.Get(s.Policies, "consolidation") != nil && !s.Sleeps() && m.metered() {
		inputs.Warn(`no host sleeps, so emptying one saves little; give the hosts sleep = { after = "1 min" }`)
	}
	return nil
}
