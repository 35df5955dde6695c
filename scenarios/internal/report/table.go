package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// A table is the comparison, ready to be written in any format.
type table struct {
	Columns []column
	Rows    []row
}

type column struct {
	Title, Unit string
	Text        bool // aligned left
	headline    bool
}

type row struct {
	Cells []cell
	Opens bool // a new scene
}

type cell struct {
	Value, Spread string // Spread is half of the 95% interval
	Best          bool
	Change        string // against the baseline, in short
	Verdict       string // "better", "worse" or empty
}

func (c cell) String() string {
	if c.Spread == "" {
		return c.Value
	}
	return c.Value + " ± " + c.Spread
}

func (t *table) add(c column, cells []cell) {
	t.Columns = append(t.Columns, c)
	for i, cell := range cells {
		t.Rows[i].Cells = append(t.Rows[i].Cells, cell)
	}
}

func (r *Report) texts(text func(*study.Result) string) (cells []cell) {
	for _, result := range r.Results {
		cells = append(cells, cell{Value: text(result)})
	}
	return cells
}

func (r *Report) table() *table {
	t := new(table)
	for _, s := range r.scenes {
		t.Rows = append(append(t.Rows, row{Opens: true}), make([]row, len(s.entries)-1)...)
	}
	for _, key := range r.keys {
		t.add(column{Title: key, Text: true}, r.texts(func(result *study.Result) string { return show(result.Sweep[key]) }))
	}
	if r.Results[0].Case != nil {
		t.add(column{Title: "case", Text: true}, r.texts(caseOf))
	}
	t.add(column{Title: "policy", Text: true}, r.texts(func(result *study.Result) string {
		if absent := len(result.Failed) + len(result.Missing); absent > 0 {
			return fmt.Sprintf("%s (%d of %d runs)", result.Label, len(result.Runs)-absent, len(result.Runs))
		}
		return result.Label
	}))
	r.addMetric(t, r.headline)
	t.Columns[len(t.Columns)-1].headline = true
	r.addComparison(t)
	for _, m := range r.Plan.Metrics {
		if m.Name != r.headline.Name && r.shows(m) {
			r.addMetric(t, m)
		}
	}
	for _, m := range r.Plan.Metrics {
		if r.any(func(result *study.Result) bool { _, ok := result.Published[m.Name]; return ok }) {
			t.addPublished(r, m)
		}
	}
	return t
}

func (r *Report) shows(m study.Metric) bool {
	return r.any(func(result *study.Result) bool {
		e := result.Metrics[m.Name]
		return e != nil && (m.Shown == study.Charted || m.Shown == study.Tabled || m.Shown == study.UnlessZero && e.Mean != 0 ||
			e.Published != nil || m.GapOf != nil && m.GapOf[0] == r.headline.Name)
	})
}

func (r *Report) addMetric(t *table, m study.Metric) {
	var estimates []*study.Estimate
	for _, result := range r.Results {
		estimates = append(estimates, result.Metrics[m.Name])
	}
	cells, first := cellsOf(m, estimates), 0
	for _, s := range r.scenes {
		markBest(m, estimates[first:first+len(s.entries)], cells[first:])
		first += len(s.entries)
	}
	t.add(column{Title: m.Title, Unit: m.Unit}, cells)
}

// addPublished puts the published figures just after the measured ones.
func (t *table) addPublished(r *Report, m study.Metric) {
	at := len(t.Columns)
	if i := slices.IndexFunc(t.Columns, func(c column) bool { return !c.Text && c.Title == m.Title }); i >= 0 {
		at = i + 1
	}
	t.Columns = slices.Insert(t.Columns, at, column{Title: "published", Unit: m.Unit})
	for i, result := range r.Results {
		var c cell
		if figure, ok := result.Published[m.Name]; ok {
			c.Value = show(study.Round(figure * scale(m.Unit)))
		}
		t.Rows[i].Cells = slices.Insert(t.Rows[i].Cells, at, c)
	}
}

// cellsOf writes a column with the same decimals throughout: enough for its smallest value, within reason for its largest.
func cellsOf(m study.Metric, estimates []*study.Estimate) (cells []cell) {
	least, most, whole, noisy := math.Inf(1), 0.0, true, false
	for _, e := range estimates {
		if e != nil && e.Mean != 0 {
			v := math.Abs(e.Mean * scale(m.Unit))
			least, most, whole, noisy = min(least, v), max(most, v), whole && v == math.Trunc(v), noisy || spread(e.CI95) > 0
		}
	}
	decimals := 0
	if !whole {
		decimals = min(study.Decimals(least), study.Decimals(most/1000))
		if noisy {
			decimals = max(0, decimals-1)
		}
	}
	for _, e := range estimates {
		c := cell{Value: "-"}
		if e != nil {
			c.Value = study.Fixed(e.Mean*scale(m.Unit), decimals)
			if noisy && e.CI95 != nil {
				c.Spread = study.Fixed(spread(e.CI95)*scale(m.Unit), decimals)
			}
			c.Change, c.Verdict = briefChange(m, e.Versus)
		}
		cells = append(cells, c)
	}
	return cells
}

