package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
)

const searchHeading = "The search"

// isRuledOut reports whether tuning has found a result unfit: no setting of it could win, or it had nothing to tune
// and misses a bound. A winner that misses a bound only in the study is still compared, and the finding says so.
func isRuledOut(result *study.Result) bool {
	return result.Nearest != nil || len(result.Tuned) == 0 && result.MissedBounds != nil
}

// addTunedColumns adds the values that tuning has chosen. Many keys share one column, since most belong to one policy.
func (r *Report) addTunedColumns(t *table) {
	const mostColumns = 2
	keys := document.Keys(r.Plan.TunedKeys)
	if len(keys) > mostColumns {
		t.addTextColumn("tuned values", func(i int) string { return describeTunedValues(r.Results[i]) })
		return
	}
	for _, key := range keys {
		axis := r.Plan.TunedKeys[key]
		head := column{Title: axis.Title, Definition: "The tuned key " + key + ".", terminalTitle: key}
		t.addDescribedTextColumn(head, func(i int) string {
			value, isTuned := r.Results[i].TunedOrNearest()[key]
			if !isTuned {
				return "-"
			}
			return r.formatTuned(key, value) + noWinnerMark(r.Results[i])
		})
	}
}

func noWinnerMark(result *study.Result) string {
	if result.Nearest != nil {
		return " (no winner)"
	}
	return ""
}

// formatTuned writes the value of a tuned key, with the key's unit if the value is a bare number.
func (r *Report) formatTuned(key string, value any) string {
	text := formatValue(value)
	number, err := document.Number(text)
	if err != nil {
		return text
	}
	if number == float64(int64(number)) {
		text = study.Figure(number)
	}
	if unit := r.Plan.TunedKeys[key].Unit; unit != "" && unit != study.Share {
		text += " " + unit
	}
	return text
}

// describeTunedValues writes each value after the last part of its key, or after the whole key if that is unclear.
func describeTunedValues(result *study.Result) string {
	values := result.TunedOrNearest()
	lastPart := func(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }
	var parts []string
	for _, key := range document.Keys(values) {
		name := lastPart(key)
		endsAlike := func(other string) bool { return other != key && lastPart(other) == name }
		if slices.ContainsFunc(document.Keys(values), endsAlike) {
			name = key
		}
		parts = append(parts, name+" = "+formatValue(values[key]))
	}
	return cmp.Or(strings.Join(parts, ", "), "-") + noWinnerMark(result)
}

// searchTable sets each search's figures for its chosen setting beside those of the study.
// It returns nil if nothing was searched at the given settings.
func (r *Report) searchTable(settings ...*setting) *table {
	var searched []contender
	for _, s := range settings {
		searched = append(searched, filter(s.contenders, func(c contender) bool { return c.Search != nil })...)
	}
	if len(searched) == 0 {
		return nil
	}
	tuning := r.Plan.Tuning
	t := newTable(len(searched))
	t.Caption = joinSentences(r.describeGoal(), r.describeJudging(), r.describeFreshness())
	if len(settings) > 1 {
		t.addTextColumn("setting", func(i int) string { return r.describePoint(searched[i].Sweep) })
	}
	t.addTextColumn("policy", func(i int) string { return searched[i].name })
	t.addTextColumn("method", func(i int) string { return searched[i].Search.Method })
	addFigures := func(head column, metric study.Metric, figureOf func(c contender) *float64) {
		estimates := make([]*study.Estimate, len(searched))
		for i, c := range searched {
			if figure := figureOf(c); figure != nil {
				estimates[i] = &study.Estimate{Mean: *figure}
			}
		}
		t.addColumn(head, metricCells(metric, estimates))
	}
	addPair := func(metric study.Metric, inSearch, inStudy func(c contender) *float64) {
		addFigures(column{Title: metric.Title + " in the search", Unit: metric.Unit}, metric, inSearch)
		addFigures(column{Title: "in the study", Unit: metric.Unit, annotatesPrevious: true}, metric, inStudy)
	}
	addFigures(column{Title: "settings"}, study.Metric{},
		func(c contender) *float64 { return new(float64(len(c.Search.Trials))) })
	addFigures(column{Title: "runs"}, study.Metric{}, func(c contender) *float64 { return new(float64(c.Search.Runs)) })
	if !tuning.ObjectiveIsKey() {
		addPair(r.Plan.Metric(tuning.Objective),
			func(c contender) *float64 { return c.Search.Trials[c.Search.Chosen].Objective },
			func(c contender) *float64 { return meanOf(c.Metrics[tuning.Objective]) })
	}
	for i, bound := range tuning.Bounds {
		if i == 0 || r.describeJudging() != "" || bound.Metric != tuning.Bounds[i-1].Metric {
			addPair(r.Plan.Metric(bound.Metric),
				func(c contender) *float64 { return boundedFigure(c.Search.Trials[c.Search.Chosen], i) },
				func(c contender) *float64 { return r.judgedFigure(c, bound) })
		}
	}
	return t
}

func meanOf(estimate *study.Estimate) *float64 {
	if estimate == nil {
		return nil
	}
	return &estimate.Mean
}

// boundedFigure gives a trial's figure for the bound at an index, or nil.
func boundedFigure(trial study.Trial, bound int) *float64 {
	if bound >= len(trial.Bounded) {
		return nil
	}
	return &trial.Bounded[bound]
}

// judgedFigure gives the figure of a contender in the study that must meet a bound, or nil.
func (r *Report) judgedFigure(c contender, bound study.Bound) *float64 {
	if c.Metrics[bound.Metric] == nil {
		return nil
	}
	return new(r.Plan.Tuning.Judged(bound, c.Metrics[bound.Metric]))
}

// writeSearches writes the table of all the searches to a terminal.
func (r *Report) writeSearches(w io.Writer) {
	if t := r.searchTable(r.settings...); t != nil {
		writeSection(w, searchHeading, &setting{}, t)
		writeLines(w, r.describeJudging(), r.describeFreshness())
	}
}

// TuningWarnings lists the bounds that are missed, and the remarks of the searches.
func (r *Report) TuningWarnings() []string {
	return filter(append(r.searchNotes(), r.describeMisses()), func(line string) bool { return line != "" })
}

// searchNotes has a line for each remark of the searches, which names the contenders that it is about.
func (r *Report) searchNotes() (lines []string) {
	const maxRemarks = 20
	var remarks []string
	affected := map[string][]string{}
	for _, c := range r.allContenders() {
		if c.Search == nil {
			continue
		}
		for _, remark := range c.Search.Remarks {
			remarks = appendIfNew(remarks, remark)
			affected[remark] = append(affected[remark], r.nameWithSetting(c))
		}
	}
	for _, remark := range firstN(remarks, maxRemarks) {
		lines = append(lines, fmt.Sprintf("For %s, %s.", study.List(affected[remark]), strings.TrimSuffix(remark, ".")))
	}
	return lines
}

func (r *Report) nameWithSetting(c contender) string {
	if len(r.settings) == 1 {
		return quoted(c.name)
	}
	return quoted(c.name) + " at " + r.describePoint(c.Sweep)
}
