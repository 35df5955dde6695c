package cluster

import (
	"cmp"
	"fmt"

	"github.com/virga/virga/workloads"
)

// A gpuLedger keeps the GPUs of the machines, and what each live task asks for and holds of them.
// It exists only in a cluster whose machines or tasks have GPUs. The methods that say so may be called on nil.
type gpuLedger struct {
	gpuCatalogue
	run    *runControl
	fleet  *fleet
	audit  *audit                                  // nil unless the run is audited
	needOf func(*workloads.Task) workloads.GPUNeed // may be nil

	machines []machineGPUs
	byTask   []gpuTask
	meter    gpuMeter
}

// machineGPUs are the devices of one machine, of which there may be none.
type machineGPUs struct {
	deviceSet
	spec       *GPUs
	gpuType    int
	holders    []TaskID
	allocation allocation
}

// A gpuTask is the ledger's entry for a task, or for a part of a gang.
type gpuTask struct {
	shape *gpuShape      // nil if it asks for no GPU
	gpus  workloads.GPUs // on its one machine
	// stretch is how many times as long its present attempt runs, for the type of its GPUs and for being spread.
	stretch float64

	// A placer may have picked a device for a fraction, which counts only if the task then starts on that machine.
	picked pickedDevice

	holds    bool
	machine  MachineID
	devices  []int32
	position int // among the machine's holders
	metered  meteredRun
}

type pickedDevice struct {
	isPicked bool
	machine  MachineID
	device   int32
}

// share is how much the task takes of each of its devices.
func (t *gpuTask) share() workloads.GPUs { return min(t.gpus, workloads.GPU) }

// addMachine gives a machine that has been configured its devices. It may be called on nil.
func (l *gpuLedger) addMachine(m *machine) {
	if l == nil {
		return
	}
	l.machines = extendTo(l.machines, int(m.id)+1)
	spec := m.life.spec.GPUs
	l.machines[m.id] = machineGPUs{deviceSet: newDeviceSet(spec.count()), spec: spec}
	if spec == nil {
		return
	}
	knownTypes := len(l.types)
	l.machines[m.id].gpuType = l.typeNumber(spec.Type)
	if len(l.types) > knownTypes && len(l.shapes) > 0 {
		l.run.fail(fmt.Errorf("machine %d brings a new type of GPU after tasks have begun to arrive", m.id))
	}
	l.countMachine(m, +1)
}

// countMachine counts a machine among those that tasks may wait for or, with -1, no longer. It may be called on nil.
func (l *gpuLedger) countMachine(m *machine, change int) {
	if l != nil && m.life.spec.GPUs != nil && m.life.spec.Utilization == nil {
		l.count(machineKind{m.size, m.life.spec.GPUs.amount(), l.machines[m.id].gpuType}, change)
	}
}

// lookUp gives the shape of a task, which it normalizes, or nil if the task asks for no GPU. It may be called on nil.
func (l *gpuLedger) lookUp(t *workloads.Task) *gpuShape {
	if l == nil || l.needOf == nil {
		return nil
	}
	need := l.needOf(t)
	if need.GPUs == 0 {
		return nil
	}
	if !need.GPUs.IsPossibleNeed() || !(need.Slowdown >= 0) {
		l.run.fail(fmt.Errorf("task %d asks for %v GPUs with a slowdown of %v, but it may ask only for a fraction of "+
			"one device or for whole devices, with a slowdown of 0 or more", t.ID, need.GPUs, need.Slowdown))
		return nil
	}
	return l.shapeOf(t, need)
}

// shapeFor is lookUp for a copy of a task. It may be called on nil, and then keeps the copy off the heap.
func (l *gpuLedger) shapeFor(t workloads.Task) *gpuShape {
	if l == nil {
		return nil
	}
	return l.lookUp(new(t))
}

// noteArrival looks a task's need up. It does so now because a streamed trace has it at hand only now.
func (l *gpuLedger) noteArrival(id TaskID, t *task) { l.setEntry(id, l.lookUp(&t.Task), 0) }

// setEntry makes the entry of a task, or of a part that has so many of its cores.
func (l *gpuLedger) setEntry(id TaskID, shape *gpuShape, cores workloads.Cores) {
	l.byTask = extendTo(l.byTask, int(id)+1)
	entry := &l.byTask[id]
	*entry = gpuTask{shape: shape, stretch: 1, devices: entry.devices[:0]}
	if shape != nil {
		entry.gpus = shape.gpusWith(cores)
	}
}

