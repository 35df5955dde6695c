// Package dispatch holds the classic schedulers of independent tasks.
//
// Those that go by order, priority or reservations keep one queue, and start a task when there is room. The others hand each
// task to a machine's own queue; OLB, MET, MCT, Min-Min and Max-Min are defined as in Braun et al., "A comparison of eleven
// static heuristics" (2001). Everywhere, ties go to the earlier task and the lower-numbered machine.
package dispatch

import "github.com/virga/virga/entities/cluster"

// FCFS starts tasks in order of arrival. The first that does not fit holds up the rest.
func FCFS() cluster.Scheduler { return new(fcfs) }

type fcfs struct{ queue []cluster.TaskID }

func (p *fcfs) Schedule(v *cluster.View) {
	for len(p.queue) > 0 && startNow(v, p.queue[0]) {
		p.queue = p.queue[1:]
	}
	for _, id := range v.Arrived() {
		if len(p.queue) > 0 || !startNow(v, id) {
			p.queue = append(p.queue, id)
		}
	}
}

// startNow reports whether the task has left the queue: it has started, or it never could.
func startNow(v *cluster.View, id cluster.TaskID) bool {
	if shares, ok := v.Place(id); ok {
		v.Start(id, shares...)
		return true
	}
	return giveUp(v, id)
}

// giveUp rejects a task whose machines have been released, so that it blocks nobody.
func giveUp(v *cluster.View, id cluster.TaskID) bool {
	if !v.Hopeless(id) {
		return false
	}
	v.Reject(id)
	return true
}
