package trace

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A History is what a trace says really happened to a task.
type History struct {
	// Wait is the time from the task's arrival to its real start.
	// If the trace does not say, Wait is 0 and Known is false.
	Wait  engine.Time
	Known bool

	// The remaining fields are set only in a trace of Borg's events.

	// Start is the time of the real start, from the opening of the trace's window.
	Start engine.Time
	// Machine is the ID of the machine that ran the task, or 0 if that is unknown.
	Machine int64
	Job     int64
	// Apart says that the task must not share a machine with another task of its job.
	Apart bool
	// Evicted says that the run ended because it was evicted.
	Evicted bool
}

// HasHistory reports whether the trace says when its tasks really started.
func (t *Trace) HasHistory() bool { return t.window.exists() || t.flagsUsed&hasWait != 0 }

// History gives what really happened to a task.
func (t *Trace) History(id int32) History {
	task, _ := t.tasks.record(int(id))
	history := History{Wait: task.wait, Known: task.has(hasWait)}
	if t.window.exists() {
		history.Start = task.start() - t.window.Opens
		history.Machine = task.machine
		history.Job = task.id
		history.Apart = task.has(runsApart)
		history.Evicted = task.end == eventEvict
	}
	return history
}

// A Band is a range of Borg's priorities whose tasks are treated alike.
type Band struct {
	Name string
	// Least is the band's lowest priority. It reaches up to the next band.
	Least int16
	// Production says that Borg admits the band's tasks by stricter rules, and does not evict them for each other.
	Production bool
}

// Bands lists the bands of a Borg trace from the lowest, as Google describes them for the trace's year.
// It is nil for any other trace.
func (t *Trace) Bands() []Band {
	switch {
	case t.Format == Google2011:
		return []Band{{"0-1 free", 0, false}, {"2-8 middle", 2, false}, {"9-11 production", 9, true}}
	case t.Format.isBorg2019():
		return []Band{
			{"0-99 free", 0, false}, {"100-115 batch", 100, false}, {"116-119 middle", 116, false},
			{"120-359 production", 120, true}, {"360+ monitoring", 360, true},
		}
	}
	return nil
}

// Window gives the period that a trace of Borg's events covers. It opens on the clock of the machines' outages,
// which is at 0 unless the first shards are missing. The length is 0 for any other trace.
func (t *Trace) Window() (opens, length engine.Time) {
	return max(0, t.window.Opens-windowOpens), t.window.LastEvent - t.window.Opens
}

// WholeCell gives a trace of Borg's events as Options.WholeCell would, without reading its files again.
func (t *Trace) WholeCell() (*Trace, error) {
	if t.asWholeCell == nil {
		return t, nil
	}
	return t.asWholeCell()
}

// Cell gives the work of a Borg cell between two times, which count from the opening of the window. The time from
// becomes time 0. The trace must have been opened with Options.WholeCell.
//
// The runs that are under way at from are Standing, and have what is left of their length. The tasks that are waiting
// then arrive at 0. These are Unmeasured, like every task whose real wait is unknown.
func (t *Trace) Cell(scale workloads.Scale, from, to engine.Time) workloads.Workload {
	from = from.Add(t.window.Opens)
	to = to.Add(t.window.Opens)
	return func() workloads.Source {
		carried := t.tasks.carryOverTo(from)
		return &cellSource{trace: t, scale: scale, from: from, to: to, carried: carried, nextBlock: carried.blocks}
	}
}

type cellSource struct {
	trace    *Trace
	scale    workloads.Scale
	from, to engine.Time

	// The runs that are carried over come first.
	carried     *carryOver
	nextCarried int

	// After those, the next record is at the given position, in the block before nextBlock.
	block     *block
	position  int
	nextBlock int
}

func (s *cellSource) Next(task *workloads.Task) bool {
	if i := s.nextCarried; i < len(s.carried.records) {
		s.nextCarried++
		s.fill(task, &s.carried.records[i], s.carried.positions[i])
		return true
	}
	for s.block != nil && s.block.holds(s.position) || s.openNextBlock() {
		run := &s.block.records[s.position-s.block.first]
		if run.arrival > s.to {
			return false
		}
		s.position++
		if run.arrival >= s.from || run.finish() > s.from {
			s.fill(task, run, s.position-1)
			return true
		}
	}
	return false
}

func (s *cellSource) openNextBlock() bool {
	store := s.trace.tasks
	for s.nextBlock < len(store.entries) {
		s.block = store.block(s.nextBlock)
		s.nextBlock++
		if s.block == nil {
			return false
		}
		s.position = s.block.first
		if s.block.holds(s.position) {
			return true
		}
	}
	return false
}

func (s *cellSource) fill(task *workloads.Task, run *record, position int) {
	s.trace.fillTask(task, run, position, s.scale)
	task.Arrival = max(0, run.arrival-s.from)
	task.Unmeasured = !run.has(hasWait) || run.arrival < s.from
	if run.arrival >= s.from || run.start() > s.from {
		return
	}
	task.Standing = true
	if !run.has(isCutOff) {
		task.Length = (run.finish() - s.from).Seconds() * s.scale.MIPS
		task.Estimate = task.Length
	}
}
