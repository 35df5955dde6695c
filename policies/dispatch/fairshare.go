package dispatch

import (
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// FairShare starts tasks in the order of Slurm's multifactor priority, and ties go to the older task. The first task
// that does not fit gets a reservation, and later ones are backfilled by EASY's rule. A task for which a quota has no
// room is passed over, and does not count towards the depth.
//
// A call of Schedule looks at each class of waiting tasks, and not at each task. Once a task has been found to delay
// the first, only those of its class that are short enough to end in time are tried in that call.
func FairShare(options FairShareOptions) cluster.Scheduler {
	return &fairShare{
		backfiller: newBackfiller(options.QueueOptions),
		priorities: multifactor{FairShareOptions: &options},
		classes:    map[shareClassKey]*shareClass{},
	}
}

type fairShare struct {
	backfiller
	priorities multifactor
	bound      roomBound

	classes map[shareClassKey]*shareClass
	// waiting lists the classes that have tasks, and spare has some that have been emptied.
	waiting, spare []*shareClass
	tasks          []fairShareTask // by task
	arrivals       int
	// queued counts the waiting tasks of all the classes.
	queued int

	// These hold for one call of Schedule.
	turns      turns[*shareClass]
	backfilled int
}

// A shareClassKey is what the tasks of a class have in common. They differ only in their age and their length, so they
// are in order of priority. If one of them lacks room or quota, all do.
type shareClassKey struct {
	user     cluster.TenantID
	priority int16
	shape    shape
}

type shareClass struct {
	shareClassKey
	backlog
	need allocation

	// These hold for one call of Schedule. position is that of the next task to be tried.
	withoutAge float64
	position   int
}

type fairShareTask struct {
	user  cluster.TenantID
	order int
	since engine.Time
	need  allocation
}

// KeepsToQuotas marks the scheduler as a cluster.TenantScheduler.
func (*fairShare) KeepsToQuotas() {}

func (p *fairShare) Schedule(v *cluster.View) {
	p.noteChanges(v)
	if !slices.ContainsFunc(p.waiting, p.mayHaveRoom) && len(v.Changed()) == 0 {
		return
	}
	if len(p.waiting) > 1 {
		p.priorities.rankUsers()
	}
	p.turns = p.turns[:0]
	for _, c := range p.waiting {
		c.withoutAge = p.priorities.withoutAge(c.user, c.need, c.priority)
		c.position = c.head
		p.turns = append(p.turns, p.turnAt(c, c.head))
	}
	p.startInOrder(v)
	if p.first != noTask && p.priorities.Depth > 1 {
		p.backfill(v)
	}
	p.waiting = slices.DeleteFunc(p.waiting, p.retireIfEmpty)
	p.wakeForNextPeriod(v)
}

func (p *fairShare) noteChanges(v *cluster.View) {
	p.begin(v)
	p.priorities.begin(v)
	p.bound.update(v)
	for id := range endedTasks(v) {
		p.changeHolding(v, id, allocation{}.minus(p.tasks[id].need))
	}
	for _, id := range v.Arrived() {
		p.add(v, id)
	}
}

// changeHolding follows a change in what a task holds.
func (p *fairShare) changeHolding(v *cluster.View, id cluster.TaskID, change allocation) {
	p.priorities.bill(v, p.tasks[id].user, change)
	p.bound.free = p.bound.free.minus(change)
}

func (p *fairShare) add(v *cluster.View, id cluster.TaskID) {
	task := v.Task(id)
	p.priorities.notePriority(task.Priority)
	key := shareClassKey{user: v.Tenant(id), shape: shapeOf(v, id)}
	if p.priorities.PriorityWeight > 0 {
		key.priority = task.Priority
	}
	c := p.classes[key]
	if c == nil {
		c = new(shareClass)
		if last := len(p.spare) - 1; last >= 0 {
			c, p.spare = p.spare[last], p.spare[:last]
		}
		c.shareClassKey = key
		c.need = allocationOfTask(v, id)
		p.classes[key] = c
		p.waiting = append(p.waiting, c)
	}
	c.add(id, demandOf(&task, p.leastLength(v, &task)))
	p.arrivals++
	p.queued++
	p.tasks = extendTo(p.tasks, int(id))
	p.tasks[id] = fairShareTask{user: key.user, order: p.arrivals, since: v.Now(), need: c.need}
}

func (p *fairShare) retireIfEmpty(c *shareClass) bool {
	if c.waiting == 0 {
		delete(p.classes, c.shareClassKey)
		p.spare = append(p.spare, c)
	}
	return c.waiting == 0
}

func (p *fairShare) mayHaveRoom(c *shareClass) bool { return p.bound.covers(p.bound.free, c.need) }

func (p *fairShare) turnAt(c *shareClass, position int) turn[*shareClass] {
	task := &p.tasks[c.tasks[position]]
	return turn[*shareClass]{key: -(c.withoutAge + p.priorities.forAge(task.since)), order: task.order, queue: c}
}

// remove takes the task at a class's position out of the queue, after it has been started or rejected.
func (p *fairShare) remove(c *shareClass) {
	c.remove(c.position)
	p.queued--
}

// startInOrder starts tasks until one that its quotas allow must wait.
func (p *fairShare) startInOrder(v *cluster.View) {
	for p.turns.arrange(); len(p.turns) > 0; {
		c := p.turns[0].queue
		id := c.first()
		if !v.WithinQuota(id) {
			p.turns.dropFirst()
			continue
		}
		outcome := p.startInTurn(v, id)
		if outcome == lacksRoom {
			return
		}
		if outcome == started {
			p.changeHolding(v, id, c.need)
		}
		p.remove(c)
		c.position = c.head
		if c.waiting == 0 {
			p.turns.dropFirst()
		} else {
			p.turns.replaceFirst(p.turnAt(c, c.head))
		}
	}
}

// backfill tries the later tasks in order. It spares most of them a look at the machines.
func (p *fairShare) backfill(v *cluster.View) {
	p.turns.dropFirst() // The other tasks of the first task's class have no room either.
	p.turns = slices.DeleteFunc(p.turns, func(t turn[*shareClass]) bool { return !p.mayHaveRoom(t.queue) })
	if len(p.turns) == 0 {
		return
	}
	p.backfilled = 0
	longest, spare := p.bound.longestWithin(p.reservedTime(v)-v.Now()), p.spareAtReservedTime()
	p.turns = slices.DeleteFunc(p.turns, func(t turn[*shareClass]) bool {
		return !p.bound.covers(spare, t.queue.need) && t.queue.shortest() > longest
	})
	for p.turns.arrange(); len(p.turns) > 0; {
		next := p.turns[0]
		c := next.queue
		id, limit := c.tasks[c.position], math.MaxFloat64/2
		shares, outcome := []cluster.Share(nil), lacksRoom
		if p.mayHaveRoom(c) && v.WithinQuota(id) {
			shares, outcome = p.placeOutOfTurn(v, id)
		}
		switch {
		case outcome == lacksRoom:
			p.turns.dropFirst()
			continue
		case outcome == wouldDelayFirst:
			limit = p.bound.longestWithin(p.start - v.Now())
		case !p.isWithinDepth(v, next):
			return
		default:
			p.startAt(v, id, shares)
			p.changeHolding(v, id, c.need)
			p.remove(c)
			p.backfilled++
		}
		p.moveOn(c, limit)
	}
}

// spareAtReservedTime is at least what the first task will leave free when it starts.
func (p *fairShare) spareAtReservedTime() allocation {
	spare := p.bound.free.minus(p.tasks[p.first].need)
	p.running.byEnd.Ascend(func(next expectedEnd) bool {
		if next.end <= p.start {
			spare = spare.plus(p.tasks[next.id].need)
		}
		return next.end <= p.start
	})
	return spare
}

// moveOn gives the first turn to its class's next task that is no longer than a limit.
func (p *fairShare) moveOn(c *shareClass, limit float64) {
	c.position = c.nextAfter(c.position, func(demand *leastDemand) bool { return demand.length <= limit })
	if c.position < 0 {
		p.turns.dropFirst()
	} else {
		p.turns.replaceFirst(p.turnAt(c, c.position))
	}
}

// isWithinDepth reports whether a turn is among the first in the queue, as that was when backfilling began.
func (p *fairShare) isWithinDepth(v *cluster.View, t turn[*shareClass]) bool {
	ahead, depth := p.backfilled, p.priorities.Depth
	if ahead+p.queued <= depth {
		return true
	}
	for _, c := range p.waiting {
		if c.waiting == 0 || !v.WithinQuota(c.first()) {
			continue
		}
		for position := c.head; position < len(c.tasks) && ahead < depth; position++ {
			if c.tasks[position] == gap {
				continue
			}
			if !p.turnAt(c, position).isBefore(t) {
				break
			}
			ahead++
		}
	}
	return ahead < depth
}

// wakeForNextPeriod asks for a call when the order may next change, if another first task could then start.
// It asks for none once the running tasks are overdue, so that a run in which nothing moves can end.
func (p *fairShare) wakeForNextPeriod(v *cluster.View) {
	next := p.priorities.periodStart.Add(p.priorities.Period)
	last, _ := p.running.byEnd.Max()
	if len(p.waiting) > 1 && next < last.end && slices.ContainsFunc(p.waiting, p.mayHaveRoom) {
		v.WakeAt(next)
	}
}
