// Package trace reads recorded workloads: the job logs of SWF, GWF, Slurm and Batsim, the traces of Google, Alibaba and
// Azure, the GPU traces of Alibaba and Microsoft, task CSV, workflows, ETC matrices (expected times to compute) and the
// utilization of VMs. It tells formats apart by their content, and accounts for every row that does not become a task.
//
// It also reads the other tables that a scenario can name: bids, prices, carbon intensities, latencies and places.
package trace

import (
	"fmt"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Trace is a set of files read as one stream and sorted by arrival. Nothing changes it, so runs can share it.
type Trace struct {
	Summary
	// ConvertedFrom names the original files of a trace that Convert wrote. It is nil for any other trace.
	ConvertedFrom []string
	// Machines lists the machines that are present when a Borg trace begins.
	Machines []Machine
	// LaterMachines lists those that are added afterwards. The first outage of each lasts from time 0 until then.
	LaterMachines []Machine
	// Nodes lists the machines of Alibaba's GPU trace, in the order of their file.
	Nodes []Node
	// VMs lists the VMs of a utilization trace, in order of their files' names.
	VMs []VM
	// Processors is the size of the machine that a job log comes from. It is 0 if the trace does not say.
	Processors int

	// Graph holds the dependencies among the tasks. It is nil unless the format has dependencies.
	Graph *workloads.Graph
	// Columns is the number of machines for which the tasks have run times. It is 0 if the tasks have lengths.
	Columns int

	tasks *store
	// flagsUsed has every flag that some task has.
	flagsUsed recordFlags
	window    window
	// asWholeCell is nil if the trace has all its runs already.
	asWholeCell func() (*Trace, error)
	// runtimes is a matrix of seconds, row by row. It has Columns values for each task with a run time per machine.
	runtimes []float64
	// numberedDependencies are those of the Graph, in the order of the files.
	numberedDependencies []workloads.Dependency
	// sharedFiles has the dependencies that carry a file which several tasks read.
	sharedFiles []dependencyFiles
	users       nameTable
	// sites is nil unless the trace is a task CSV with a column for sites.
	sites *siteColumns
	// requests is nil unless some task has GPUs or an account.
	requests *requestTable

	// needsGraph says that the format has dependencies, even if this trace has none.
	needsGraph bool
	// relativeRequests says that cores and memory are shares of the largest machine.
	relativeRequests bool
	tasksSpanHosts   bool
	isJobLog         bool
	// memoryOnRequest says that the tasks have their memory only with Options.UseMemory.
	memoryOnRequest bool
	// coresOnRequest says that the tasks have one core each, except with Options.UseCores.
	coresOnRequest bool

	// reading is nil once the trace has been read.
	*reading
}

// A Summary says what was read.
type Summary struct {
	Format Format   `json:"format"`
	Files  []string `json:"files"`
	// SHA256 has the digest of each file. For a converted file it is that of its metadata, which has the digests
	// of the original files.
	SHA256 []string `json:"sha256"`
	Rows   int      `json:"rows"`
	Tasks  int      `json:"tasks"`
	// Edges is the number of dependencies in a workflow. It is nil for a trace of another kind.
	Edges *int `json:"edges,omitempty"`
	// Skipped counts, by reason, the rows or runs that gave no task.
	Skipped map[string]int `json:"skipped"`
	// Repaired counts, by reason, the tasks in which a value was filled in or corrected.
	Repaired map[string]int `json:"repaired"`
	// Facts has totals and counts, in the trace's own units.
	Facts    map[string]float64 `json:"facts"`
	Warnings []string           `json:"warnings"`
}

// warn adds a warning, unless the trace has it already.
func (t *Trace) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(t.Warnings, warning) {
		t.Warnings = append(t.Warnings, warning)
	}
}

// addCount adds to a count of skipped or repaired rows. A reason that never applies stays out of the summary.
func addCount(counts map[string]int, reason string, count int) {
	if count > 0 {
		counts[reason] += count
	}
}

