package cluster

import (
	"context"
	"iter"
	"math/rand/v2"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A View lets a scheduler see the cluster and give commands, during a call of Schedule.
// A slice that it returns must not be changed, and is valid until the next query of the same kind.
type View struct {
	cluster  *Cluster
	hasShare []bool // by machine; all false except during isLegalDivision
	// nextToOverload is where StartRegardless next looks for a machine, if none has room.
	nextToOverload MachineID

	// These are reused, so that they allocate nothing.
	trial        Trial
	reallocation Reallocation
}

func (v *View) tasks() *taskLedger            { return &v.cluster.executor.tasks }
func (v *View) machine(id MachineID) *machine { return v.cluster.fleet.machines[id] }

// Now is the current time.
func (v *View) Now() engine.Time { return v.cluster.run.now() }

// Stream gives a random stream of the run's seed, from its start.
func (v *View) Stream(name string) *rand.Rand {
	return v.cluster.run.engine.Stream("scheduler/" + name)
}

// Context is done when the run is no longer wanted. A long search should then call Fail with its error.
func (v *View) Context() context.Context { return v.cluster.run.engine.Context() }

// Arrived lists the tasks that have begun to wait, in order: on arrival or, in a workflow, when their last parent
// completed. A task that no machine could ever hold has been rejected, and is not listed.
func (v *View) Arrived() []TaskID { return v.cluster.scheduling.arrived }

// Finished lists the tasks that have completed.
func (v *View) Finished() []TaskID { return v.cluster.scheduling.finished }

// Interrupted lists the tasks that were running or queued on a machine whose host failed.
// Each is also in Arrived again, or in Dropped.
func (v *View) Interrupted() []TaskID { return v.cluster.scheduling.interrupted }

// Dropped lists the tasks that have ended without completing: those given to Reject, those with no retry left,
// and all that depended on them.
func (v *View) Dropped() []TaskID { return v.cluster.scheduling.dropped }

// Changed lists the machines that were created, booted, paused, resumed, moved or released, that failed, or whose
// speed was set. It also lists those on which standing load began or ended.
func (v *View) Changed() []MachineID { return v.cluster.scheduling.changed }

// Task describes a task. Its Length is the truth, which a real scheduler would not know. That would know its Estimate.
func (v *View) Task(id TaskID) workloads.Task { return *v.tasks().peek(id) }

// Need is the task's own field of that name, and takes less time than Task does.
func (v *View) Need(id TaskID) workloads.Resources {
	t, _ := v.tasks().asStored(id)
	return t.Need
}

// Deadline is when a task should have completed, or engine.Horizon if it has no deadline.
func (v *View) Deadline(id TaskID) engine.Time {
	if deadlineOf := v.cluster.scheduling.deadlines; deadlineOf != nil {
		return deadlineOf(&v.tasks().at(id).Task)
	}
	return engine.Horizon
}

// Hopeless reports whether the machines that could have held a waiting task have gone for good.
func (v *View) Hopeless(id TaskID) bool {
	return v.cluster.fleet.shortageOf(id, &v.tasks().at(id).Task) != ""
}

// FitsOnOne reports whether some one machine, present or to come, could hold need.
func (v *View) FitsOnOne(need workloads.Resources) bool {
	return v.cluster.fleet.sizes.HoldsOnOne(need)
}

// Machines is the number of machines, including those that are released or yet to start.
func (v *View) Machines() int { return len(v.cluster.fleet.machines) }

// Size is the most that a task queued on a machine may need. It is zero if the machine takes no tasks.
func (v *View) Size(id MachineID) workloads.Resources {
	// An open machine always accepts tasks. Testing that first spares a look at the lifecycle, which is seldom cached.
	if m := v.machine(id); m.open || m.life.accepts() {
		return m.size
	}
	return workloads.Resources{}
}

// Room is the most that a task started on a machine now may need. It is zero unless the machine is open.
// A time-shared machine always has room for as many cores as it has.
func (v *View) Room(id MachineID) workloads.Resources {
	if m := v.machine(id); m.open {
		return m.room()
	}
	return workloads.Resources{}
}

// Open reports whether a machine may start tasks now: it is up, and neither paused, released nor a service.
func (v *View) Open(id MachineID) bool { return v.machine(id).open }

// Free is what a machine's running tasks leave. The free cores of a time-shared machine may be negative.
func (v *View) Free(id MachineID) workloads.Resources { return v.machine(id).free }

// MIPS is the rated speed of each of a machine's cores.
func (v *View) MIPS(id MachineID) float64 { return v.machine(id).mips }

// Sharing says how a machine shares its cores.
func (v *View) Sharing(id MachineID) Sharing { return v.machine(id).sharing }

// Speed is the MIPS of each of a machine's cores now or, if it is standing still, when it runs again.
func (v *View) Speed(id MachineID) float64 {
	m := v.machine(id)
	if m.speed > 0 {
		return m.speed
	}
	return m.coreSpeed()
}

// Duration is how long a length would take on a machine at its Speed, if nothing competed.
func (v *View) Duration(length float64, id MachineID) engine.Time {
	return duration(length, v.Speed(id))
}

// WithRoom yields the machines that could start need now: first those with enough idle cores, in order,
// then the other time-shared ones, least crowded first. Give no command inside the loop.
func (v *View) WithRoom(need workloads.Resources) iter.Seq[MachineID] {
	return func(yield func(MachineID) bool) { v.cluster.executor.index.eachWithRoom(need, yield) }
}

// Place finds where a task could start now. It prefers one machine with enough idle cores: the first VM,
// or the host that the Placer picks. Otherwise it follows the order of WithRoom, and divides a task that spans.
// It keeps to what the task asks of GPUs.
func (v *View) Place(id TaskID) (shares []Share, ok bool) {
	index := &v.cluster.executor.index
	shares, ok = index.place(id, &v.tasks().at(id).Task, index.placer)
	if !ok {
		v.cluster.scheduling.unplaced = id
	}
	return shares, ok
}

// WholeCores is how many whole cores a task that spans machines could take now, memory aside.
func (v *View) WholeCores() workloads.Cores {
	index := &v.cluster.executor.index
	index.currentIdle()
	return index.countWholeCores()
}
