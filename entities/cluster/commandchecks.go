package cluster

import (
	"cmp"
	"fmt"

	"github.com/virga/virga/workloads"
)

// This file checks that the commands in commands.go are legal.

func (v *View) refuse(format string, args ...any) { v.cluster.run.refuse("scheduler", format, args...) }

// waitingTask gives the task that a command names. If that is not waiting, it fails the run and gives nil.
// The verb names the command in the error.
func (v *View) waitingTask(verb string, id TaskID) *task {
	if tasks := v.tasks(); tasks.has(id) && tasks.at(id).stage == waiting {
		return tasks.at(id)
	}
	v.refuse("%s task %d, which is not waiting,", verb, id)
	return nil
}

// waitingOrAnnouncedTask is waitingTask for a command that may also name an announced task.
func (v *View) waitingOrAnnouncedTask(verb string, id TaskID) *task {
	if tasks := v.tasks(); tasks.has(id) {
		if t := tasks.at(id); t.stage == blocked && v.nodeOf(&t.Task).status == nodeAnnounced {
			return t
		}
	}
	return v.waitingTask(verb, id)
}

// A command is a way to give a task to machines.
type command uint8

const (
	starting command = iota
	queueing
	assigning
)

// verb names the command in an error.
func (c command) verb() string { return [...]string{"started", "queued", "assigned"}[c] }

// offer gives the most that a command may ask of a machine.
func (v *View) offer(c command, on MachineID) workloads.Resources {
	if c == starting {
		return v.Room(on)
	}
	return v.Size(on)
}

// gpuOffer is the same for a task with GPUs, as the cores that go with them.
func (v *View) gpuOffer(c command, id TaskID, on MachineID) workloads.Cores {
	if c == starting {
		return v.FitsNow(id, on)
	}
	return v.FitsIfEmpty(id, on)
}

// take checks the shares of Start or Enqueue, and takes the task from the scheduler. It gives the task's whereabouts,
// or nil if the shares are illegal.
func (v *View) take(c command, id TaskID, on []Share) *whereabouts {
	// Nearly every command gives one machine a whole task, for which nothing else matters. That takes few checks.
	cluster, tasks := v.cluster, v.tasks()
	if len(on) != 1 || !tasks.isPlain || !tasks.has(id) || !cluster.fleet.has(on[0].Machine) {
		return v.takeWithAllChecks(c, id, on)
	}
	t, where := tasks.asStored(id)
	m := v.machine(on[0].Machine)
	offer := m.size
	if c == starting {
		offer = m.room()
	}
	isWhole := on[0].Cores == 0 || on[0].Cores == t.Need.Cores
	if where.stage != waiting || t.Linked || !isWhole || !m.open || !offer.Covers(t.Need) {
		return v.takeWithAllChecks(c, id, on)
	}
	where.stage = placed
	cluster.scheduling.held--
	return where
}

func (v *View) takeWithAllChecks(c command, id TaskID, on []Share) *whereabouts {
	verb := c.verb()
	t := v.waitingTask(verb, id)
	if t == nil {
		return nil
	}
	isUndivided := len(on) == 1 && (on[0].Cores == 0 || on[0].Cores == t.Need.Cores)
	if !isUndivided && !v.isLegalDivision(id, &t.Task, on) {
		// Passing the shares as text keeps the caller's slice off the heap.
		v.refuse("%s task %d with shares %v, which do not divide its %v cores in a way that it allows,",
			verb, id, fmt.Sprint(on), t.Need.Cores)
		return nil
	}
	for _, share := range on {
		if !v.checkFit(c, id, t, share) {
			return nil
		}
	}
	if v.cluster.fleet.gpus != nil && !v.checkGPUs(c, id, on) {
		return nil
	}
	if quotas := v.cluster.scheduling.quotas; quotas != nil {
		if !quotas.allow(id) {
			v.refuse("%s task %d, for which a quota has no room,", verb, id)
			return nil
		}
		quotas.count(id)
	}
	v.takeFromScheduler(id, t, on)
	return &t.whereabouts
}

// checkGPUs reports whether each share's machine offers the GPUs that go with it. If not, it fails the run.
func (v *View) checkGPUs(c command, id TaskID, on []Share) bool {
	for _, share := range on {
		need := v.ShareOfGPUs(id, share)
		if need > 0 && v.gpuOffer(c, id, share.Machine) < cmp.Or(share.Cores, v.tasks().at(id).Need.Cores) {
			v.refuse("%s task %d, which needs %v GPUs, on machine %d, which has too few free or the wrong type,",
				c.verb(), id, need, share.Machine)
			return false
		}
	}
	return true
}

func (v *View) takeFromScheduler(id TaskID, t *task, on []Share) {
	c := v.cluster
	if gpus := c.fleet.gpus; gpus != nil {
		gpus.notePlacement(id, on)
	}
	t.stage = placed
	c.scheduling.held--
	if t.Linked {
		c.dependencies.place(t, v.machine(on[0].Machine))
	}
	if explainer := c.tasks.explainer; explainer != nil {
		explainer.notePlacement(t, on)
	}
}

// checkFit reports whether a share's machine exists and offers enough. If not, it fails the run.
func (v *View) checkFit(c command, id TaskID, t *task, share Share) bool {
	if !v.cluster.fleet.has(share.Machine) {
		v.refuse("%s task %d on machine %d, which does not exist,", c.verb(), id, share.Machine)
		return false
	}
	need, available := share.need(&t.Task), v.offer(c, share.Machine)
	if !available.Covers(need) {
		v.refuse("%s task %d, which needs %v cores and %v, on machine %d, which offers %v cores and %v,",
			c.verb(), id, need.Cores, need.Memory, share.Machine, available.Cores, available.Memory)
		return false
	}
	return true
}

// isLegalDivision reports whether a task may span, and the shares are on different machines and add up to it.
// Each must be whole cores or, in a gang of GPUs, the cores of whole devices.
func (v *View) isLegalDivision(id TaskID, t *workloads.Task, shares []Share) bool {
	unit := workloads.Core
	if shape := v.cluster.fleet.gpus.shapeAt(id); shape != nil && shape.coresPerGPU > 0 {
		unit = shape.coresPerGPU
	} else if !t.Spans {
		return false
	}
	v.hasShare = extendTo(v.hasShare, v.Machines())
	var total workloads.Cores
	legal := 0
	for _, s := range shares {
		isWholeUnits := s.Cores > 0 && s.Cores%unit == 0
		if !isWholeUnits || !v.cluster.fleet.has(s.Machine) || v.hasShare[s.Machine] {
			break
		}
		v.hasShare[s.Machine] = true
		total += s.Cores
		legal++
	}
	for _, s := range shares[:legal] {
		v.hasShare[s.Machine] = false
	}
	return legal == len(shares) && total == t.Need.Cores
}
