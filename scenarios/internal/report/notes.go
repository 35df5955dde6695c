package report

import (
	"fmt"
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// method says in a sentence or two how to read the table.
func (r *Report) method() string {
	replications := 0
	for _, result := range r.Results {
		replications = max(replications, len(result.Runs))
	}
	var parts []string
	compared := r.any(func(result *study.Result) bool { return result.Baseline != nil })
	if replications > 1 {
		parts = append(parts, fmt.Sprintf("Means of %d replications, ± half of the 95%% interval.", replications))
	}
	if compared && r.severalCases && r.severalPolicies {
		parts = append(parts, "Each policy is compared with the first in its case, and that one with the first case.")
	}
	if compared && replications > 1 {
		parts = append(parts, "Changes are paired by replication, with Fieller's 95% intervals; p is from the paired t-test, with Holm's correction.")
	}
	return sentences(append(parts, r.Plan.Method)...)
}

// notes lists what qualifies the figures, and for which results.
func (r *Report) notes() (lines []string) {
	names, counts := map[string][]string{}, map[string]int{}
	var failures []string
	for _, s := range r.scenes {
		for _, e := range s.entries {
			note := func(text string) {
				if !slices.Contains(names[text], e.name) {
					names[text] = append(names[text], e.name)
				}
			}
			for text, n := range e.Notes {
				counts[text] += n
				note(text)
			}
			for _, run := range e.Failed {
				if text := "FAILED: " + e.Errors[run]; names[text] == nil {
					failures = append(failures, text)
				}
				note("FAILED: " + e.Errors[run])
			}
		}
	}
	for _, text := range failures[:min(len(failures), 20)] {
		lines = append(lines, text+" ("+study.List(names[text])+")")
	}
	if _, missing := r.Absent(); missing != nil {
		lines = append(lines, "MISSING: "+study.Count(len(missing), "run")+": "+study.List(missing))
	}
	for _, text := range study.ByCount(counts) {
		where := ""
		if len(r.Results) > 1 || len(r.Results[0].Runs) > 1 {
			where = " over all the runs"
		}
		if len(names[text]) < len(r.scenes[0].entries) {
			where = " under " + study.List(names[text])
		}
		lines = append(lines, fmt.Sprintf("%s (%s%s)", text, study.Figure(float64(counts[text])), where))
	}
	return lines
}
