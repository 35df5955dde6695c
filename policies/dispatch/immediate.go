package dispatch

import "github.com/virga/virga/entities/cluster"

// OLB, opportunistic load balancing, queues each task where it would start first.
func OLB() cluster.Scheduler { return &immediate{goal: cluster.EarliestStart} }

// MET, minimum execution time, queues each task where it would run fastest, however long the queue there.
func MET() cluster.Scheduler { return &immediate{goal: cluster.ShortestRun} }

// MCT, minimum completion time, queues each task where it would finish first.
func MCT() cluster.Scheduler { return &immediate{goal: cluster.EarliestFinish} }

type immediate struct {
	unmapped
	goal cluster.Goal
}

func (p *immediate) Schedule(v *cluster.View) {
	p.offer(v, func(v *cluster.View, id cluster.TaskID) bool {
		best, ok := v.Best(v.Task(id), p.goal)
		if ok {
			v.Enqueue(id, best.Shares...)
		}
		return ok
	})
}

// unmapped holds the tasks that only a machine which is paused or yet to start could take.
type unmapped []cluster.TaskID

// offer gives enqueue each new task and, if a machine has changed, each held one. It holds those that are not taken.
func (u *unmapped) offer(v *cluster.View, enqueue func(*cluster.View, cluster.TaskID) bool) {
	try := func(ids []cluster.TaskID) {
		for _, id := range ids {
			if !enqueue(v, id) && !giveUp(v, id) {
				*u = append(*u, id)
			}
		}
	}
	if held := *u; len(v.Changed()) > 0 {
		*u = nil
		try(held)
	}
	try(v.Arrived())
}
