package dag

import (
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/engine/segtree"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/internal/machineset"
	"github.com/virga/virga/workloads"
)

// A machineIndex lasts from plan to plan, so that a plan costs only the machines that have changed since the last one
// and those that its search cannot rule out. Its lists are by MachineID, and include the unusable machines.
type machineIndex struct {
	machines []machine
	entries  []indexEntry
	openings segtree.Tree[opening]

	// stale holds the machines whose entries must be renewed before the next plan.
	stale machineset.Set
	// onHost lists the usable machines of each host, where sharing a host makes transfers faster.
	onHost map[int][]cluster.MachineID

	usableMachines, fullMachines int
	// addressChanges counts how often the addresses of the usable machines have changed.
	addressChanges int
}

type indexEntry struct {
	usable bool
	full   bool // The machine takes tasks, but has no room now.
}

// renewIndex brings the index up to date, and with it the records of the machines.
func (s *scheduler) renewIndex(v *cluster.View) {
	x := &s.indexed.machineIndex
	x.grow(len(s.machines))
	if len(s.spanned) > 0 {
		// A job that spans machines starts by itself, and the view does not list those machines as changed.
		for id := range s.machines {
			x.stale.Add(cluster.MachineID(id))
		}
	}
	for _, id := range x.stale.TakeAll() {
		state := s.machines[id]
		available := availableAt(v, id)
		if available == never {
			state.usable = false
		} else {
			s.prepareMachine(v, id)
		}
		x.renew(v, id, state, available)
	}
	if x.fullMachines > 0 {
		// A forecast depends on when forecasts were last asked for. Asking in each plan, as a planner that lists all
		// the machines does, keeps it the same whichever machines the search then looks at.
		v.Forecast(workloads.Task{})
	}
	s.machinesInPlan = x.usableMachines
}

// grow adds stale entries for the machines that are new.
func (x *machineIndex) grow(machines int) {
	for id := len(x.machines); id < machines; id++ {
		x.machines = append(x.machines, machine{id: cluster.MachineID(id)})
		x.entries = append(x.entries, indexEntry{})
		x.stale.Add(cluster.MachineID(id))
	}
	if size := segtree.Size(machines); size > len(x.openings) {
		larger := make(segtree.Tree[opening], size)
		copy(larger.Items(), x.openings.Items())
		larger.Build(joinOpenings)
		x.openings = larger
	}
}

// renew copies the record of one machine into the index.
func (x *machineIndex) renew(v *cluster.View, id cluster.MachineID, state *machineState, available engine.Time) {
	entry, m := &x.entries[id], &x.machines[id]
	takesTasks := v.Size(id).Cores > 0
	if takesTasks && (!state.usable || !v.Open(id)) {
		x.stale.Add(id) // The forecast of such a machine may change without notice.
	}
	if entry.full {
		x.fullMachines--
	}
	entry.full = takesTasks && v.Room(id).Cores == 0
	if entry.full {
		x.fullMachines++
	}

	if address := v.Address(id); entry.usable != state.usable || address != m.address {
		x.unlist(id)
		m.address = address
		if state.usable {
			x.list(id)
		}
		x.addressChanges++
	}
	m.size = state.size
	m.booked = &state.calendar
	var o opening
	if state.usable {
		o = opening{size: m.size, pace: paceAt(v.MIPS(id))}.with(m.booked)
		if entry.full && hasFirmForecast(v, id, state) {
			o.busyUntil = available - roundingError
		}
	}
	x.openings.Set(int(id), o, joinOpenings)
}

// hasFirmForecast reports whether a full machine's forecast cannot become earlier until the machine is stale again.
// That is so if the machine cannot speed up, and has so few tasks that the view renews its forecast at each change.
func hasFirmForecast(v *cluster.View, id cluster.MachineID, state *machineState) bool {
	const fewTasks = 8
	return v.Open(id) && v.Speed(id) == v.MIPS(id) && state.idleCores == 0 && state.runningTasks <= fewTasks
}

// list counts a machine as usable, at its address.
func (x *machineIndex) list(id cluster.MachineID) {
	x.entries[id].usable = true
	x.usableMachines++
	if host, matters := x.machines[id].address.Host(); matters {
		x.onHost[host] = append(x.onHost[host], id)
	}
}

// unlist takes back list. It does nothing for a machine that is not listed.
func (x *machineIndex) unlist(id cluster.MachineID) {
	if !x.entries[id].usable {
		return
	}
	x.entries[id].usable = false
	x.usableMachines--
	if host, matters := x.machines[id].address.Host(); matters {
		x.onHost[host] = slices.DeleteFunc(x.onHost[host], func(other cluster.MachineID) bool { return other == id })
	}
}

// holds reports whether some usable machine is large enough for a need.
func (x *machineIndex) holds(need workloads.Resources) bool {
	return x.openings.First(0, func(node int) bool { return x.openings[node].mayHold(need) }) >= 0
}
