package federation

import (
	"sort"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// This file describes the machines of all the sites. It answers for a machine that does not exist as a cluster does.

// siteOf finds the site of a machine, or gives nil if there is no such machine.
// Machines and hosts are numbered through all the sites in order.
func (f *Federation) siteOf(id cluster.MachineID) *site {
	if id < 0 || int(id) >= f.Machines() {
		return nil
	}
	following := sort.Search(len(f.sites), func(i int) bool { return f.sites[i].firstMachine > id })
	return &f.sites[following-1]
}

// GPUs describes a machine's devices.
func (f *Federation) GPUs(id cluster.MachineID) cluster.GPUState {
	s := f.siteOf(id)
	if s == nil {
		return cluster.GPUState{}
	}
	return s.cluster.GPUs(id - s.firstMachine)
}

// Fragmentation measures a machine's free GPUs.
func (f *Federation) Fragmentation(id cluster.MachineID, tasks *workloads.Mix) workloads.Fragmentation {
	s := f.siteOf(id)
	if s == nil {
		return workloads.Fragmentation{}
	}
	return s.cluster.Fragmentation(id-s.firstMachine, tasks)
}

// Usage describes a machine after the run.
func (f *Federation) Usage(id cluster.MachineID) cluster.Usage {
	s := f.siteOf(id)
	if s == nil {
		return cluster.Usage{Host: -1}
	}
	usage := s.cluster.Usage(id - s.firstMachine)
	if usage.Host >= 0 {
		usage.Host += s.firstHost
	}
	return usage
}

// Machines is the number of machines in all the sites.
func (f *Federation) Machines() int {
	last := &f.sites[len(f.sites)-1]
	if last.cluster == nil {
		return int(last.firstMachine)
	}
	return int(last.firstMachine) + last.cluster.Machines()
}
