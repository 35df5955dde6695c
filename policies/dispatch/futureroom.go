package dispatch

import (
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/internal/machineset"
	"github.com/virga/virga/workloads"
)

// futureRoom says how much room each machine would have if some of the running tasks were gone.
// EASY uses it for the tasks that will have ended by some time, and Priority for the tasks that it might preempt.
type futureRoom struct {
	freed   []workloads.Resources // what those tasks hold, by machine
	touched machineset.Set        // the machines whose entries reset must clear
}

// reset counts every running task as present again.
func (f *futureRoom) reset(v *cluster.View) {
	for _, machine := range f.touched.Members() {
		f.freed[machine] = workloads.Resources{}
	}
	f.touched.Clear()
	f.freed = extendTo(f.freed, v.Machines()-1)
}

// knows reports whether a machine existed at the last reset.
func (f *futureRoom) knows(machine cluster.MachineID) bool { return int(machine) < len(f.freed) }

// free counts what a running task holds on a machine as free.
func (f *futureRoom) free(machine cluster.MachineID, held workloads.Resources) {
	f.freed[machine] = f.freed[machine].Plus(held)
	f.touched.Add(machine)
}

// undoFree takes back an earlier call of free.
func (f *futureRoom) undoFree(machine cluster.MachineID, held workloads.Resources) {
	f.freed[machine] = f.freed[machine].Minus(held)
}

// on returns the room that a machine would have.
func (f *futureRoom) on(v *cluster.View, machine cluster.MachineID) workloads.Resources {
	return v.Room(machine).Plus(f.freed[machine]).Min(v.Size(machine))
}

// coresThatFitNow counts how many cores of a task fit on all the machines together, for a task that could not be
// placed. If the task needs a single machine, none of its cores fit.
func coresThatFitNow(v *cluster.View, task *workloads.Task) workloads.Cores {
	if !task.Spans {
		return 0
	}
	if task.Need.Memory == 0 {
		return v.WholeCores()
	}
	var cores workloads.Cores
	for machine := range v.WithRoom(task.Part(workloads.Core)) {
		cores += task.Fit(v.Room(machine))
	}
	return cores
}
