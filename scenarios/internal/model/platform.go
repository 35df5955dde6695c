package model

import (
	"cmp"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/policies"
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
	taken    map[*trace.Trace]int // VMs, by the groups so far
	largest  workloads.Resources  // of the machines that run tasks

	hostCounts, vmCounts []int    // by group
	tariffs              []tariff // by machine; nil if none has a price
	perMI, perByte       float64  // mean seconds, if there are workflows
	trade                *trade   // once it runs, if there is a market
	sharing              *sharing // once it runs, if the hosts are a swarm
}

// A tariff is a price for an hour.
type tariff struct {
	price float64
	byUse bool // of all the machine's cores; otherwise of its lifetime
}

func (s *site) machines() int { return cmp.Or(len(s.VMs), len(s.Hosts)) }

func (s *site) machine(i int) *cluster.Hardware {
	if len(s.VMs) > 0 {
		return &s.VMs[i].Hardware
	}
	return &s.Hosts[i].Hardware
}

func (s *site) machineCounts() []int {
	if len(s.VMs) > 0 {
		return s.vmCounts
	}
	return s.hostCounts
}

// machineGroups gives those that run tasks.
func (m *Model) machineGroups() []spec.Group {
	hosts, vms := m.spec.Groups()
	if len(vms) > 0 {
		return vms
	}
	return hosts
}

// Width is what a learner's network may depend on: the most machines that may run tasks or, for an uploader, the peers in its rounds.
func (m *Model) Width(slot policies.Slot) int {
	if slot == policies.UploadSlot {
		return m.school().Peers
	}
	return m.mostMachines()
}

func (m *Model) mostMachines() int {
	hosts, vms := m.mostCounts()
	return cmp.Or(sum(vms), sum(hosts))
}

type release struct {
	at engine.Time
	vm cluster.MachineID
}

// mostCounts gives the size of each group of hosts and of VMs, at its largest.
func (m *Model) mostCounts() (hosts, vms []int) {
	for i, h := range m.spec.Hosts {
		hosts = append(hosts, cmp.Or(h.Count.Most, len(m.machines[i].Sizes), 1))
	}
	_, groups := m.spec.Groups()
	for i, g := range groups {
		vms = append(vms, cmp.Or(g.Count.Most, m.tracedVMs(i), 1))
	}
	return hosts, vms
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

func treeOf(n *spec.Network) network.Tree {
	return network.Tree{RackSize: n.RackSize, RackBandwidth: float64(n.RackBandwidth), CoreBandwidth: float64(n.CoreBandwidth), Latency: n.Latency}
}

func (m *Model) platform(run Run) *site {
	s, n := &site{taken: map[*trace.Trace]int{}}, &m.spec.Network
	s.hostCounts, s.vmCounts = m.mostCounts()
	s.Hosts, s.VMs = make([]cluster.Host, 0, sum(s.hostCounts)), make([]cluster.VM, 0, sum(s.vmCounts))
	s.Network = cluster.Network{Contention: n.Contention, Tree: treeOf(n)}
	hostGroups, vmGroups := m.spec.Groups()
	priced := slices.ContainsFunc(m.machineGroups(), func(g spec.Group) bool { return g.Price.Given() })
	open := func(kind, name string, g spec.Group, count *int, runsTasks bool) draws {
		d := draws{run.Seed, kind + "/" + name + "/"}
		if g.CountVaries() {
			*count = d.count("count", g.Count, run.Replication)
		}
		if priced && runsTasks {
			price := d.of("price", g.Price.Or(0))
			for i := range *count {
				s.tariffs = append(s.tariffs, tariff{price(i), g.Billing == "use"})
			}
		}
		return d
	}
	for g, name := range spec.Names(hostGroups) {
		d := open("hosts", name, hostGroups[g], &s.hostCounts[g], len(vmGroups) == 0)
		s.addHosts(&m.spec.Hosts[g], s.hostCounts[g], d, d.hardware(&hostGroups[g], n), m.machines[g])
	}
	if len(vmGroups) > 0 {
		s.largest = workloads.Resources{}
	}
	for g, name := range spec.Names(vmGroups) {
		d := open("vms", name, vmGroups[g], &s.vmCounts[g], true)
		s.addVMs(&m.spec.VMs[g], s.vmCounts[g], d, d.hardware(&vmGroups[g], n), m.services[g])
	}
	if s.largest.Cores == 0 { // a market without hosts
		s.largest.Cores = FullCores * workloads.Core
	}
	if s.largest.Memory = cmp.Or(s.largest.Memory, FullMemory); m.linked() {
		s.measureCosts()
	}
	return s
}

func (s *site) cost(c *cluster.Cluster) (total float64) {
	for id, t := range s.tariffs {
		u := c.Usage(cluster.MachineID(id))
		hours := float64(u.Billed) / float64(engine.Hour)
		if t.byUse {
			hours *= u.Busy
		}
		total += hours * t.price
	}
	return total
}
