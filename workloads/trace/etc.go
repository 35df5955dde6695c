package trace

import (
	"strconv"
	"strings"

	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/internal/text"
)

// The size of the instances of Braun et al. (2001), some copies of which have no header.
const (
	braunTasks    = 512
	braunMachines = 16
)

// etcHeader reads "TASKS MACHINES", which may be followed by a 0.
func etcHeader(fields []string) (tasks, machines int, ok bool) {
	if len(fields) == 2 || len(fields) == 3 && fields[2] == "0" {
		tasks, _ = strconv.Atoi(fields[0])
		machines, _ = strconv.Atoi(fields[1])
	}
	return tasks, machines, tasks > 0 && machines > 0
}

func recogniseETC(f *text.File) (kind, bool) {
	values, decimals := 0, false
	for _, line := range f.Head() {
		fields := strings.Fields(line)
		if _, _, isHeader := etcHeader(fields); isHeader && values == 0 {
			decimals = true
		} else if len(fields) > 0 {
			if _, err := strconv.ParseFloat(fields[0], 64); err != nil || len(fields) > 1 {
				return kind{}, false
			}
			values, decimals = values+1, decimals || !isWhole(fields[0])
		}
	}
	return kind{format: ETC, table: timeMatrix}, values > 0 && decimals
}

// An etcReader reads a matrix of expected times to compute: a value on each line, task by task.
type etcReader struct{ trace *Trace }

func (r etcReader) read(s shard) (rows int) {
	t := r.trace
	if len(t.Files) > 0 {
		s.FailFile("this is a second matrix; name one file, or sweep over several with { files = ... }")
	}
	tasks, machines := braunTasks, braunMachines
	var values []float64
	for line, ok := s.NextLine(); ok; line, ok = s.NextLine() {
		if n, m, isHeader := etcHeader(strings.Fields(string(line))); isHeader && values == nil {
			tasks, machines = n, m
			continue
		}
		v, err := strconv.ParseFloat(string(line), 64)
		if err != nil {
			s.Fail("%.40q is not a time in seconds; write one on each line", line)
		}
		values = append(values, t.amount(s, "run time", v, workloads.MaxLength))
	}
	if len(values)/machines != tasks || len(values)%machines != 0 {
		s.FailFile(`there are %d times, not %d tasks by %d machines; begin the file with "TASKS MACHINES", or fetch it again if it is cut short`, len(values), tasks, machines)
		return 0
	}
	for i := range tasks {
		task := record{job: int64(i), cores: 1}
		t.setRuntimes(&task, values[i*machines:][:machines])
		t.records = append(t.grown(), task)
	}
	return len(values)
}

func (etcReader) finish() {}
