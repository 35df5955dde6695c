package dag

import (
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// HEFT takes tasks by upward rank, each to the machine where it finishes first (Topcuoglu, Hariri and Wu, 2002).
func HEFT(problem *Problem) Plan {
	p := newPlanner(problem)
	return p.listSchedule(p.upwardRanks(), func(task int32) Slot { return p.bestSlot(task, nil) })
}

// CPOP takes tasks by upward plus downward rank. Those on the critical path all go to the machine that runs them
// fastest together, and the others to where they finish first (the same paper).
func CPOP(problem *Problem) Plan {
	p := newPlanner(problem)
	priorities := p.upwardRanks()
	for task, rank := range p.downwardRanks() {
		priorities[task] += rank
	}
	critical, totals := make([]bool, p.Tasks()), make([]engine.Time, p.machines())
	for _, task := range p.criticalTasks(priorities) {
		critical[task] = true
		for k, t := range p.times(task) {
			totals[k] = totals[k].Add(t)
		}
	}
	fastest := slices.Index(totals, slices.Min(totals))
	return p.listSchedule(priorities, func(task int32) Slot {
		if critical[task] {
			return p.slotOn(task, fastest)
		}
		return p.bestSlot(task, nil)
	})
}

// criticalTasks follows one path of the highest priority. Taking every such task would put all the branches
// of a symmetric workflow on one machine.
func (p *Problem) criticalTasks(priorities []float64) (path []int32) {
	if len(priorities) == 0 {
		return nil
	}
	highest := slices.Max(priorities) * (1 - 1e-12)
	task := p.Order[slices.IndexFunc(p.Order, func(task int32) bool { return priorities[task] >= highest })]
	for {
		path = append(path, task)
		next := slices.IndexFunc(p.Children(task), func(d workloads.Dependency) bool { return priorities[d.Child] >= highest })
		if next < 0 {
			return path
		}
		task = p.Children(task)[next].Child
	}
}

// PEFT takes tasks by their mean optimistic cost, each to the machine with the least finish plus optimistic cost
// (Arabnejad and Barbosa, 2014).
func PEFT(problem *Problem) Plan {
	p, m := newPlanner(problem), problem.machines()
	costs, priorities := p.optimisticCosts(), make([]float64, p.Tasks())
	for i, cost := range costs {
		priorities[i/m] += float64(cost)
	}
	return p.listSchedule(priorities, func(task int32) Slot { return p.bestSlot(task, costs[int(task)*m:][:m]) })
}
