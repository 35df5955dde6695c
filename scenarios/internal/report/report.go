// Package report presents a study to people: as a table, a web page and figures. It goes by the study's
// own description of its metrics and curves, and knows no model.
package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
)

// A Report is a summary arranged for presentation.
type Report struct {
	*study.Summary
	headline study.Metric
	keys     []string // swept
	scenes   []*scene

	severalCases, severalPolicies bool
}

// A scene is the results at one point of the sweep.
type scene struct {
	point   map[string]any
	name    string // empty if there is no sweep
	entries []entry
}

// An entry is a result as one of the contenders in its scene.
type entry struct {
	*study.Result
	name   string
	colour string
	style  int // of its line
	marker int
}

// The colours of Okabe and Ito, which all common kinds of colour blindness can tell apart. Yellow, the faintest, is last.
// Further contenders repeat them with another line and marker.
func palette() []string {
	return []string{"#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#444444", "#F0E442"}
}

// New arranges a summary.
func New(s *study.Summary) *Report {
	r := &Report{Summary: s, headline: s.Plan.Metric(s.Plan.Headline), keys: document.Keys(s.Results[0].Sweep)}
	labels, cases := map[string]int{}, map[string]int{}
	number := func(numbers map[string]int, name string) int {
		if _, ok := numbers[name]; !ok {
			numbers[name] = len(numbers)
		}
		return numbers[name]
	}
	for _, result := range s.Results {
		number(labels, result.Label)
		number(cases, caseOf(result))
	}
	r.severalCases, r.severalPolicies = len(cases) > 1, len(labels) > 1
	for _, result := range s.Results {
		e, colour := entry{Result: result, name: result.Label}, labels[result.Label]
		switch {
		case r.severalCases && r.severalPolicies:
			e.name, e.style = result.Label+" ("+caseOf(result)+")", cases[caseOf(result)]
		case r.severalCases:
			e.name, colour = caseOf(result), cases[caseOf(result)]
		}
		e.colour, e.style = palette()[colour%len(palette())], e.style+len(cases)*(colour/len(palette()))
		e.marker = colour + e.style
		if name := r.setting(result.Sweep, ""); len(r.scenes) == 0 || r.scenes[len(r.scenes)-1].name != name {
			r.scenes = append(r.scenes, &scene{point: result.Sweep, name: name})
		}
		last := r.scenes[len(r.scenes)-1]
		last.entries = append(last.entries, e)
	}
	return r
}

func caseOf(r *study.Result) string {
	if r.Case == nil {
		return ""
	}
	return *r.Case
}

// setting writes a point of the sweep, all but one key.
func (r *Report) setting(point map[string]any, except string) string {
	var parts []string
	for _, key := range r.keys {
		if key != except {
			parts = append(parts, key+" = "+show(point[key]))
		}
	}
	return strings.Join(parts, ", ")
}

// show writes a swept value in the same way, whether it comes from a scenario or from a stored plan.
func show(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(b.String())
}

func (r *Report) any(test func(*study.Result) bool) bool { return slices.ContainsFunc(r.Results, test) }

// scale turns a metric's value into what is shown.
func scale(unit string) float64 {
	if unit == study.Share {
		return 100
	}
	return 1
}

func withUnit(title, unit string) string {
	if unit == "" {
		return title
	}
	return title + " (" + unit + ")"
}

func capital(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' || strings.HasPrefix(s, "p95") {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// Files gives all that is derived from the summary, with figures only if asked for.
func (r *Report) Files(figures bool) (study.Files, error) {
	table, charts := r.table(), r.charts()
	page, err := r.html(table, charts)
	files := study.Files{study.CSVFile: r.csv(), study.MarkdownFile: r.markdown(table), study.LaTeXFile: r.latex(table), study.ReportFile: page}
	if err == nil && figures {
		err = charts.export(files)
	}
	return files, err
}
