package study

import (
	"encoding/json"

	"gonum.org/v1/gonum/stat"
)

// A Summary is what summary.json holds. Nothing in it varies between identical studies.
type Summary struct {
	Version int      `json:"version"`
	Name    string   `json:"name"`
	Results []Result `json:"results"`

	Metrics []Metric `json:"-"`
}

// A Result is one combination's figures.
type Result struct {
	Label    string              `json:"label"`
	Policies map[string]string   `json:"policies"`
	Case     *string             `json:"case"`
	Sweep    map[string]any      `json:"sweep"`
	Runs     []string            `json:"runs"`
	Failed   []string            `json:"failed"`
	Errors   map[string]string   `json:"errors,omitempty"` // by failed run
	Notes    map[string]int      `json:"notes,omitempty"`  // counts over all the runs
	Metrics  map[string]Estimate `json:"metrics"`
}

// An Estimate is a metric over a combination's runs.
type Estimate struct {
	Mean   float64     `json:"mean"`
	CI95   *[2]float64 `json:"ci95"`
	Values []float64   `json:"values"`
}

func summarize(plan *Plan) *Summary {
	s := &Summary{Version: 1, Name: plan.Name, Metrics: plan.Metrics}
	for _, c := range plan.Combinations {
		r := Result{
			Label: c.Label, Policies: c.Policies, Sweep: map[string]any{}, Runs: []string{}, Failed: []string{},
			Errors: map[string]string{}, Notes: map[string]int{}, Metrics: map[string]Estimate{},
		}
		for _, run := range c.Runs {
			if run.err != nil {
				r.Failed, r.Errors[run.ID] = append(r.Failed, run.ID), run.err.Error()
				continue
			}
			r.Runs = append(r.Runs, run.ID)
			for note, n := range run.record.Notes {
				r.Notes[note] += n
			}
			for name, value := range run.record.Metrics {
				values := append(r.Metrics[name].Values, value)
				r.Metrics[name] = Estimate{Mean: stat.Mean(values, nil), Values: values}
			}
		}
		s.Results = append(s.Results, r)
	}
	return s
}

// JSON gives a value as Virga writes it to files and to standard output.
func JSON(value any) []byte {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		panic(err) // only NaN or infinity could cause it, and no figure is either
	}
	return append(data, '\n')
}
