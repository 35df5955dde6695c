package trace

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/internal/text"
)

const sacctCommand = "sacct --allusers --allocations --parsable2 --starttime DATE --format JobID,User,Submit,Elapsed,NCPUS,ReqMem,NNodes,Timelimit,State"

// bareSacct is the one order of fields that is read without a header: that of AWS's HPC cost simulator.
const bareSacct = "State JobID ReqCPUS ReqMem ReqNodes Constraints Submit Eligible Start Elapsed Suspended End ExitCode DerivedExitCode " +
	"AllocNodes NCPUS MaxDiskRead MaxDiskWrite MaxPages MaxRSS MaxVMSize CPUTime UserCPU SystemCPU TotalCPU"

func recogniseSacct(f *text.File) (kind, bool) {
	isHeader := func(cells []string) bool {
		return text.Find(cells, "jobid", "job_id", "jobidraw") != text.Absent && text.Find(cells, "ncpus", "alloccpus", "reqcpus", "elapsed", "state") != text.Absent
	}
	if layout, ok := f.FindRow(isHeader); ok {
		return kind{Sacct, jobLog, layout}, true
	}
	for i, line := range f.Head() {
		if cells := strings.Fields(line); isHeader(cells) {
			return kind{Sacct, jobLog, text.Layout{Separator: ' ', Skip: i + 1, Header: cells}}, true
		}
	}
	header := strings.Fields(bareSacct)
	layout, ok := f.FindRow(func(cells []string) bool {
		return len(cells) == len(header) && cells[0] != "" && cells[0][0] >= 'A' && strings.Count(cells[9], ":") == 2 && strings.Count(cells[12], ":") == 1
	})
	return kind{Sacct, jobLog, text.Layout{Separator: layout.Separator, Skip: layout.Skip - 1, Header: header}}, ok
}

// A sacctReader reads Slurm's accounting. That escapes nothing, so it divides the rows itself.
type sacctReader struct {
	jobLogReader
	shard
	calendar text.Calendar
	seen     map[sacctRun]bool // since exports of neighbouring periods overlap
	spans    [][]int           // of the columns, where they are aligned with spaces

	id, user, state, submit, start, end, elapsed, limit, cpus, memory, nodes text.Column
}

// A sacctJob is a row's numbers; limit is 0 if there is none.
type sacctJob struct{ submit, elapsed, limit, cpus float64 }

type sacctRun struct {
	id string
	sacctJob
}

func (r *sacctReader) read(s shard) (rows int) {
	r.shard, r.spans = s, nil
	table := s.Table(s.layout)
	r.id, r.user, r.state = table.Column("jobid", "job_id", "jobidraw"), table.Column("user", "uid", "account"), table.Column("state")
	r.submit, r.start, r.end = table.Column("submit", "eligible"), table.Column("start"), table.Column("end")
	r.elapsed, r.limit = table.Column("elapsed", "elapsedraw"), table.Column("timelimit", "timelimitraw")
	r.cpus, r.memory, r.nodes = table.Column("alloccpus", "ncpus", "reqcpus"), table.Column("reqmem", "req_mem"), table.Column("allocnodes", "nnodes", "reqnodes")
	if min(r.submit, r.cpus, max(r.elapsed, min(r.start, r.end))) == text.Absent {
		s.Fail("a replay needs Submit, NCPUS, and Elapsed or Start and End; export with: %s", sacctCommand)
	}
	for cells := r.nextRow(); cells != nil; cells = r.nextRow() {
		rows++
		r.readJob(cells)
	}
	return rows
}

// nextRow passes over empty rows and repeated headers, and joins a row that some text has broken over several lines.
func (r *sacctReader) nextRow() (cells []string) {
	for line, ok := r.NextWholeLine(); ok; line, ok = r.NextWholeLine() {
		switch cells = r.split(line); {
		case r.layout.Separator == ' ' && strings.Trim(line, "- ") == "":
			if strings.Contains(line, "-") {
				r.spans = regexp.MustCompile(`-+`).FindAllStringIndex(line, -1)
			}
		case text.Filled(cells) > 0 && cells[0] != r.layout.Header[0]:
			for ok = r.texts() != nil; ok && len(cells) < text.Filled(r.layout.Header) && len(line) < text.MaxLine; cells = r.split(line) {
				var more string
				more, ok = r.NextWholeLine()
				line += " " + more
			}
			if len(cells) >= text.Filled(r.layout.Header) {
				return cells
			}
			r.Fail("the row has %d fields, not %d; export it again with: %s", len(cells), len(r.layout.Header), sacctCommand)
		}
	}
	return nil
}

func (r *sacctReader) split(line string) (cells []string) {
	switch separator := r.layout.Separator; {
	case separator == '|':
		return strings.Split(strings.TrimSpace(line), "|")
	case separator != ' ':
		return text.Cells(line, separator)
	case r.spans == nil:
		return strings.Fields(line)
	}
	for _, span := range r.spans {
		cells = append(cells, line[min(span[0], len(line)):min(span[1], len(line))])
	}
	return cells
}

// texts lists the columns that could hold a separator, the likeliest first.
func (r *sacctReader) texts() (columns []int) {
	for _, name := range []string{"submitline", "jobname", "constraints", "comment", "admincomment", "systemcomment", "workdir"} {
		if c := text.Find(r.layout.Header, name); c != text.Absent {
			columns = append(columns, int(c))
		}
	}
	return columns
}

func cell(cells []string, c text.Column) string {
	if c == text.Absent {
		return ""
	}
	return strings.Trim(cells[c], " \t\"")
}

