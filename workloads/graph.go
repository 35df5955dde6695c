package workloads

import "slices"

// A Dependency makes a task wait for another, and for the data that that one passes it.
type Dependency struct {
	Parent, Child int32
	Data          Bytes
}

// A Graph is the dependencies among tasks numbered from 0. It has no cycle, and nothing changes it.
type Graph struct {
	// Order lists the tasks with parents before their children.
	Order []int32

	byChild, byParent       []Dependency
	childStart, parentStart []int32
}

// A CycleError lists tasks that each wait for the one before, the first for the last.
type CycleError []int32

func (CycleError) Error() string { return "the dependencies form a cycle" }

// NewGraph joins tasks by dependencies. Of several between the same two tasks, the first counts.
func NewGraph(tasks int, dependencies []Dependency) (*Graph, error) {
	g := new(Graph)
	g.byChild, g.childStart = groupBy(tasks, dependencies, func(d Dependency) int32 { return d.Child })
	lastChild := slices.Repeat([]int32{-1}, tasks)
	distinct := slices.DeleteFunc(g.byChild, func(d Dependency) (repeated bool) {
		repeated, lastChild[d.Parent] = lastChild[d.Parent] == d.Child, d.Child
		return repeated
	})
	g.byChild, g.childStart = groupBy(tasks, distinct, func(d Dependency) int32 { return d.Child })
	g.byParent, g.parentStart = groupBy(tasks, distinct, func(d Dependency) int32 { return d.Parent })

	waitsFor := make([]int, tasks)
	for task := range int32(tasks) {
		if waitsFor[task] = len(g.Parents(task)); waitsFor[task] == 0 {
			g.Order = append(g.Order, task)
		}
	}
	for i := 0; i < len(g.Order); i++ {
		for _, d := range g.Children(g.Order[i]) {
			if waitsFor[d.Child]--; waitsFor[d.Child] == 0 {
				g.Order = append(g.Order, d.Child)
			}
		}
	}
	if len(g.Order) < tasks {
		return nil, g.cycle(waitsFor)
	}
	return g, nil
}

// groupBy is a stable counting sort. It also gives where each task's group starts.
func groupBy(tasks int, all []Dependency, key func(Dependency) int32) (sorted []Dependency, starts []int32) {
	sorted, starts = make([]Dependency, len(all)), make([]int32, tasks+1)
	for _, d := range all {
		starts[key(d)]++
	}
	for i := range tasks {
		starts[i+1] += starts[i]
	}
	for _, d := range slices.Backward(all) {
		starts[key(d)]--
		sorted[starts[key(d)]] = d
	}
	return sorted, starts
}

// cycle walks up from a task that never became ready. Each such task has such a parent, so the walk must meet itself.
func (g *Graph) cycle(waitsFor []int) CycleError {
	var walk []int32
	seen := map[int32]int{}
	for task := int32(slices.IndexFunc(waitsFor, func(n int) bool { return n > 0 })); ; {
		if first, ok := seen[task]; ok {
			slices.Reverse(walk[first+1:])
			return walk[first:]
		}
		seen[task], walk = len(walk), append(walk, task)
		parents := g.Parents(task)
		task = parents[slices.IndexFunc(parents, func(d Dependency) bool { return waitsFor[d.Parent] > 0 })].Parent
	}
}

// Tasks is the number of tasks.
func (g *Graph) Tasks() int { return len(g.Order) }

// Dependencies lists them all, by child.
func (g *Graph) Dependencies() []Dependency { return g.byChild }

// Parents lists the dependencies that a task waits for.
func (g *Graph) Parents(task int32) []Dependency {
	return g.byChild[g.childStart[task]:g.childStart[task+1]]
}

// Children lists the dependencies that wait for a task.
func (g *Graph) Children(task int32) []Dependency {
	return g.byParent[g.parentStart[task]:g.parentStart[task+1]]
}
