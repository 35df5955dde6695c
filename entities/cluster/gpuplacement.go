package cluster

import (
	"cmp"
	"slices"

	"github.com/virga/virga/entities/cluster/internal/fit"
	"github.com/virga/virga/workloads"
)

// This file finds machines for the tasks that ask for GPUs.

// gpuRoom is a machine's entry in the index of GPUs. That index has a machine's GPUs in the field CPU, and its cores
// in the field Memory.
func (x *machineIndex) gpuRoom(m *machine) fit.Amount {
	if !m.open {
		return fit.NoRoom()
	}
	return fit.Amount{CPU: int64(x.fleet.gpus.machines[m.id].room()), Memory: int64(m.room().Cores)}
}

// currentGPURooms must follow currentIdle.
func (x *machineIndex) currentGPURooms() *fit.Index {
	if x.gpuRooms == nil {
		machines := x.fleet.machines
		x.gpuRooms = fit.NewIndex(len(machines), func(id int) fit.Amount { return x.gpuRoom(machines[id]) }, nil)
	}
	return x.gpuRooms
}

// eachWithGPUs yields the open machines, in order, that have room for so many GPUs and cores.
// It must follow currentIdle.
func (x *machineIndex) eachWithGPUs(gpus workloads.GPUs, cores workloads.Cores, yield func(*machine) bool) {
	rooms, machines := x.currentGPURooms(), x.fleet.machines
	query := fit.Query{Need: fit.Amount{CPU: int64(gpus), Memory: int64(cores)}}
	id, ok := rooms.First(0, query)
	for ok && yield(machines[id]) {
		id, ok = rooms.First(id+1, query)
	}
}

// placeWithGPUs is place for a task that asks for GPUs. It must follow currentIdle.
func (x *machineIndex) placeWithGPUs(id TaskID, t *workloads.Task, s *gpuShape, placer Placer) ([]Share, bool) {
	if on, ok := x.oneMachineWithGPUs(id, t, s, placer); ok {
		return x.undivided(t, on), true
	}
	switch s.Gang {
	case workloads.Pooled:
		return x.pool(s)
	case workloads.Consolidated:
		return x.consolidate(x.fleet.gpus.current(s))
	}
	return nil, false
}

// oneMachineWithGPUs lets the placer choose among the machines with the GPUs and enough idle cores. Failing those, it
// takes the first time-shared machine with the GPUs.
func (x *machineIndex) oneMachineWithGPUs(
	id TaskID, t *workloads.Task, s *gpuShape, placer Placer,
) (on MachineID, ok bool) {
	first, firstCrowded := noMachine, noMachine
	x.eachWithGPUs(s.GPUs, t.Need.Cores, func(m *machine) (goOn bool) {
		switch {
		case !x.takesWhole(id, s, m):
		case m.free.Covers(t.Need):
			first = m.id
		case firstCrowded == noMachine:
			firstCrowded = m.id
		}
		return first == noMachine
	})
	if first == noMachine {
		return firstCrowded, firstCrowded != noMachine
	}
	if placer == nil {
		return first, true
	}
	r := &x.gpuRequest
	if r.accept == nil {
		r.accept = func(host int) bool { return x.takesWhole(r.task, r.shape, x.fleet.machines[host]) }
	}
	x.fillRequest(r, id, t)
	r.shape = s
	r.first = int(first)
	host, ok := r.ask(placer, x.run)
	return MachineID(host), ok
}

func (x *machineIndex) takesWhole(id TaskID, s *gpuShape, m *machine) bool {
	return x.fleet.gpus.fitNow(s, m) == s.resources.Cores && x.rules.allows(id, m.id)
}

// listOffers fills shares with all that each machine could take of a gang, in the order of the machines.
func (x *machineIndex) listOffers(s *gpuShape) (total workloads.Cores) {
	x.shares = x.shares[:0]
	x.eachWithGPUs(workloads.GPU, s.coresPerGPU, func(m *machine) (goOn bool) {
		if cores := x.fleet.gpus.fitNow(s, m); cores > 0 {
			x.shares = append(x.shares, Share{Machine: m.id, Cores: cores})
			total += cores
		}
		return true
	})
	return total
}

// pool gives a gang the machines that can take the most of it, so that it is spread no more than it must be.
func (x *machineIndex) pool(s *gpuShape) (shares []Share, ok bool) {
	missing := s.resources.Cores
	if x.listOffers(s) < missing {
		return nil, false
	}
	slices.SortStableFunc(x.shares, func(a, b Share) int { return cmp.Compare(b.Cores, a.Cores) })
	// If one machine could take it all, then the placer has declined that machine.
	if x.shares[0].Cores == missing {
		return nil, false
	}
	for i := range x.shares {
		x.shares[i].Cores = min(x.shares[i].Cores, missing)
		missing -= x.shares[i].Cores
		if missing == 0 {
			x.shares = x.shares[:i+1]
			break
		}
	}
	return x.shares, true
}

// consolidate gives each of a gang's pieces, from the largest on, the machine that it fills best.
// Ties go to the earlier machine.
func (x *machineIndex) consolidate(s *gpuShape) (shares []Share, ok bool) {
	if len(s.pieces) < 2 || x.listOffers(s) < s.resources.Cores {
		return nil, false
	}
	for i, piece := range s.pieces {
		offers := x.shares[i:]
		best := -1
		for j, offer := range offers {
			if offer.Cores >= piece && (best < 0 || offer.Cores < offers[best].Cores) {
				best = j
			}
		}
		if best < 0 {
			return nil, false
		}
		chosen := Share{Machine: offers[best].Machine, Cores: piece}
		copy(offers[1:], offers[:best])
		offers[0] = chosen
	}
	return x.shares[:len(s.pieces)], true
}

// hostsGPUsOf reports whether a host has the devices for a VM, beside those that other VMs have taken.
func (h *host) hostsGPUsOf(vm *VM) bool {
	return h.GPUs != nil && h.GPUs.Type == vm.GPUs.Type && h.reservedGPUs+vm.GPUs.Count <= h.GPUs.Count
}
