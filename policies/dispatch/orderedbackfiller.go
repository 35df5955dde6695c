package dispatch

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// An orderedBackfiller is a backfiller that is offered requests in some order. It follows how much is free in all.
type orderedBackfiller struct {
	backfiller
	requests requestMaker
	bound    roomBound
	// starts has the time of each running task's start, by task, and heldCores is what they hold together.
	starts    []engine.Time
	heldCores float64
}

func newOrderedBackfiller(options QueueOptions) orderedBackfiller {
	return orderedBackfiller{backfiller: newBackfiller(options)}
}

// beginPass must come first in each call of Schedule.
func (b *orderedBackfiller) beginPass(v *cluster.View) {
	b.begin(v)
	b.bound.update(v)
	for id := range endedTasks(v) {
		need := allocationOfTask(v, id)
		b.bound.free = b.bound.free.plus(need)
		b.heldCores -= need.cores
	}
}

func (b *orderedBackfiller) requestOf(v *cluster.View, id cluster.TaskID) request {
	return b.requests.describe(v, id, b.QueueOptions)
}

func (b *orderedBackfiller) mayHaveRoom(need allocation) bool {
	return b.bound.covers(b.bound.free, need)
}

// isPassNeeded reports whether some task may have room, or may have lost the last machine that could hold it.
func (b *orderedBackfiller) isPassNeeded(v *cluster.View, queue []request) bool {
	for i := range queue {
		if b.mayHaveRoom(queue[i].need) {
			return true
		}
	}
	return len(queue) > 0 && len(v.Changed()) > 0
}

// offer tries to start the next task in the order.
func (b *orderedBackfiller) offer(v *cluster.View, id cluster.TaskID, need allocation) startOutcome {
	outcome := lacksRoom
	if b.first == noTask {
		outcome = b.startInTurn(v, id)
	} else if b.mayHaveRoom(need) {
		outcome = b.startOutOfTurn(v, id)
	}
	if outcome == started {
		b.bound.free = b.bound.free.minus(need)
		b.heldCores += need.cores
		b.starts = extendTo(b.starts, int(id))
		b.starts[id] = v.Now()
	}
	return outcome
}
