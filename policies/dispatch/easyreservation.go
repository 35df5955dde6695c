package dispatch

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/internal/machineset"
	"github.com/virga/virga/workloads"
)

// An easyReservation is EASY's reservation for the first task in the queue. It names no machine. Instead it counts how
// many of that task's cores will fit on all the machines together at the reserved time, and it allows no start that
// would take that count below the task's need.
type easyReservation struct {
	running       runningTasks
	anyTimeShared bool // It is true if any machine is time-shared.

	valid bool // It is false if the fields below must be computed again.
	id    cluster.TaskID
	task  workloads.Task
	start engine.Time // the reserved time, which the literature calls the shadow time
	room  futureRoom  // what each machine will have free at the reserved time
	// counted holds every machine that has added to spareCores.
	counted machineset.Set

	// spareCores is how many of the task's cores will fit at the reserved time, minus the cores that it needs.
	spareCores workloads.Cores
	// spareWholeCores is the most whole cores that other tasks could hold past the reserved time.
	// It only speeds up the search of the backlog.
	spareWholeCores workloads.Cores
	// machinesClosed counts the starts by which the rules of a cell have come to forbid a machine to the task.
	machinesClosed int
}

// reserve finds the earliest time at which a task will fit, if every running task ends when it is expected to.
func (r *easyReservation) reserve(v *cluster.View, id cluster.TaskID) {
	r.room.reset(v)
	r.counted.Clear()
	r.valid = true
	r.id = id
	r.task = v.Task(id)
	r.start = v.Now()
	r.spareCores = coresThatFitNow(v, &r.task) - r.task.Need.Cores
	r.spareWholeCores = v.WholeCores() - r.task.Need.Cores.Whole()
	r.running.byEnd.Ascend(func(next expectedEnd) bool {
		if r.spareCores >= 0 && next.end > r.start {
			return false
		}
		r.start = max(r.start, next.end)
		ending := v.Task(next.id)
		for _, share := range r.running.runs[next.id].shares {
			before := r.room.on(v, share.Machine)
			r.room.free(share.Machine, ending.Part(share.Cores))
			r.updateSpare(v, share.Machine, before, r.room.on(v, share.Machine))
		}
		return true
	})
	if r.spareCores < 0 {
		// The task waits for a machine that is yet to come, so nothing on the present machines can delay it.
		r.start = engine.Horizon
	}
	if r.anyTimeShared {
		// Tasks use up no cores of a time-shared machine, so whole cores set no limit.
		r.spareWholeCores = infiniteCores
	}
}

// updateSpare follows a change in the room that one machine will have at the reserved time.
func (r *easyReservation) updateSpare(v *cluster.View, machine cluster.MachineID, before, after workloads.Resources) {
	if gained := r.coresGained(v, machine, before, after); gained != 0 {
		r.spareCores += gained
		r.counted.Add(machine)
	}
	r.spareWholeCores += after.Cores.Whole() - before.Cores.Whole()
}

// coresGained returns how many more of the task's cores fit on a machine after a change in its room.
// A machine that the task's rules forbid now counts as forbidden at the reserved time too.
func (r *easyReservation) coresGained(
	v *cluster.View, machine cluster.MachineID, before, after workloads.Resources,
) workloads.Cores {
	gained := r.task.Fit(after) - r.task.Fit(before)
	if gained != 0 && !v.Allows(r.id, machine) {
		return 0
	}
	return gained
}

// roomIfHeld returns the room that a machine will have at the reserved time, before and after need is taken from it.
func (r *easyReservation) roomIfHeld(
	v *cluster.View, machine cluster.MachineID, need workloads.Resources,
) (before, after workloads.Resources) {
	if v.Sharing(machine) == cluster.TimeShared {
		need.Cores = 0
	}
	before = r.room.on(v, machine)
	return before, before.Minus(need)
}

// coresLost returns how many fewer of the task's cores would fit if need were held on a machine past the reserved time.
func (r *easyReservation) coresLost(
	v *cluster.View, machine cluster.MachineID, need workloads.Resources,
) workloads.Cores {
	before, after := r.roomIfHeld(v, machine, need)
	return -r.coresGained(v, machine, before, after)
}

// allows reports whether another task may run on the given machines from now until end.
func (r *easyReservation) allows(v *cluster.View, other *workloads.Task, shares []cluster.Share, end engine.Time) bool {
	if end <= r.start {
		return true
	}
	spare := r.spareCores
	for _, share := range shares {
		spare -= r.coresLost(v, share.Machine, other.Part(share.Cores))
	}
	return spare >= 0
}

// startTask starts a task that is expected to run until end, and keeps the reservation's counts right.
func (r *easyReservation) startTask(v *cluster.View, id cluster.TaskID, shares []cluster.Share, end engine.Time) {
	if r.valid {
		task := v.Task(id)
		for _, share := range shares {
			if end <= r.start {
				r.room.free(share.Machine, task.Part(share.Cores))
			} else {
				before, after := r.roomIfHeld(v, share.Machine, task.Part(share.Cores))
				r.updateSpare(v, share.Machine, before, after)
			}
		}
	}
	// The rules bind only the tasks that run on one machine.
	machine := shares[0].Machine
	wasAllowed := r.valid && v.Allows(r.id, machine)
	r.running.start(v, id, shares, end)
	if wasAllowed && !v.Allows(r.id, machine) {
		r.machinesClosed++
	}
}

// endTask forgets a task that has ended, and returns where it ran.
func (r *easyReservation) endTask(v *cluster.View, id cluster.TaskID) []cluster.Share {
	run := r.running.remove(id)
	if !r.valid {
		return run.shares
	}
	task := v.Task(id)
	for _, share := range run.shares {
		if run.end <= r.start {
			// What the task held is now part of the machine's present room, and must not be counted twice.
			r.room.undoFree(share.Machine, task.Part(share.Cores))
		}
		if run.end != v.Now() || run.end > r.start {
			r.noteChange(v, share.Machine)
		} else if !r.task.Spans && !r.counted.Has(share.Machine) && r.willFitOn(v, share.Machine) {
			// The room is as expected, but the rules of a cell no longer forbid the machine.
			r.valid = false
		}
	}
	return run.shares
}

// noteChange follows a change on a machine that the reservation did not expect. Finding the reserved time again can
// mean a look at every running task. That is not needed if the task could use the machine neither before nor after.
func (r *easyReservation) noteChange(v *cluster.View, machine cluster.MachineID) {
	if !r.valid {
		return
	}
	if r.task.Spans || r.counted.Has(machine) || !r.room.knows(machine) || r.willFitOn(v, machine) {
		r.valid = false
	}
	r.spareWholeCores = infiniteCores // The count is out of date, and this value rules nothing out.
}

// willFitOn reports whether the task could use a machine at the reserved time.
func (r *easyReservation) willFitOn(v *cluster.View, machine cluster.MachineID) bool {
	return r.task.Fit(r.room.on(v, machine)) > 0 && v.Allows(r.id, machine)
}
