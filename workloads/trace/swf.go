package trace

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// The Standard Workload Format and the Grid Workloads Format agree on the fields that matter here.
const (
	swfFields = 18
	gwfFields = 29
)

const (
	jobNumber = iota
	submitTime
	_ // wait
	runTime
	allocatedProcessors
	_ // mean CPU time
	usedMemory
	requestedProcessors
	requestedTime
	requestedMemory
	_ // status: failed and cancelled jobs held processors too
	userID
)

type jobLogReader struct {
	trace     *Trace
	useMemory bool

	epoch, offset    float64 // the first UnixStartTime, and how much later the current shard's is
	work, widest     float64
	overran, unasked int
}

func (r *jobLogReader) read(s shard) (rows int) {
	want := swfFields
	if s.format == GWF {
		want = gwfFields
	}
	var fields [][]byte
	for line, ok := s.NextLine(); ok; line, ok = s.NextLine() {
		if line[0] == ';' || line[0] == '#' {
			r.readHeader(string(line[1:]))
			continue
		}
		fields = splitBlanks(line, fields[:0])
		if rows == 0 && !(line[0] >= '0' && line[0] <= '9') && (len(fields) < 2 || !isWhole(string(fields[submitTime]))) {
			continue // a title, or the names of the fields
		}
		if len(fields) < want {
			s.Fail("the job has %d fields, not %d; mend the line, or fetch the file again if it is cut short", len(fields), want)
			break
		}
		rows++
		r.readJob(s, fields)
	}
	return rows
}

func (r *jobLogReader) readHeader(line string) {
	key, value, _ := strings.Cut(strings.ToLower(line), ":")
	first, _, _ := strings.Cut(strings.TrimSpace(value), " ")
	n, err := strconv.ParseUint(first, 10, 32)
	switch key = strings.TrimSpace(key); {
	case err != nil:
	case key == "maxprocs":
		if known := r.trace.Processors; known > 0 && known != int(n) {
			r.trace.warn("the files give different MaxProcs, so they may be logs of different machines; they are read as one")
		}
		r.trace.Processors = max(r.trace.Processors, int(n))
	case key == "unixstarttime" && len(r.trace.records) == 0:
		r.epoch = float64(n)
	case key == "unixstarttime" && r.epoch > 0:
		r.offset = float64(n) - r.epoch
	}
}

func (r *jobLogReader) readJob(s shard, fields [][]byte) {
	number := func(field int) float64 {
		v, err := parseNumber(fields[field])
		if err != nil || !(math.Abs(v) < 1e15) {
			s.Fail("field %d, %.40q, is not a number in range; write -1 for a value that is unknown", field+1, fields[field])
		}
		return v
	}
	either := func(field, fallback int) float64 {
		if v := number(field); v > 0 {
			return v
		}
		return number(fallback)
	}
	t := r.trace
	submit, run, asked := number(submitTime), number(runTime), number(requestedTime)
	processors := math.Ceil(either(allocatedProcessors, requestedProcessors))
	switch {
	case submit < 0:
		t.Skipped["submit time unknown"]++
	case run < 0:
		t.Skipped["run time unknown"]++
	case run == 0:
		t.Skipped["run time is zero"]++
	case processors <= 0:
		t.Skipped["processors unknown"]++
	case processors > workloads.MaxCores.Float() || engine.Seconds(submit+run) == engine.Horizon:
		s.Fail("the job is past the limit of %v processors or of 146 years; mend or remove the line", workloads.MaxCores)
	default:
		job := record{arrival: engine.Seconds(submit + r.offset), length: run, cores: processors}
		if r.useMemory {
			job.memory = min(max(0, either(requestedMemory, usedMemory))*1024*processors, float64(workloads.MaxBytes))
		}
		if user := fields[userID]; string(user) != "-1" {
			job.user = t.users.number(string(user))
		}
		t.setName(&job, string(fields[jobNumber]))
		r.add(job, asked)
	}
}

// add keeps a job that asked for so many seconds, if above 0.
func (r *jobLogReader) add(job record, asked float64) {
	job.estimate = max(job.length, asked)
	r.trace.records, r.work, r.widest = append(r.trace.grown(), job), r.work+job.length*job.cores, max(r.widest, job.cores)
	if asked <= 0 {
		r.unasked++
	} else if asked < job.length {
		r.overran++
	}
}

func (r *jobLogReader) finish() {
	t := r.trace
	t.spans = true
	t.Facts["work_core_s"], t.Facts["widest_cores"] = r.work, r.widest
	if t.Processors > 0 {
		t.Facts["processors"] = float64(t.Processors)
	}
	count(t.Repaired, "no requested time; estimate is the run time", r.unasked)
	count(t.Repaired, "ran past the requested time; estimate is the run time", r.overran)
}

func count(counts map[string]int, reason string, n int) {
	if n > 0 {
		counts[reason] += n
	}
}

// splitBlanks is bytes.Fields without the allocation.
func splitBlanks(line []byte, fields [][]byte) [][]byte {
	for i := 0; i < len(line); i++ {
		if start := i; line[i] > ' ' {
			for i < len(line) && line[i] > ' ' {
				i++
			}
			fields = append(fields, line[start:i])
		}
	}
	return fields
}

// parseNumber tries the far quicker parser of integers first, since nearly every field is one.
func parseNumber(field []byte) (float64, error) {
	if bytes.IndexByte(field, '.') < 0 {
		if n, err := strconv.Atoi(string(field)); err == nil {
			return float64(n), nil
		}
	}
	return strconv.ParseFloat(string(field), 64)
}
