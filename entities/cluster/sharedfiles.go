package cluster

import (
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/workloads"
)

// This file holds the delivery of files that several tasks read, under Network.SendFilesOnce.
// A machine keeps such a file until its workflow ends, as it keeps the outputs of its own tasks.

// A fileCopy is a file on one machine, or on its way there.
type fileCopy struct {
	file    int32
	machine MachineID
}

// A sharedTransfer takes a parent's data to a machine. It goes on for as long as any task there waits for it.
type sharedTransfer struct {
	copies  []fileCopy
	due     engine.Time // when it will have ended, if nothing hinders it
	flow    network.Flow
	readers []*node // that wait for it
	arrived bool
}

// sharedFilesOf gives the files of a dependency that a machine is sent only once.
func (d *dependencies) sharedFilesOf(edge workloads.Dependency, child *node) []workloads.File {
	if !d.fabric.config.SendFilesOnce {
		return nil
	}
	return child.workflow.SharedFiles[edge]
}

// sendOnce is send for a dependency with shared files. The child waits for those that are on their way already,
// and the rest of its data goes in one transfer.
func (d *dependencies) sendOnce(edge workloads.Dependency, files []workloads.File, child *node) {
	w := child.workflow
	parent := child.relative(edge.Parent)
	transfer := new(sharedTransfer)
	missing := edge.Data
	for _, file := range files {
		wanted := fileCopy{file: file.ID, machine: child.machine}
		if earlier := w.transfers[wanted]; earlier != nil {
			missing -= file.Size
			child.waitFor(earlier)
		} else {
			transfer.copies = append(transfer.copies, wanted)
		}
	}
	takes := d.fabric.transferTime(missing, parent.machine, child.machine)
	if missing <= 0 || takes <= 0 {
		return
	}
	if w.transfers == nil {
		w.transfers = map[fileCopy]*sharedTransfer{}
	}
	for _, sent := range transfer.copies {
		w.transfers[sent] = transfer
	}
	if !slices.Contains(parent.copiedTo, child.machine) {
		parent.copiedTo = append(parent.copiedTo, child.machine)
	}
	transfer.due = d.run.now().Add(takes)
	child.waitFor(transfer)
	transfer.flow = d.fabric.send(missing, parent.machine, child.machine, func() { d.receiveShared(transfer) })
}

// waitFor adds a transfer to those that a task needs, unless it has ended or is among them.
func (n *node) waitFor(transfer *sharedTransfer) {
	if transfer.arrived || n.awaits(transfer) {
		return
	}
	n.awaited = append(n.awaited, transfer)
	n.inFlight++
	n.due = max(n.due, transfer.due)
	transfer.readers = append(transfer.readers, n)
}

// awaits reports whether a task waits for a transfer that has not ended. Either list may be long, so it searches the
// shorter one.
func (n *node) awaits(transfer *sharedTransfer) bool {
	if len(transfer.readers) < len(n.awaited) {
		return slices.Contains(transfer.readers, n)
	}
	return slices.Contains(n.awaited, transfer)
}

func (d *dependencies) receiveShared(transfer *sharedTransfer) {
	transfer.arrived = true
	// Each reader is taken off the list first, since receiving its data may make other readers leave.
	for len(transfer.readers) > 0 {
		reader := transfer.readers[0]
		transfer.readers = transfer.readers[1:]
		d.receive(reader)
	}
}

// leaveSharedTransfers ends a task's wait, and cancels each transfer that no other task waits for.
func (n *node) leaveSharedTransfers() {
	for _, transfer := range n.awaited {
		transfer.readers = without(transfer.readers, n)
		if transfer.arrived || len(transfer.readers) > 0 {
			continue
		}
		transfer.flow.Cancel()
		for _, unsent := range transfer.copies {
			delete(n.workflow.transfers, unsent)
		}
	}
	n.awaited = nil
}

// sharedDataDue is when a machine would have the data of a dependency, if sendOnce were called now.
func (d *dependencies) sharedDataDue(edge workloads.Dependency, child *node, on MachineID) engine.Time {
	now := d.run.now()
	due := now
	missing := edge.Data
	for _, file := range d.sharedFilesOf(edge, child) {
		if earlier := child.workflow.transfers[fileCopy{file: file.ID, machine: on}]; earlier != nil {
			missing -= file.Size
			due = max(due, earlier.due)
		}
	}
	if missing <= 0 {
		return due
	}
	return max(due, now.Add(d.fabric.transferTime(missing, child.relative(edge.Parent).machine, on)))
}
