package cluster

import (
	"iter"

	"github.com/virga/virga/workloads"
)

// This file holds what policies and observers can see of GPUs.

// A GPUState describes the devices of a machine or a host. It is zero for one without any.
type GPUState struct {
	GPUs
	// Free has the free share of each device. It must not be changed, and is valid until the cluster next changes.
	// For a host that carries VMs it is nil, since a VM takes whole devices.
	Free []workloads.GPUs
	// TotalFree is the sum of those shares, and Idle counts the devices that are wholly free.
	TotalFree workloads.GPUs
	Idle      int
}

func (f *fleet) gpusOf(id MachineID) GPUState {
	if f.gpus == nil || f.gpus.machines[id].spec == nil {
		return GPUState{}
	}
	own := &f.gpus.machines[id]
	return GPUState{GPUs: *own.spec, Free: own.free, TotalFree: own.total, Idle: own.idle}
}

func (f *fleet) gpuNeedOf(id TaskID) workloads.GPUNeed {
	if shape := f.gpus.shapeAt(id); shape != nil {
		return shape.GPUNeed
	}
	return workloads.GPUNeed{}
}

// GPUs describes a machine's devices as they are now or, after the run, as they were when it ended.
// A machine that does not exist has none.
func (c *Cluster) GPUs(id MachineID) GPUState {
	if !c.fleet.has(id) {
		return GPUState{}
	}
	return c.fleet.gpusOf(id)
}

// HasGPUs reports whether any machine or task of the cluster may have GPUs.
func (v *View) HasGPUs() bool { return v.cluster.fleet.gpus != nil }

// GPUs describes a machine's devices. Room, Size and WithRoom say nothing of those.
func (v *View) GPUs(id MachineID) GPUState { return v.cluster.fleet.gpusOf(id) }

// GPUNeed is what a task asks of GPUs. A gang is divided by shares of its cores, and each device has equally many.
func (v *View) GPUNeed(id TaskID) workloads.GPUNeed { return v.cluster.fleet.gpuNeedOf(id) }

// ShareOfGPUs gives the GPUs that go with one share of a task.
func (v *View) ShareOfGPUs(id TaskID, share Share) workloads.GPUs {
	if shape := v.cluster.fleet.gpus.shapeAt(id); shape != nil {
		return shape.gpusWith(share.Cores)
	}
	return 0
}

// FitsNow gives how many of a task's cores a machine could take now, with the memory and the GPUs that go with them.
// That is all or none, unless the task may span machines.
func (v *View) FitsNow(id TaskID, on MachineID) workloads.Cores {
	gpus := v.cluster.fleet.gpus
	if shape := gpus.shapeAt(id); shape != nil && v.Open(on) {
		return gpus.fitNow(shape, v.machine(on))
	}
	return v.tasks().at(id).Fit(v.Room(on))
}

// FitsIfEmpty is FitsNow for a task that is to wait in the machine's queue.
func (v *View) FitsIfEmpty(id TaskID, on MachineID) workloads.Cores {
	size := v.Size(on)
	if gpus := v.cluster.fleet.gpus; gpus != nil && size.Cores > 0 && gpus.shapeAt(id) != nil {
		return gpus.fitIfEmpty(gpus.shapeAt(id), v.machine(on))
	}
	t, _ := v.tasks().asStored(id)
	return t.Fit(size)
}

// Stretch is how many times as long a task would run on some machines as Duration says, for the type of their GPUs and
// for being spread. It is 1 for a task without GPUs.
func (v *View) Stretch(id TaskID, on ...Share) float64 {
	gpus := v.cluster.fleet.gpus
	if shape := gpus.shapeAt(id); shape != nil {
		return gpus.stretchOn(shape, on)
	}
	return 1
}

// GPUNeed is what the task or the VM asks of GPUs.
func (r *Request) GPUNeed() workloads.GPUNeed {
	if r.vm == nil {
		return r.fleet.gpuNeedOf(r.task)
	}
	return r.vm.life.spec.GPUs.need()
}

// GPUs describes a host's devices as they are now.
func (r *Request) GPUs(host int) GPUState {
	if !r.fleet.hasVMs {
		return r.fleet.gpusOf(MachineID(host))
	}
	h := &r.fleet.hosts[host]
	if h.GPUs == nil {
		return GPUState{}
	}
	idle := h.GPUs.Count - h.reservedGPUs
	return GPUState{GPUs: *h.GPUs, TotalFree: workloads.GPUs(idle) * workloads.GPU, Idle: idle}
}

// HeldGPUs yields what each task or VM on a host holds of its GPUs, in no particular order.
func (r *Request) HeldGPUs(host int) iter.Seq[workloads.GPUs] {
	return func(yield func(workloads.GPUs) bool) {
		if r.fleet.hasVMs {
			for _, vm := range r.fleet.hosts[host].vms {
				if gpus := vm.life.spec.GPUs; gpus != nil && !yield(gpus.amount()) {
					return
				}
			}
		} else if gpus := r.fleet.gpus; gpus != nil {
			for _, id := range gpus.machines[host].holders {
				if !yield(gpus.byTask[id].gpus) {
					return
				}
			}
		}
	}
}

// UseDevice picks the device for a task that asks for a fraction, should it start on that host.
// Otherwise the task takes the fullest device that fits.
func (r *Request) UseDevice(host, device int) {
	need := r.GPUNeed().GPUs
	var free []workloads.GPUs
	if r.Fits(host) {
		free = r.GPUs(host).Free
	}
	if !need.IsFraction() || device < 0 || device >= len(free) || free[device] < need {
		r.view.cluster.run.refuse("placement", "chose device %d of host %d, which does not fit,", device, host)
		return
	}
	r.fleet.gpus.byTask[r.task].picked = pickedDevice{isPicked: true, machine: MachineID(host), device: int32(device)}
}
