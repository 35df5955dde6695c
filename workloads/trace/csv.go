package trace

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/internal/text"
)

func recogniseTaskList(f *text.File) (kind, bool) {
	// A title may hold one of these words, so the line with most of them is the header.
	for _, least := range []int{2, 1} {
		if layout, ok := f.FindRow(func(cells []string) bool {
			known := 0
			for _, name := range []string{"arrival", "length", "runtime", "runtimes", "cores"} {
				if findWithUnit(cells, name).Column != text.Absent {
					known++
				}
			}
			return known >= least
		}); ok {
			return kind{CSV, taskList, layout}, true
		}
	}
	return kind{}, false
}

// A unitColumn is a column whose heading may give its unit, as "runtime (min)" and "memory_GiB" do.
type unitColumn struct {
	text.Column
	unit   string
	factor float64
}

func findWithUnit(header []string, name string) unitColumn {
	spellings := map[string][]string{
		"arrival": {"arrival_time", "submit_time", "submit"},
		"runtime": {"run_time", "duration"},
	}[name]
	for _, spelling := range append(spellings, name) {
		for i, heading := range header {
			plain, unit := text.Heading(heading)
			if suffix, ok := strings.CutPrefix(plain, spelling+"_"); ok && unit == "" && isUnit(suffix) {
				return unitColumn{text.Column(i), heading[len(heading)-len(suffix):], 1}
			} else if plain == spelling {
				return unitColumn{text.Column(i), unit, 1}
			}
		}
	}
	return unitColumn{Column: text.Absent}
}

// follow gives a column with no unit that of the one which it is compared with.
func (c *unitColumn) follow(partner unitColumn) {
	if c.unit == "" && partner.Column != text.Absent {
		c.factor = partner.factor
	}
}

func isUnit(s string) bool {
	_, isTime := engine.ParseUnit(s)
	_, isSize := workloads.BytesIn(strings.ToUpper(s))
	return isTime || isSize || s == "mi"
}

type taskListReader struct {
	trace *Trace

	rows                                                 *text.Table
	arrival, length, runtime, estimate, memory, deadline unitColumn
	parents, data, runtimes                              text.Column
	id, cores, priority, user                            text.Column
}

func (r *taskListReader) read(s shard) (rows int) {
	r.rows = s.Table(s.layout)
	r.readHeader()
	first := len(r.trace.records)
	for ; r.rows.Next(); rows++ {
		r.readTask()
	}
	if r.id != text.Absent && s.Err() == nil {
		r.refuseRepeatedIDs(first)
	}
	return rows
}

func (r *taskListReader) readHeader() {
	t := r.rows
	withUnit := func(name string) unitColumn {
		c := findWithUnit(t.Header, name)
		if c.Column == text.Absent {
			return c
		}
		if findWithUnit(slices.Delete(slices.Clone(t.Header), int(c.Column), int(c.Column)+1), name).Column != text.Absent {
			t.Fail("two columns give the %s; remove or rename one", name)
		}
		unit, ok := engine.ParseUnit(c.unit)
		switch {
		case c.unit == "":
		case name == "memory":
			if c.factor, ok = workloads.BytesIn(c.unit); !ok {
				t.Fail("column %q needs a unit that tells bytes from bits, such as MB or GiB", t.Header[c.Column])
			}
		case strings.EqualFold(c.unit, "MI") && (name == "length" || name == "estimate"):
		case ok && name != "length":
			c.factor = unit.Seconds()
		default:
			t.Fail("column %q has the wrong unit; a length is in MI, and a time in s, ms, min or h", t.Header[c.Column])
		}
		return c
	}
	r.arrival, r.length, r.runtime = withUnit("arrival"), withUnit("length"), withUnit("runtime")
	r.estimate, r.memory, r.deadline = withUnit("estimate"), withUnit("memory"), withUnit("deadline")
	r.deadline.follow(r.arrival)
	r.id, r.cores, r.priority, r.user = t.Column("id", "task_id", "task"), t.Column("cores"), t.Column("priority"), t.Column("user")
	r.parents, r.data, r.runtimes = t.Column("parents"), t.Column("data", "data_bytes"), t.Column("runtimes")
	r.trace.linked = r.trace.linked || r.parents != text.Absent
	if r.parents == text.Absent {
		r.data = text.Absent
	}
	if r.arrival.Column == text.Absent || max(r.length.Column, r.runtime.Column, r.runtimes) == text.Absent {
		t.Fail("the header has %.200s; a task CSV needs arrival (s), and length (MI) or runtime (s)", strings.Join(t.Header, ", "))
	}
	used := []text.Column{r.arrival.Column, r.length.Column, r.runtime.Column, r.estimate.Column, r.memory.Column, r.id, r.cores, r.priority, r.user,
		r.deadline.Column, r.parents, r.data, r.runtimes}
	for i, heading := range t.Header {
		if heading != "" && !slices.Contains(used, text.Column(i)) {
			r.trace.warn("column %q is not used; the known ones are id, arrival, length, runtime, cores, memory, estimate, deadline, priority, user, parents, data and runtimes", heading)
		}
	}
}

