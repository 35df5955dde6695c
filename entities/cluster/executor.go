package cluster

import "github.com/virga/virga/engine"

// An executor is what all machines share in order to run tasks. It is all that a machine knows of its cluster.
type executor struct {
	// The ledger is stored here, and not behind a pointer, because every completion looks up several tasks in turn.
	tasks taskLedger

	engine     *engine.Engine
	scheduling *scheduling
	metering   *metering
	audit      *audit           // nil unless the run is audited
	reporter   *machineReporter // nil unless an observer watches the machines
	rules      *placementRules  // nil unless the tasks have a History
	gpus       *gpuLedger       // nil unless some machine or task has GPUs
	prefetcher *prefetcher      // nil unless there are many machines

	// anyOvercommitted says that on some host the VMs could demand more MIPS than it has.
	// Until then, a machine need not look at its host when its load changes.
	anyOvercommitted bool

	reportsChanges bool
	onChange       func(*machine) // is called after each change to a machine, if reportsChanges is set
	onDrained      func(*machine) // is called when a draining machine has no task left

	gangs gangStore
	index machineIndex

	capacity *capacityWatch // nil unless WatchCapacity has been called
}

// reportChanges has onChange called from now on. A plain cluster has no feature that needs it, and saves the cost.
func (x *executor) reportChanges() { x.reportsChanges = true }

// touch marks a machine as changed, for the indexes and the observers.
func (x *executor) touch(m *machine) {
	x.index.touch(m)
	x.reporter.touch(m)
}

// holdings yields a task that holds resources with its machine or, for a gang, each of its parts with theirs.
func (x *executor) holdings(id TaskID) func(yield func(TaskID, *machine) bool) {
	return func(yield func(TaskID, *machine) bool) {
		t, machines := x.tasks.at(id), x.gangs.fleet.machines
		if !t.isGang() {
			yield(id, machines[t.heldMachine()])
			return
		}
		g := x.gangs.of(t)
		for i, part := range g.parts {
			if !yield(part, machines[g.shares[i].Machine]) {
				return
			}
		}
	}
}
