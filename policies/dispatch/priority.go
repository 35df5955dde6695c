package dispatch

import (
	"math"

	"github.com/virga/virga/entities/cluster"
)

// PriorityOptions configures Priority.
type PriorityOptions struct {
	Preempt   bool `key:"preempt" doc:"whether a task may stop running tasks of lower priority to make room for itself"`
	Protected int  `key:"protected" min:"-32768" max:"32767" doc:"tasks of this priority or more are never stopped; 120 stands for Borg's production band, which begins at 9 in a trace of 2011"`
}

// productionOf2019 is where the production band begins in the later of Borg's two traces.
const productionOf2019 = 120

// Priority starts the tasks of the highest priority first, and those of one priority in order of arrival.
//
// A task that does not fit preempts running tasks to make room: the lowest priorities first, and within a priority the
// task that started last. If that cannot make room, the task holds up only the tasks of its own priority.
// Without preemption, it holds up all the rest.
func Priority(o PriorityOptions) cluster.Scheduler {
	return &priorityScheduler{PriorityOptions: o, waiting: newKeyedQueue()}
}

type priorityScheduler struct {
	PriorityOptions
	waiting *keyedQueue // The key is minus the priority, so the highest priority comes first.
	// entries has each task's entry in that queue, to which it returns if it is preempted.
	entries  []keyedTask
	arrivals int
	victims  victimFinder
}

func (p *priorityScheduler) Schedule(v *cluster.View) {
	if p.Preempt {
		p.victims.noteChanges(v)
	}
	for _, id := range v.Arrived() {
		p.arrivals++
		p.entries = extendTo(p.entries, int(id))
		p.entries[id] = keyedTask{key: -float64(v.Task(id).Priority), order: p.arrivals, id: id}
		p.waiting.ReplaceOrInsert(p.entries[id])
	}
	for next, ok := p.waiting.Min(); ok; next, ok = p.firstWaitingFrom(next) {
		if p.start(v, next) {
			p.waiting.Delete(next)
			continue
		}
		if !p.Preempt {
			return
		}
		next.order = math.MaxInt // This skips the other tasks of the same priority.
	}
}

// firstWaitingFrom returns the first waiting task that does not come before the given entry.
func (p *priorityScheduler) firstWaitingFrom(from keyedTask) (first keyedTask, ok bool) {
	p.waiting.AscendGreaterOrEqual(from, func(entry keyedTask) bool {
		first, ok = entry, true
		return false
	})
	return first, ok
}

// start starts a task, by preemption if need be, or rejects it if it never will fit. It reports whether it did either.
func (p *priorityScheduler) start(v *cluster.View, entry keyedTask) bool {
	shares, fits := v.Place(entry.id)
	if !fits && p.Preempt {
		shares, fits = p.placeByPreemption(v, entry)
	}
	if !fits {
		return rejectIfHopeless(v, entry.id)
	}
	if p.Preempt {
		p.victims.noteStart(v, entry.id, shares, p.protects(v, entry.id, int(-entry.key)))
	}
	v.Start(entry.id, shares...)
	return true
}

func (p *priorityScheduler) protects(v *cluster.View, id cluster.TaskID, priority int) bool {
	return priority >= p.Protected || p.Protected == productionOf2019 && v.History(id).Production
}

// placeByPreemption preempts the tasks that are in a task's way, and returns where it then fits.
// The victims go back to their old places in the queue.
func (p *priorityScheduler) placeByPreemption(v *cluster.View, entry keyedTask) (shares []cluster.Share, fits bool) {
	if !p.victims.isWorthTrying(v, entry) {
		return nil, false
	}
	for _, victim := range p.victims.choose(v, entry.id) {
		p.victims.noteEnd(victim)
		v.Preempt(victim)
		p.waiting.ReplaceOrInsert(p.entries[victim])
	}
	shares, fits = v.Place(entry.id)
	if !fits {
		p.victims.noteFailure(entry)
	}
	return shares, fits
}
