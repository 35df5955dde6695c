// Package report presents a study to people: as a table, a web page and figures. It goes by the study's
// own description of its metrics and curves, and knows no model.
package report

import (
	"slices"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
)

// A Report is a summary that is arranged for presentation.
type Report struct {
	*study.Summary
	headline  study.Metric // the metric that the finding is about
	sweptKeys []string
	settings  []*setting // A study without a sweep has a single setting.

	severalCases, severalPolicies bool

	madePaper *paperSet // This is nil until the method paper has been called.
}

// A setting is one point of the sweep, with the results at that point.
type setting struct {
	point      map[string]any // the value of each swept key
	name       string         // This reads like "offered load = 0.9". It is empty if there is no sweep.
	contenders []contender
	// beyondLimit has the contenders that withFirstContenders has left out.
	beyondLimit []contender
}

// A contender is one of the results that are compared at a setting, with the look that it has in charts.
type contender struct {
	*study.Result
	name      string
	colour    string
	lineStyle int
	marker    int
	shortfall shortfall
}

// New arranges a summary for presentation.
func New(summary *study.Summary) *Report {
	labels, cases := numbering{}, numbering{}
	for _, result := range summary.Results {
		labels.add(result.Label)
		cases.add(caseName(result))
	}
	r := &Report{
		Summary:         summary,
		headline:        summary.Plan.Metric(summary.Plan.Headline),
		sweptKeys:       document.Keys(summary.Results[0].Sweep),
		severalCases:    len(cases) > 1,
		severalPolicies: len(labels) > 1,
	}
	var current *setting
	for _, result := range summary.Results {
		if name := r.describePoint(result.Sweep); current == nil || current.name != name {
			current = &setting{point: result.Sweep, name: name}
			r.settings = append(r.settings, current)
		}
		current.contenders = append(current.contenders, r.newContender(result, labels, cases))
	}
	for _, s := range r.settings {
		s.findShortfalls()
	}
	return r
}

// palette returns the colours of Okabe and Ito, which people with any common kind of colour blindness can tell apart.
// Yellow is last, because it is the faintest.
func palette() []string {
	return []string{"#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#444444", "#F0E442"}
}

// referenceColour sets the record apart from every policy.
const referenceColour = "#000000"

// newContender names a result, and chooses its look. The colour shows the policy, or the case if there is only one
// policy. Each contender has its own line style and marker too, so that the lines differ in greyscale.
func (r *Report) newContender(result *study.Result, labels, cases numbering) contender {
	label, caseNumber := labels[result.Label], cases[caseName(result)]
	c := contender{Result: result, name: result.Label}
	colourNumber := label
	switch {
	case r.severalCases && r.severalPolicies:
		c.name = result.Label + " (" + caseName(result) + ")"
	case r.severalCases:
		c.name = caseName(result)
		colourNumber = caseNumber
	}
	colours := palette()
	c.colour = colours[colourNumber%len(colours)]
	c.marker = caseNumber*len(labels) + label
	// When the colours run out, they are used again with other line styles.
	c.lineStyle = c.marker + c.marker/len(colours)
	if result.Reference {
		c.colour = referenceColour
	}
	return c
}

// caseName returns the name of a result's case, or "" if the study has no cases.
func caseName(result *study.Result) string {
	if result.Case == nil {
		return ""
	}
	return *result.Case
}

// anyResult reports whether any result passes a test.
func (r *Report) anyResult(test func(*study.Result) bool) bool {
	return slices.ContainsFunc(r.Results, test)
}

func hasBaseline(result *study.Result) bool { return result.Baseline != nil }

// withFirstContenders returns a copy of the setting that has no more than the given number of contenders.
func (s *setting) withFirstContenders(limit int) *setting {
	limited := *s
	limited.contenders = firstN(s.contenders, limit)
	limited.beyondLimit = s.contenders[len(limited.contenders):]
	return &limited
}

// estimatesOf returns each contender's estimate of a metric, with nil where a contender lacks it.
func estimatesOf(contenders []contender, metric string) []*study.Estimate {
	estimates := make([]*study.Estimate, len(contenders))
	for i, c := range contenders {
		estimates[i] = c.Metrics[metric]
	}
	return estimates
}

func anyKnown(estimates []*study.Estimate) bool {
	return slices.ContainsFunc(estimates, func(estimate *study.Estimate) bool { return estimate != nil })
}

// allContenders returns the contenders of all the settings, in the order of the results.
func (r *Report) allContenders() (all []contender) {
	for _, s := range r.settings {
		all = append(all, s.contenders...)
	}
	return all
}

// nameOf returns the name of the result with an index.
func (r *Report) nameOf(index int) string {
	for _, s := range r.settings {
		if index < len(s.contenders) {
			return s.contenders[index].name
		}
		index -= len(s.contenders)
	}
	return ""
}
