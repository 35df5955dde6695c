package cluster

import (
	"fmt"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// Start runs a waiting task now, on machines that have room for it. Only a task that spans may have several shares.
// One whose data is elsewhere holds its resources while that travels, and so does one whose host must wake.
// Like every command it takes effect at once, and an illegal one ends the run with a PolicyError.
func (v *View) Start(id TaskID, on ...Share) {
	c := v.cluster
	t := v.take("started", id, on, v.Room)
	if t == nil {
		return
	}
	start := func(m *machine, id TaskID, t *task, now bool) {
		if now {
			m.begin(id, t)
		} else {
			m.reserve(id, t)
		}
		m.surprise()
		m.settle()
	}
	if len(on) == 1 {
		m := c.machines[on[0].Machine]
		start(m, id, t, t.stage != fetching && m.speed > 0)
		return
	}
	g, now := c.newGang(id, on), c.allRunning(on)
	if t.holds = true; now {
		c.gangStarts(g)
	}
	for i, share := range on {
		start(c.machines[share.Machine], g.parts[i], c.tasks.at(g.parts[i]), now)
	}
}

// Enqueue puts a waiting task in a machine's own queue. It starts when those before it have, it fits, and its data has come.
// A task with several shares starts when that is true on all their machines.
func (v *View) Enqueue(id TaskID, on ...Share) {
	c := v.cluster
	t := v.take("queued", id, on, v.Size)
	if t == nil {
		return
	}
	var booked span
	if c.index.forecast != nil {
		booked = c.forecast().book(&t.Task, on)
	}
	if len(on) == 1 {
		m := c.machines[on[0].Machine]
		if m.enqueue(id, t); m.queued == 1 {
			m.proceed()
		}
		return
	}
	g := c.newGang(id, on)
	g.booked = booked
	for i, share := range on {
		c.machines[share.Machine].enqueue(g.parts[i], c.tasks.at(g.parts[i]))
		c.machines[share.Machine].noteUse()
	}
	c.beginGang(c.tasks.at(g.parts[0]))
	c.gangs.proceed()
}

// Reject ends a waiting or announced task without running it. All that depends on it fails.
func (v *View) Reject(id TaskID) {
	c := v.cluster
	t := v.heldTask("rejected", id)
	if t == nil {
		return
	}
	reason := c.sizes.shortage(&t.Task)
	if reason == "" {
		reason = "the scheduler refused it"
	}
	if t.stage == waiting {
		c.waiting--
	}
	c.tally.unbounded, v.dropped = true, append(v.dropped, id)
	n := c.node(&t.Task)
	if c.endUnstarted(t, Rejected, reason); n != nil {
		c.abandonDescendants(n)
	}
	c.checkOver()
}

// WakeAt has Schedule called at a later time, instead of any time asked for before.
func (v *View) WakeAt(at engine.Time) {
	if at <= v.Now() {
		v.refuse("asked to be woken at %v, which is not in the future,", at)
		return
	}
	v.cluster.wake.Set(at)
}

// Fail ends the run with an error of the scheduler's own.
func (v *View) Fail(err error) { v.cluster.Fail(err) }

func (v *View) refuse(format string, args ...any) {
	v.cluster.refuse("scheduler", format, args...)
}

func (v *View) waitingTask(verb string, id TaskID) *task {
	if tasks := &v.cluster.tasks; id >= 0 && id < tasks.size && tasks.at(id).stage == waiting {
		return tasks.at(id)
	}
	v.refuse("%s task %d, which is not waiting,", verb, id)
	return nil
}

// heldTask is waitingTask for a command that an announced task may also have.
func (v *View) heldTask(verb string, id TaskID) *task {
	if c := v.cluster; id >= 0 && id < c.tasks.size {
		if t := c.tasks.at(id); t.stage == blocked && c.node(&t.Task).progress == announced {
			return t
		}
	}
	return v.waitingTask(verb, id)
}

// take checks a command's shares against what each machine offers, and takes the task from the scheduler.
func (v *View) take(verb string, id TaskID, on []Share, offer func(MachineID) workloads.Resources) *task {
	t := v.waitingTask(verb, id)
	if t == nil {
		return nil
	}
	if (len(on) != 1 || on[0].Cores != 0 && on[0].Cores != t.Need.Cores) && !v.divides(&t.Task, on) {
		v.refuse("%s task %d with shares %v, which do not divide its %v cores in a way that it allows,", verb, id, fmt.Sprint(on), t.Need.Cores)
		return nil
	}
	for _, share := range on {
		if !v.fits(verb, id, t, share, offer) {
			return nil
		}
	}
	c := v.cluster
	if t.stage = placed; t.Linked {
		c.bind(t, c.machines[on[0].Machine])
	}
	c.waiting--
	c.inquiry.queued(t, on)
	return t
}

func (v *View) fits(verb string, id TaskID, t *task, share Share, offer func(MachineID) workloads.Resources) bool {
	if uint(share.Machine) >= uint(v.Machines()) {
		v.refuse("%s task %d on machine %d, which does not exist,", verb, id, share.Machine)
		return false
	}
	need, has := share.need(&t.Task), offer(share.Machine)
	if !has.Covers(need) {
		v.refuse("%s task %d, which needs %v cores and %v, on machine %d, which offers %v cores and %v,",
			verb, id, need.Cores, need.Memory, share.Machine, has.Cores, has.Memory)
	}
	return has.Covers(need)
}

func (s Share) need(t *workloads.Task) workloads.Resources {
	if s.Cores == 0 {
		return t.Need
	}
	return t.Part(s.Cores)
}

// divides reports whether shares are whole cores on different machines, and add up to a spanning task's.
func (v *View) divides(t *workloads.Task, shares []Share) bool {
	v.inShares = append(v.inShares, make([]bool, v.Machines()-len(v.inShares))...)
	missing, checked := t.Need.Cores, 0
	for _, s := range shares {
		if s.Cores <= 0 || s.Cores != s.Cores.Whole() || uint(s.Machine) >= uint(v.Machines()) || v.inShares[s.Machine] {
			break
		}
		v.inShares[s.Machine] = true
		missing -= s.Cores
		checked++
	}
	for _, s := range shares[:checked] {
		v.inShares[s.Machine] = false
	}
	return t.Spans && checked == len(shares) && missing == 0
}
