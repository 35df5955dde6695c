package workload

import (
	"slices"

	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// Bands are the bands of a Borg trace, from the lowest.
type Bands []trace.Band

// Position gives the position of a priority's band. There must be a band.
func (b Bands) Position(priority int16) int {
	position := 0
	for position+1 < len(b) && priority >= b[position+1].Least {
		position++
	}
	return position
}

// Of gives a priority's band. It is zero if there are no bands.
func (b Bands) Of(priority int16) trace.Band {
	if len(b) == 0 {
		return trace.Band{}
	}
	return b[b.Position(priority)]
}

// Bands is empty unless the source is a Borg trace.
func (s *Source) Bands() Bands { return s.bands }

// IsProduction reports whether a task is in a production band. Priorities that the scenario draws have no such band.
func (s *Source) IsProduction(task *workloads.Task) bool {
	return !s.Priority.Given() && s.bands.Of(task.Priority).Production
}

func (s *Source) hasHistory() bool { return s.IsTrace() && s.trace.HasHistory() }

// History gives what really happened to a task. It is zero if the source does not say.
func (s *Source) History(task *workloads.Task) trace.History {
	if !s.hasHistory() || s.hasSeveralWorkflows() {
		return trace.History{}
	}
	return s.trace.History(task.ID)
}

// HasHistory reports whether some source says when its tasks really started.
func (w *Workload) HasHistory() bool { return slices.ContainsFunc(w.sources, (*Source).hasHistory) }

// ChangesPaceOfHistory reports whether some source that has a history arrives at another pace than it really did.
func (w *Workload) ChangesPaceOfHistory() bool {
	return slices.ContainsFunc(w.sources, w.changesPaceOfHistory)
}

func (w *Workload) changesPaceOfHistory(s *Source) bool {
	return s.hasHistory() && (s.Pace != Pace{} || w.keys.Pace != Pace{})
}

// HasBands reports whether some source is a Borg trace.
func (w *Workload) HasBands() bool {
	return slices.ContainsFunc(w.sources, func(s *Source) bool { return s.bands != nil })
}
