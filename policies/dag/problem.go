// Package dag holds the schedulers that plan workflows: which machine runs each task, and in what order.
//
// Each plans all the tasks that arrive at one instant together, around those that it planned before, with true
// lengths and with transfers that nothing hinders. The simulation then carries the plan out.
package dag

import (
	"math"
	"slices"

	"github.com/google/btree"
	"gonum.org/v1/gonum/stat"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/workloads"
)

// A problem is some tasks to plan, and the machines that they may use.
type problem struct {
	*workloads.Graph
	machines []machine
	now      engine.Time

	times   []engine.Time // of each task on each machine, task by task; never if it cannot run there
	needs   []workloads.Resources
	outside [][]input // by task, from parents that are not in the problem
	append  bool      // a task may not take a gap before the last time that its machine is full

	costs      workloads.Costs // means over the machines
	optimistic []engine.Time   // made when first asked for
}

const never = engine.Horizon

type machine struct {
	id      cluster.MachineID
	address network.Address
	size    workloads.Resources
	speed   int // its number among the different ones
	opens   engine.Time
	booked  *calendar
}

// An input is data that leaves a machine at a known time.
type input struct {
	data    workloads.Bytes
	leaves  engine.Time
	from    cluster.MachineID
	address network.Address
}

func (in *input) arrives(on *machine) engine.Time {
	if in.from == on.id {
		return in.leaves
	}
	return in.leaves.Add(in.address.Transfer(in.data, &on.address))
}

// row gives a task's part of a table that is laid out as the times are.
func (p *problem) row(table []engine.Time, task int32) []engine.Time {
	return table[int(task)*len(p.machines):][:len(p.machines)]
}

func (p *problem) transfer(data workloads.Bytes, from, to int) engine.Time {
	if from == to {
		return 0
	}
	return p.machines[from].address.Transfer(data, &p.machines[to].address)
}

func (p *problem) addresses() (all []network.Address) {
	for _, m := range p.machines {
		all = append(all, m.address)
	}
	return all
}

// measure completes a problem with its mean costs.
func (p *problem) measure() {
	p.costs.Tasks = make([]float64, p.Tasks())
	for task := range int32(p.Tasks()) {
		var sum, n float64
		for _, t := range p.row(p.times, task) {
			if t != never {
				sum, n = sum+float64(t), n+1
			}
		}
		p.costs.Tasks[task] = sum / n / 1e9
	}
	if len(p.Dependencies()) > 0 {
		p.costs.PerByte, p.costs.PerTransfer = network.MeanTransfer(p.addresses())
	}
}

// meanTime, in seconds, is the unit in which searches and learners see times. It is never 0.
func (p *problem) meanTime() float64 { return max(stat.Mean(p.costs.Tasks, nil), 1e-9) }

// optimisticCosts gives the least time from each task's end on each machine to the end of the workflow,
// if no machine were ever busy.
func (p *problem) optimisticCosts() []engine.Time {
	if p.optimistic != nil {
		return p.optimistic
	}
	p.optimistic = make([]engine.Time, len(p.times))
	// Machines with one address are equally far away, so only the best of each kind can matter.
	kinds, kindOf := network.Kinds(p.addresses())
	best, elsewhere := make([]engine.Time, len(kinds)), make([]engine.Time, len(kinds))
	for _, child := range slices.Backward(p.Order) {
		after, times := p.row(p.optimistic, child), p.row(p.times, child)
		for kind := range best {
			best[kind] = never
		}
		for k, kind := range kindOf {
			best[kind] = min(best[kind], times[k].Add(after[k]))
		}
		for _, d := range p.Parents(child) {
			for from := range kinds {
				elsewhere[from] = never
				for to := range kinds {
					elsewhere[from] = min(elsewhere[from], best[to].Add(kinds[from].Transfer(d.Data, &kinds[to])))
				}
			}
			own := p.row(p.optimistic, d.Parent)
			for k, kind := range kindOf {
				own[k] = max(own[k], min(times[k].Add(after[k]), elsewhere[kind]))
			}
		}
	}
	return p.optimistic
}

// orderBy takes the task of the highest priority whose parents are taken, the earlier on a tie.
// A plain sort would not do, since a child may rank above its parent.
func (p *problem) orderBy(priorities []float64) (order []int32) {
	// Sums that are equal may differ in their last bits, by the order in which they were added.
	for i, priority := range priorities {
		priorities[i] = math.Float64frombits((math.Float64bits(priority) + 1<<9) &^ (1<<10 - 1))
	}
	ready := btree.NewG(16, func(a, b int32) bool { return priorities[a] > priorities[b] || priorities[a] == priorities[b] && a < b })
	waitsFor := make([]int, p.Tasks())
	for task := range int32(p.Tasks()) {
		if waitsFor[task] = len(p.Parents(task)); waitsFor[task] == 0 {
			ready.ReplaceOrInsert(task)
		}
	}
	for task, ok := ready.DeleteMin(); ok; task, ok = ready.DeleteMin() {
		order = append(order, task)
		for _, d := range p.Children(task) {
			if waitsFor[d.Child]--; waitsFor[d.Child] == 0 {
				ready.ReplaceOrInsert(d.Child)
			}
		}
	}
	return order
}

// byUpwardRank is HEFT's order.
func (p *problem) byUpwardRank() []int32 { return p.orderBy(p.UpwardRanks(&p.costs)) }
