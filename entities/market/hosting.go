package market

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// Hosting is the Provider that makes each winner a VM on a cluster's hosts, for its duration.
type Hosting struct {
	Cluster *cluster.Cluster // whose Config has Leases

	Cores, Memory []float64 // what a unit of each resource gives the VM, in cores and in bytes
	MIPS          float64   // of each core
	Boot          engine.Time
	Utilization   float64 // the share of its MIPS that it keeps busy; with 0 it runs the cluster's tasks instead

	// Began and Ended, if set, are told when a winner's time begins, and when its VM has gone.
	Began, Ended func(bid int32)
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

// Limit counts what the working hosts have not promised.
func (h *Hosting) Limit(capacity []workloads.Quantity) {
	const rounding = 1e-3 // of reservations
	mips, memory := h.Cluster.Vacant()
	for r, offered := range capacity {
		for _, kind := range [][2]float64{{mips, h.Cores[r] * h.MIPS}, {memory, h.Memory[r]}} {
			if units := kind[0] / kind[1]; kind[1] > 0 && units+rounding < offered.Float() {
				capacity[r] = min(capacity[r], workloads.QuantityOf(units+1e-6))
			}
		}
	}
}

// Watch follows the room on the hosts.
func (h *Hosting) Watch(grown func()) { h.Cluster.WatchRoom(grown) }

// Provide asks the cluster's placer for a host.
func (h *Hosting) Provide(b *workloads.Bid, ended func()) bool {
	id, lease := b.ID, cluster.Lease{VM: h.vm(b), Term: b.Duration}
	if h.Utilization > 0 {
		lease.Utilization = workloads.Steady(h.Utilization)
	}
	tell := func(listener func(int32)) {
		if listener != nil {
			listener(id)
		}
	}
	lease.Began = func() { tell(h.Began) }
	lease.Ended = func() {
		tell(h.Ended)
		ended()
	}
	return h.Cluster.Lease(lease)
}
