package study

import "slices"

// A Summary is the content of summary.json. Nothing in that file varies between identical studies.
// Write it with WriteJSON, since package json leaves its groups empty.
type Summary struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	// Ranks is about the headline. The report fills it in, since that decides which results may compete.
	Ranks   *Ranks    `json:"ranks,omitempty"`
	Results []*Result `json:"results,omitempty"` // These are in the order of the plan's combinations.

	// Sensitivity has the results of the plan's variations.
	Sensitivity []*Result `json:"sensitivity,omitempty"`
	// Plan also describes the figures that runs have added. asPlanned is the plan as study.json stores it.
	Plan      *Plan `json:"-"`
	asPlanned *Plan

	timings map[string]RunTiming // how long each training and run took, by id
}

// A Result holds the figures of one combination. Its Runs include the runs that failed or are missing.
type Result struct {
	Combination
	// First is the index of the first result at the same setting. It is nil for that result itself, and throughout
	// a study in which that result is the only baseline.
	First *int `json:"first,omitempty"`

	Failed  []string          `json:"failed"`            // the ids of the runs that failed
	Missing []string          `json:"missing,omitempty"` // the ids of the runs that are not stored
	Errors  map[string]string `json:"errors,omitempty"`  // the error of each failed run, by id
	Notes   map[string]int    `json:"notes,omitempty"`   // the counts of the notes, over all the runs
	Metrics Estimates         `json:"metrics"`
	Groups  *Groups           `json:"groups,omitempty"`

	// MissedBounds lists the bounds of the plan's tuning that the result does not meet.
	MissedBounds []Bound `json:"missed_bounds,omitempty"`

	// Records has the records of the runs that succeeded, each with the curves of the trainings that the run read.
	Records []Record `json:"-"`
}

// RecordsByRun has an element for each of the result's Runs. That is nil for a run that failed or is missing.
func (r *Result) RecordsByRun() []*Record {
	records := make([]*Record, len(r.Runs))
	succeeded := 0
	for position, id := range r.Runs {
		if !slices.Contains(r.Failed, id) && !slices.Contains(r.Missing, id) {
			records[position] = &r.Records[succeeded]
			succeeded++
		}
	}
	return records
}

// Estimates has an estimate for each metric, by the metric's name.
type Estimates map[string]*Estimate

// TrainingSeconds returns the wall time of one training of each of a result's learners.
func (s *Summary) TrainingSeconds(result *Result) (seconds float64) {
	// The first run stands for the others, whose trainings differ at most in their seeds.
	i := slices.IndexFunc(s.Plan.Runs, func(run *Run) bool { return run.ID == result.Runs[0] })
	if i < 0 {
		return 0
	}
	for _, id := range s.Plan.Runs[i].Models {
		seconds += s.timings[id].WallSeconds
	}
	return seconds
}

// Absent lists the runs that failed and the runs that are missing. A run that results share is listed once.
func (s *Summary) Absent() (failed, missing []string) {
	seen := map[string]bool{}
	appendUnseen := func(list, ids []string) []string {
		for _, id := range ids {
			if !seen[id] {
				seen[id] = true
				list = append(list, id)
			}
		}
		return list
	}
	for _, result := range slices.Concat(s.Results, s.Sensitivity) {
		failed = appendUnseen(failed, result.Failed)
		missing = appendUnseen(missing, result.Missing)
	}
	return failed, missing
}
