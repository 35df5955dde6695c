package dispatch

import (
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/internal/machineset"
	"github.com/virga/virga/workloads"
)

// EASY is FCFS with backfilling. When the first task does not fit, it gets a reservation for the earliest time at which
// it will fit, according to the estimates. Later tasks then start, in order, if they fit now and either end by that
// time or leave enough room for the first task.
//
// A task that could not start is not tried again until a machine that it could use gains room,
// so a call of Schedule does not scan the queue.
func EASY(options QueueOptions) cluster.Scheduler {
	return &easy{QueueOptions: options, first: noTask, reservation: easyReservation{running: newRunningTasks()}}
}

type easy struct {
	QueueOptions
	// first is the first waiting task, or noTask, and backlog has the others.
	first       cluster.TaskID
	backlog     easyQueue
	reservation easyReservation

	// gainedRoom holds the machines that have gained room since the last call of Schedule.
	gainedRoom machineset.Set
	// blocked holds the machines that had room for a task that the reservation kept out.
	blocked machineset.Set

	machinesSeen int
	fastestMIPS  float64

	// withGPUs takes this scheduler's place in a cluster with GPUs, where room is more than cores and memory.
	withGPUs *gpuEASY
}

func (p *easy) Schedule(v *cluster.View) {
	if v.HasGPUs() {
		if p.withGPUs == nil {
			p.withGPUs = newGPUEASY(p.QueueOptions)
		}
		p.withGPUs.Schedule(v)
		return
	}
	p.noteChanges(v)
	for p.first != noTask && p.startFirst(v, p.first) {
		p.first = p.backlog.takeFirst()
	}
	// While nothing waits, each new task is the first in the queue.
	arrived := v.Arrived()
	for p.first == noTask && len(arrived) > 0 {
		if !p.startFirst(v, arrived[0]) {
			p.first = arrived[0]
		}
		arrived = arrived[1:]
	}
	if p.first != noTask {
		p.backfill(v, arrived)
	}
	p.gainedRoom.Clear()
}

// noteChanges takes in the tasks that have ended, and the machines that have changed or are new.
func (p *easy) noteChanges(v *cluster.View) {
	for id := range endedTasks(v) {
		for _, share := range p.reservation.endTask(v, id) {
			p.gainedRoom.Add(share.Machine)
		}
	}
	for _, machine := range v.Changed() {
		p.gainedRoom.Add(machine)
		p.reservation.noteChange(v, machine)
		p.noteHardware(v, machine) // The number of a leased VM may be used again, for a VM of another kind.
	}
	for ; p.machinesSeen < v.Machines(); p.machinesSeen++ {
		p.noteHardware(v, cluster.MachineID(p.machinesSeen))
	}
}

// noteHardware widens the bounds by which the search of the backlog rules tasks out, so that they hold for a machine.
func (p *easy) noteHardware(v *cluster.View, machine cluster.MachineID) {
	p.fastestMIPS = max(p.fastestMIPS, v.MIPS(machine))
	if v.Sharing(machine) == cluster.TimeShared {
		p.reservation.anyTimeShared = true
	}
}

// startFirst starts the first task in the queue if it fits now, and rejects it if it never will.
// It reports whether it did either.
func (p *easy) startFirst(v *cluster.View, id cluster.TaskID) bool {
	shares, fits := v.Place(id)
	if !fits && !rejectIfHopeless(v, id) {
		return false
	}
	p.reservation.valid = false
	if fits {
		task := v.Task(id)
		p.reservation.startTask(v, id, shares, p.expectedEnd(v, &task, shares))
	}
	return true
}

func (p *easy) addToBacklog(v *cluster.View, id cluster.TaskID) {
	task := v.Task(id)
	p.backlog.add(id, demandOf(&task, p.leastLength(v, &task)))
}

// expectedEnd returns when a task should end if it starts now on the given machines.
func (p *easy) expectedEnd(v *cluster.View, task *workloads.Task, shares []cluster.Share) engine.Time {
	assumed := *task
	assumed.Length = p.assumedLength(task)
	var end engine.Time
	for _, share := range shares {
		end = max(end, v.Now().Add(v.Occupancy(assumed, share.Machine)))
	}
	return end
}

// backfill starts every later task that the reservation allows: first those in the backlog, and then the new ones.
func (p *easy) backfill(v *cluster.View, arrived []cluster.TaskID) {
	if !p.reservation.valid || p.reservation.start <= v.Now() {
		p.renewReservation(v)
	}
	if !p.backlog.isEmpty() {
		p.retryBacklog(v)
	}
	for _, id := range arrived {
		if !p.startOutOfTurn(v, id) {
			p.addToBacklog(v, id)
		}
	}
}

