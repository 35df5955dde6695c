package dag

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/google/btree"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/internal/machineset"
	"github.com/virga/virga/workloads"
)

// A planner makes a plan for a problem.
type planner func(context.Context, *problem, *rand.Rand) (plan, error)

// A scheduler asks a planner for plans, and carries them out. It keeps to their machines and to the order on each
// machine, and starts every task as soon as that allows. So the run equals the plan unless contention, noise or
// a change to a machine gets in the way.
type scheduler struct {
	Options
	planner planner
	random  *rand.Rand
	indexed *indexedHEFT // It is nil for a planner that needs every machine in every problem.

	machines []*machineState // by MachineID
	tasks    []taskState     // by TaskID

	// postponed holds the tasks that cannot be planned until a machine changes.
	postponed []cluster.TaskID
	// spanned has the machines of each job that is at the stage spanning.
	spanned map[cluster.TaskID][]cluster.MachineID
	// toCheck holds the machines on which a task may be able to start at the end of this call of Schedule.
	toCheck []cluster.MachineID
	// toClear holds the machines that have been booked or have changed since the last call of clearQueues.
	toClear machineset.Set

	sequence   int         // a counter that numbers the tasks as they are queued
	liveTasks  int         // the number of tasks that are queued or running
	plannedEnd engine.Time // the end of the plans, as they were made

	// These three decide when the plan is repaired; see tasksToPlan.
	deviations     int // tasks that have started or ended at another time than planned, since the last catchUp
	machineChanges int // machines that have come or failed since everything was last planned
	machinesInPlan int // the number of machines in the last plan
}

// A machineState is the scheduler's record of a machine.
type machineState struct {
	calendar calendar
	queue    *btree.BTreeG[plannedRun] // It is nil until the machine is first part of a problem.
	usable   bool                      // It says whether the machine could take tasks when a plan was last made.

	// idleCores is counted here because a time-shared machine would accept more tasks than it has cores,
	// and would slow them all.
	idleCores    workloads.Cores
	runningTasks int
	// size is kept to notice when the ID of a leased machine is used again, for a machine of another size.
	size workloads.Resources
}

// A taskState is the scheduler's record of a task.
type taskState struct {
	stage      stage
	run        plannedRun
	machine    cluster.MachineID
	need       workloads.Resources
	assignedAt engine.Time // when the task was given its machine, and so its data could set out
	number     int32       // the task's number in the problem, while it is being planned

	// children lists the tasks that were planned to follow this task.
	// The ID of a child that has been dropped may since have been given to another task.
	children []cluster.TaskID
}

// A stage says how far a task has come.
type stage uint8

const (
	untracked    stage = iota // The task is yet to arrive, or has ended.
	unplanned                 // The task has no slot, perhaps because no machine can take it or one of its ancestors.
	beingPlanned              // The task is in the problem that is being solved.
	queued                    // The task has a slot, and waits in its machine's queue.
	running
	spanning // The task is queued or running on several machines, outside the plan.
)

// A plannedRun is an entry of a machine's queue.
type plannedRun struct {
	start, finish engine.Time
	sequence      int
	task          cluster.TaskID
}

// compare orders the runs of all machines so that parents come first.
// That is why keeping to this order on each machine cannot deadlock.
func (a plannedRun) compare(b plannedRun) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.finish, b.finish), a.sequence-b.sequence)
}

func newScheduler(o Options, p planner) *scheduler {
	return &scheduler{Options: o, planner: p, spanned: map[cluster.TaskID][]cluster.MachineID{}}
}

// Report gives the makespan that was planned.
func (s *scheduler) Report() (map[string]float64, map[string][][2]float64) {
	return map[string]float64{"makespan_planned_s": s.plannedEnd.Seconds()}, nil
}

