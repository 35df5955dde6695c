package workload

import "github.com/virga/virga/scenarios/internal/values"

// AtOnce counts the generated tasks that the keys alone show to be live together: those that all arrive at one time,
// and those of one workflow.
func (w *Workload) AtOnce() (independent, inWorkflows int) {
	for _, s := range w.sources {
		isPaced := s.Load > 0 || w.keys.Load > 0
		isForced := s.AtOnce || w.keys.AtOnce
		switch {
		case s.IsTrace() || s.extension != nil:
			// The keys do not say when these tasks arrive.
		case s.Workflows != nil:
			workflows := 1
			if isForced || !isPaced && !s.Workflows.Interarrival.Given() {
				workflows = s.Workflows.Count
			}
			inWorkflows += workflows * values.RoundCount(s.Workflows.Tasks.SampleMean())
		case s.Count == 0 || s.Window != Window{}:
			// The keys do not say how many of these tasks a run has.
		case isForced || !isPaced && s.Preset == "" && !s.Interarrival.Given():
			independent += s.Count
		}
	}
	return independent, inWorkflows
}
