package dispatch

import (
	"math"

	"github.com/google/btree"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// serviceClocks follows how long each task of LAS has run and waited, and so knows when it changes its queue.
type serviceClocks struct {
	LASOptions
	tasks    []serviceClock
	changes  *btree.BTreeG[queueChange]
	arrivals int64
}

type serviceClock struct {
	rate  float64
	queue int
	// held and waited count until the time since. Waiting counts only after the task has first run.
	held, waited, since engine.Time
	isRunning           bool
	// isReturning is true from a failure of the task's host until the task is listed as arrived again.
	isReturning bool
	// lengthAtPromotion is what the task had left when it was last promoted.
	lengthAtPromotion float64
	next              queueChange
}

// A queueChange is when a task is next demoted or promoted. Simultaneous changes go in order of arrival.
type queueChange struct {
	at      engine.Time
	arrival int64
	id      cluster.TaskID
}

func (a queueChange) less(b queueChange) bool {
	return a.at < b.at || a.at == b.at && a.arrival < b.arrival
}

func newServiceClocks(options LASOptions) serviceClocks {
	return serviceClocks{LASOptions: options, changes: btree.NewG(btreeDegree, queueChange.less)}
}

// noteChanges takes in the tasks that have ended and arrived. A task whose host has failed keeps its service.
func (c *serviceClocks) noteChanges(v *cluster.View) {
	for _, id := range v.Interrupted() {
		c.setRunning(v, id, false)
		c.tasks[id].isReturning = true
	}
	for _, list := range [...][]cluster.TaskID{v.Finished(), v.Dropped()} {
		for _, id := range list {
			c.forget(id)
		}
	}
	for _, id := range v.Arrived() {
		c.tasks = extendTo(c.tasks, int(id))
		if !c.tasks[id].isReturning {
			c.arrivals++
			c.tasks[id] = serviceClock{
				rate: serviceRate(v, id), lengthAtPromotion: math.Inf(1),
				next: queueChange{at: engine.Horizon, arrival: c.arrivals, id: id},
			}
		}
		c.tasks[id].isReturning = false
	}
}

// forget may be given a task of a workflow that has never arrived.
func (c *serviceClocks) forget(id cluster.TaskID) {
	if int(id) < len(c.tasks) {
		c.changes.Delete(c.tasks[id].next)
		c.tasks[id] = serviceClock{}
	}
}

// noteReallocation takes in what a reallocation has done, and has the scheduler woken for the next change of queue.
func (c *serviceClocks) noteReallocation(v *cluster.View, p *preemptive) {
	for _, id := range p.suspended {
		c.setRunning(v, id, false)
	}
	for _, id := range p.started {
		c.setRunning(v, id, true)
	}
	for _, id := range p.hopeless {
		c.forget(id)
	}
	if first, ok := c.changes.Min(); ok {
		v.WakeAt(first.at)
	}
}

// setRunning brings a task's clock up to date, and works out its next change of queue.
func (c *serviceClocks) setRunning(v *cluster.View, id cluster.TaskID, isRunning bool) {
	t := &c.tasks[id]
	t.advance(v.Now())
	t.isRunning = isRunning
	if t.next.at < engine.Horizon {
		c.changes.Delete(t.next)
	}
	t.next.at = engine.Horizon
	switch {
	case isRunning && t.queue < len(c.Thresholds):
		t.next.at = v.Now().Add(max(1, c.timeToDemotion(t)))
	case !isRunning && c.isPromotable(v, id):
		t.next.at = v.Now().Add(max(1, engine.Round(c.PromoteAfter*float64(t.held))-t.waited))
	}
	if t.next.at < engine.Horizon {
		c.changes.ReplaceOrInsert(t.next)
	}
}

func (t *serviceClock) advance(now engine.Time) {
	if t.isRunning {
		t.held += now - t.since
	} else if t.held > 0 {
		t.waited += now - t.since
	}
	t.since = now
}

func (c *serviceClocks) timeToDemotion(t *serviceClock) engine.Time {
	const rounding = 1e-9
	return engine.Seconds(max(1, math.Ceil(c.Thresholds[t.queue]/t.rate-rounding))) - t.held
}

// isPromotable is false for a task that its last promotion has not helped. Otherwise two tasks that take longer to
// resume than they may stay in the top queue would take turns for ever.
func (c *serviceClocks) isPromotable(v *cluster.View, id cluster.TaskID) bool {
	return c.PromoteAfter > 0 && c.tasks[id].queue > 0 && v.Task(id).Length < c.tasks[id].lengthAtPromotion
}

// changeNextQueue demotes or promotes the next task that is due, if there is one.
func (c *serviceClocks) changeNextQueue(v *cluster.View) (id cluster.TaskID, ok bool) {
	first, ok := c.changes.Min()
	if !ok || first.at > v.Now() {
		return noTask, false
	}
	t := &c.tasks[first.id]
	t.advance(v.Now())
	if t.isRunning {
		t.queue++
		for t.queue < len(c.Thresholds) && c.timeToDemotion(t) <= 0 {
			t.queue++
		}
	} else {
		*t = serviceClock{rate: t.rate, next: t.next, lengthAtPromotion: v.Task(first.id).Length}
	}
	c.setRunning(v, first.id, t.isRunning)
	return first.id, true
}
