// Package trace reads recorded workloads: SWF, GWF and Slurm job logs, Google's Borg traces of 2011 and 2019,
// task CSV, workflows, ETC matrices and the utilization of VMs. It tells formats apart by content, and accounts for every row that does not become a task.
package trace

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// Options say how to read a trace. The zero value suits most.
type Options struct {
	Format       Format // empty to tell it from the content
	StandingLoad bool   // keep Borg runs that the trace's window cuts off, for the part that it shows
	UseMemory    bool   // give jobs the memory that their logs state
	MachinesOnly bool   // read only Borg's machine events
}

// A Trace is a set of files read as one stream and sorted by arrival. Nothing changes it, so runs can share it.
type Trace struct {
	Summary
	Machines   []Machine // those present when a Borg trace begins
	VMs        []VM      // in order of their files' names
	Processors int       // of the machine that an SWF or GWF log comes from; 0 if its header does not say

	Graph   *workloads.Graph // nil unless the format has dependencies
	Columns int              // how many machines the tasks have run times for; 0 if they have lengths

	records   []record
	allowed   []engine.Time // by task, from its arrival to its deadline; nil if there are none
	runtimes  []float64
	links     []link
	linked    bool
	names     []string // task ids that are not numbers
	users     interner
	fractions bool // requests are shares of the largest machine
	spans     bool
}

// A Summary says what was read.
type Summary struct {
	Format   Format             `json:"format"`
	Files    []string           `json:"files"`
	SHA256   []string           `json:"sha256"` // of each file
	Rows     int                `json:"rows"`
	Tasks    int                `json:"tasks"`
	Edges    *int               `json:"edges,omitempty"` // of a workflow
	Skipped  map[string]int     `json:"skipped"`         // rows or runs that gave no task, by reason
	Repaired map[string]int     `json:"repaired"`        // tasks with a value filled in or corrected, by reason
	Facts    map[string]float64 `json:"facts"`           // totals and counts, in the trace's own units
	Warnings []string           `json:"warnings"`
}

// A record is a task in the trace's own units. It holds no pointer, so the collector never scans a trace.
type record struct {
	arrival          engine.Time
	length, estimate float64 // seconds, unless inMI
	cores, memory    float64
	job              int64 // or, if named, an index into names
	index, attempt   int32 // Borg's instance, or -1, and which of its runs this is; or, if perMachine, its row of runtimes
	user             int32
	priority         int16
	flags            uint8
}

const (
	inMI = 1 << iota
	named
	standing
	perMachine
)

