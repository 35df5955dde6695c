package cluster

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/workloads"
)

// This file holds the audit's check that no task begins before its input data can have reached it.
//
// A VM changes its place on the network when it migrates, restarts after a failure, or is launched again in a pool.
// So the audit remembers where each machine has been, and finds the earliest arrival that those places allow.

// A location is where on the network a machine was for some time.
type location struct {
	address     network.Address
	from, until engine.Time // both included; until is engine.Horizon for the present location
}

// noteLocation records that a machine is at an address from now on.
func (a *audit) noteLocation(m *machine, address network.Address) {
	now := a.cluster.run.now()
	a.locations = extendTo(a.locations, int(m.id)+1)
	known := a.locations[m.id]
	if len(known) > 0 {
		known[len(known)-1].until = now
	}
	// A location can be forgotten once every workflow that was open at the time has ended.
	for len(known) > 0 && !a.cluster.dependencies.anyOpenSince(known[0].until) {
		known = known[1:]
	}
	a.locations[m.id] = append(known, location{address: address, from: now, until: engine.Horizon})
}

// checkInputs checks that a task's parents have completed, and that their data has had the time to travel.
func (a *audit) checkInputs(m *machine, t *task) {
	const tolerance = engine.Microsecond // Each change of a transfer's rate rounds its time.
	now := a.cluster.run.now()
	n := a.cluster.dependencies.nodeOf(&t.Task)
	for _, edge := range n.parents() {
		parent := n.relative(edge.Parent)
		data := largestPiece(edge, a.cluster.dependencies.sharedFilesOf(edge, n))
		if parent.status != nodeCompleted || now+tolerance < a.earliestArrival(data, parent, m.id) {
			a.fail("dependencies: task %d started before it could have had the data of all its parents", t.ID)
		}
	}
}

// largestPiece is the most of a dependency's data that must have come in one transfer.
// Each shared file may have come with the data of another task.
func largestPiece(edge workloads.Dependency, shared []workloads.File) workloads.Bytes {
	var largestFile workloads.Bytes
	rest := edge.Data
	for _, file := range shared {
		largestFile = max(largestFile, file.Size)
		rest -= file.Size
	}
	return max(largestFile, rest)
}

// earliestArrival is the earliest time at which a machine could have had the data of a task that has completed.
// The data may have been sent at any time since then, between the places where the two machines were at that time.
func (a *audit) earliestArrival(data workloads.Bytes, parent *node, to MachineID) engine.Time {
	if parent.machine == to {
		return parent.finish
	}
	earliest := engine.Horizon
	for _, source := range a.locations[parent.machine] {
		for _, target := range a.locations[to] {
			sentAt := max(parent.finish, source.from, target.from)
			if sentAt <= min(source.until, target.until) {
				earliest = min(earliest, sentAt.Add(source.address.Transfer(data, &target.address)))
			}
		}
	}
	return earliest
}
