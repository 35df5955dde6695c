package search

import (
	"maps"
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// Batches gathers tasks for a scheduler that maps them periodically.
type Batches struct {
	Period engine.Time

	gathered, held []cluster.TaskID
}

// Due follows a call of Schedule. At a multiple of the period it gives up the tasks that have gathered.
// The slice is the caller's until the next call.
func (b *Batches) Due(v *cluster.View) (tasks []cluster.TaskID) {
	if len(v.Changed()) > 0 {
		b.gathered, b.held = append(b.held, b.gathered...), nil
	}
	if b.gathered = append(b.gathered, v.Arrived()...); len(b.gathered) > 0 && b.Period > 0 && v.Now()%b.Period != 0 {
		v.WakeAt((v.Now() - v.Now()%b.Period).Add(b.Period))
		return nil
	}
	tasks, b.gathered = b.gathered, b.gathered[:0]
	return tasks
}

// ByWidth divides tasks into groups whose cores are within a factor of two, the widest first. Each is a Problem of its own,
// since lanes for the widest would waste most of a machine on the others.
func ByWidth(v *cluster.View, tasks []cluster.TaskID) [][]cluster.TaskID {
	groups := map[int][]cluster.TaskID{}
	for _, id := range tasks {
		class := -int(math.Ceil(math.Log2(v.Task(id).Need.Cores.Float())))
		groups[class] = append(groups[class], id)
	}
	var all [][]cluster.TaskID
	for _, class := range slices.Sorted(maps.Keys(groups)) {
		all = append(all, groups[class])
	}
	return all
}

// LaneFor gives the size of a lane that holds any of some tasks. A smaller one would promise starts that a machine cannot keep.
func LaneFor(v *cluster.View, tasks []cluster.TaskID) (size workloads.Resources) {
	for _, id := range tasks {
		size = size.Max(v.Task(id).Need)
	}
	return size
}

// Dispose deals with tasks that no one machine could take. One that spans goes where it would finish first,
// and the others wait for a machine to change.
func (b *Batches) Dispose(v *cluster.View, tasks []cluster.TaskID) {
	for _, id := range tasks {
		if best, ok := v.Best(v.Task(id), cluster.EarliestFinish); ok {
			v.Enqueue(id, best.Shares...)
		} else if v.Hopeless(id) {
			v.Reject(id)
		} else {
			b.held = append(b.held, id)
		}
	}
}