func (r *sacctReader) readJob(cells []string) {
	job, problem := r.parse(cells)
	if surplus := len(cells) - len(r.layout.Header); surplus > 0 && (problem != "" || text.Filled(cells) > text.Filled(r.layout.Header)) {
		problem = "the row has more fields than the header"
		for _, c := range r.texts() {
			mended := slices.Delete(slices.Clone(cells), c, c+surplus)
			if again, still := r.parse(mended); still == "" {
				cells, job, problem = mended, again, ""
				r.trace.Repaired["a separator inside some text; joined"]++
				break
			}
		}
	}
	t, id, state := r.trace, cell(cells, r.id), strings.ToUpper(cell(cells, r.state))
	switch {
	case strings.Contains(id, "."):
		t.Skipped["step of a job"]++
		return
	case strings.HasSuffix(id, "+"):
		r.Fail("the id %q is cut short, so it could be a job's or a step's; export again with: %s", id, sacctCommand)
	case problem != "":
		r.Fail("%s; mend the row, or export again with: %s", problem, sacctCommand)
	case state == "PENDING" || state == "RUNNING" || state == "SUSPENDED" || job.elapsed < 0:
		t.Skipped["job had not ended"]++
	case job.elapsed == 0 || job.cpus == 0:
		t.Skipped["run time is zero"]++
	case r.seen[sacctRun{id, job}]:
		t.Skipped["repeated job"]++
	default:
		r.seen[sacctRun{strings.Clone(id), job}] = true
		task := record{arrival: engine.Seconds(job.submit), length: job.elapsed, cores: job.cpus, user: t.users.number(cell(cells, r.user))}
		if r.useMemory {
			task.memory = r.readMemory(cells, job.cpus)
		}
		t.setName(&task, id)
		r.add(task, job.limit)
	}
	t.Facts["jobs"]++
}

func (r *sacctReader) parse(cells []string) (job sacctJob, problem string) {
	check := func(c text.Column, ok bool) {
		if !ok && problem == "" {
			problem = r.layout.Header[c] + " " + strconv.Quote(cell(cells, c)) + " cannot be read"
		}
	}
	var ok bool
	job.submit, ok = r.instant(cell(cells, r.submit))
	check(r.submit, ok)
	cpus, err := strconv.ParseUint(cell(cells, r.cpus), 10, 32)
	job.cpus = float64(cpus)
	check(r.cpus, err == nil && job.cpus <= workloads.MaxCores.Float())
	if r.elapsed != text.Absent {
		job.elapsed, ok = parseSpan(cell(cells, r.elapsed), 1)
		check(r.elapsed, ok)
	} else if end, ended := r.instant(cell(cells, r.end)); !ended {
		job.elapsed = -1
		check(r.end, isWord(cell(cells, r.end)))
	} else if start, started := r.instant(cell(cells, r.start)); started {
		job.elapsed = max(0, end-start)
	} else {
		check(r.start, isWord(cell(cells, r.start)))
	}
	if limit := cell(cells, r.limit); !isWord(limit) {
		job.limit, ok = parseSpan(limit, 60)
		check(r.limit, ok)
	}
	return job, problem
}

// isWord is true of what stands for no value, such as Unknown and UNLIMITED.
func isWord(s string) bool { return !strings.ContainsAny(s, "0123456789") }

func (r *sacctReader) instant(s string) (seconds float64, ok bool) {
	if unix, err := strconv.ParseUint(s, 10, 32); err == nil {
		return float64(unix), true
	} else if slash := strings.IndexAny(s, "/-"); slash >= 0 && slash < 4 {
		return 0, false // the day or the month could come first
	}
	t, ok := r.calendar.Instant(s)
	return float64(t.Unix()), ok && t.Unix() >= 0 && t.Unix() < math.MaxUint32
}

// parseSpan reads [DAYS-]HH:MM:SS, MM:SS, or a bare number of the given unit.
func parseSpan(s string, unit float64) (seconds float64, ok bool) {
	if n, err := strconv.ParseUint(s, 10, 31); err == nil {
		return float64(n) * unit, true
	}
	days, clock, long := strings.Cut(s, "-")
	if !long {
		return parseClock(s, 60)
	}
	n, err := strconv.ParseUint(days, 10, 15)
	seconds, ok = parseClock(clock, 3600)
	return float64(n)*86400 + seconds, ok && err == nil
}

// parseClock reads HH:MM:SS, or two numbers of which the first counts the given seconds.
func parseClock(s string, first float64) (seconds float64, ok bool) {
	parts := strings.Split(s, ":")
	if len(parts) == 3 {
		first = 3600
	}
	for _, part := range parts {
		n, err := strconv.ParseFloat(part, 64)
		if err != nil || !(n >= 0 && n < 1e6) {
			return 0, false
		}
		seconds, first = seconds+n*first, first/60
	}
	return seconds, len(parts) == 2 || len(parts) == 3
}

// readMemory takes 100M for the whole job, 100Mc for each core and 100Mn for each node.
func (r *sacctReader) readMemory(cells []string, cpus float64) float64 {
	s, times := strings.TrimSuffix(cell(cells, r.memory), "?"), 1.0
	if rest, ok := strings.CutSuffix(s, "c"); ok {
		s, times = rest, cpus
	} else if rest, ok := strings.CutSuffix(s, "n"); ok {
		nodes, _ := strconv.Atoi(cell(cells, r.nodes))
		s, times = rest, float64(max(1, nodes))
	}
	if strings.Trim(s, "0") == "" {
		return 0
	} else if isWhole(s) {
		s += "M"
	}
	size, err := workloads.ParseBytes(s + "iB")
	if err != nil {
		r.Fail("ReqMem %q is not a size like 4000M", cell(cells, r.memory))
	}
	return min(float64(size)*times, float64(workloads.MaxBytes))
}
