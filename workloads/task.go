// Package workloads describes tasks and makes streams of them: from distributions, from presets that
// resemble real traces, and by reshaping other streams. Package trace reads them from files.
package workloads

import "github.com/virga/virga/engine"

// A Task is a piece of work as its owner submits it.
type Task struct {
	Arrival engine.Time

	// Length is the work for each core, in millions of instructions (MI). Alone on cores of m MIPS
	// the task runs for Length/m seconds, however many or few of them it needs.
	Length float64
	// Estimate is the length that the owner announced. It is never below Length.
	Estimate float64
	Need     Resources

	ID       int32 // position in the generator or trace that it came from
	User     int32
	Priority int16
	Source   uint16 // position of its workload in Merge

	Spans      bool // its cores, which are whole, may be on several machines
	Standing   bool // it is already running when it arrives, so no scheduler decides about it
	Linked     bool // it is part of a Workflow, which a Finder gives
	Unmeasured bool // it loads the platform, but its own times are left out of the metrics
}

// MaxLength, in MI, keeps every sum over tasks finite.
const MaxLength = 1e18

// Work is the task's MI over all its cores.
func (t *Task) Work() float64 { return t.Length * t.Need.Cores.Float() }

// Part is what the task needs on a machine that gives it the given number of its cores.
func (t *Task) Part(cores Cores) Resources {
	if cores == t.Need.Cores {
		return t.Need
	}
	return Resources{cores, min(t.Need.Memory, t.memoryPerCore()*Bytes(cores/Core))}
}

// Fit is how many of the task's cores fit in room: all or none, unless the task spans machines.
func (t *Task) Fit(room Resources) Cores {
	switch {
	case room.Covers(t.Need):
		return t.Need.Cores
	case !t.Spans || room.Cores < Core:
		return 0
	case t.Need.Memory == 0:
		return room.Cores.Whole()
	}
	return min(room.Cores/Core, Cores(room.Memory/t.memoryPerCore())) * Core
}

func (t *Task) memoryPerCore() Bytes {
	cores := Bytes(t.Need.Cores / Core)
	return (t.Need.Memory + cores - 1) / cores
}

// A Source yields tasks in order of arrival.
type Source interface {
	// Next overwrites t with the next task, or reports that there is none.
	Next(t *Task) bool
}

// SourceFunc makes a Source of a function.
type SourceFunc func(t *Task) bool

// Next calls f.
func (f SourceFunc) Next(t *Task) bool { return f(t) }

// A Workload opens any number of independent sources, which all yield the same tasks.
type Workload func() Source

// List is the workload of the given tasks, which must be in order of arrival.
func List(tasks ...Task) Workload {
	return func() Source {
		rest := tasks
		return SourceFunc(func(t *Task) bool {
			if len(rest) == 0 {
				return false
			}
			*t, rest = rest[0], rest[1:]
			return true
		})
	}
}

// All yields each task in turn, for use with range. The task is overwritten by the next.
func (w Workload) All(yield func(*Task) bool) {
	var t Task
	for s := w(); s.Next(&t) && yield(&t); {
	}
}

// Demand sums up what a workload asks of a platform.
type Demand struct {
	Tasks       int
	Work        float64     // MI
	First, Last engine.Time // arrivals
}

// Add counts one more task. Tasks must come in order of arrival.
func (d *Demand) Add(t *Task) {
	if d.Tasks == 0 {
		d.First = t.Arrival
	}
	d.Tasks++
	d.Work += t.Work()
	d.Last = t.Arrival
}

// Load is the offered load on a platform of the given total MIPS: the work, over what the platform
// could do between the first arrival and the last. There is none when all tasks arrive at once.
func (d Demand) Load(mips float64) (load float64, ok bool) {
	if d.Last == d.First {
		return 0, false
	}
	return d.Work / mips / (d.Last - d.First).Seconds(), true
}

// Demand reads the whole workload once.
func (w Workload) Demand() (d Demand) {
	for t := range w.All {
		d.Add(t)
	}
	return d
}
