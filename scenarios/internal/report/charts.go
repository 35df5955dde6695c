package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/virga/virga/scenarios/internal/study"
)

// A chart is described once, and drawn both in the page and as an exported figure.
type chart struct {
	file    string
	Kind    string   `json:"kind"` // bars, lines, points or gantt
	Heading string   `json:"heading"`
	Title   string   `json:"title"`
	Caption string   `json:"caption"`
	X       axis     `json:"x"`
	Y       axis     `json:"y"`
	Series  []series `json:"series"`
	Boxes   []box    `json:"boxes,omitempty"`
}

type axis struct {
	Label string    `json:"label"`
	Log   bool      `json:"log,omitempty"`
	Names []string  `json:"names,omitempty"` // of the positions 0, 1 and so on
	Ticks []float64 `json:"ticks,omitempty"` // instead of round ones
	Min   *float64  `json:"min,omitempty"`
	Max   *float64  `json:"max,omitempty"`
}

type series struct {
	Name   string       `json:"name"`
	Colour string       `json:"colour"`
	Style  int          `json:"style"`
	Marker int          `json:"marker"`
	Marked bool         `json:"marked,omitempty"` // each point has a marker
	Loose  bool         `json:"loose,omitempty"`  // its points are not joined
	Guide  bool         `json:"guide,omitempty"`  // a line among points, and no contender
	Text   string       `json:"text,omitempty"`   // beside a bar
	X      []float64    `json:"x"`
	Y      []float64    `json:"y"`
	Reach  [][4]float64 `json:"reach,omitempty"` // of each marked point's or bar's 95% intervals: left, right, low, high
}

func (e entry) series() series {
	return series{Name: e.name, Colour: e.colour, Style: e.style, Marker: e.marker}
}

// charts are those of as many scenes as a page of modest size can hold.
type charts struct {
	All    []*chart `json:"charts"`
	Scenes [][]int  `json:"scenes"` // indexes into All, since scenes share their sweep curves
}

const (
	chartBudget = 2_500_000 // bytes
	mostEntries = 40        // in a chart
	mostScenes  = 100
)

func (r *Report) charts() *charts {
	all, size, known := new(charts), 0, map[string]int{}
	for number, s := range r.scenes[:min(len(r.scenes), mostScenes)] {
		shown, suffix := *s, ""
		if shown.entries = s.entries[:min(len(s.entries), mostEntries)]; len(r.scenes) > 1 {
			suffix = fmt.Sprint("-", number+1)
		}
		made := slices.Concat(r.sweepCurves(&shown), r.bars(&shown), r.pareto(&shown), r.trainingTimes(&shown), r.curves(&shown), gantts(&shown))
		indexes, kept := []int{}, len(all.All)
		for _, c := range made {
			data, _ := json.Marshal(c)
			if _, seen := known[string(data)]; !seen {
				known[string(data)], all.All, size = len(all.All), append(all.All, c), size+len(data)
				c.file += suffix
			}
			indexes = append(indexes, known[string(data)])
		}
		if size > chartBudget && number > 0 {
			all.All = all.All[:kept]
			break
		}
		all.Scenes = append(all.Scenes, indexes)
	}
	return all
}

// charted lists the metrics that get charts, the headline first.
func (r *Report) charted() []study.Metric {
	return append([]study.Metric{r.headline}, slices.DeleteFunc(slices.Clone(r.Plan.Metrics), func(m study.Metric) bool {
		return m.Shown != study.Charted || m.Name == r.headline.Name
	})...)
}

func intervalNote(estimates ...*study.Estimate) string {
	if slices.ContainsFunc(estimates, func(e *study.Estimate) bool { return e != nil && e.CI95 != nil }) {
		return "Whiskers are 95% intervals."
	}
	return ""
}

func sentences(parts ...string) (text string) {
	for _, part := range parts {
		if text += part; part != "" {
			text += " "
		}
	}
	return text[:max(0, len(text)-1)]
}

func (s *scene) at() string {
	if s.name == "" {
		return ""
	}
	return "At " + s.name + "."
}

// A measure is a coordinate and the ends of its interval.
type measure [3]float64

