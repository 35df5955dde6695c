package dispatch

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// A promise is EASY's reservation for the first task in the queue. It names no machine: it counts how many of
// that task's cores will fit on all of them together, and keeps that count from falling below the need.
type promise struct {
	running    running
	timeShared bool // some machine is

	stands bool
	task   workloads.Task
	time   engine.Time
	spare  workloads.Cores // how many more of the task's cores will fit than it has
	// leftover is the most whole cores that others could hold past the promised time. It only speeds up the search.
	leftover workloads.Cores

	freed    []workloads.Resources // by machine, what running tasks will have given back by then
	freedAny machineSet
}

// make finds the earliest time at which the task will fit, counting as free all that is expected to end by then.
func (p *promise) make(v *cluster.View, id cluster.TaskID) {
	for _, m := range p.freedAny.members {
		p.freed[m] = workloads.Resources{}
	}
	p.freedAny.clear()
	p.freed = reach(p.freed, v.Machines()-1)
	p.stands, p.task, p.time = true, v.Task(id), v.Now()
	p.spare, p.leftover = coresThatFit(v, &p.task)-p.task.Need.Cores, v.WholeCores()-p.task.Need.Cores.Whole()
	p.running.Ascend(func(r expected) bool {
		if p.spare >= 0 && r.end > p.time {
			return false
		}
		p.time = max(p.time, r.end)
		t := v.Task(r.id)
		for _, share := range p.running.runs[r.id].shares {
			before := p.roomThen(v, share.Machine)
			p.free(share.Machine, t.Part(share.Cores))
			p.account(before, p.roomThen(v, share.Machine))
		}
		return true
	})
	if p.spare < 0 { // it waits for a machine that is yet to come, so nothing here can delay it
		p.time = engine.Horizon
	}
	if p.timeShared {
		p.leftover = tooMany
	}
}

// coresThatFit counts those of a task that could not be placed.
func coresThatFit(v *cluster.View, t *workloads.Task) (cores workloads.Cores) {
	switch {
	case !t.Spans:
	case t.Need.Memory == 0:
		cores = v.WholeCores()
	default:
		for m := range v.WithRoom(t.Part(workloads.Core)) {
			cores += t.Fit(v.Room(m))
		}
	}
	return cores
}

func (p *promise) roomThen(v *cluster.View, m cluster.MachineID) workloads.Resources {
	return v.Room(m).Plus(p.freed[m]).Min(v.Size(m))
}

func (p *promise) free(m cluster.MachineID, r workloads.Resources) {
	p.freed[m] = p.freed[m].Plus(r)
	p.freedAny.add(m)
}

// account notes a change in the room that one machine will have.
func (p *promise) account(before, after workloads.Resources) {
	p.spare += p.task.Fit(after) - p.task.Fit(before)
	p.leftover += after.Cores.Whole() - before.Cores.Whole()
}

// roomAround gives the room that a machine will have without and with need held there.
func (p *promise) roomAround(v *cluster.View, m cluster.MachineID, need workloads.Resources) (before, after workloads.Resources) {
	if v.Sharing(m) == cluster.TimeShared {
		need.Cores = 0
	}
	before = p.roomThen(v, m)
	return before, before.Minus(need)
}

// loss is how many fewer of the promised task's cores would fit if need were held on a machine past the time.
func (p *promise) loss(v *cluster.View, m cluster.MachineID, need workloads.Resources) workloads.Cores {
	before, after := p.roomAround(v, m, need)
	return p.task.Fit(before) - p.task.Fit(after)
}

func (p *promise) allows(v *cluster.View, t *workloads.Task, shares []cluster.Share, end engine.Time) bool {
	if end <= p.time {
		return true
	}
	spare := p.spare
	for _, share := range shares {
		spare -= p.loss(v, share.Machine, t.Part(share.Cores))
	}
	return spare >= 0
}

// start runs a task, and keeps the promise's counts right.
func (p *promise) start(v *cluster.View, id cluster.TaskID, shares []cluster.Share, end engine.Time) {
	if t := v.Task(id); p.stands {
		for _, share := range shares {
			if end <= p.time {
				p.free(share.Machine, t.Part(share.Cores))
			} else {
				p.account(p.roomAround(v, share.Machine, t.Part(share.Cores)))
			}
		}
	}
	p.running.start(v, id, shares, end)
}

// finished forgets a task, and says where it ran. One that ends as expected changes nothing about the future.
func (p *promise) finished(v *cluster.View, id cluster.TaskID) []cluster.Share {
	run, t := p.running.forget(id), v.Task(id)
	if p.stands = p.stands && run.end == v.Now() && run.end <= p.time; p.stands {
		for _, share := range run.shares {
			p.freed[share.Machine] = p.freed[share.Machine].Minus(t.Part(share.Cores))
		}
	}
	return run.shares
}
