// Package dag plans workflows: which machine runs each task, and in what order.
package dag

import (
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Problem is a workflow and the machines that it may use, all free from time 0. A machine runs one task at a time.
// Data goes between two machines at the smaller of their bandwidths, and takes no time on one.
type Problem struct {
	*workloads.Graph
	Bandwidths []float64     // by machine, in bytes a second
	Times      []engine.Time // of each task on each machine, task by task
}

func (p *Problem) machines() int { return len(p.Bandwidths) }

func (p *Problem) times(task int32) []engine.Time {
	return p.Times[int(task)*p.machines():][:p.machines()]
}

func (p *Problem) transfer(data workloads.Bytes, from, to int) engine.Time {
	if from == to {
		return 0
	}
	return engine.Seconds(float64(data) / min(p.Bandwidths[from], p.Bandwidths[to]))
}

// meanTime is a task's seconds, over the machines.
func (p *Problem) meanTime(task int32) (mean float64) {
	for _, t := range p.times(task) {
		mean += float64(t)
	}
	return mean / float64(p.machines()) / 1e9
}

// meanSlowness is the seconds that a byte takes, over the pairs of different machines.
func (p *Problem) meanSlowness() (mean float64) {
	m := p.machines()
	for i, bandwidth := range slices.Sorted(slices.Values(p.Bandwidths))[:m-1] {
		mean += float64(m-1-i) / bandwidth / float64(m*(m-1)/2)
	}
	return mean
}

// upwardRanks gives each task's mean time to the end of the workflow, itself included.
func (p *Problem) upwardRanks() []float64 {
	ranks, slowness := make([]float64, p.Tasks()), p.meanSlowness()
	for _, task := range slices.Backward(p.Order) {
		for _, d := range p.Children(task) {
			ranks[task] = max(ranks[task], float64(d.Data)*slowness+ranks[d.Child])
		}
		ranks[task] += p.meanTime(task)
	}
	return ranks
}

// downwardRanks gives each task's mean time from the start of the workflow, itself left out.
func (p *Problem) downwardRanks() []float64 {
	ranks, slowness := make([]float64, p.Tasks()), p.meanSlowness()
	for _, task := range p.Order {
		end := ranks[task] + p.meanTime(task)
		for _, d := range p.Children(task) {
			ranks[d.Child] = max(ranks[d.Child], end+float64(d.Data)*slowness)
		}
	}
	return ranks
}

// optimisticCosts gives, laid out as Times, the least time from a task's end on a machine to the end of the workflow,
// if no machine were ever busy.
func (p *Problem) optimisticCosts() []engine.Time {
	m := p.machines()
	costs := make([]engine.Time, len(p.Times))
	// Machines with one bandwidth are equally far away, so only the best of each such class can matter.
	classes := slices.Compact(slices.Sorted(slices.Values(p.Bandwidths)))
	classOf, best := make([]int, m), make([]engine.Time, len(classes))
	for k, bandwidth := range p.Bandwidths {
		classOf[k], _ = slices.BinarySearch(classes, bandwidth)
	}
	elsewhere := make([]engine.Time, len(classes))
	for _, child := range slices.Backward(p.Order) {
		after, times := costs[int(child)*m:][:m], p.times(child)
		for class := range best {
			best[class] = engine.Horizon
		}
		for k := range m {
			best[classOf[k]] = min(best[classOf[k]], times[k].Add(after[k]))
		}
		for _, d := range p.Parents(child) {
			for from := range classes {
				elsewhere[from] = engine.Horizon
				for to := range classes {
					elsewhere[from] = min(elsewhere[from], best[to].Add(engine.Seconds(float64(d.Data)/classes[min(from, to)])))
				}
			}
			own := costs[int(d.Parent)*m:][:m]
			for k := range m {
				own[k] = max(own[k], min(times[k].Add(after[k]), elsewhere[classOf[k]]))
			}
		}
	}
	return costs
}

// CriticalPath is the longest path with every task on its fastest machine and no transfers. No plan is shorter.
func (p *Problem) CriticalPath() (longest engine.Time) {
	ends := make([]engine.Time, p.Tasks())
	for _, task := range p.Order {
		for _, d := range p.Parents(task) {
			ends[task] = max(ends[task], ends[d.Parent])
		}
		ends[task] = ends[task].Add(slices.Min(p.times(task)))
		longest = max(longest, ends[task])
	}
	return longest
}