// Relative reports whether the trace's requests are shares of the largest machine, as Borg's are.
func (t *Trace) Relative() bool { return t.relativeRequests }

// Streamed reports whether the tasks are read from a file as they are needed. It is then slow to look tasks up far from
// the order of their arrival.
func (t *Trace) Streamed() bool { return t.tasks.isStreaming }

// Err gives the error that a streamed trace has met in its file, or nil. After an error the trace's sources end early,
// so check it when a run is over.
func (t *Trace) Err() error { return t.tasks.err() }

// Workload gives tasks first up to, but not including, end. Time 0 is the first of their arrivals,
// except that a task CSV read from its start keeps its own times.
func (t *Trace) Workload(scale workloads.Scale, first, end int) workloads.Workload {
	var origin engine.Time
	keepsOwnTimes := t.Format == CSV && first == 0
	if first < end && !keepsOwnTimes {
		origin = t.arrivalOf(first)
	}
	return func() workloads.Source {
		next := first
		current := new(block)
		return workloads.SourceFunc(func(task *workloads.Task) bool {
			if next >= end {
				return false
			}
			if !current.holds(next) {
				if current = t.tasks.blockAt(next); current == nil {
					next = end
					return false
				}
			}
			if ahead := next - current.first + recordsAhead; ahead < len(current.records) {
				engine.Prefetch(&current.records[ahead])
			}
			t.fillTask(task, &current.records[next-current.first], next, scale)
			task.Arrival -= origin
			next++
			return true
		})
	}
}

// recordsAhead is how far ahead records are fetched from memory. The processor does not do that by itself, because a
// run does so much between two of them.
const recordsAhead = 4

// fillTask makes a task of the record at a position. Its arrival is still on the trace's own clock.
func (t *Trace) fillTask(task *workloads.Task, recorded *record, position int, scale workloads.Scale) {
	// Setting the fields one by one is several times as fast as copying a whole task that has just been made.
	task.Arrival = recorded.arrival
	task.Length = recorded.length
	task.Estimate = recorded.estimate
	task.ID = int32(position)
	task.User = recorded.user
	task.Priority = recorded.priority
	task.Source = 0
	task.Spans = t.tasksSpanHosts
	task.Standing = recorded.has(isStanding)
	task.Linked = false
	task.Unmeasured = recorded.has(isStanding)
	if !recorded.has(lengthInMI) {
		task.Length *= scale.MIPS
		task.Estimate *= scale.MIPS
	}
	if t.relativeRequests {
		task.Need = scale.Fraction(recorded.cores, recorded.memory)
	} else {
		task.Need.Cores = workloads.CoresOf(recorded.cores)
		task.Need.Memory = workloads.Bytes(recorded.memory)
	}
}

func (t *Trace) arrivalOf(position int) engine.Time {
	task, _ := t.tasks.record(position)
	return task.arrival
}

// Before counts the tasks that arrive before the given time, which is measured from the trace's time 0.
func (t *Trace) Before(at engine.Time) int {
	if t.Format != CSV && t.Tasks > 0 {
		at = at.Add(t.arrivalOf(0))
	}
	return t.tasks.before(at)
}

// Instant gives the tasks that arrive at the same time as the given task: from first up to, but not including, end.
func (t *Trace) Instant(task int) (first, end int) {
	arrival := t.arrivalOf(task)
	return t.tasks.before(arrival), t.tasks.before(arrival + engine.Nanosecond)
}

// HasDeadlines reports whether the trace has a column of deadlines.
func (t *Trace) HasDeadlines() bool { return t.flagsUsed&hasDeadline != 0 }

// Allowance gives the time from a task's arrival to its deadline, or engine.Horizon if it has no deadline.
func (t *Trace) Allowance(id int32) engine.Time {
	if int(id) < t.Tasks {
		if task, _ := t.tasks.record(int(id)); task.has(hasDeadline) {
			return task.allowance
		}
	}
	return engine.Horizon
}