// amount reads a cell that may be empty but not negative.
func (r *taskListReader) amount(c unitColumn) (float64, bool) {
	v, ok := r.rows.Float(c.Column)
	if v < 0 {
		r.rows.FailCell(c.Column, "is negative; it must be 0 or more")
	} else if v*c.factor > workloads.MaxLength {
		r.rows.FailCell(c.Column, "is above the limit of 1e18")
	}
	return v * c.factor, ok
}

// isTotals reports whether the row is one that a spreadsheet adds at the foot.
func isTotals(rows *text.Table) bool {
	first := strings.ToLower(strings.TrimSuffix(rows.Text(0), ":"))
	return first == "total" || first == "totals" || first == "grand total" || first == "sum" || first == "subtotal"
}

func (r *taskListReader) readTask() {
	t, rows := r.trace, r.rows
	if isTotals(rows) {
		t.Skipped["row of totals"]++
		return
	}
	// Until the ids are checked, index holds the line.
	task := record{job: int64(len(t.records)), index: int32(rows.Line), cores: 1, user: t.users.number(rows.Text(r.user))}
	if id := rows.Text(r.id); id != "" {
		t.setName(&task, id)
	}
	arrival, ok := r.amount(r.arrival)
	if task.arrival = engine.Seconds(arrival); !ok {
		rows.Fail("the task has no arrival; fill it in, or remove the row")
	} else if task.arrival == engine.Horizon {
		rows.FailCell(r.arrival.Column, `is past the limit of 146 years; if it is not in seconds, say so in the heading, like "arrival (ms)"`)
	}
	if !r.readRuntimes(&task) {
		r.readLength(&task)
	}
	if cores, ok := rows.Float(r.cores); ok {
		if task.cores = cores; cores <= 0 || cores > workloads.MaxCores.Float() {
			rows.FailCell(r.cores, fmt.Sprintf("must be above 0 and at most %v", workloads.MaxCores))
		}
	}
	task.memory = r.readMemory()
	priority, _ := rows.Int(r.priority)
	if task.priority = int16(priority); int64(task.priority) != priority {
		rows.FailCell(r.priority, fmt.Sprintf("must be from %d to %d", math.MinInt16, math.MaxInt16))
	}
	if t.records = append(t.grown(), task); r.parents != text.Absent {
		r.readParents(t.TaskName(int32(len(t.records) - 1)))
	}
	if r.deadline.Column != text.Absent {
		r.readDeadline(task.arrival)
	}
}

