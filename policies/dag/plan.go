package dag

import (
	"math"
	"slices"
	"sort"

	"github.com/google/btree"

	"github.com/virga/virga/engine"
)

// A Plan gives each task a Slot.
type Plan struct {
	Slots    []Slot
	Makespan engine.Time
}

// A Slot is a machine and a time.
type Slot struct {
	Machine       int
	Start, Finish engine.Time
}

// A planner builds a plan task by task, with insertion: a task takes the earliest idle gap that it fits.
type planner struct {
	*Problem
	Plan
	calendars []calendar
	ready     []engine.Time // by machine, when the data of the task in hand would be there
}

func newPlanner(p *Problem) *planner {
	return &planner{p, Plan{Slots: make([]Slot, p.Tasks())}, make([]calendar, p.machines()), make([]engine.Time, p.machines())}
}

// listSchedule takes the task of the highest priority whose parents are placed, the earlier on a tie, and asks for its slot.
// A plain sort by priority would not do, since a child may rank above its parent.
func (p *planner) listSchedule(priorities []float64, choose func(task int32) Slot) Plan {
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
		p.gatherData(task)
		slot := choose(task)
		p.calendars[slot.Machine].book(slot.Start, slot.Finish)
		p.Slots[task], p.Makespan = slot, max(p.Makespan, slot.Finish)
		for _, d := range p.Children(task) {
			if waitsFor[d.Child]--; waitsFor[d.Child] == 0 {
				ready.ReplaceOrInsert(d.Child)
			}
		}
	}
	return p.Plan
}

func (p *planner) gatherData(task int32) {
	clear(p.ready)
	for _, d := range p.Parents(task) {
		parent := p.Slots[d.Parent]
		for k := range p.ready {
			p.ready[k] = max(p.ready[k], parent.Finish.Add(p.transfer(d.Data, parent.Machine, k)))
		}
	}
}

// slotOn gives the earliest slot on a machine for the task in hand.
func (p *planner) slotOn(task int32, machine int) Slot {
	takes := p.times(task)[machine]
	start := p.calendars[machine].earliest(p.ready[machine], takes)
	return Slot{machine, start, start.Add(takes)}
}

// rounding is how far apart two equal times may come out, as sums of durations in whole nanoseconds.
const rounding = 16 * engine.Nanosecond

// bestSlot gives the slot with the least finish plus penalty, on the lowest machine on a tie. The penalties may be nil.
func (p *planner) bestSlot(task int32, penalties []engine.Time) (best Slot) {
	least := engine.Time(math.MaxInt64)
	for k, takes := range p.times(task) {
		var penalty engine.Time
		if penalties != nil {
			penalty = penalties[k]
		}
		if p.ready[k].Add(takes).Add(penalty) >= least-rounding {
			continue
		}
		if slot := p.slotOn(task, k); slot.Finish.Add(penalty) < least-rounding {
			best, least = slot, slot.Finish.Add(penalty)
		}
	}
	return best
}

// A calendar is a machine's idle time: some gaps, and all from the end of its last task.
type calendar struct {
	gaps   []interval
	widest engine.Time // no gap is longer
	end    engine.Time
	tasks  []interval // only tasks that take no time need these, to find a boundary between two
}

type interval struct{ from, to engine.Time }

func endingAfter(all []interval, at engine.Time) int {
	return sort.Search(len(all), func(i int) bool { return all[i].to > at })
}

func (c *calendar) earliest(ready, takes engine.Time) engine.Time {
	if ready >= c.end || takes > c.widest {
		return max(ready, c.end)
	}
	if takes == 0 {
		if running := c.tasks[endingAfter(c.tasks, ready)]; running.from < ready {
			return running.to
		}
		return ready
	}
	first := endingAfter(c.gaps, ready)
	var widest engine.Time
	for _, gap := range c.gaps[first:] {
		if start := max(ready, gap.from); start+takes <= gap.to {
			return start
		}
		widest = max(widest, gap.to-gap.from)
	}
	if first == 0 {
		c.widest = widest
	}
	return c.end
}

func (c *calendar) book(from, to engine.Time) {
	c.tasks = slices.Insert(c.tasks, endingAfter(c.tasks, from), interval{from, to})
	if from >= c.end {
		if from > c.end {
			c.gaps, c.widest = append(c.gaps, interval{c.end, from}), max(c.widest, from-c.end)
		}
		c.end = to
		return
	}
	if i := endingAfter(c.gaps, from); i < len(c.gaps) && c.gaps[i].from <= from {
		rest := []interval{{c.gaps[i].from, from}, {to, c.gaps[i].to}}
		c.gaps = slices.Replace(c.gaps, i, i+1, slices.DeleteFunc(rest, func(gap interval) bool { return gap.from == gap.to })...)
	}
}
