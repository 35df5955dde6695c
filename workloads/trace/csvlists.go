package trace

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/internal/text"
)

// numbers reads a cell that lists them with spaces between. Negative ones count as 0.
func (r *taskListReader) numbers(c text.Column, what string, most float64) (values []float64) {
	for word := range strings.FieldsSeq(r.rows.Text(c)) {
		v, err := strconv.ParseFloat(r.rows.PlainNumber(word), 64)
		if err != nil || !(v <= most) {
			r.rows.FailCell(c, fmt.Sprintf("must list numbers up to %g, with spaces between", most))
			return nil
		}
		values = append(values, r.trace.notNegative(what, v))
	}
	return values
}

func (r *taskListReader) readParents(child string) {
	parents, data := strings.Fields(r.rows.Text(r.parents)), r.numbers(r.data, "data size", float64(workloads.MaxBytes))
	if len(parents) == 0 && len(data) == 1 && data[0] == 0 {
		return
	}
	if data == nil {
		data = make([]float64, len(parents))
	} else if len(data) != len(parents) {
		r.rows.FailCell(r.data, fmt.Sprintf("must give a number of bytes for each of the %d parents", len(parents)))
		return
	}
	for i, parent := range parents {
		r.trace.links = append(r.trace.links, link{parent, child, data[i], fmt.Sprint(r.rows.Path, ":", r.rows.Line)})
	}
}

// readRuntimes reports whether the task has a time for each machine, in place of a length.
func (r *taskListReader) readRuntimes(task *record) bool {
	seconds := r.numbers(r.runtimes, "run time", workloads.MaxLength)
	switch known := r.trace.Columns; {
	case seconds == nil:
		return false
	case r.rows.Text(r.length.Column)+r.rows.Text(r.runtime.Column)+r.rows.Text(r.estimate.Column) != "":
		r.rows.FailCell(r.runtimes, "takes the place of a length, a runtime and an estimate; leave those empty")
	case known > 0 && len(seconds) != known:
		r.rows.FailCell(r.runtimes, fmt.Sprintf("must list %d times, one for each machine, as the rows before do", known))
	default:
		r.trace.setRuntimes(task, seconds)
	}
	return true
}
