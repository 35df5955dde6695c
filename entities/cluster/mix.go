package cluster

import (
	"sync"

	"github.com/virga/virga/workloads"
)

// mixToPlace gives the function behind Request.Mix. It counts nothing until it is first called.
func mixToPlace(config *Config) func() *workloads.Mix {
	vms := config.VMs
	switch {
	case config.hasVMs():
		return sync.OnceValue(func() *workloads.Mix { return mixOfVMs(vms) })
	case config.Mix != nil:
		return sync.OnceValue(config.Mix)
	}
	return func() *workloads.Mix { return nil }
}

func mixOfVMs(vms []VM) *workloads.Mix {
	return workloads.NewMix(func(yield func(workloads.Cores, workloads.GPUNeed) bool) {
		for i := range vms {
			if !yield(vms[i].Cores, vms[i].GPUs.need()) {
				return
			}
		}
	})
}

// Mix gives the common classes of all that is to be placed: the workload's tasks, or the cluster's own VMs.
// That includes those which have yet to come, so a placer that asks should say so. It is nil if they are not known.
func (r *Request) Mix() *workloads.Mix { return r.fleet.mix() }

// Fragmentation measures a machine's free GPUs, as they are now or, after the run, as they were when it ended.
// It is zero for a machine that could start no task, such as one that is down or does not exist.
func (c *Cluster) Fragmentation(id MachineID, tasks *workloads.Mix) workloads.Fragmentation {
	if !c.fleet.has(id) || !c.fleet.machines[id].open {
		return workloads.Fragmentation{}
	}
	m, gpus := c.fleet.machines[id], c.fleet.gpusOf(id)
	return tasks.Fragmentation(m.room().Cores, gpus.Type, gpus.Free)
}
