package dispatch

import (
	"math"
	"slices"

	"github.com/google/btree"

	"github.com/virga/virga/entities/cluster"
)

// gpuEASY is EASY in a cluster with GPUs. Its queue is divided by shape, so that one task which cannot start rules out
// all the others of its shape, or all those that are too long.
type gpuEASY struct {
	backfiller
	backlogs map[shape]*shapeBacklog
	// waiting lists the backlogs that have tasks, and spare has some that have been emptied.
	waiting, spare []*shapeBacklog
	// orders numbers the waiting tasks as they arrive, by task.
	orders   []int
	arrivals int

	candidates *btree.BTreeG[candidate]
	bound      roomBound
}

type shapeBacklog struct {
	backlog
	shape shape
	// longest is the greatest length that may still start in this call of Schedule.
	longest float64
}

// A candidate is the next task of one backlog to be tried.
type candidate struct {
	order, position int
	backlog         *shapeBacklog
}

func newGPUEASY(options QueueOptions) *gpuEASY {
	return &gpuEASY{
		backfiller: newBackfiller(options),
		backlogs:   map[shape]*shapeBacklog{},
		candidates: btree.NewG(btreeDegree, func(a, b candidate) bool { return a.order < b.order }),
	}
}

func (p *gpuEASY) Schedule(v *cluster.View) {
	p.begin(v)
	p.bound.update(v)
	for _, id := range v.Arrived() {
		p.add(v, id)
	}
	for _, b := range p.waiting {
		b.longest = math.MaxFloat64 / 2
		p.offerFrom(b, b.head)
	}
	for next, ok := p.candidates.DeleteMin(); ok; next, ok = p.candidates.DeleteMin() {
		p.try(v, next)
	}
	p.waiting = slices.DeleteFunc(p.waiting, p.retireIfEmpty)
}

func (p *gpuEASY) add(v *cluster.View, id cluster.TaskID) {
	key := shapeOf(v, id)
	if p.backlogs[key] == nil {
		b := new(shapeBacklog)
		if last := len(p.spare) - 1; last >= 0 {
			b, p.spare = p.spare[last], p.spare[:last]
		}
		b.shape = key
		p.backlogs[key] = b
		p.waiting = append(p.waiting, b)
	}
	p.arrivals++
	p.orders = extendTo(p.orders, int(id))
	p.orders[id] = p.arrivals
	task := v.Task(id)
	p.backlogs[key].add(id, demandOf(&task, p.leastLength(v, &task)))
}

func (p *gpuEASY) retireIfEmpty(b *shapeBacklog) bool {
	if b.waiting == 0 {
		delete(p.backlogs, b.shape)
		p.spare = append(p.spare, b)
	}
	return b.waiting == 0
}

// offerFrom makes a candidate of a backlog's first task, from a position on, that is short enough.
func (p *gpuEASY) offerFrom(b *shapeBacklog, position int) {
	isShortEnough := func(demand *leastDemand) bool { return demand.length <= b.longest }
	if position = b.nextAfter(position-1, isShortEnough); position >= 0 {
		p.candidates.ReplaceOrInsert(candidate{order: p.orders[b.tasks[position]], position: position, backlog: b})
	}
}

func (p *gpuEASY) try(v *cluster.View, c candidate) {
	b, id := c.backlog, c.backlog.tasks[c.position]
	var outcome startOutcome
	if p.first == noTask {
		outcome = p.startInTurn(v, id)
	} else {
		outcome = p.startOutOfTurn(v, id)
	}
	switch outcome {
	case lacksRoom:
		return
	case started, rejected:
		b.remove(c.position)
	case wouldDelayFirst:
		b.longest = p.bound.longestWithin(p.start - v.Now())
	}
	p.offerFrom(b, c.position+1)
}
