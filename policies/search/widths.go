package search

import (
	"maps"
	"math"
	"slices"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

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
