package dispatch

import (
	"cmp"
	"slices"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/internal/machineset"
	"github.com/virga/virga/workloads"
)

// A victimFinder knows the tasks that Priority has started, and chooses which of them to preempt.
type victimFinder struct {
	tasks []startedTask // by task
	// levels has the tasks that may be preempted, with the lowest priority first.
	levels []level
	// onMachine lists the same tasks by machine.
	onMachine [][]cluster.TaskID

	// failures has an entry for each priority whose first task preemption could not make room for.
	failures []*failedPreemption

	// room is what the machines would have free without the victims that are being considered.
	room       futureRoom
	candidates []cluster.TaskID
}

type startedTask struct {
	// first is what the task holds on its first machine. others is empty unless it spans several.
	first  holding
	others []holding
	// earlier and later are its neighbours in its level.
	earlier, later cluster.TaskID
	priority       int16
	isProtected    bool
}

type holding struct {
	need    workloads.Resources
	machine cluster.MachineID
}

func (t *startedTask) holdings(yield func(holding) bool) {
	if !yield(t.first) {
		return
	}
	for _, held := range t.others {
		if !yield(held) {
			return
		}
	}
}

// A level is a linked list of the running tasks of one priority, which begins with the task that started last.
type level struct {
	priority int16
	latest   cluster.TaskID
}

// A failedPreemption saves trying again for a waiting task. That is useless until a machine changes,
// or a task ends that the waiting task may not preempt.
type failedPreemption struct {
	entry keyedTask
	// changed has the machines on which one of those things has happened since.
	changed machineset.Set
}

func (f *failedPreemption) priority() int16 { return int16(-f.entry.key) }

// noteChanges takes in the machines that have changed, and the tasks that have ended.
func (f *victimFinder) noteChanges(v *cluster.View) {
	for _, failure := range f.failures {
		for _, machine := range v.Changed() {
			failure.changed.Add(machine)
		}
	}
	for id := range endedTasks(v) {
		f.noteEnd(id)
	}
}

func (f *victimFinder) findLevel(priority int16) (position int, exists bool) {
	return slices.BinarySearchFunc(f.levels, priority, func(l level, priority int16) int {
		return cmp.Compare(l.priority, priority)
	})
}

func (f *victimFinder) noteStart(v *cluster.View, id cluster.TaskID, shares []cluster.Share, isProtected bool) {
	task := v.Task(id)
	f.tasks = extendTo(f.tasks, int(id))
	started := &f.tasks[id]
	*started = startedTask{others: started.others[:0], priority: task.Priority, isProtected: isProtected}
	for i, share := range shares {
		// A share with no cores stands for the whole task.
		held := holding{machine: share.Machine, need: task.Part(cmp.Or(share.Cores, task.Need.Cores))}
		if i == 0 {
			started.first = held
		} else {
			started.others = append(started.others, held)
		}
	}
	f.failures = slices.DeleteFunc(f.failures, func(failure *failedPreemption) bool { return failure.entry.id == id })
	if isProtected {
		return
	}
	position, exists := f.findLevel(task.Priority)
	if !exists {
		f.levels = slices.Insert(f.levels, position, level{priority: task.Priority, latest: noTask})
	}
	started.earlier, started.later = f.levels[position].latest, noTask
	if started.earlier != noTask {
		f.tasks[started.earlier].later = id
	}
	f.levels[position].latest = id
	for held := range started.holdings {
		f.onMachine = extendTo(f.onMachine, int(held.machine))
		f.onMachine[held.machine] = append(f.onMachine[held.machine], id)
	}
}

// noteEnd forgets a task that has ended or is being preempted.
func (f *victimFinder) noteEnd(id cluster.TaskID) {
	ended := &f.tasks[id]
	for _, failure := range f.failures {
		if ended.isProtected || ended.priority >= failure.priority() {
			for held := range ended.holdings {
				failure.changed.Add(held.machine)
			}
		}
	}
	if ended.isProtected {
		return
	}
	for held := range ended.holdings {
		ids := f.onMachine[held.machine]
		ids[slices.Index(ids, id)] = ids[len(ids)-1]
		f.onMachine[held.machine] = ids[:len(ids)-1]
	}
	if ended.earlier != noTask {
		f.tasks[ended.earlier].later = ended.later
	}
	if ended.later != noTask {
		f.tasks[ended.later].earlier = ended.earlier
		return
	}
	position, _ := f.findLevel(ended.priority)
	f.levels[position].latest = ended.earlier
	if ended.earlier == noTask {
		f.levels = slices.Delete(f.levels, position, position+1)
	}
}

// noteFailure records that preemption could not make room for a waiting task. It replaces the failure of any other
// task of the same priority.
func (f *victimFinder) noteFailure(entry keyedTask) {
	samePriority := func(failure *failedPreemption) bool { return failure.entry.key == entry.key }
	position := slices.IndexFunc(f.failures, samePriority)
	if position < 0 {
		position = len(f.failures)
		f.failures = append(f.failures, new(failedPreemption))
	}
	f.failures[position].entry = entry
	f.failures[position].changed.Clear()
}