// retryBacklog starts, in order, the tasks of the backlog that can start now.
func (p *easy) retryBacklog(v *cluster.View) {
	mightStart := func(demand *leastDemand) bool {
		return p.mightStartSpanning(v, demand) || p.mightStartOnOneMachine(v, demand)
	}
	try := func(id cluster.TaskID) (started, easier bool) {
		closedBefore := p.reservation.machinesClosed
		started = p.isWorthRetrying(v, id) && p.startOutOfTurn(v, id)
		// The reservation keeps no task off a machine that the first task may no longer use.
		return started, p.reservation.machinesClosed != closedBefore
	}
	p.backlog.retry(mightStart, try)
}

// renewReservation reserves a time for the first task. The machines that the old reservation blocked are tried again.
func (p *easy) renewReservation(v *cluster.View) {
	p.reservation.reserve(v, p.first)
	for _, machine := range p.blocked.Members() {
		p.gainedRoom.Add(machine)
	}
	p.blocked.Clear()
}

// mightStartSpanning reports whether a task that spans machines, and has the given demand, could start now.
func (p *easy) mightStartSpanning(v *cluster.View, demand *leastDemand) bool {
	if demand.width == infiniteCores || demand.width > v.WholeCores() {
		return false
	}
	if demand.width <= p.reservation.spareWholeCores {
		return true
	}
	earliestEnd := v.Now().Add(engine.Seconds(demand.length / p.fastestMIPS))
	return earliestEnd <= p.reservation.start
}

// mightStartOnOneMachine reports whether a task with the given demand could start on a machine that has gained room.
// It notes the machines on which only the reservation is in the way.
func (p *easy) mightStartOnOneMachine(v *cluster.View, demand *leastDemand) bool {
	if demand.need.Cores == infiniteCores {
		return false
	}
	for _, machine := range p.gainedRoom.Members() {
		if !v.Room(machine).Covers(demand.need) {
			continue
		}
		endsInTime := v.Now().Add(v.Duration(demand.length, machine)) <= p.reservation.start
		if endsInTime || p.reservation.coresLost(v, machine, demand.need) <= p.reservation.spareCores {
			return true
		}
		p.blocked.Add(machine)
	}
	return false
}

// isWorthRetrying reports whether a task of the backlog could start on a machine that has gained room. The search of
// the backlog knows only sizes, so in a cell it also finds the tasks that the rules keep off those machines.
func (p *easy) isWorthRetrying(v *cluster.View, id cluster.TaskID) bool {
	task := v.Task(id)
	return task.Spans || slices.ContainsFunc(p.gainedRoom.Members(), func(machine cluster.MachineID) bool {
		return v.Room(machine).Covers(task.Need) && p.mayUse(v, id, &task, machine)
	})
}

// startOutOfTurn starts a later task if it fits and the reservation allows it, and reports whether it did.
func (p *easy) startOutOfTurn(v *cluster.View, id cluster.TaskID) bool {
	shares, fits := v.Place(id)
	if !fits {
		return false
	}
	task := v.Task(id)
	if !p.isAllowed(v, &task, shares) {
		if task.Spans {
			return false
		}
		machine, found := p.firstAllowedMachine(v, id, &task)
		if !found {
			return false
		}
		shares = []cluster.Share{{Machine: machine, Cores: task.Need.Cores}}
	}
	p.reservation.startTask(v, id, shares, p.expectedEnd(v, &task, shares))
	return true
}

// firstAllowedMachine finds a machine that has room for a task, and on which the task may start.
func (p *easy) firstAllowedMachine(v *cluster.View, id cluster.TaskID, task *workloads.Task) (cluster.MachineID, bool) {
	for machine := range v.WithRoom(task.Need) {
		if p.mayUse(v, id, task, machine) {
			return machine, true
		}
	}
	return 0, false
}

// mayUse reports whether the rules and the reservation let a task start on a machine that has room for it.
// If only the reservation is in the way, it notes the machine as blocked.
func (p *easy) mayUse(v *cluster.View, id cluster.TaskID, task *workloads.Task, machine cluster.MachineID) bool {
	if !v.Allows(id, machine) {
		return false
	}
	if p.isAllowed(v, task, []cluster.Share{{Machine: machine, Cores: task.Need.Cores}}) {
		return true
	}
	p.blocked.Add(machine)
	return false
}

func (p *easy) isAllowed(v *cluster.View, task *workloads.Task, shares []cluster.Share) bool {
	return p.reservation.allows(v, task, shares, p.expectedEnd(v, task, shares))
}
