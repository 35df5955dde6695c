package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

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
	follows     bool // it says more about the metric before it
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
			e.Published != nil || m.GapOf != nil && m.GapOf[0] == r.headline.Name || m.WinsOf != "" && m.WinsOf == r.headline.RatioOf)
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
	t.Columns = slices.Insert(t.Columns, at, column{Title: "published", Unit: m.Unit, follows: true})
	for i, result := range r.Results {
		var c cell
		if figure, ok := result.Published[m.Name]; ok {
			c.Value = show(study.Round(figure * scale(m.Unit)))
		}
		t.Rows[i].Cells = slices.Insert(t.Rows[i].Cells, at, c)
	}
}

// cellsOf writes a column. A mean with an interval is rounded to match it. Others have the same decimals throughout:
// enough for the smallest value, within reason for the largest.
func cellsOf(m study.Metric, estimates []*study.Estimate) (cells []cell) {
	least, most, whole := math.Inf(1), 0.0, true
	for _, e := range estimates {
		if e != nil && e.Mean != 0 {
			v := math.Abs(e.Mean * scale(m.Unit))
			least, most, whole = min(least, v), max(most, v), whole && v == math.Trunc(v)
		}
	}
	for _, e := range estimates {
		if e == nil {
			cells = append(cells, cell{Value: "-"})
			continue
		}
		var c cell
		mean, half, decimals := e.Mean*scale(m.Unit), spread(e.CI95)*scale(m.Unit), 0
		if half > 0 {
			decimals = max(0, study.Decimals(mean)-1, min(study.Decimals(half)-2, study.Decimals(mean)))
			c.Spread = study.Fixed(half, decimals)
		} else if !whole {
			decimals = min(study.Decimals(least), study.Decimals(most/1000), max(study.Decimals(most/10), study.Decimals(least)-3))
		}
		if c.Value = study.Fixed(mean, decimals); e.Replications != nil {
			c.Value += fmt.Sprintf(" (n = %d)", len(e.Values))
		}
		c.Change, c.Verdict = briefChange(m, e.Versus)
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
	best, worst := math.Inf(-1), math.Inf(1)
	for _, e := range estimates {
		if e != nil {
			best, worst = max(best, gain(m, e.Mean)), min(worst, gain(m, e.Mean))
		}
	}
	isBest := func(v float64) bool { return best-v <= 1e-12*math.Abs(best) }
	for i, e := range estimates {
		cells[i].Best = e != nil && m.Better != "" && !isBest(worst) && isBest(gain(m, e.Mean))
	}
}

// gain is positive if a change in a metric is for the better.
func gain(m study.Metric, change float64) float64 {
	if m.Better == study.Higher {
		return change
	}
	return -change
}

// change writes a difference as a percentage of the baseline or, if that is 0, as it is.
func change(m study.Metric, d *study.Difference) string {
	if d.Relative == nil {
		return signed(d.Difference*scale(m.Unit), study.Decimals(d.Difference*scale(m.Unit)), " "+m.Unit)
	}
	return signed(100**d.Relative, percentDecimals(d), "%")
}

// limits writes the ends of a change's interval: as percentages where there are such, and otherwise in the metric's unit.
func limits(m study.Metric, d *study.Difference) (low, high string) {
	if i := d.RelativeCI95; i != nil {
		return signed(100*i[0], percentDecimals(d), "%"), signed(100*i[1], percentDecimals(d), "%")
	}
	decimals := max(0, study.Decimals(d.Difference*scale(m.Unit))-1)
	return signed(d.CI95[0]*scale(m.Unit), decimals, " "+m.Unit), signed(d.CI95[1]*scale(m.Unit), decimals, " "+m.Unit)
}

// percentDecimals is enough for two digits, and for the ends of a narrow interval to differ.
func percentDecimals(d *study.Difference) int {
	decimals := study.Decimals(100**d.Relative) - 2
	if half := 100 * spread(d.RelativeCI95); half > 0 && half < 1 {
		decimals = max(decimals, 1)
	}
	return max(0, min(decimals, 4))
}

func signed(v float64, decimals int, unit string) string {
	text := strings.TrimSpace(study.Fixed(v, decimals) + unit)
	if v > 0 {
		return "+" + text
	}
	return text
}

const noClearDifference = "no clear difference"

func briefChange(m study.Metric, d *study.Difference) (text, verdict string) {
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
	return change(m, d), verdict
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
			low, high := limits(r.headline, d)
			changes[i].Value += " [" + low + ", " + high + "]"
		case d.P != nil:
			changes[i].Value = noClearDifference
		}
		if d.P != nil {
			ps[i].Value, tested = pValue(*d.P), true
		}
	}
	if t.add(column{Title: "against baseline", follows: true}, changes); tested {
		t.add(column{Title: "p", follows: true}, ps)
	}
}

// Grouped is the headline metric or, if groups do not have that, the time that it is traded against.
func (r *Report) Grouped() study.Metric {
	for _, result := range r.Results {
		for _, group := range result.Groups {
			if group[r.headline.Name] != nil {
				return r.headline
			}
		}
	}
	if r.Plan.TradeOff[0] == "" {
		return r.headline
	}
	return r.Plan.Metric(r.Plan.TradeOff[0])
}

// groupTable gives that metric of a scene's largest groups, or nil if there are no groups.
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
			estimates = append(estimates, e.Groups[name][r.Grouped().Name])
		}
		t.add(column{Title: e.name, Unit: r.Grouped().Unit}, cellsOf(r.Grouped(), estimates))
	}
	return t
}
