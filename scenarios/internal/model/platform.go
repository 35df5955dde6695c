package model

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// Google does not publish the size of its largest machine, so this stands in wherever a scenario gives none.
const (
	FullCores  = 64
	FullMemory = 256 * workloads.GiB
)

// A site is a platform with every varying value drawn.
type site struct {
	cluster.Platform
	releases []release
	largest  workloads.Resources // of the machines that run tasks
}

type release struct {
	at engine.Time
	vm cluster.MachineID
}

func (m *Model) readMachines(inputs *Inputs) error {
	hosts, _ := m.spec.Groups()
	m.machines = make([][]trace.Machine, len(hosts))
	for i, name := range spec.Names(hosts) {
		if paths := m.spec.Hosts[i].Trace; paths != nil {
			t, err := inputs.Trace(paths, trace.Options{MachinesOnly: true})
			if err == nil && len(t.Machines) == 0 {
				err = fmt.Errorf("%s has no machines; give Borg's machine_events, or the folder that holds them", paths[0])
			}
			if err != nil {
				return document.At("hosts."+name+".trace", err)
			}
			m.machines[i] = t.Machines
		}
	}
	return nil
}

// counts gives the size of each group of hosts and of VMs.
func (m *Model) counts() (hosts, vms []int) {
	for i, h := range m.spec.Hosts {
		hosts = append(hosts, cmp.Or(h.Count, len(m.machines[i]), 1))
	}
	for _, v := range m.spec.VMs {
		vms = append(vms, cmp.Or(v.Count, 1))
	}
	return hosts, vms
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

func (m *Model) platform(seed uint64) *site {
	hostCounts, vmCounts := m.counts()
	hostGroups, vmGroups := m.spec.Groups()
	s := &site{Platform: cluster.Platform{Hosts: make([]cluster.Host, 0, sum(hostCounts)), VMs: make([]cluster.VM, 0, sum(vmCounts))}}
	for g, name := range spec.Names(hostGroups) {
		s.addHosts(&m.spec.Hosts[g], hostCounts[g], m.machines[g], draws{seed, "hosts/" + name + "/"})
	}
	if len(vmGroups) > 0 {
		s.largest = workloads.Resources{}
	}
	for g, name := range spec.Names(vmGroups) {
		s.addVMs(&m.spec.VMs[g], vmCounts[g], draws{seed, "vms/" + name + "/"})
	}
	s.largest.Memory = cmp.Or(s.largest.Memory, FullMemory)
	return s
}

func (s *site) addHosts(group *spec.Hosts, count int, recorded []trace.Machine, d draws) {
	hardware := d.hardware(&group.Group)
	for i := range count {
		h := hardware(i)
		if recorded != nil && !group.Cores.Given() {
			h.Cores = FullCores * workloads.Core
		}
		if recorded != nil {
			h.Memory = cmp.Or(h.Memory, FullMemory)
		}
		s.largest = s.largest.Max(workloads.Resources{Cores: h.Cores, Memory: h.Memory})
		if recorded != nil {
			// Evenly spaced picks keep the mix of sizes when the count is not the trace's.
			machine := recorded[int64(i)*int64(len(recorded))/int64(count)]
			size := workloads.Scale{Full: workloads.Resources{Cores: h.Cores, Memory: h.Memory}}.Fraction(machine.CPU, machine.Memory)
			h.Cores, h.Memory = size.Cores, size.Memory
		}
		s.Hosts = append(s.Hosts, cluster.Host{Hardware: h, Overcommit: group.Overcommit})
	}
}

func (s *site) addVMs(group *spec.VMs, count int, d draws) {
	hardware := d.hardware(&group.Group)
	start, boot, lifetime := d.of("start", group.Start.Or(0)), d.of("boot", group.Boot.Or(0)), d.of("lifetime", group.Lifetime.Distribution)
	for i := range count {
		vm := cluster.VM{Hardware: hardware(i), Start: engine.Seconds(start(i)), Boot: engine.Seconds(boot(i))}
		if group.Lifetime.Given() {
			s.releases = append(s.releases, release{vm.Start.Add(engine.Seconds(lifetime(i))), cluster.MachineID(len(s.VMs))})
		}
		s.largest = s.largest.Max(workloads.Resources{Cores: vm.Cores, Memory: vm.Memory})
		s.VMs = append(s.VMs, vm)
	}
}

// draws gives each attribute of a group a random stream of its own.
type draws struct {
	seed   uint64
	prefix string
}

func (d draws) of(attribute string, distribution workloads.Distribution) func(i int) float64 {
	var r *rand.Rand
	if distribution != nil {
		r = engine.Stream(d.seed, d.prefix+attribute)
	}
	return func(i int) float64 { return distribution(r, i) }
}

func (d draws) hardware(g *spec.Group) func(i int) cluster.Hardware {
	cores, mips, memory := d.of("cores", g.Cores.Or(1)), d.of("mips", g.MIPS.Or(1000)), d.of("memory", g.Memory.Distribution)
	power := d.power(g.Power)
	return func(i int) cluster.Hardware {
		h := cluster.Hardware{Cores: workloads.CoresOf(cores(i)), MIPS: max(1e-3, min(mips(i), 1e12)), Power: power(i)}
		if g.Memory.Given() {
			h.Memory = workloads.Bytes(max(1, min(memory(i), float64(workloads.MaxBytes))))
		}
		if g.Sharing == "time" {
			h.Sharing = cluster.TimeShared
		}
		return h
	}
}

func (d draws) power(p *spec.Power) func(i int) cluster.Power {
	var shared cluster.Power
	switch {
	case p == nil:
	case p.Table != nil:
		for _, watts := range p.Table {
			shared = append(shared, float64(watts))
		}
	case p.Idle.Constant != nil && p.Peak.Constant != nil:
		shared = cluster.Power{*p.Idle.Constant, *p.Peak.Constant}
	default:
		idle, peak := d.of("idle", p.Idle.Distribution), d.of("peak", p.Peak.Distribution)
		return func(i int) cluster.Power {
			least := idle(i)
			return cluster.Power{least, max(least, peak(i))}
		}
	}
	return func(int) cluster.Power { return shared }
}
