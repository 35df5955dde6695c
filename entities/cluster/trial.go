package cluster

import (
	"github.com/virga/virga/workloads"
)

// A Trial says whether a waiting task would fit if other tasks were gone, or were added. It is a copy of the room that
// the machines had when it was made, and changes nothing in the cluster. Making one takes a look at every machine.
type Trial struct {
	view  *View
	id    TaskID
	task  workloads.Task
	shape *gpuShape // nil if the task asks for no GPU

	machines []trialMachine
	// total sums the task's cores that fit on each machine.
	total workloads.Cores
	// A consolidated gang needs a machine for each piece instead, so each size of piece has a threshold.
	thresholds []threshold

	devices []int32 // is reused by FitsBeside
}

type trialMachine struct {
	free workloads.Resources
	gpus deviceSet
	fits workloads.Cores
}

// A threshold says that some machines must each have room for so many cores, and counts those that have.
type threshold struct {
	cores       workloads.Cores
	needed, met int
}

// Trial begins a trial for a waiting task. It takes the place of any earlier trial.
func (v *View) Trial(id TaskID) *Trial {
	t, gpus := &v.trial, v.cluster.fleet.gpus
	*t = Trial{
		view: v, id: id, task: v.Task(id), shape: gpus.shapeAt(id),
		machines: extendTo(t.machines, v.Machines()), thresholds: t.thresholds[:0], devices: t.devices,
	}
	if t.shape != nil && t.shape.Gang == workloads.Consolidated {
		t.setThresholds(gpus.current(t.shape).pieces)
	}
	for i, m := range v.cluster.fleet.machines {
		own := &t.machines[i]
		own.free = m.free
		own.fits = 0
		if t.shape != nil {
			own.gpus.copyFrom(&gpus.machines[i].deviceSet)
		}
		t.recount(m)
	}
	return t
}

func (t *Trial) setThresholds(pieces []workloads.Cores) {
	for i, piece := range pieces {
		if i+1 == len(pieces) || pieces[i+1] != piece {
			t.thresholds = append(t.thresholds, threshold{cores: piece, needed: i + 1})
		}
	}
}

// recount follows a change in the room of a machine. One that the task's rules forbid now counts as forbidden.
func (t *Trial) recount(m *machine) {
	own := &t.machines[m.id]
	before, room := own.fits, own.free
	if m.sharing == TimeShared {
		room.Cores = m.size.Cores
	}
	switch {
	case !m.open || !t.view.Allows(t.id, m.id):
		own.fits = 0
	case t.shape != nil:
		own.fits = t.shape.fit(room, own.gpus.room(), t.view.cluster.fleet.gpus.machines[m.id].gpuType)
	default:
		own.fits = t.task.Fit(room)
	}
	t.total += own.fits - before
	for i := range t.thresholds {
		limit := &t.thresholds[i]
		wasMet := before >= limit.cores
		recount(&limit.met, &wasMet, own.fits >= limit.cores)
	}
}

// Fits reports whether the task would fit.
func (t *Trial) Fits() bool {
	for _, limit := range t.thresholds {
		if limit.met < limit.needed {
			return false
		}
	}
	return t.total >= t.task.Need.Cores
}

// Remove counts a task that holds its resources as gone.
func (t *Trial) Remove(running TaskID) { t.changeBy(running, +1) }

// Add counts a task that has been started since the trial began, or undoes Remove.
func (t *Trial) Add(running TaskID) { t.changeBy(running, -1) }

func (t *Trial) changeBy(running TaskID, sign int) {
	c := t.view.cluster
	if !c.tasks.has(running) || !c.tasks.at(running).isPlaced() || !c.tasks.at(running).holdsResources {
		t.view.refuse("named task %d, which is not running, in a trial", running)
		return
	}
	for id, m := range c.executor.holdings(running) {
		var devices []int32
		var share workloads.GPUs
		if gpus := c.fleet.gpus; gpus != nil && gpus.byTask[id].holds {
			devices = gpus.byTask[id].devices
			share = gpus.byTask[id].share()
		}
		t.change(m, c.tasks.at(id).Need, devices, share, sign)
	}
}

// change makes some room free on a machine or, with the sign -1, takes it.
func (t *Trial) change(m *machine, need workloads.Resources, devices []int32, share workloads.GPUs, sign int) {
	own := &t.machines[m.id]
	if sign > 0 {
		own.free = own.free.Plus(need)
	} else {
		own.free = own.free.Minus(need)
	}
	if t.shape != nil {
		own.gpus.add(devices, share*workloads.GPUs(sign))
	}
	t.recount(m)
}

// FitsBeside reports whether the task would still fit if another waiting task were started on some machines now.
func (t *Trial) FitsBeside(other TaskID, on ...Share) bool {
	if len(on) == 0 {
		return t.Fits()
	}
	c := t.view.cluster
	m, need := c.fleet.machines[on[0].Machine], on[0].need(&c.tasks.at(other).Task)
	first := len(t.devices)
	gpus := t.view.ShareOfGPUs(other, on[0])
	if gpus > 0 {
		t.devices = c.fleet.gpus.chooseDevices(t.devices, &c.fleet.gpus.byTask[other], gpus, m.id)
	}
	share := min(gpus, workloads.GPU)
	t.change(m, need, t.devices[first:], share, -1)
	fits := t.FitsBeside(other, on[1:]...)
	t.change(m, need, t.devices[first:], share, +1)
	t.devices = t.devices[:first]
	return fits
}