func (s *scheduler) Schedule(v *cluster.View) {
	if s.random == nil {
		s.random = v.Stream("plans")
	}
	for len(s.machines) < v.Machines() {
		s.machines = append(s.machines, new(machineState))
	}
	s.noteTaskChanges(v)
	lostMachines := s.noteMachineChanges(v)
	if err := s.plan(v, s.tasksToPlan(v, lostMachines)); err != nil {
		v.Fail(err)
		return
	}
	for _, id := range s.toCheck {
		s.startReadyTasks(v, id)
	}
	s.toCheck = s.toCheck[:0]
}

// noteTaskChanges takes in the tasks that have finished, been interrupted or dropped, or received their data.
func (s *scheduler) noteTaskChanges(v *cluster.View) {
	for _, id := range v.Finished() {
		task := &s.tasks[id]
		if task.stage == spanning {
			s.endSpanning(id, untracked)
			continue
		}
		s.endRun(task, untracked)
		if v.Now() < task.run.finish {
			s.deviations++
		}
		s.toCheck = append(s.toCheck, task.machine)
	}
	for _, id := range v.Interrupted() {
		if s.tasks[id].stage == spanning {
			s.endSpanning(id, unplanned)
		} else {
			s.endRun(&s.tasks[id], unplanned)
		}
	}
	s.forget(v.Dropped())
	for _, id := range v.Supplied() {
		s.toCheck = append(s.toCheck, s.tasks[id].machine)
	}
}

// endRun gives back the cores of a task that no longer runs, and moves the task to its next stage.
func (s *scheduler) endRun(task *taskState, next stage) {
	s.machines[task.machine].idleCores += task.need.Cores
	s.machines[task.machine].runningTasks--
	s.noteStale(task.machine)
	s.liveTasks--
	task.stage = next
}

// noteMachineChanges takes in the machines that have changed, and returns those that take no more tasks.
func (s *scheduler) noteMachineChanges(v *cluster.View) (lost []cluster.MachineID) {
	if len(v.Interrupted()) > 0 {
		s.machineChanges++ // A host has failed.
	}
	for _, id := range v.Changed() {
		state := s.machines[id]
		s.toClear.Add(id)
		s.noteStale(id)
		if state.queue != nil {
			s.toCheck = append(s.toCheck, id)
			s.deviations += state.queue.Len()
		}
		if v.Size(id).Cores == 0 {
			state.usable = false
			lost = append(lost, id)
			continue
		}
		becameUsable := !state.usable && availableAt(v, id) != never
		if becameUsable && s.liveTasks > 0 {
			s.machineChanges++
		}
	}
	return lost
}

// noteStale tells the index, if there is one, that a machine's room or its calendar has changed.
func (s *scheduler) noteStale(id cluster.MachineID) {
	if s.indexed != nil {
		s.indexed.stale.Add(id)
	}
}

// task returns the record of a task that may be new.
func (s *scheduler) task(id cluster.TaskID) *taskState {
	if missing := int(id) + 1 - len(s.tasks); missing > 0 {
		s.tasks = append(s.tasks, make([]taskState, missing)...)
	}
	return &s.tasks[id]
}

// forget removes tasks that have ended without running.
func (s *scheduler) forget(dropped []cluster.TaskID) {
	if len(dropped) == 0 {
		return
	}
	for _, id := range dropped {
		task := s.task(id)
		if task.stage == queued {
			s.dequeue(task)
		}
		task.stage = untracked
	}
	s.postponed = s.onlyUnplanned(s.postponed)
}

// onlyUnplanned filters a list of tasks in place.
func (s *scheduler) onlyUnplanned(tasks []cluster.TaskID) []cluster.TaskID {
	return slices.DeleteFunc(tasks, func(id cluster.TaskID) bool { return s.tasks[id].stage != unplanned })
}

// newTasks returns the tasks that have not been planned before, parents first.
// It includes the postponed tasks if a machine has changed.
func (s *scheduler) newTasks(v *cluster.View) []cluster.TaskID {
	var tasks []cluster.TaskID
	if len(v.Changed()) > 0 {
		tasks = s.postponed
		s.postponed = nil
	}
	for _, id := range slices.Concat(v.Arrived(), v.Announced()) {
		task := s.task(id)
		switch task.stage {
		case untracked:
			task.stage = unplanned
			tasks = append(tasks, id)
		case queued:
			// The task was planned when it was announced. It arrives now because its last parent has completed.
			s.toCheck = append(s.toCheck, task.machine)
		}
	}
	return tasks
}

