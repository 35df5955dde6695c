package study

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Summary is what summary.json holds. Nothing in it varies between identical studies.
type Summary struct {
	Version int       `json:"version"`
	Name    string    `json:"name"`
	Results []*Result `json:"results"`

	Plan    *Plan `json:"-"`
	timings map[string]float64
}

// A Result is one combination's figures. Its Runs include those that failed or are missing.
type Result struct {
	Combination
	Failed  []string             `json:"failed"`
	Missing []string             `json:"missing,omitempty"`
	Errors  map[string]string    `json:"errors,omitempty"` // by failed run
	Notes   map[string]int       `json:"notes,omitempty"`  // counts over all the runs
	Metrics Estimates            `json:"metrics"`
	Groups  map[string]Estimates `json:"groups,omitempty"`

	// Records has those of the runs that succeeded, each with the curves of the trainings that it read.
	Records []Record `json:"-"`
}

// Estimates are by metric.
type Estimates map[string]*Estimate

// Derive works out all that spans runs.
func (x *Execution) Derive() *Summary {
	s := &Summary{Version: FormatVersion, Name: x.plan.Name, Plan: x.plan, timings: map[string]float64{}}
	for id, run := range x.done {
		s.timings[id] = run.seconds
	}
	for _, c := range x.plan.Combinations {
		s.Results = append(s.Results, x.result(c))
	}
	s.relate()
	s.contest()
	s.compare()
	for _, r := range s.Results {
		for name, figure := range r.Published {
			if e := r.Metrics[name]; e != nil {
				e.Published = &figure
			}
		}
	}
	return s
}

// A sheet gathers values by metric and replication.
type sheet map[string][]float64

func (s sheet) fill(replication, of int, metrics map[string]float64) {
	for name, value := range metrics {
		if s[name] == nil {
			s[name] = slices.Repeat([]float64{math.NaN()}, of)
		}
		s[name][replication] = value
	}
}

func (s sheet) estimates(exact bool) Estimates {
	estimates := Estimates{}
	for name, values := range s {
		estimates[name] = newEstimate(values, exact)
	}
	return estimates
}

func (x *Execution) result(c Combination) *Result {
	r := &Result{Combination: c, Failed: []string{}, Errors: map[string]string{}, Notes: map[string]int{}, Groups: map[string]Estimates{}}
	all, groups := sheet{}, map[string]sheet{}
	for replication, id := range c.Runs {
		run := x.done[id]
		if run == nil {
			r.Missing = append(r.Missing, id)
			continue
		} else if run.Error != "" {
			r.Failed, r.Errors[id] = append(r.Failed, id), run.Error
			continue
		}
		r.Records = append(r.Records, x.withTrainingCurves(run))
		for note, n := range run.Notes {
			r.Notes[note] += n
		}
		all.fill(replication, len(c.Runs), run.Metrics)
		all.fill(replication, len(c.Runs), x.plan.gaps(run.Metrics))
		for name, metrics := range run.Groups {
			if groups[name] == nil {
				groups[name] = sheet{}
			}
			groups[name].fill(replication, len(c.Runs), metrics)
		}
	}
	r.Metrics = all.estimates(c.Exact)
	for name, group := range groups {
		for _, m := range x.plan.Metrics {
			for replication, v := range group[m.Name] {
				if whole := all[m.Name]; m.Additive && math.IsNaN(v) && whole != nil && !math.IsNaN(whole[replication]) {
					group[m.Name][replication] = 0
				}
			}
		}
		r.Groups[name] = group.estimates(c.Exact)
	}
	return r
}

func (x *Execution) withTrainingCurves(run *stored) Record {
	record := run.Record
	record.Curves = map[string]Curve{}
	for _, id := range run.Run.Models {
		if training := x.done[id]; training != nil {
			for name, curve := range training.Curves {
				curve.Trained = true
				record.Curves[name] = curve
			}
		}
	}
	maps.Copy(record.Curves, run.Curves)
	return record
}

func (p *Plan) gaps(metrics map[string]float64) map[string]float64 {
	gaps := map[string]float64{}
	for _, m := range p.Metrics {
		if m.GapOf != nil {
			if value, ok := metrics[m.GapOf[0]]; ok && metrics[m.GapOf[1]] > 0 {
				gaps[m.Name] = max(0, value/metrics[m.GapOf[1]]-1)
			}
		}
	}
	return gaps
}

// compare sets every estimate against its baseline's. One metric's tests over the whole study are one family,
// and its tests in all the groups another. A comparison that recurs, since a sweep touches neither side, counts once.
func (s *Summary) compare() {
	type family struct {
		metric  string
		grouped bool
	}
	families, made := map[family][]*Difference{}, map[[4]string]*Difference{}
	for _, r := range s.Results {
		if r.Baseline == nil {
			continue
		}
		base := s.Results[*r.Baseline]
		runs, baseRuns := strings.Join(r.Runs, " "), strings.Join(base.Runs, " ")
		against := func(group string, own, bases Estimates) {
			for metric, e := range own {
				key := [4]string{runs, baseRuns, group, metric}
				if made[key] == nil && bases[metric] != nil {
					made[key] = e.Minus(bases[metric])
					families[family{metric, group != ""}] = append(families[family{metric, group != ""}], made[key])
				}
				e.Versus = made[key]
			}
		}
		against("", r.Metrics, base.Metrics)
		for name, group := range r.Groups {
			against("group "+name, group, base.Groups[name])
		}
	}
	for _, tests := range families {
		Holm(tests)
	}
}

// TrainingSeconds is the wall time of the trainings that a result's runs read.
func (s *Summary) TrainingSeconds(r *Result) (seconds float64) {
	if i := slices.IndexFunc(s.Plan.Runs, func(run *Run) bool { return run.ID == r.Runs[0] }); i >= 0 {
		for _, id := range s.Plan.Runs[i].Models {
			seconds += s.timings[id]
		}
	}
	return seconds
}

// Absent lists the runs that failed and those that are missing, each once.
func (s *Summary) Absent() (failed, missing []string) {
	seen := map[string]bool{}
	add := func(to *[]string, ids []string) {
		for _, id := range ids {
			if !seen[id] {
				seen[id], *to = true, append(*to, id)
			}
		}
	}
	for _, r := range s.Results {
		add(&failed, r.Failed)
		add(&missing, r.Missing)
	}
	return failed, missing
}

// JSON gives a value as Virga writes it to files and to standard output.
func JSON(value any) []byte {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		panic(err) // only NaN or infinity could cause it, and a run with such a metric fails
	}
	return append(data, '\n')
}
