package dispatch

import (
	"errors"
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// LASOptions configures LAS.
type LASOptions struct {
	Thresholds   []float64   `key:"thresholds" doc:"the service at which a task moves down to each next queue, in GPU-seconds, or in core-seconds for a task without GPUs"`
	PromoteAfter float64     `key:"promote_after" min:"0" doc:"a task in a lower queue returns to the top when it has waited this many times as long as it has run; 0 is never"`
	Interval     engine.Time `key:"interval" doc:"if above 0, there are no queues: the tasks are ordered by their exact service, at each event and this often"`
}

// Check reports options that make no sense.
func (o LASOptions) Check() error {
	previous := 0.0
	for _, threshold := range o.Thresholds {
		if !(threshold > previous) {
			return errors.New("thresholds must be above 0 and must rise, like [3250, 7200]")
		}
		previous = threshold
	}
	if o.Interval > 0 && o.PromoteAfter > 0 {
		return errors.New("promote_after is for the queues, and with an interval there are none; remove one of the two")
	}
	return nil
}

// LAS, least attained service, is the discretised 2D-LAS of Gu et al., "Tiresias" (NSDI 2019). It uses no lengths.
//
// A task's service is its GPUs, or else its cores, multiplied by the seconds for which it has held them. A new task
// joins the end of the top queue. In the first whole second in which its service reaches a threshold, it joins the end
// of the next queue. The queues are served from the top, and then each puts its running tasks before its waiting ones.
func LAS(options LASOptions) cluster.Scheduler {
	if options.Interval > 0 {
		return &continuousLAS{preemptive: newPreemptive(), interval: options.Interval}
	}
	return &las{preemptive: newPreemptive(), clocks: newServiceClocks(options), lastRunning: math.MinInt64}
}

// In las, the key of a precedence is the number of the queue. The running tasks have the lowest orders.
type las struct {
	preemptive
	clocks serviceClocks
	// These are the orders that were last given out: behind the running tasks, and before and behind the waiting ones.
	lastRunning, firstWaiting, lastWaiting int64
	// behindWaiting has the tasks that may be running although their orders are those of waiting tasks.
	behindWaiting []cluster.TaskID
}

func (p *las) Schedule(v *cluster.View) {
	p.forgetEnded(v)
	p.clocks.noteChanges(v)
	for _, id := range v.Arrived() {
		p.add(v, id, p.endOfQueue(id))
	}
	p.behindWaiting = p.behindWaiting[:0]
	for id, ok := p.clocks.changeNextQueue(v); ok; id, ok = p.clocks.changeNextQueue(v) {
		p.move(id, p.endOfQueue(id))
		if !p.waiting.has(id) {
			p.behindWaiting = append(p.behindWaiting, id)
		}
	}
	p.reallocate(v)
	p.clocks.noteReallocation(v, &p.preemptive)
	p.putRunningFirst()
}

func (p *las) endOfQueue(id cluster.TaskID) precedence {
	p.lastWaiting++
	return precedence{key: float64(p.clocks.tasks[id].queue), order: p.lastWaiting}
}

// putRunningFirst keeps the order among the running tasks of each queue, and among its waiting tasks.
func (p *las) putRunningFirst() {
	for _, id := range slices.Backward(p.suspended) {
		if old := p.precedences[id]; old.order <= p.lastRunning && p.waiting.has(id) {
			p.firstWaiting--
			p.move(id, precedence{key: old.key, order: p.firstWaiting})
		}
	}
	p.behindWaiting = append(p.behindWaiting, p.started...)
	p.sort(p.behindWaiting)
	for _, id := range p.behindWaiting {
		if old := p.precedences[id]; old.order > p.lastRunning && !p.waiting.has(id) {
			p.lastRunning++
			p.move(id, precedence{key: old.key, order: p.lastRunning})
		}
	}
}
