package dispatch

import (
	"math"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// staticEASY is EASY in an order that is fixed when a task arrives. Its queue is neither sorted nor scanned: a task
// that cannot start rules out the later ones that ask for as much or, if it has room, those of them that are too long.
type staticEASY struct {
	orderedBackfiller
	rule  orderRule
	queue skipQueue
}

func (p *staticEASY) Schedule(v *cluster.View) {
	p.beginPass(v)
	for _, id := range v.Arrived() {
		r, task := p.requestOf(v, id), v.Task(id)
		r.precedence.key = p.rule.score(&r, v.Now())
		p.queue.addWithLength(v, id, r.precedence, wholeLength(p.leastLength(v, &task)))
	}
	p.queue.beginOffers()
	for kind, ok := p.queue.heads.DeleteMin(); ok; kind, ok = p.queue.heads.DeleteMin() {
		task := kind.next
		refused := task.demand
		switch p.offer(v, task.id, allocationOfTask(v, task.id)) {
		case started, rejected:
			p.queue.remove(task.id)
		case lacksRoom:
			refused.length = 0
			kind.refuse(refused)
		case wouldDelayFirst:
			if p.largerTasksWouldDelayToo(v, task.id) {
				refused.length = wholeLength(p.bound.longestWithin(p.start-v.Now())) + 1
				kind.refuse(refused)
			}
		}
		p.queue.advance(kind, task.precedence)
	}
}

// largerTasksWouldDelayToo reports whether a task that would delay the first shows the same of larger ones.
// A task that is divided gets one try, and another may get other machines. That matters unless only cores count.
func (p *staticEASY) largerTasksWouldDelayToo(v *cluster.View, id cluster.TaskID) bool {
	if !v.Task(id).Spans && v.GPUNeed(id).Gang == workloads.OneMachine {
		return true
	}
	first := v.Task(p.first)
	return first.Spans && first.Need.Memory == 0 && v.GPUNeed(p.first).GPUs == 0
}

// wholeLength rounds a length down, and keeps it within the range of an integer.
func wholeLength(length float64) int64 { return int64(min(length, math.MaxInt64/2)) }