// Open reads files, folders and glob patterns, plain or compressed with gzip or zstd.
// Its errors name the file, the line and the cause.
func Open(paths []string, options Options) (*Trace, error) {
	t := &Trace{Summary: Summary{Skipped: map[string]int{}, Repaired: map[string]int{}, Facts: map[string]float64{}, Warnings: []string{}}}
	t.users.number("")
	tasks, machines, err := t.choose(paths, options)
	if err != nil {
		return nil, err
	}
	if len(machines) > 0 {
		if err := t.read(machines, &machineReader{trace: t}); err != nil {
			return nil, err
		}
	}
	if len(tasks) > 0 {
		if err := t.read(tasks, t.readerFor(tasks[0].kind, options)); err != nil {
			return nil, err
		}
	}
	if len(t.records) > math.MaxInt32 {
		return nil, fmt.Errorf("%s: more than the limit of %d tasks; give fewer shards", paths[0], math.MaxInt32)
	}
	if t.sort(); t.linked {
		if err := t.link(); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// A reader takes the shards of one table in turn, and then makes records of what it has gathered.
type reader interface {
	read(shard) (rows int)
	finish()
}

func (t *Trace) readerFor(k kind, options Options) reader {
	switch k.table {
	case vmUsage:
		return vmReader{t}
	case jobLog:
		if k.format == Sacct {
			return &sacctReader{jobLogReader: jobLogReader{trace: t, useMemory: options.UseMemory}, seen: map[sacctRun]bool{}}
		}
		return &jobLogReader{trace: t, useMemory: options.UseMemory}
	case taskList:
		return &taskListReader{trace: t}
	case workflowFile:
		return workflowReader{t}
	case timeMatrix:
		return etcReader{t}
	case usageWindows:
		return &usageReader{trace: t}
	}
	return newEventReader(t, options.StandingLoad)
}

func (t *Trace) read(files []file, r reader) error {
	t.Format, t.Rows = files[0].format, 0
	for _, f := range files {
		s, err := f.open()
		if err != nil {
			return err
		}
		t.Rows += r.read(s)
		if s.Err() == nil {
			t.Files, t.SHA256 = append(t.Files, f.path), append(t.SHA256, s.SHA256())
		}
		if s.Close(); s.Err() != nil {
			return s.Err()
		}
	}
	r.finish()
	return nil
}

func (t *Trace) sort() {
	t.Tasks = len(t.records)
	late := 0
	for i := 1; i < len(t.records); i++ {
		if t.records[i].arrival < t.records[i-1].arrival {
			late++
		}
	}
	if late > 0 {
		if !t.Format.isBorg() {
			t.Repaired["out of time order; sorted"] = late
		}
		t.sortAllowed()
		sortByArrival(t.records)
	}
	if t.Tasks > 0 {
		t.Facts["first_arrival_s"] = t.records[0].arrival.Seconds()
		t.Facts["last_arrival_s"] = t.records[t.Tasks-1].arrival.Seconds()
	}
	if t.Tasks > 0 && len(t.users.names) > 1 {
		t.Facts["users"] = float64(len(t.users.names) - 1)
	}
}

// sortByArrival is stable. It sorts small keys and then moves each record once, which takes a fraction
// of the time that a stable sort of the records does.
func sortByArrival(records []record) {
	type key struct {
		arrival engine.Time
		from    int
	}
	keys := make([]key, len(records))
	for i := range records {
		keys[i] = key{records[i].arrival, i}
	}
	slices.SortFunc(keys, func(a, b key) int { return cmp.Or(cmp.Compare(a.arrival, b.arrival), a.from-b.from) })
	for start := range keys {
		displaced, at := records[start], start
		for keys[at].from != start && keys[at].from >= 0 {
			from := keys[at].from
			records[at], keys[at].from, at = records[from], -1, from
		}
		if keys[at].from == start {
			records[at], keys[at].from = displaced, -1
		}
	}
}

// grown gives the records with room for one more. They double, since append would copy millions of them a dozen times.
func (t *Trace) grown() []record {
	if len(t.records) < cap(t.records) {
		return t.records
	}
	return append(make([]record, 0, max(16, 2*len(t.records))), t.records...)
}

func (t *Trace) warn(format string, args ...any) {
	if w := fmt.Sprintf(format, args...); !slices.Contains(t.Warnings, w) {
		t.Warnings = append(t.Warnings, w)
	}
}

// Relative reports whether the trace's requests are shares of the largest machine, as Borg's are.
func (t *Trace) Relative() bool { return t.fractions }

// Workload gives tasks first up to, but not including, end. Time 0 is the first of their arrivals,
// except that a task CSV read from its start keeps its own times.
func (t *Trace) Workload(scale workloads.Scale, first, end int) workloads.Workload {
	var origin engine.Time
	if first < end && (t.Format != CSV || first > 0) {
		origin = t.records[first].arrival
	}
	return func() workloads.Source {
		next := first
		return workloads.SourceFunc(func(task *workloads.Task) bool {
			if next >= end {
				return false
			}
			r := &t.records[next]
			*task = workloads.Task{
				Arrival: r.arrival - origin, Length: r.length, Estimate: r.estimate,
				ID: int32(next), User: r.user, Priority: r.priority, Spans: t.spans,
				Standing: r.flags&standing != 0, Unmeasured: r.flags&standing != 0,
			}
			if r.flags&inMI == 0 {
				task.Length *= scale.MIPS
				task.Estimate *= scale.MIPS
			}
			if t.fractions {
				task.Need = scale.Fraction(r.cores, r.memory)
			} else {
				task.Need = workloads.Resources{Cores: workloads.CoresOf(r.cores), Memory: workloads.Bytes(r.memory)}
			}
			next++
			return true
		})
	}
}

// Before counts the tasks that arrive before the given time since the trace's time 0.
func (t *Trace) Before(at engine.Time) int {
	if t.Format != CSV && t.Tasks > 0 {
		at = at.Add(t.records[0].arrival)
	}
	return sort.Search(t.Tasks, func(i int) bool { return t.records[i].arrival >= at })
}

// Instant gives the tasks that arrive together with one: from first up to, but not including, end.
func (t *Trace) Instant(task int) (first, end int) {
	at := t.records[task].arrival
	return sort.Search(t.Tasks, func(i int) bool { return t.records[i].arrival >= at }), sort.Search(t.Tasks, func(i int) bool { return t.records[i].arrival > at })
}

// TaskName gives the trace's own id of a task. In Borg that is job/index, with #2, #3 and so on for later runs.
func (t *Trace) TaskName(id int32) string {
	r := &t.records[id]
	if r.flags&named != 0 {
		return t.names[r.job]
	}
	name := strconv.AppendInt(make([]byte, 0, 40), r.job, 10)
	if t.Format.isBorg() && r.index >= 0 {
		name = strconv.AppendInt(append(name, '/'), int64(r.index), 10)
	}
	if r.attempt > 1 && t.Format.isBorg() {
		name = strconv.AppendInt(append(name, '#'), int64(r.attempt), 10)
	}
	return string(name)
}

// UserName gives the trace's own name of a user. User 0 is unknown, and has none.
func (t *Trace) UserName(user int32) string { return t.users.names[user] }

// setName keeps an id as a number where that loses nothing.
func (t *Trace) setName(r *record, id string) {
	var err error
	if r.job, err = strconv.ParseInt(id, 10, 64); err != nil || len(id) > 1 && id[0] < '1' {
		r.job, r.flags = int64(len(t.names)), r.flags|named
		t.names = append(t.names, strings.Clone(id))
	}
}

// An interner numbers strings in order of first sight.
type interner struct {
	numbers map[string]int32
	names   []string
	last    int32
}

func (in *interner) number(name string) int32 {
	if in.numbers == nil {
		in.numbers = map[string]int32{}
	} else if in.names[in.last] == name {
		return in.last
	}
	n, ok := in.numbers[name]
	if !ok {
		n, name = int32(len(in.names)), strings.Clone(name)
		in.numbers[name], in.names = n, append(in.names, name)
	}
	in.last = n
	return n
}
