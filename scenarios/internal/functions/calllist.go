package functions

import (
	"cmp"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/serverless"
	"github.com/virga/virga/workloads/trace"
)

// This file reads Azure's list of 2021, which has a row for each call.

// maxListedCalls is 25 times as many as the whole list of 2021 has. They take 1.2 GB.
const maxListedCalls = 50_000_000

func (r *reader) readLists() error {
	r.input.Format = "azure-functions-2021"
	r.hasDurations = true
	r.hasMaxima = true
	if err := r.readAll(callList, r.readList); err != nil || len(r.list) == 0 {
		return err
	}
	slices.SortStableFunc(r.list, func(a, b serverless.Call) int { return cmp.Compare(a.Arrival, b.Arrival) })
	// Azure's times count from the start of the trace. Those of another log may count from 1970.
	origin := r.list[0].Arrival
	if origin >= 0 && origin < engine.Day {
		origin = 0
	}
	calls := make([]int, len(r.functions))
	total := make([]float64, len(r.functions))
	for i := range r.list {
		call := &r.list[i]
		call.Arrival -= origin
		r.end = max(r.end, call.Arrival.Add(call.Duration))
		f := &r.functions[call.Function]
		f.longest = max(f.longest, call.Duration)
		calls[call.Function]++
		total[call.Function] += float64(call.Duration)
	}
	for i := range r.functions {
		r.functions[i].mean = engine.Round(total[i] / float64(calls[i]))
	}
	r.calls = len(r.list)
	return nil
}

func (r *reader) readList(table *trace.Table) {
	readID := r.idReader(table)
	endColumn, durationColumn := table.Column(endHeadings...), table.Column("duration")
	readEnd := timeReader(table, endColumn, engine.Second)
	readDuration := timeReader(table, durationColumn, engine.Second)
	for table.Next() {
		end, duration := readEnd(), readDuration()
		switch {
		case end < 0:
			table.Fail(endColumn, "is negative; mend or remove the row")
		case duration < 0:
			table.Fail(durationColumn, "is negative; mend or remove the row")
		case len(r.list) == maxListedCalls:
			table.Fail(-1, "there are more than the limit of 50 million calls; give them as counts by the minute")
		}
		call := serverless.Call{Arrival: end - duration, Duration: duration, Function: r.number(readID())}
		r.list = append(r.list, call)
	}
}

// listedCalls gives the calls of a list.
func (t *recording) listedCalls() serverless.Calls {
	rest := t.list
	return func(call *serverless.Call) bool {
		if len(rest) == 0 {
			return false
		}
		*call = rest[0]
		rest = rest[1:]
		return true
	}
}
