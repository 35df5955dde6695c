package cluster

import (
	"cmp"

	"github.com/virga/virga/workloads"
)

// A Capacity sums up the machines that can take tasks now, or as soon as they have booted or an autoscaler wants them.
type Capacity struct {
	Cores workloads.Cores
	MIPS  float64 // of all those cores, as rated
	// Memory is in bytes. It sets no limit while Unlimited, the number of machines with unlimited memory, is above 0.
	Memory    float64
	Unlimited int

	GPUs    workloads.GPUs
	GPUMIPS float64 // sums, over the devices, the MIPS at which a task runs on each
}

// WatchCapacity has a function called with the cluster's capacity: now, and whenever that changes.
// The function must not change the cluster.
func (c *Cluster) WatchCapacity(watch func(Capacity)) {
	w := &capacityWatch{watch: func(Capacity) {}}
	for _, m := range c.fleet.machines {
		w.follow(m)
	}
	w.watch = watch
	watch(w.capacity)
	c.executor.capacity = w
}

type capacityWatch struct {
	watch    func(Capacity)
	capacity Capacity
	counted  []bool // by machine
}

// follow takes note of a change in a machine's lifecycle. It may be called on nil.
func (w *capacityWatch) follow(m *machine) {
	if w == nil {
		return
	}
	l := m.life
	canRun := l.status == booting || l.status == up || l.status == standby
	counts := canRun && l.service == nil && !l.paused && !l.withdrawn
	w.counted = extendTo(w.counted, int(m.id)+1)
	if w.counted[m.id] == counts {
		return
	}
	w.counted[m.id] = counts
	sign := 1
	if !counts {
		sign = -1
	}
	c := &w.capacity
	c.Cores += workloads.Cores(sign) * m.size.Cores
	c.MIPS += float64(sign) * l.spec.totalMIPS()
	c.Memory += float64(sign) * float64(l.spec.Memory)
	if gpus := l.spec.GPUs; gpus != nil {
		c.GPUs += workloads.GPUs(sign) * gpus.amount()
		c.GPUMIPS += float64(sign*gpus.Count) * cmp.Or(gpus.Speed, 1) * m.mips
	}
	if l.spec.Memory == 0 {
		c.Unlimited += sign
	}
	w.watch(*c)
}
