package dispatch

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// A backfiller starts tasks by EASY's rule, with or without GPUs, for a scheduler that keeps its own queue.
// Its reservation lasts for one call of Schedule, and costs a look at every machine if some later task has room.
type backfiller struct {
	QueueOptions
	running runningTasks

	// first is the task that has the reservation, or noTask.
	first cluster.TaskID
	// trial has the room at the reserved time. It is nil until that time is needed.
	trial *cluster.Trial
	start engine.Time
}

func newBackfiller(options QueueOptions) backfiller {
	return backfiller{QueueOptions: options, running: newRunningTasks(), first: noTask}
}

// begin must come first in each call of Schedule.
func (b *backfiller) begin(v *cluster.View) {
	for id := range endedTasks(v) {
		b.running.remove(id)
	}
	b.first = noTask
	b.trial = nil
}

// A startOutcome is what became of a task that a backfiller has tried to start.
type startOutcome uint8

const (
	started startOutcome = iota
	// rejected says that the task was the first in the queue, and would never have fitted.
	rejected
	lacksRoom
	// wouldDelayFirst says that the task has room, but would keep it past the reserved time.
	wouldDelayFirst
)

func (o startOutcome) hasLeftQueue() bool { return o == started || o == rejected }

// startInTurn starts the first task in the queue if it fits now, and rejects it if it never will. Otherwise the task
// gets the reservation, and later tasks may only be given to startOutOfTurn.
func (b *backfiller) startInTurn(v *cluster.View, id cluster.TaskID) startOutcome {
	if shares, fits := v.Place(id); fits {
		b.running.start(v, id, shares, b.expectedEnd(v, id, shares))
		return started
	}
	if rejectIfHopeless(v, id) {
		return rejected
	}
	b.first = id
	return lacksRoom
}

// expectedEnd returns when a task should end if it starts now on the given machines.
func (b *backfiller) expectedEnd(v *cluster.View, id cluster.TaskID, shares []cluster.Share) (end engine.Time) {
	assumed := v.Task(id)
	assumed.Length = b.assumedLength(&assumed) * v.Stretch(id, shares...)
	for _, share := range shares {
		end = max(end, v.Now().Add(v.Occupancy(assumed, share.Machine)))
	}
	return end.Add(v.ResumeTime(id))
}

// reservedTime is the earliest time at which the first task will fit, if every running task ends when it should.
func (b *backfiller) reservedTime(v *cluster.View) engine.Time {
	if b.trial != nil {
		return b.start
	}
	b.trial = v.Trial(b.first)
	b.start = v.Now()
	b.running.byEnd.Ascend(func(next expectedEnd) (goOn bool) {
		if next.end > b.start && b.trial.Fits() {
			return false
		}
		b.start = max(b.start, next.end)
		b.trial.Remove(next.id)
		return true
	})
	if !b.trial.Fits() {
		// The task waits for a machine that is yet to come, so nothing on the present machines can delay it.
		b.start = engine.Horizon
	}
	return b.start
}

// startOutOfTurn starts a later task if it fits, and ends by the reserved time or leaves the first task enough room.
func (b *backfiller) startOutOfTurn(v *cluster.View, id cluster.TaskID) startOutcome {
	shares, outcome := b.placeOutOfTurn(v, id)
	if outcome == started {
		b.startAt(v, id, shares)
	}
	return outcome
}

// placeOutOfTurn says what startOutOfTurn would do, and where it would start the task.
func (b *backfiller) placeOutOfTurn(v *cluster.View, id cluster.TaskID) ([]cluster.Share, startOutcome) {
	shares, fits := v.Place(id)
	if !fits {
		return nil, lacksRoom
	}
	if b.allows(v, id, shares) {
		return shares, started
	}
	task := v.Task(id)
	if task.Spans && v.GPUNeed(id).GPUs == 0 {
		return nil, wouldDelayFirst
	}
	// Another machine may be faster, or of less use to the first task.
	cores := task.Need.Cores
	for machine := range cluster.MachineID(v.Machines()) {
		hasRoom := v.FitsNow(id, machine) == cores && v.Allows(id, machine)
		if hasRoom && b.allows(v, id, []cluster.Share{{Machine: machine, Cores: cores}}) {
			return []cluster.Share{{Machine: machine, Cores: cores}}, started
		}
	}
	return nil, wouldDelayFirst
}

func (b *backfiller) allows(v *cluster.View, id cluster.TaskID, shares []cluster.Share) bool {
	return b.expectedEnd(v, id, shares) <= b.reservedTime(v) || b.trial.FitsBeside(id, shares...)
}

// startAt starts a later task where placeOutOfTurn has allowed it.
func (b *backfiller) startAt(v *cluster.View, id cluster.TaskID, shares []cluster.Share) {
	end := b.expectedEnd(v, id, shares)
	b.running.start(v, id, shares, end)
	if end > b.start {
		b.trial.Add(id)
	}
}