func exactly(v float64) measure { return measure{v, v, v} }

func measured(v float64, interval *study.Interval, times float64) measure {
	interval = cmp.Or(interval, &study.Interval{v, v})
	return measure{study.Round(v * times), study.Round(interval[0] * times), study.Round(interval[1] * times)}
}

func estimated(m study.Metric, e *study.Estimate) measure {
	return measured(e.Mean, e.CI95, scale(m.Unit))
}

func (s *series) add(x, y measure) {
	s.Marked, s.X, s.Y, s.Reach = true, append(s.X, x[0]), append(s.Y, y[0]), append(s.Reach, [4]float64{x[1], x[2], y[1], y[2]})
}

func (c *chart) addBar(e entry, value measure, text string) {
	bar := e.series()
	bar.add(value, exactly(float64(len(c.Y.Names))))
	bar.Text = text
	c.Series, c.Y.Names = append(c.Series, bar), append(c.Y.Names, e.name)
}

func (r *Report) bars(s *scene) (charts []*chart) {
	for _, m := range r.charted() {
		var estimates []*study.Estimate
		for _, e := range s.entries {
			estimates = append(estimates, e.Metrics[m.Name])
		}
		c := &chart{
			file: "bars-" + study.Slug(m.Name), Kind: "bars", Heading: "Comparison", Title: capital(m.Title),
			Caption: sentences(s.at(), intervalNote(estimates...), capital(string(m.Better))+" is better."), X: axis{Label: withUnit(m.Title, m.Unit), Min: new(0.0)},
		}
		for i, cell := range cellsOf(m, estimates) {
			if e := estimates[i]; e != nil {
				c.addBar(s.entries[i], estimated(m, e), cell.Value)
			}
		}
		if slices.ContainsFunc(c.Series, func(bar series) bool { return bar.X[0] != 0 }) {
			charts = append(charts, c)
		}
		if m.Name == r.headline.Name {
			charts = append(charts, r.differences(s)...)
		}
	}
	return charts
}

// differences shows what the bars cannot: intervals that overlap there may still differ clearly, run by run.
func (r *Report) differences(s *scene) []*chart {
	m := r.headline
	c := &chart{
		file: "difference-" + study.Slug(m.Name), Kind: "bars", Heading: "Comparison", Title: capital(m.Title) + " against the baseline",
		Caption: sentences(s.at(), "Paired by replication, with 95% intervals. Unclear means that the corrected p is 0.05 or more."), X: axis{Label: "change in " + m.Title + " (%)"},
	}
	for _, e := range s.entries {
		if own := e.Metrics[m.Name]; own != nil && own.Versus != nil && own.Versus.RelativeCI95 != nil {
			d := own.Versus
			text := change(m, d)
			if !d.Clear() {
				text = "unclear"
			}
			c.addBar(e, measured(*d.Relative, d.RelativeCI95, 100), text)
		}
	}
	if c.Series == nil {
		return nil
	}
	return []*chart{c}
}

// sweepCurves follows each swept key in turn, with the others as they are in the scene.
func (r *Report) sweepCurves(s *scene) (charts []*chart) {
	for _, key := range r.keys {
		others := r.setting(s.point, key)
		line := slices.DeleteFunc(slices.Clone(r.scenes), func(other *scene) bool { return r.setting(other.point, key) != others })
		x, positions := sweepAxis(key, line[:min(len(line), 200)])
		for _, m := range r.charted() {
			c := &chart{
				file: "sweep-" + study.Slug(key) + "-" + study.Slug(m.Name), Kind: "lines", Heading: "Sweep", Title: capital(m.Title) + " against " + key,
				X: x, Y: axis{Label: withUnit(m.Title, m.Unit)},
			}
			if others != "" {
				c.Caption = "At " + others + "."
			}
			if c.Caption = sentences(c.Caption, c.follow(m, line, positions)); len(line) > 1 && c.Series != nil {
				charts = append(charts, c)
			}
		}
	}
	return charts
}

