package platform

import (
	"cmp"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// Google does not publish the size of its largest machine, so this size is used wherever a scenario gives none.
const (
	FullCores  = 64
	FullMemory = 256 * workloads.GiB
)

// A Site is the machines of one run, with every varying value drawn.
// In a scenario with [[sites]], the run has one for all the machines together, whose Parts are those of each site.
type Site struct {
	cluster.Platform
	HostCounts, VMCounts Counts
	Releases             []Release
	// Largest has the most cores and the most memory of any machine that runs tasks.
	Largest workloads.Resources
	// Parts has the machines of each part, if the platform joins several.
	Parts []*Site

	defaultBandwidth float64
	meanCosts        *MeanCosts
	shuffledTo       []int // nil unless the hosts are shuffled
}

// Draw draws the machines of an instance.
func (p *Platform) Draw(instance draws.Instance) *Site {
	if p.parts != nil {
		return p.drawParts(instance)
	}
	s := &Site{HostCounts: p.MostHosts(), VMCounts: p.MostVMs(), defaultBandwidth: float64(p.Network.Bandwidth)}
	s.Hosts = make([]cluster.Host, 0, s.HostCounts.Total())
	s.VMs = make([]cluster.VM, 0, s.VMCounts.Total())
	s.Network = cluster.Network{Contention: p.Network.Contention, Tree: p.Network.Tree()}
	s.Network.Tolerance = p.Network.Tolerance
	s.Network.SendFilesOnce = p.Network.SendFilesOnce

	for i, name := range p.HostGroups().Names() {
		group, streams := &p.Hosts[i], instance.Streams("hosts/"+name+"/")
		if group.countVaries() {
			s.HostCounts[i] = streams.Count("count", group.Count, instance.Replication)
		}
		recorded := p.recordedHosts[i]
		if p.drawsRecordedHosts {
			recorded.Sizes = drawMachines(recorded.Sizes, s.HostCounts[i], streams)
		}
		s.addHosts(&p.Keys, group, s.HostCounts[i], streams, recorded)
	}
	if p.adjustHost != nil {
		for i := range s.Hosts {
			p.adjustHost(&s.Hosts[i])
		}
	}
	if len(p.VMs) > 0 {
		s.Largest = workloads.Resources{} // Tasks run on the VMs, so the sizes of the hosts do not count.
	}
	recorded := map[*trace.Trace]*recordedVMs{}
	for i, name := range p.VMGroups().Names() {
		group, streams := &p.VMs[i], instance.Streams("vms/"+name+"/")
		if group.countVaries() {
			s.VMCounts[i] = streams.Count("count", group.Count, instance.Replication)
		}
		t := p.vmTraces[i]
		if t != nil && recorded[t] == nil {
			recorded[t] = &recordedVMs{all: t.VMs}
		}
		s.addVMs(group, s.VMCounts[i], streams, recorded[t], p.gpusOf(&group.Group, p.metersVMs()))
	}
	s.Largest.Cores = cmp.Or(s.Largest.Cores, FullCores*workloads.Core)
	s.Largest.Memory = cmp.Or(s.Largest.Memory, FullMemory)
	if groups := p.MachineGroups(); groups.Priced() {
		s.addTariffs(groups, instance)
	}
	if p.shufflesHosts {
		s.shuffleHosts(instance)
	}
	return s
}

func (s *Site) noteSize(cores workloads.Cores, memory workloads.Bytes) {
	s.Largest = s.Largest.Max(workloads.Resources{Cores: cores, Memory: memory})
}

// hardwareOf returns a function that draws the hardware of each machine in a group.
func (s *Site) hardwareOf(group *Group, streams draws.Streams) func(machine int) cluster.Hardware {
	drawCores := streams.Of("cores", group.Cores.Or(float64(max(1, coresPerGPU*group.GPUs))))
	drawMIPS := streams.Of("mips", group.MIPS.Or(1000))
	drawMemory := streams.Of("memory", group.Memory.Distribution)
	drawBandwidth := streams.Of("bandwidth", group.Bandwidth.Distribution)
	drawCurve := drawPower(group.Power, streams)
	// A distribution can give values that no machine could have, so each is kept within the limits of its key.
	return func(machine int) cluster.Hardware {
		hardware := cluster.Hardware{
			Cores:     workloads.CoresOf(drawCores(machine)),
			MIPS:      max(1e-3, min(drawMIPS(machine), 1e12)),
			Power:     drawCurve(machine),
			Bandwidth: s.defaultBandwidth,
		}
		if group.Memory.Given() {
			hardware.Memory = workloads.Bytes(max(1, min(drawMemory(machine), float64(workloads.MaxBytes))))
		}
		if group.Bandwidth.Given() {
			hardware.Bandwidth = max(1e-3, drawBandwidth(machine))
		}
		if group.Sharing == "time" {
			hardware.Sharing = cluster.TimeShared
		}
		return hardware
	}
}

func (s *Site) cores() (ofHosts, ofVMs float64) {
	for i := range s.Hosts {
		ofHosts += s.Hosts[i].Cores.Float()
	}
	for i := range s.VMs {
		ofVMs += s.VMs[i].Cores.Float()
	}
	return ofHosts, ofVMs
}

// Machines is the number of machines that run tasks. They are the VMs if there are any, and otherwise the hosts.
func (s *Site) Machines() int { return cmp.Or(len(s.VMs), len(s.Hosts)) }

// Machine gives the hardware of a machine that runs tasks.
func (s *Site) Machine(i int) *cluster.Hardware {
	if len(s.VMs) > 0 {
		return &s.VMs[i].Hardware
	}
	return &s.Hosts[i].Hardware
}

// MachineCounts gives the size of each group of machines that run tasks.
func (s *Site) MachineCounts() Counts {
	if len(s.VMs) > 0 {
		return s.VMCounts
	}
	return s.HostCounts
}

// MeanCosts are the mean times of computing and of sending data, over the machines that run tasks.
type MeanCosts struct {
	SecondsPerMI   float64
	SecondsPerByte float64
}

// MeanCosts goes by each machine's own speed and bandwidth, and ignores racks.
func (s *Site) MeanCosts() MeanCosts {
	if s.meanCosts != nil {
		return *s.meanCosts
	}
	var costs MeanCosts
	var tree network.Tree
	var addresses []network.Address
	for i := range s.Machines() {
		machine := s.Machine(i)
		costs.SecondsPerMI += 1 / machine.MIPS / float64(s.Machines())
		addresses = append(addresses, tree.Address(tree.AddHost(machine.Bandwidth, machine.Bandwidth)))
	}
	if len(addresses) == 1 {
		// A transfer needs two ends, so a lone machine is taken to send to another like it.
		addresses = append(addresses, addresses[0])
	}
	costs.SecondsPerByte, _ = network.MeanTransfer(addresses)
	s.meanCosts = &costs
	return costs
}
