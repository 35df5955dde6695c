package workload

import (
	"cmp"
	"errors"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
)

// This file takes from a Borg trace the period that a [cell] replays.

func (s *Source) isCell() bool { return s.cellUntil > 0 }

// CellPeriod gives the period of a cell that the source replays, from the opening of the trace's window.
func (s *Source) CellPeriod() (from, to engine.Time) {
	_, length := s.trace.Window()
	return s.Window.From, min(length, cmp.Or(s.Window.To, engine.Horizon), s.Window.From.Add(s.cellUntil))
}

// prepareCell checks that the trace has a window, and that the scenario's period lies within it.
func (s *Source) prepareCell(until engine.Time) error {
	s.cellUntil = cmp.Or(until, engine.Horizon)
	_, length := s.trace.Window()
	if length == 0 || !s.trace.Relative() {
		return document.At("trace", errors.New("a [cell] needs Borg's task_events or instance_events, "+
			"with their resource requests"))
	}
	from, to := s.CellPeriod()
	if from >= to {
		return document.Errorf("window", "begins after the trace's window, which lasts %s s",
			study.Figure(length.Seconds()))
	}
	s.rows.First = s.trace.Before(from)
	s.rows.End = s.trace.Before(to + engine.Nanosecond)
	return nil
}
