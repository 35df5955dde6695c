package cluster

import "github.com/virga/virga/engine"

// This file holds the commands that a scheduler gives through its View.

// Start runs a waiting task now, on machines that have room for it. Only a task that spans may have several shares.
// If the task's data is elsewhere or its host must wake, it holds its resources while it waits for that.
// Like every command, Start takes effect at once, and an illegal one ends the run with a PolicyError.
func (v *View) Start(id TaskID, on ...Share) {
	if v.take(starting, id, on) == nil {
		return
	}
	if !v.Allows(id, on[0].Machine) {
		v.refuse("started task %d on machine %d, which has a task of its job or no room for more production,",
			id, on[0].Machine)
		return
	}
	v.launch(id, v.tasks().at(id), on)
}

// launch starts a task that has been taken from the scheduler.
func (v *View) launch(id TaskID, t *task, on []Share) {
	if len(on) > 1 {
		v.cluster.executor.gangs.start(id, on)
		return
	}
	m := v.machine(on[0].Machine)
	m.start(id, t, t.stage != fetching && m.speed > 0)
}

// Enqueue puts a waiting task in a machine's own queue. The task starts when those before it have started, it fits,
// and its data has come. A task with several shares starts when that is true on all their machines.
func (v *View) Enqueue(id TaskID, on ...Share) {
	x := &v.cluster.executor
	where := v.take(queueing, id, on)
	if where == nil {
		return
	}
	var booked interval
	if x.index.forecaster != nil {
		booked = x.index.currentForecaster().book(x.tasks.peek(id), x.gpus.shapeAt(id), on)
	}
	if len(on) > 1 {
		x.gangs.enqueue(id, on, booked)
		return
	}
	v.machine(on[0].Machine).enqueueAlone(id, where)
}

// Assign says where a waiting or announced task is to run, so that each parent's data can be sent as soon as it exists.
// The task stays with the scheduler, and may be assigned again.
func (v *View) Assign(id TaskID, to MachineID) {
	t := v.waitingOrAnnouncedTask("assigned", id)
	if t == nil || !v.checkFit(assigning, id, t, Share{Machine: to}) {
		return
	}
	if t.Linked {
		v.cluster.dependencies.assign(v.nodeOf(&t.Task), to)
	}
}

// Reject ends a waiting or announced task without running it. All that depends on it fails.
func (v *View) Reject(id TaskID) {
	t := v.waitingOrAnnouncedTask("rejected", id)
	if t == nil {
		return
	}
	c := v.cluster
	reason := c.fleet.shortageOf(id, &t.Task)
	if reason == "" {
		reason = "the scheduler refused it"
	}
	if t.stage == waiting {
		c.scheduling.held--
	}
	c.tasks.drop(id, Rejected, reason)
}

// Preempt stops a task that was given to Start, or has begun to run. The task is waiting again at once, without being
// listed. It loses its work since its last checkpoint, except that a task with GPUs is suspended.
func (v *View) Preempt(id TaskID) {
	v.stop("preempted", id, v.tasks().has(id) && v.cluster.fleet.gpus.shapeAt(id) != nil)
}

// Suspend is like Preempt, but the task keeps all its progress. Its Length and its Estimate become what is left.
func (v *View) Suspend(id TaskID) { v.stop("suspended", id, true) }

func (v *View) stop(verb string, id TaskID, keepsProgress bool) {
	c := v.cluster
	if !c.tasks.has(id) || !c.tasks.at(id).isPreemptible() {
		v.refuse("%s task %d, which is not running,", verb, id)
		return
	}
	c.interrupter.preempt(id, c.tasks.at(id), keepsProgress)
	c.scheduling.quotas.noteStop(id)
}

// ResumeTime is how long a task's next or present attempt holds its resources before it makes progress.
func (v *View) ResumeTime(id TaskID) engine.Time {
	return v.tasks().attempts.checkpointOf(v.tasks().at(id)).Restore
}

// Defer says that the scheduler means to hold a waiting task until some time,
// so that no autoscaler starts VMs for it before then.
func (v *View) Defer(id TaskID, until engine.Time) {
	if v.waitingTask("deferred", id) == nil {
		return
	}
	if deferred := v.cluster.scheduling.deferred; deferred != nil {
		deferred[id] = until
	}
}

// Expect says that a task is to start on a machine at a later time, so that its host is awake by then.
// It replaces any time given before for that machine. A time that is not in the future only cancels the earlier one.
func (v *View) Expect(id MachineID, at engine.Time) {
	if !v.cluster.fleet.has(id) {
		v.refuse("expected a task on machine %d, which does not exist,", id)
		return
	}
	v.cluster.sleep.expect(id, at)
}

// WakeAt has Schedule called at a later time, instead of any time asked for before.
func (v *View) WakeAt(at engine.Time) {
	if at <= v.Now() {
		v.refuse("asked to be woken at %v, which is not in the future,", at)
		return
	}
	v.cluster.scheduling.wake.Set(at)
}

// WakeAtEveryEnd has Schedule called from now on whenever a task completes, even if none is waiting.
// A scheduler needs that to know when a task completed.
func (v *View) WakeAtEveryEnd() { v.cluster.scheduling.hearsEveryEnd = true }

// Fail ends the run with an error of the scheduler's own.
func (v *View) Fail(err error) { v.cluster.run.fail(err) }