// shapeAt gives the shape of a task that has arrived, or nil if it asks for no GPU. It may be called on nil.
func (l *gpuLedger) shapeAt(id TaskID) *gpuShape {
	if l == nil || int(id) >= len(l.byTask) {
		return nil
	}
	return l.byTask[id].shape
}

// askedBy gives all the GPUs of a task that has arrived. It may be called on nil.
func (l *gpuLedger) askedBy(id TaskID) workloads.GPUs {
	if shape := l.shapeAt(id); shape != nil {
		return shape.GPUs
	}
	return 0
}

// fitNow gives how many of a shape's cores an open machine could take now.
func (l *gpuLedger) fitNow(s *gpuShape, m *machine) workloads.Cores {
	own := &l.machines[m.id]
	return s.fit(m.room(), own.room(), own.gpuType)
}

// fitIfEmpty gives how many of a shape's cores a machine could hold.
func (l *gpuLedger) fitIfEmpty(s *gpuShape, m *machine) workloads.Cores {
	own := &l.machines[m.id]
	return s.fit(m.size, own.spec.amount(), own.gpuType)
}

// hasRoomFor reports whether a machine has the free GPUs for a task or a part that has been given to it.
func (l *gpuLedger) hasRoomFor(id TaskID, on MachineID) bool {
	return l.byTask[id].gpus <= l.machines[on].room()
}

// stretchOn is how many times as long a task runs on some machines. The slowest of their types sets the pace.
func (l *gpuLedger) stretchOn(s *gpuShape, shares []Share) (stretch float64) {
	for _, share := range shares {
		if spec := l.machines[share.Machine].spec; spec != nil {
			stretch = max(stretch, 1/cmp.Or(spec.Speed, 1))
		}
	}
	if len(shares) > 1 && len(shares) > len(l.current(s).pieces) {
		stretch *= 1 + s.Slowdown
	}
	return cmp.Or(stretch, 1)
}

// notePlacement is told where a task has been started or queued.
func (l *gpuLedger) notePlacement(id TaskID, on []Share) {
	if entry := &l.byTask[id]; entry.shape != nil {
		entry.stretch = l.stretchOn(entry.shape, on)
	}
}

// stretchOf may be called on nil.
func (l *gpuLedger) stretchOf(id TaskID) float64 {
	if l == nil {
		return 1
	}
	return l.byTask[id].stretch
}

// take gives devices to a task that has begun to hold a machine. It may be called again for the same attempt.
// A task that is started regardless of room gets only those that are free.
func (l *gpuLedger) take(id TaskID, on MachineID) {
	entry, own := &l.byTask[id], &l.machines[on]
	if entry.shape == nil || entry.holds {
		return
	}
	entry.devices = l.chooseDevices(entry.devices[:0], entry, entry.gpus, on)
	l.hold(id, on)
	l.noteAllocation(entry.gpus, on)
	if l.audit != nil {
		l.audit.checkDevices(own, on)
	}
}

// chooseDevices appends the devices that a task would get for so many of its GPUs on a machine.
func (l *gpuLedger) chooseDevices(devices []int32, entry *gpuTask, gpus workloads.GPUs, on MachineID) []int32 {
	own := &l.machines[on]
	if picked := entry.picked; picked.isPicked && picked.machine == on && own.free[picked.device] >= gpus {
		return append(devices, picked.device)
	}
	return own.choose(devices, gpus)
}

// hold takes the devices that a task's entry lists.
func (l *gpuLedger) hold(id TaskID, on MachineID) {
	entry, own := &l.byTask[id], &l.machines[on]
	own.add(entry.devices, -entry.share())
	entry.holds = true
	entry.machine = on
	entry.position = len(own.holders)
	own.holders = append(own.holders, id)
}

// release undoes take, when a task lets go of its machine. It may be called on nil.
func (l *gpuLedger) release(id TaskID) {
	if l == nil || !l.byTask[id].holds {
		return
	}
	l.letGo(id)
	l.byTask[id].picked = pickedDevice{}
	l.noteAllocation(-l.byTask[id].gpus, l.byTask[id].machine)
}

// letGo undoes hold. The entry still lists the devices.
func (l *gpuLedger) letGo(id TaskID) {
	entry := &l.byTask[id]
	own := &l.machines[entry.machine]
	own.add(entry.devices, entry.share())
	entry.holds = false
	last := own.holders[len(own.holders)-1]
	own.holders[entry.position] = last
	l.byTask[last].position = entry.position
	own.holders = own.holders[:len(own.holders)-1]
}