func spread(i *study.Interval) float64 {
	if i == nil {
		return 0
	}
	return (i[1] - i[0]) / 2
}

// markBest marks the best means, unless all are the same.
func markBest(m study.Metric, estimates []*study.Estimate, cells []cell) {
	best, values := -1, map[string]bool{}
	for i, e := range estimates {
		if e != nil {
			if values[cells[i].Value] = true; best < 0 || gain(m, e.Mean-estimates[best].Mean) > 0 {
				best = i
			}
		}
	}
	for i := range estimates {
		cells[i].Best = m.Better != "" && len(values) > 1 && cells[i].Value == cells[best].Value
	}
}

// gain is positive if a change in a metric is for the better.
func gain(m study.Metric, change float64) float64 {
	if m.Better == study.Higher {
		return change
	}
	return -change
}

// relative writes a difference as a percentage of the baseline or, if that is 0, as it is.
func relative(m study.Metric, d *study.Difference, difference float64) string {
	if d.Base == 0 {
		return fmt.Sprintf("%+.3g", difference*scale(m.Unit))
	}
	percent := 100 * difference / math.Abs(d.Base)
	text := study.Fixed(percent, max(0, min(3, study.Decimals(100*d.Difference/d.Base)-2))) + "%"
	if percent > 0 {
		text = "+" + text
	}
	return text
}

const noClearDifference = "no clear difference"

func briefChange(m study.Metric, d *study.Difference) (change, verdict string) {
	switch {
	case d == nil || d.Difference == 0 && spread(d.CI95) == 0:
		return "", ""
	case d.P != nil && !d.Clear():
		return "≈", ""
	case m.Better == "" || d.P == nil && !d.Exact:
	case gain(m, d.Difference) > 0:
		verdict = "better"
	default:
		verdict = "worse"
	}
	return relative(m, d, d.Difference), verdict
}

func pValue(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return study.Fixed(p, 3)
}

// addComparison spells out the headline metric's change against the baseline.
func (r *Report) addComparison(t *table) {
	if !r.any(func(result *study.Result) bool { return result.Baseline != nil }) {
		return
	}
	changes, ps, tested := make([]cell, len(r.Results)), make([]cell, len(r.Results)), false
	for i, result := range r.Results {
		e := result.Metrics[r.headline.Name]
		t.Rows[i].Cells[len(t.Columns)-1].Change = ""
		if result.Baseline == nil {
			changes[i].Value = "baseline"
		}
		if e == nil || e.Versus == nil {
			continue
		}
		d := e.Versus
		changes[i].Value, changes[i].Verdict = briefChange(r.headline, d)
		switch {
		case changes[i].Value == "":
			changes[i].Value = "same"
		case d.Clear():
			changes[i].Value += " [" + relative(r.headline, d, d.CI95[0]) + ", " + relative(r.headline, d, d.CI95[1]) + "]"
		case d.P != nil:
			changes[i].Value = noClearDifference
		}
		if d.P != nil {
			ps[i].Value, tested = pValue(*d.P), true
		}
	}
	if t.add(column{Title: "against baseline"}, changes); tested {
		t.add(column{Title: "p"}, ps)
	}
}

// groupTable gives the headline metric of a scene's largest groups, or nil if there are no groups.
func (r *Report) groupTable(s *scene) *table {
	const most = 20
	sizes := map[string]int{}
	for _, e := range s.entries {
		for name, group := range e.Groups {
			sizes[name] += 0
			if size := group[r.Plan.GroupSize]; size != nil {
				sizes[name] += int(size.Mean * float64(len(size.Values)))
			}
		}
	}
	if len(sizes) == 0 {
		return nil
	}
	names := study.ByCount(sizes)
	t, title := &table{Rows: make([]row, min(len(names), most))}, r.Plan.GroupBy
	if len(names) > most {
		title, names = fmt.Sprintf("%s (the largest %d of %d)", title, most, len(names)), names[:most]
	}
	var labels []cell
	for _, name := range names {
		labels = append(labels, cell{Value: name})
	}
	t.add(column{Title: title, Text: true}, labels)
	for _, e := range s.entries {
		var estimates []*study.Estimate
		for _, name := range names {
			estimates = append(estimates, e.Groups[name][r.headline.Name])
		}
		t.add(column{Title: e.name, Unit: r.headline.Unit}, cellsOf(r.headline, estimates))
	}
	return t
}
