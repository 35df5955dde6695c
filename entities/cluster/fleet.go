package cluster

import (
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster/internal/fit"
	"github.com/virga/virga/workloads"
)

// A fleet lists the machines and the hosts. A host is either the carrier of some VMs or, in a cluster without VMs,
// a machine itself. The methods here hide that difference.
type fleet struct {
	hasVMs   bool
	machines []*machine
	hosts    []host     // nil unless they carry VMs
	sizes    fit.Sizes  // of the machines that run tasks, now or later
	gpus     *gpuLedger // nil unless some machine or task has GPUs
	awaited  awaitedMachines
	tariffs  []Tariff // by machine; those beyond its end are free
	mix      func() *workloads.Mix
}

// has reports whether an id, which may come from a policy, names a machine.
func (f *fleet) has(id MachineID) bool { return uint(id) < uint(len(f.machines)) }

func (f *fleet) hostCount() int {
	if f.hasVMs {
		return len(f.hosts)
	}
	return len(f.machines)
}

// machinesOn lists a host's machines. The list stays the same if VMs then come or go.
func (f *fleet) machinesOn(host int) []*machine {
	if f.hasVMs {
		return slices.Clone(f.hosts[host].vms)
	}
	return f.machines[host : host+1 : host+1]
}

// meterOf gives nil for a host with no power curve.
func (f *fleet) meterOf(host int) *meter {
	if f.hasVMs {
		return f.hosts[host].meter
	}
	return f.machines[host].meter
}

// sleeperOf gives nil for a host with no sleep rule.
func (f *fleet) sleeperOf(host int) *sleeper {
	if f.hasVMs {
		return f.hosts[host].sleeper
	}
	return f.machines[host].life.sleeper
}

func (f *fleet) hardwareOf(host int) *Hardware {
	if f.hasVMs {
		return &f.hosts[host].Hardware
	}
	return &f.machines[host].life.spec.Hardware
}

// isReleased reports whether a host is off for good, which can happen only to a host that is a machine.
func (f *fleet) isReleased(host int) bool { return !f.hasVMs && !f.machines[host].life.exists() }

func (f *fleet) powerModelOf(host int) fit.PowerModel {
	hardware := f.hardwareOf(host)
	model := fit.PowerModel{Curve: fit.Curve(hardware.Power), CPU: int64(hardware.Cores)}
	if f.hasVMs {
		model.CPU = f.hosts[host].reservable().CPU
	}
	if s := f.sleeperOf(host); s != nil && hardware.Power != nil {
		model.SleepSaving = max(0, hardware.Power[0]-s.Watts)
	}
	return model
}

// meters yields every meter: first those of the hosts that carry VMs, and then those of the machines.
func (f *fleet) meters(yield func(*meter) bool) {
	for i := range f.hosts {
		if hostMeter := f.hosts[i].meter; hostMeter != nil && !yield(hostMeter) {
			return
		}
	}
	for _, m := range f.machines {
		if m.ownsMeter() && !yield(m.meter) {
			return
		}
	}
}

// allCanRun reports whether every machine among the shares is able to run tasks now.
func (f *fleet) allCanRun(shares []Share) bool {
	return !slices.ContainsFunc(shares, func(s Share) bool { return f.machines[s.Machine].speed == 0 })
}

// allAwakeAt is when the hosts of all the shares would be awake, if they were wanted now.
func (f *fleet) allAwakeAt(shares []Share, now engine.Time) (at engine.Time) {
	for _, share := range shares {
		at = max(at, f.machines[share.Machine].life.sleeper.awakeAt(now))
	}
	return at
}

// shortageOf says why a task that has arrived could never run, or is empty if it could.
func (f *fleet) shortageOf(id TaskID, t *workloads.Task) string {
	if shape := f.gpus.shapeAt(id); shape != nil {
		return f.gpus.current(shape).shortage
	}
	return f.sizes.Shortage(t)
}
