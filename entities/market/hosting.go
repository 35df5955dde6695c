package market

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// Hosting is the Provider that makes each winner a VM on a cluster's hosts, with one task that lasts for its duration.
type Hosting struct {
	Cluster *cluster.Cluster // whose Config has Leases

	Cores, Memory []float64 // what a unit of each resource gives the VM, in cores and in bytes
	MIPS          float64   // of each core
	Boot          engine.Time
	Utilization   float64 // the share of its cores that the task keeps busy
}

func (h *Hosting) vm(b *workloads.Bid) cluster.VM {
	var cores, memory float64
	for r, q := range b.Bundle {
		cores, memory = cores+q.Float()*h.Cores[r], memory+q.Float()*h.Memory[r]
	}
	return cluster.VM{Boot: h.Boot, Hardware: cluster.Hardware{
		Cores: workloads.CoresOf(cores), MIPS: h.MIPS, Memory: workloads.Bytes(min(memory, float64(workloads.MaxBytes))),
	}}
}

// Ever reports whether some host is large enough.
func (h *Hosting) Ever(b *workloads.Bid) bool { return h.Cluster.CouldHost(h.vm(b)) }

// Now reports whether some host has room.
func (h *Hosting) Now(b *workloads.Bid) bool { return h.Cluster.HasRoom(h.vm(b)) }

// Provide asks the cluster's placer for a host.
func (h *Hosting) Provide(b *workloads.Bid, ended func()) bool {
	vm, length := h.vm(b), b.Duration.Seconds()*h.MIPS
	return h.Cluster.Lease(vm, workloads.Task{
		ID: b.ID, Length: length, Estimate: length, Need: workloads.Resources{Cores: workloads.CoresOf(vm.Cores.Float() * h.Utilization)},
	}, ended)
}