// plan asks the planner to place some tasks, and queues them on their machines.
func (s *scheduler) plan(v *cluster.View, candidates []cluster.TaskID) error {
	if len(candidates) == 0 {
		return nil
	}
	makePlan := s.planByTable
	if s.prepareIndex(v, candidates) {
		makePlan = s.planByIndex
	}
	p, made, err := makePlan(v, candidates)
	if err != nil || p == nil {
		return err
	}
	if made.end == never {
		return errors.New("the plan would go past the limit of 146 years of simulated time; " +
			"check the lengths, data and speeds")
	}
	// The tasks are queued in order of time. The sort is stable so that parents stay ahead among equal times.
	slices.SortStableFunc(made.order, func(a, b int32) int {
		first, second := &made.slots[a], &made.slots[b]
		return cmp.Or(cmp.Compare(first.start, second.start), cmp.Compare(first.finish, second.finish))
	})
	for _, number := range made.order {
		id := p.ids[number]
		slot := made.slots[number]
		task := &s.tasks[id]
		task.machine = p.machines[slot.machine].id
		task.need = p.needs[number]
		task.assignedAt = v.Now()
		v.Assign(id, task.machine)
		s.enqueue(id, slot.start, slot.finish)
		s.liveTasks++
	}
	s.plannedEnd = max(s.plannedEnd, made.end)
	return nil
}

// enqueue books a task's run on its machine, and puts the task in that machine's queue.
func (s *scheduler) enqueue(id cluster.TaskID, start, finish engine.Time) {
	s.sequence++
	task := &s.tasks[id]
	task.run = plannedRun{start, finish, s.sequence, id}
	task.stage = queued
	s.book(task, start)
	s.machines[task.machine].queue.ReplaceOrInsert(task.run)
	s.toCheck = append(s.toCheck, task.machine)
}

// book takes a task's need in its machine's calendar, from a time until the task's finish.
func (s *scheduler) book(task *taskState, from engine.Time) {
	s.machines[task.machine].calendar.book(from, task.run.finish, task.need)
	s.toClear.Add(task.machine)
	s.noteStale(task.machine)
}

// dequeue takes a task that will not run as planned out of its machine's queue.
// Its time stays booked in the calendar until the next catchUp.
func (s *scheduler) dequeue(task *taskState) {
	s.machines[task.machine].queue.Delete(task.run)
	s.liveTasks--
	s.toCheck = append(s.toCheck, task.machine)
}

// startReadyTasks starts tasks from the front of a machine's queue until one must wait.
// It then tells the simulation when that task is planned to start, so that a sleeping host can wake in time.
func (s *scheduler) startReadyTasks(v *cluster.View, id cluster.MachineID) {
	state := s.machines[id]
	for next, ok := state.queue.Min(); ok; next, ok = state.queue.Min() {
		task := &s.tasks[next.task]
		canStart := v.Ready(next.task) && state.idleCores >= task.need.Cores && v.Room(id).Covers(task.need)
		if !canStart || !v.Allows(next.task, id) {
			v.Expect(id, next.start)
			return
		}
		state.queue.DeleteMin()
		if task.run.start != v.Now() {
			s.deviations++
			task.run.finish = v.Now().Add(task.run.finish - task.run.start)
		}
		task.stage = running
		state.idleCores -= task.need.Cores
		state.runningTasks++
		v.Start(next.task, cluster.Share{Machine: id})
		s.noteStale(id)
	}
	expectNothing(v, id)
}

// expectNothing tells the simulation that no task is planned to start on a machine, so that its host need not wake.
func expectNothing(v *cluster.View, id cluster.MachineID) { v.Expect(id, 0) }