// isWorthTrying reports false if preemption has failed for a waiting task, and would certainly fail again.
func (f *victimFinder) isWorthTrying(v *cluster.View, entry keyedTask) bool {
	position := slices.IndexFunc(f.failures, func(failure *failedPreemption) bool { return failure.entry == entry })
	if position < 0 {
		return true
	}
	changed := &f.failures[position].changed
	defer changed.Clear()
	task := v.Task(entry.id)
	return slices.ContainsFunc(changed.Members(), func(machine cluster.MachineID) bool {
		return task.Spans || v.GPUNeed(entry.id).GPUs > 0 ||
			f.mostRoom(v, machine, task.Priority).Covers(task.Need) && v.Allows(entry.id, machine)
	})
}

// mostRoom gives the room that a machine would have if all that a priority may preempt were gone.
func (f *victimFinder) mostRoom(v *cluster.View, on cluster.MachineID, priority int16) workloads.Resources {
	room := v.Room(on)
	if int(on) >= len(f.onMachine) {
		return room
	}
	for _, id := range f.onMachine[on] {
		for held := range f.tasks[id].holdings {
			if held.machine == on && f.tasks[id].priority < priority {
				room = room.Plus(held.need)
			}
		}
	}
	return room
}

// choose returns the running tasks to preempt so that a waiting task fits, or nil if no choice would make it fit.
// The slice is valid until the next call.
func (f *victimFinder) choose(v *cluster.View, waiting cluster.TaskID) []cluster.TaskID {
	task := v.Task(waiting)
	if v.GPUNeed(waiting).GPUs > 0 {
		return f.chooseForGPUs(v.Trial(waiting), task.Priority)
	}
	f.room.reset(v)
	coresThatFit := coresThatFitNow(v, &task)

	// Count running tasks as gone, the least important first, until the task would fit.
	f.candidates = f.candidates[:0]
	for _, level := range f.levels {
		if level.priority >= task.Priority {
			break
		}
		for id := level.latest; id != noTask && coresThatFit < task.Need.Cores; id = f.tasks[id].earlier {
			coresThatFit += f.changeRoom(v, waiting, &task, id, true)
			f.candidates = append(f.candidates, id)
		}
	}
	if coresThatFit < task.Need.Cores {
		return nil
	}

	// Spare each candidate whose room the task can do without, the most important first.
	slices.Reverse(f.candidates)
	last := &f.tasks[f.candidates[0]]
	onlyOneMachineFits := !task.Spans && len(last.others) == 0
	victims := f.candidates[:0]
	for _, id := range f.candidates {
		candidate := &f.tasks[id]
		if onlyOneMachineFits && candidate.first.machine != last.first.machine && len(candidate.others) == 0 {
			continue
		}
		coresThatFit += f.changeRoom(v, waiting, &task, id, false)
		if coresThatFit < task.Need.Cores {
			coresThatFit += f.changeRoom(v, waiting, &task, id, true)
			victims = append(victims, id)
		}
	}
	return victims
}

// chooseForGPUs is choose for a task that asks for GPUs.
func (f *victimFinder) chooseForGPUs(trial *cluster.Trial, priority int16) []cluster.TaskID {
	f.candidates = f.candidates[:0]
	for _, level := range f.levels {
		for id := level.latest; level.priority < priority && id != noTask && !trial.Fits(); id = f.tasks[id].earlier {
			trial.Remove(id)
			f.candidates = append(f.candidates, id)
		}
	}
	if !trial.Fits() {
		return nil
	}
	slices.Reverse(f.candidates)
	return slices.DeleteFunc(f.candidates, func(id cluster.TaskID) (isSpared bool) {
		trial.Add(id)
		if isSpared = trial.Fits(); !isSpared {
			trial.Remove(id)
		}
		return isSpared
	})
}

// changeRoom counts a candidate for preemption as gone, or as present again, on the open machines that it runs on.
// It returns how many more of the waiting task's cores then fit, which is negative if fewer do.
func (f *victimFinder) changeRoom(
	v *cluster.View, waiting cluster.TaskID, task *workloads.Task, candidate cluster.TaskID, isGone bool,
) (gained workloads.Cores) {
	for held := range f.tasks[candidate].holdings {
		if !v.Open(held.machine) {
			continue
		}
		before := task.Fit(f.room.on(v, held.machine))
		if isGone {
			f.room.free(held.machine, held.need)
		} else {
			f.room.undoFree(held.machine, held.need)
		}
		if after := task.Fit(f.room.on(v, held.machine)); after != before && v.Allows(waiting, held.machine) {
			gained += after - before
		}
	}
	return gained
}