// sweepAxis is a scale if all the values are numbers, logarithmic if they span a hundredfold. It puts the scenes in its order.
func sweepAxis(key string, line []*scene) (x axis, positions []float64) {
	number := func(s *scene) (float64, error) { return strconv.ParseFloat(show(s.point[key]), 64) }
	numeric := !slices.ContainsFunc(line, func(s *scene) bool { v, err := number(s); return err != nil || v-v != 0 })
	if numeric {
		slices.SortFunc(line, func(a, b *scene) int { va, _ := number(a); vb, _ := number(b); return cmp.Compare(va, vb) })
	}
	x.Label = key
	for i, s := range line {
		position, _ := number(s)
		if !numeric {
			position, x.Names = float64(i), append(x.Names, show(s.point[key]))
		}
		positions = append(positions, position)
	}
	x.Log = numeric && positions[0] > 0 && positions[len(positions)-1] >= 100*positions[0]
	if margin := (positions[len(positions)-1] - positions[0]) / 20; numeric && !x.Log && len(positions) <= 8 {
		x.Ticks, x.Min, x.Max = positions, new(positions[0]-margin), new(positions[len(positions)-1]+margin)
	}
	return x, positions
}

func (c *chart) follow(m study.Metric, line []*scene, positions []float64) (note string) {
	for i, position := range positions {
		for _, e := range line[i].entries {
			own := e.Metrics[m.Name]
			at := slices.IndexFunc(c.Series, func(s series) bool { return s.Name == e.name })
			if own == nil || at < 0 && len(c.Series) == mostEntries {
				continue
			} else if at < 0 {
				at, c.Series = len(c.Series), append(c.Series, e.series())
			}
			c.Series[at].add(exactly(position), estimated(m, own))
			note = cmp.Or(note, intervalNote(own))
			if own.CI95 != nil && own.CI95[0] < 0 && slices.Min(own.Values) >= 0 {
				c.Y.Min = new(0.0)
			}
		}
	}
	return note
}

func (r *Report) pareto(s *scene) []*chart {
	mx, my := r.Plan.Metric(r.Plan.TradeOff[0]), r.Plan.Metric(r.Plan.TradeOff[1])
	c := &chart{
		file: "pareto", Kind: "points", Heading: "Comparison", Title: capital(my.Title) + " against " + mx.Title,
		X: axis{Label: withUnit(mx.Title, mx.Unit)}, Y: axis{Label: withUnit(my.Title, my.Unit)},
	}
	var note string
	for _, e := range s.entries {
		if x, y := e.Metrics[mx.Name], e.Metrics[my.Name]; x != nil && y != nil {
			p := e.series()
			p.add(estimated(mx, x), estimated(my, y))
			c.Series, note = append(c.Series, p), cmp.Or(note, intervalNote(x))
		}
	}
	if len(c.Series) < 2 {
		return nil
	}
	sorted := slices.SortedStableFunc(slices.Values(c.Series), func(a, b series) int {
		return cmp.Or(cmp.Compare(gain(mx, b.X[0]), gain(mx, a.X[0])), cmp.Compare(gain(my, b.Y[0]), gain(my, a.Y[0])))
	})
	front, names := series{Name: "Pareto front", Colour: "#888888", Style: 1, Guide: true}, []string{}
	for _, p := range sorted {
		if last := len(front.Y) - 1; last < 0 || gain(my, p.Y[0]-front.Y[last]) > 0 || p.X[0] == front.X[last] && p.Y[0] == front.Y[last] {
			front.X, front.Y, names = append(front.X, p.X[0]), append(front.Y, p.Y[0]), append(names, p.Name)
		}
	}
	low, high := min(sorted[0].X[0], sorted[len(sorted)-1].X[0]), max(sorted[0].X[0], sorted[len(sorted)-1].X[0])
	c.X.Log = high > 10*low && !slices.ContainsFunc(sorted, func(p series) bool { return p.Reach[0][0] <= 0 })
	if front.X[0] != front.X[len(front.X)-1] {
		c.Series = append(c.Series, front)
	}
	c.Caption = sentences(s.at(), "On the Pareto front of the means: "+study.List(names)+".", note)
	return []*chart{c}
}