func (r *taskListReader) readLength(task *record) {
	length, hasLength := r.amount(r.length)
	runtime, hasRuntime := r.amount(r.runtime)
	if hasLength == hasRuntime {
		r.rows.Fail("the task needs either a length (MI) or a runtime (s), and not both")
	}
	if task.length = length + runtime; hasLength {
		task.flags |= inMI
	}
	column := r.estimate
	if hasRuntime {
		column.follow(r.runtime)
	}
	estimate, ok := r.amount(column)
	if ok && r.estimate.unit != "" && strings.EqualFold(r.estimate.unit, "MI") != hasLength {
		r.rows.Fail("an estimate must be in MI beside a length, and a time beside a runtime")
	}
	if ok && estimate < task.length {
		r.trace.Repaired["estimate below the length; raised to it"]++
	}
	task.estimate = max(estimate, task.length)
}

func (r *taskListReader) readMemory() float64 {
	cell := r.rows.Text(r.memory.Column)
	digits := strings.TrimRight(cell, "BbIiKkMmGgTtPp")
	if digits != cell {
		size, err := workloads.ParseBytes(r.rows.PlainNumber(strings.TrimSpace(digits)) + " " + cell[len(digits):])
		if err != nil {
			r.rows.Fail("memory %v", err)
		}
		return float64(size)
	}
	bytes, _ := r.amount(r.memory)
	switch {
	case bytes > float64(workloads.MaxBytes):
		r.rows.FailCell(r.memory.Column, "is above the limit of 64 PiB")
	case r.memory.unit != "" || bytes == 0:
	case bytes < float64(workloads.MiB):
		r.rows.FailCell(r.memory.Column, `needs a unit; write "512 MiB", or head the column "memory (MiB)"`)
	default:
		r.trace.warn(`memory has no unit, and is read as bytes; if it is not, head the column like "memory (KiB)"`)
	}
	return bytes
}

func (r *taskListReader) refuseRepeatedIDs(first int) {
	t := r.trace
	ascending := true
	for i := first; i < len(t.records) && ascending; i++ {
		ascending = t.records[i].flags&named == 0 && (i == first || t.records[i].job > t.records[i-1].job)
	}
	if ascending {
		return
	}
	lines := make(map[string]int32, len(t.records)-first)
	for i := first; i < len(t.records); i++ {
		name := t.TaskName(int32(i))
		if line, ok := lines[name]; ok {
			r.rows.Line = int(t.records[i].index)
			r.rows.Fail("id %q is also on line %d; give each task its own, or remove the column", name, line)
			return
		}
		lines[name] = t.records[i].index
	}
}

func (r *taskListReader) finish() {
	t := r.trace
	if len(t.records) > 0 && !slices.ContainsFunc(t.records, func(r record) bool { return r.arrival < 365*engine.Day }) {
		t.warn("no task arrives in the first year: a task CSV keeps its own times, so if these are Unix times, subtract the first")
	}
}

// readDeadline reads that of the task just added.
func (r *taskListReader) readDeadline(arrival engine.Time) {
	t := r.trace
	for len(t.allowed) < len(t.records) {
		t.allowed = append(t.allowed, engine.Horizon)
	}
	if deadline, ok := r.amount(r.deadline); ok {
		if t.allowed[len(t.records)-1] = engine.Seconds(deadline) - arrival; engine.Seconds(deadline) < arrival {
			r.rows.FailCell(r.deadline.Column, "is before the arrival; a deadline is a time on the same clock")
		}
	}
}

// sortAllowed does to the deadlines what sorting will do to their tasks.
func (t *Trace) sortAllowed() {
	if t.allowed == nil {
		return
	}
	order, allowed := make([]int32, len(t.records)), make([]engine.Time, len(t.records))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(t.records[a].arrival, t.records[b].arrival) })
	for i, from := range order {
		allowed[i] = t.Allowance(from)
	}
	t.allowed = allowed
}

// HasDeadlines reports whether the trace has a column of them.
func (t *Trace) HasDeadlines() bool { return t.allowed != nil }

// Allowance is the time from a task's arrival to its deadline, or engine.Horizon.
func (t *Trace) Allowance(id int32) engine.Time {
	if int(id) >= len(t.allowed) {
		return engine.Horizon
	}
	return t.allowed[id]
}
