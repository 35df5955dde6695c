// Package dispatch holds the classic schedulers of independent tasks.
//
// Most of them keep one central queue, and start a task when there is room for it:
//
//   - FCFS, FCFSSkip, SJF, EDF, Priority, DRF and CarbonAware differ in the order of that queue.
//   - EASY, EASYInOrder, Conservative, FairShare and LearnedPriority also backfill.
//   - SRTF, SRSF and LAS also suspend running tasks for more important ones.
//   - Recorded starts each task when its trace says that it started.
//
// RoundRobin, OLB, MET, MCT, MinMin and MaxMin map each task to a machine, in whose own queue it then waits. All but
// the first are defined as in Braun et al., "A comparison of eleven static heuristics" (2001).
//
// Unless a scheduler says otherwise, ties go to the earlier task and to the lower-numbered machine.
package dispatch

import (
	"iter"

	"github.com/virga/virga/entities/cluster"
)

// btreeDegree is the degree of every B-tree in this package.
const btreeDegree = 16

const noTask cluster.TaskID = -1

// startOrReject starts a task if it fits now, and rejects it if it never will.
// It reports whether it did either, so that the task has left the queue.
func startOrReject(v *cluster.View, id cluster.TaskID) bool {
	if shares, ok := v.Place(id); ok {
		v.Start(id, shares...)
		return true
	}
	return rejectIfHopeless(v, id)
}

// rejectIfHopeless rejects a task if all the machines that could hold it have been released, so that it blocks no other
// task. It reports whether it did.
func rejectIfHopeless(v *cluster.View, id cluster.TaskID) bool {
	if !v.Hopeless(id) {
		return false
	}
	v.Reject(id)
	return true
}

// endedTasks yields the tasks that have just let go of their machines, because they finished or were interrupted.
func endedTasks(v *cluster.View) iter.Seq[cluster.TaskID] {
	return func(yield func(cluster.TaskID) bool) {
		for _, list := range [...][]cluster.TaskID{v.Finished(), v.Interrupted()} {
			for _, id := range list {
				if !yield(id) {
					return
				}
			}
		}
	}
}

// extendTo appends zero values to a slice until it has the given index.
func extendTo[T any](s []T, index int) []T {
	if index < len(s) {
		return s
	}
	return append(s, make([]T, index+1-len(s))...)
}
