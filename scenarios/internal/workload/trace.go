package workload

import (
	"cmp"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/scenarios/internal/inputs"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/scenarios/internal/values"
	"github.com/virga/virga/workloads/trace"
)

// prepareTrace reads the trace, and finds the rows for runs and for training. Each replication must have a window.
func (s *Source) prepareTrace(options trace.Options, setting Setting) (err error) {
	if s.trace, err = setting.Cache.Tasks(s.Trace, options); err != nil {
		return document.At("trace", err)
	}
	if err := s.prepareTraceGPUs(options, setting); err != nil {
		return document.At("trace", err)
	}
	if err := s.preparePods(setting); err != nil {
		return document.At("trace", err)
	}
	s.bands = s.trace.Bands()
	s.warnOfUnusedFields(setting.Cache)
	if setting.IsCell {
		return s.prepareCell(setting.Until)
	}
	window, replications := s.Window, setting.Replications
	s.rows = values.Rows{First: s.trace.Before(window.From), End: s.trace.Before(cmp.Or(window.To, engine.Horizon))}
	if s.rows.Len() == 0 {
		return document.Errorf("window", "no task arrives in it; the trace's arrivals span %s s",
			study.Figure(s.arrivalSpan()))
	}
	if s.Train.Given() && !s.isOneWorkflow() {
		all := s.rows
		var ok bool
		if s.trainingRows, s.rows, ok = s.Train.Divide(all); !ok {
			return document.Errorf("train", "leaves none of the %s for training, or none for evaluation; move it",
				study.Count(all.Len(), "task"))
		}
	}
	available := s.rows.Len()
	if window.Tasks > available {
		return document.Errorf("window", "asks for %d tasks, but the trace has only %d; lower it",
			window.Tasks, available)
	}
	if window.Tasks > 0 && available/window.Tasks < replications {
		return document.Errorf("window", "%d replications need a window each, "+
			"but only %d of %d tasks fit in the trace's %d; lower replications, or tasks to %d",
			replications, available/window.Tasks, window.Tasks, available, max(1, available/replications))
	}
	return nil
}

// StatedRequests reports whether a trace is a workflow file that gives some task other than one core,
// and whether it gives some task memory. The tasks have those only on request.
func StatedRequests(t *trace.Trace) (cores, memory bool) {
	isWorkflowFile := t.Format == trace.DAX || t.Format == trace.WfFormat
	return isWorkflowFile && t.Facts["widest_cores"] > 0, isWorkflowFile && t.Facts["largest_memory_bytes"] > 0
}

// warnOfUnusedFields names the keys that would make use of more that the trace says.
func (s *Source) warnOfUnusedFields(cache *inputs.Cache) {
	statesCores, statesMemory := StatedRequests(s.trace)
	if statesCores && !s.UseCores {
		cache.Warn("the workflow's tasks ask for up to %v cores, but each gets one; "+
			"set use_cores = true beside the trace", s.trace.Facts["widest_cores"])
	}
	if statesMemory && !s.UseMemory {
		cache.Warn("the workflow states its tasks' memory, but they get none; set use_memory = true beside the trace")
	}
	if s.hasThinkTimes() && !s.UseThinkTimes {
		cache.Warn("the log links jobs to preceding jobs, but all arrive at their logged times; " +
			"to submit them after their think times, set use_think_times = true beside the trace")
	}
}

// arrivalSpan is the seconds from the trace's first arrival to its last.
func (s *Source) arrivalSpan() float64 {
	return s.trace.Facts["last_arrival_s"] - s.trace.Facts["first_arrival_s"]
}

// isOneWorkflow reports whether the trace is a single workflow, which cannot be divided in time.
func (s *Source) isOneWorkflow() bool { return s.IsTrace() && s.trace.Linked() && s.arrivalSpan() == 0 }

// rowsForTraining gives the tasks that episodes draw on. They are those of the runs unless some are kept for training.
func (s *Source) rowsForTraining() values.Rows {
	if s.trainingRows.Len() == 0 {
		return s.rows
	}
	return s.trainingRows
}

// rowsOf gives an instance's tasks in the trace. Replications take consecutive windows. An episode takes a random
// window or, if it has only the opening, the tasks that arrive at a random instant.
func (s *Source) rowsOf(instance draws.Instance) values.Rows {
	rows := s.rows
	if !instance.Training {
		rows.First += instance.Replication * s.Window.Tasks
	} else {
		rows = s.rowsForTraining()
		random := engine.Stream(instance.Seed, s.streamName()+"/window")
		if s.Window.Tasks > 0 {
			rows.First += random.IntN(1 + max(0, rows.Len()-s.Window.Tasks))
		} else if instance.Opening {
			first, end := s.trace.Instant(rows.First + random.IntN(rows.Len()))
			rows = values.Rows{First: max(rows.First, first), End: min(rows.End, end)}
		}
	}
	rows.End = rows.First + min(rows.Len(), cmp.Or(s.Window.Tasks, endless))
	return rows
}

// Windows is the number of whole windows in the trace that has the fewest. It is 0 if no trace is taken in windows.
func (w *Workload) Windows() (fewest int) {
	for _, s := range w.sources {
		if s.IsTrace() && s.Window.Tasks > 0 {
			windows := s.rows.Len() / s.Window.Tasks
			fewest = min(windows, cmp.Or(fewest, windows))
		}
	}
	return fewest
}

// RepeatsTrace reports whether some trace gives every replication the same tasks.
func (w *Workload) RepeatsTrace() bool {
	return slices.ContainsFunc(w.sources, func(s *Source) bool { return s.IsTrace() && s.Window.Tasks == 0 })
}

// Recorded is the source's trace. It is nil unless the tasks are read from a trace.
func (s *Source) Recorded() *trace.Trace { return s.trace }

// Err gives the error that some streamed trace has met in its file, or nil.
func (w *Workload) Err() error {
	for _, source := range w.sources {
		if source.IsTrace() && source.trace.Err() != nil {
			return source.trace.Err()
		}
	}
	return nil
}
