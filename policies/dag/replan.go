package dag

import (
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// Planning anew and catching up each take a pass over the whole plan.
// So they wait until one in this many of the machines, or of the planned tasks, has changed.
const repairOneIn = 8

// tasksToPlan returns the new tasks, after any that must be planned again because the run has left the plan.
// Parents come first.
func (s *scheduler) tasksToPlan(v *cluster.View, lostMachines []cluster.MachineID) []cluster.TaskID {
	tasks := s.newTasks(v)
	if s.machineChanges > 0 && repairOneIn*s.machineChanges >= s.machinesInPlan {
		s.machineChanges = 0
		return slices.Concat(v.Interrupted(), s.withdrawAll(v), tasks)
	}
	tasks = slices.Concat(s.withdrawStranded(v, lostMachines), tasks)
	if len(tasks) > 0 && s.deviations > s.liveTasks/repairOneIn {
		tasks = append(s.catchUp(v), tasks...)
	}
	return tasks
}

// withdrawStranded takes out of the plan the tasks that were interrupted or whose machine is lost, and all the tasks
// that depend on them. It returns them, parents first.
func (s *scheduler) withdrawStranded(v *cluster.View, lostMachines []cluster.MachineID) []cluster.TaskID {
	stranded := s.onlyUnplanned(slices.Clone(v.Interrupted()))
	withdraw := func(id cluster.TaskID) {
		task := &s.tasks[id]
		if task.stage != queued {
			return
		}
		s.dequeue(task)
		task.stage = unplanned
		s.deviations++
		stranded = append(stranded, id)
	}
	for _, id := range lostMachines {
		queue := s.machines[id].queue
		for queue != nil && queue.Len() > 0 {
			first, _ := queue.Min()
			withdraw(first.task)
		}
	}
	// The list grows during this loop, and so the loop reaches every descendant.
	for i := 0; i < len(stranded); i++ {
		for _, child := range s.tasks[stranded[i]].children {
			withdraw(child)
		}
	}
	slices.SortFunc(stranded, func(a, b cluster.TaskID) int { return s.tasks[a].run.compare(s.tasks[b].run) })
	return stranded
}

// withdrawAll takes every task that has not started out of the plan, and returns them, parents first.
func (s *scheduler) withdrawAll(v *cluster.View) []cluster.TaskID {
	s.plannedEnd = v.Now()
	var withdrawn []cluster.TaskID
	for _, run := range s.clearQueues(v) {
		s.tasks[run.task].stage = unplanned
		s.liveTasks--
		withdrawn = append(withdrawn, run.task)
	}
	return withdrawn
}

// catchUp moves the rest of the plan to where the run has got to. It keeps each task's machine, and the order.
// It takes out, and returns, the tasks whose machine can no longer run them, and all the tasks that depend on those.
func (s *scheduler) catchUp(v *cluster.View) []cluster.TaskID {
	var withdrawn []cluster.TaskID
	for _, run := range s.clearQueues(v) {
		if !s.requeue(v, run.task) {
			s.tasks[run.task].stage = unplanned
			s.liveTasks--
			withdrawn = append(withdrawn, run.task)
		}
	}
	return withdrawn
}

// clearQueues empties every machine's queue, and leaves only the running tasks in the calendars.
// It returns what was queued, in order. The caller must queue each of those tasks again, or withdraw it.
func (s *scheduler) clearQueues(v *cluster.View) []plannedRun {
	s.deviations = 0
	for _, id := range s.toClear.TakeAll() {
		state := s.machines[id]
		if state.queue == nil {
			continue
		}
		s.noteStale(id)
		state.queue.Clear(true)
		expectNothing(v, id)
		state.calendar.reset(v.Now(), v.Size(id))
		state.usable = state.usable && v.Size(id).Cores > 0
	}
	onAnyMachine := func(cluster.MachineID) bool { return true }
	s.plannedEnd = max(s.plannedEnd, s.rebookRunning(v.Now(), onAnyMachine))

	var runs []plannedRun
	for id := range s.tasks {
		if s.tasks[id].stage == queued {
			runs = append(runs, s.tasks[id].run)
		}
	}
	slices.SortFunc(runs, plannedRun.compare)
	return runs
}

// rebookRunning books the rest of each running task on the machines whose calendars have just been reset.
// It returns the latest finish that it booked, or 0.
func (s *scheduler) rebookRunning(now engine.Time, wasReset func(cluster.MachineID) bool) (lastFinish engine.Time) {
	for id := range s.tasks {
		task := &s.tasks[id]
		if task.stage == running && task.run.finish > now && wasReset(task.machine) {
			s.book(task, now)
			lastFinish = max(lastFinish, task.run.finish)
		}
	}
	return lastFinish
}

// requeue queues a task again on its machine, at the earliest time that keeps the order there.
// It returns false if the machine can no longer run the task, or if a parent has been withdrawn.
func (s *scheduler) requeue(v *cluster.View, id cluster.TaskID) bool {
	task := &s.tasks[id]
	description := v.Task(id)
	runTime := runTimeOn(v, &description, v.Runtimes(description), task.machine)
	if runTime == never {
		return false
	}
	booked := &s.machines[task.machine].calendar
	destination := machine{id: task.machine, address: v.Address(task.machine)}
	ready := max(v.Now(), booked.lastStart())
	for in := range v.Inputs(id) {
		if !in.Done && s.tasks[in.Parent].stage == unplanned {
			return false
		}
		data := s.describeInput(v, in, task.assignedAt)
		ready = max(ready, data.arrivalAt(&destination))
	}
	start := booked.earliestStart(ready, runTime, task.need)
	s.enqueue(id, start, start.Add(runTime))
	return true
}
