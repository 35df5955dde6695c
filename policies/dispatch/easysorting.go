package dispatch

import (
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// A scorer sets the key of each request's precedence.
type scorer interface {
	scoreAll(now engine.Time, queue []request)
}

// sortingEASY is EASY in an order that changes with time. It sorts its queue before each pass.
type sortingEASY struct {
	orderedBackfiller
	scorer scorer
	queue  []request
}

func (p *sortingEASY) Schedule(v *cluster.View) {
	p.beginPass(v)
	for _, id := range v.Arrived() {
		p.queue = append(p.queue, p.requestOf(v, id))
	}
	p.pass(v)
}

func (p *sortingEASY) pass(v *cluster.View) {
	if !p.isPassNeeded(v, p.queue) {
		return
	}
	if len(p.queue) > 1 {
		p.scorer.scoreAll(v.Now(), p.queue)
		slices.SortFunc(p.queue, compareRequests)
	}
	waiting := p.queue[:0]
	for _, r := range p.queue {
		if !p.offer(v, r.id, r.need).hasLeftQueue() {
			waiting = append(waiting, r)
		}
	}
	p.queue = waiting
}
