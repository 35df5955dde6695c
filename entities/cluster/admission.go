package cluster

import (
	"cmp"
	"math"

	"github.com/virga/virga/entities/cluster/internal/fit"
)

// Admission says what a host counts against its MIPS when it is asked to take a VM.
type Admission uint8

const (
	// ByRating counts all that each VM could use.
	ByRating Admission = iota
	// ByDemand counts what each VM wants now. A core that later proves too slow caps the VM.
	ByDemand
)

const milli = 1000

// milliMIPS makes reservations whole numbers, so that they add up without drift.
func milliMIPS(mips float64) int64 { return int64(min(math.Floor(mips*milli+1e-6), 1<<61)) }

func (h *Hardware) limits() fit.Limits {
	return fit.Limits{Cores: int64(h.Cores), CoreSpeed: milliMIPS(h.MIPS)}
}

// reservation is what a VM takes of its host, by its rating.
func (vm *VM) reservation() fit.Amount {
	return fit.Amount{CPU: milliMIPS(vm.totalMIPS()), Memory: int64(vm.Memory)}
}

// query asks for a host that could take the VM by its rating.
func (vm *VM) query() fit.Query { return fit.Query{Need: vm.reservation(), Limits: vm.limits()} }

// reservable is what the VMs on a host may take in all.
func (h *Host) reservable() fit.Amount {
	return fit.Amount{CPU: milliMIPS(h.totalMIPS() * cmp.Or(h.Overcommit, 1)), Memory: int64(h.size().Memory)}
}

// An admissionIndex indexes the hosts' room under one set of rules: those for new VMs, or those for VMs that migrate.
type admissionIndex struct {
	index *fit.Index
	hosts []host

	admission     *Admission // nil leaves it to each host
	ignoresMemory bool
	anyByDemand   bool // some host admits by demand
	allByDemand   bool

	stale   []int  // hosts whose room may have changed since the last request
	isStale []bool // by host
	closed  []bool // by host; a consolidator closes hosts for one round
}

func newAdmissionIndex(hosts []host, admission *Admission, ignoresMemory bool) *admissionIndex {
	a := &admissionIndex{
		hosts: hosts, admission: admission, ignoresMemory: ignoresMemory, allByDemand: true,
		isStale: make([]bool, len(hosts)), closed: make([]bool, len(hosts)),
	}
	for i := range hosts {
		if a.byDemand(i) {
			a.anyByDemand = true
		} else {
			a.allByDemand = false
		}
	}
	a.index = fit.NewIndex(len(hosts), a.room, func(i int) fit.Limits { return hosts[i].limits() })
	return a
}

func (a *admissionIndex) byDemand(host int) bool {
	if a.admission != nil {
		return *a.admission == ByDemand
	}
	return a.hosts[host].Admission == ByDemand
}

func (a *admissionIndex) room(host int) fit.Amount {
	h := &a.hosts[host]
	if h.down || a.closed[host] {
		return fit.NoRoom()
	}
	taken := h.reserved
	if a.byDemand(host) {
		// Any VM takes at least one unit, so that a host with idle VMs does not look empty.
		taken.CPU = max(h.uncapped, min(taken.CPU, 1))
	}
	room := h.reservable().Minus(taken)
	if a.ignoresMemory {
		room.Memory = int64(unlimitedMemory)
	}
	return room
}

// touch notes that a host's room may have changed. It does nothing on a nil index.
func (a *admissionIndex) touch(host int) {
	if a != nil && !a.isStale[host] {
		a.isStale[host] = true
		a.stale = append(a.stale, host)
	}
}

func (a *admissionIndex) setClosed(host int, closed bool) {
	a.closed[host] = closed
	a.touch(host)
}

// request asks for a host for a VM that wants so many thousandths of a MIPS now.
func (a *admissionIndex) request(f *fleet, vm *VM, wanted int64) Request {
	for _, host := range a.stale {
		a.isStale[host] = false
		a.index.Set(host, a.room(host))
	}
	a.stale = a.stale[:0]

	byRating := vm.query()
	r := Request{fleet: f, index: a.index, query: byRating, cpuUnit: milli}
	if a.anyByDemand {
		r.query.Need.CPU = wanted
		r.query.Limits.CoreSpeed = int64(float64(wanted) / vm.Cores.Float())
	}
	if isMixed := a.anyByDemand && !a.allByDemand; isMixed || vm.GPUs != nil {
		r.accept = func(host int) bool {
			hasGPUs := vm.GPUs == nil || a.hosts[host].hostsGPUsOf(vm)
			return hasGPUs && (a.byDemand(host) || a.index.Fits(host, byRating))
		}
	}
	return r
}

// hasRoom reports whether some host would take a VM that wants so many thousandths of a MIPS now.
// It is false on a nil index, which a cluster has if no host carries VMs.
func (a *admissionIndex) hasRoom(f *fleet, vm *VM, wanted int64) bool {
	if a == nil {
		return false
	}
	request := a.request(f, vm, wanted)
	_, ok := request.FirstFit()
	return ok
}
