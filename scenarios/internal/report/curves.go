package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/scenarios/internal/study"
)

// curves draws the model's own sections.
func (r *Report) curves(s *scene) (charts []*chart) {
	for _, section := range r.Plan.Sections {
		if section.Lines != nil {
			charts = append(charts, linesCharts(s, section)...)
			continue
		} else if !section.Apart {
			charts = append(charts, curveChart(s, s.entries, section)...)
			continue
		}
		var drawn [][]float64
		for i, e := range s.entries {
			for _, c := range curveChart(s, s.entries[i:i+1], section) {
				// Contenders may share a training.
				if y := c.Series[0].Y; !slices.ContainsFunc(drawn, func(other []float64) bool { return slices.Equal(y, other) }) {
					c.file, c.Title = fmt.Sprint(c.file, "-", i+1, "-", study.Slug(e.name)), c.Title+": "+e.name
					drawn, charts = append(drawn, y), append(charts, c)
				}
			}
		}
	}
	return charts
}

// linesCharts draws the full form of a method and leaves out its ablations, unless those are all that there is.
func linesCharts(s *scene, section study.Section) (charts []*chart) {
	const most = 4
	has := func(e entry) bool {
		return len(e.Records) > 0 && slices.ContainsFunc(section.Lines, func(l study.Line) bool { return !l.Guide && e.Records[0].Curves[l.Curve].X != nil })
	}
	entries := slices.DeleteFunc(slices.Clone(s.entries), func(e entry) bool { return !has(e) })
	if full := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.Ablation != nil && *e.Ablation != "" }); len(full) > 0 {
		entries = full
	}
	for i, e := range entries[:min(len(entries), most)] {
		c := &chart{file: fmt.Sprint(study.Slug(section.Curve), "-", i+1, "-", study.Slug(e.name)), Kind: "lines", Heading: section.Heading, Title: section.Title + ": " + e.name}
		for j, line := range section.Lines {
			curve := e.Records[0].Curves[line.Curve]
			drawn := series{Name: line.Title, Colour: palette()[j%len(palette())], Marker: j, Marked: line.Points, Loose: line.Points, X: slices.Clone(curve.X), Y: slices.Clone(curve.Y)}
			if line.Guide {
				drawn.Colour, drawn.Style, drawn.Guide = "#888888", 2, true
			}
			if curve.X != nil {
				c.Series = append(c.Series, drawn)
			}
			if curve.X != nil && !curve.Trained {
				c.Caption = sentences(s.at(), map[bool]string{true: "The first replication."}[len(e.Runs) > 1])
			}
		}
		charts = append(charts, c.fitted(section))
	}
	return charts
}

func (c *chart) fitted(section study.Section) *chart {
	c.X = fitAxis(section.X, c.Series, func(s *series) []float64 { return s.X })
	c.Y = fitAxis(section.Y, c.Series, func(s *series) []float64 { return s.Y })
	return c
}

// curveChart gives none if no entry has the curve.
func curveChart(s *scene, entries []entry, section study.Section) []*chart {
	c := &chart{file: study.Slug(section.Curve), Kind: "lines", Heading: section.Heading, Title: section.Title}
	var note string
	for _, e := range entries {
		curve, used := curveOf(e.Records, section)
		if used == 0 {
			continue
		}
		line := e.series()
		line.X, line.Y, line.Marked = curve.X, curve.Y, section.Marked
		switch c.Series = append(c.Series, line); {
		case e.Records[0].Curves[section.Curve].Trained:
		case used > 1:
			note = sentences(s.at(), "The mean over the replications.")
		case len(e.Runs) > 1:
			note = sentences(s.at(), "The first replication.")
		default:
			note = s.at()
		}
	}
	if c.Series == nil {
		return nil
	}
	c.Caption = note
	return []*chart{c.fitted(section)}
}

// curveOf gives a copy of the first record's curve or, for a pooled section, the mean of all that have as many points.
func curveOf(records []study.Record, section study.Section) (mean study.Curve, used int) {
	for _, record := range records {
		curve := record.Curves[section.Curve]
		switch {
		case len(curve.X) == 0 || len(curve.X) != len(curve.Y):
		case used == 0:
			mean, used = study.Curve{X: slices.Clone(curve.X), Y: slices.Clone(curve.Y)}, 1
		case section.Pooled && len(curve.X) == len(mean.X):
			floats.Add(mean.X, curve.X)
			floats.Add(mean.Y, curve.Y)
			used++
		}
	}
	floats.Scale(1/float64(used), mean.X)
	floats.Scale(1/float64(used), mean.Y)
	return mean, used
}

// timeUnit picks a unit in which a span of seconds is easy to read.
func timeUnit(seconds float64) (unit string, length float64) {
	switch {
	case seconds > 5*86400:
		return "days", 86400
	case seconds > 3*3600:
		return "h", 3600
	}
	return "s", 1
}

// fitAxis converts one coordinate of all the series to the unit that it is shown in.
func fitAxis(a study.Axis, all []series, coordinate func(*series) []float64) axis {
	least, most := math.Inf(1), 0.0
	for i := range all {
		least, most = min(least, slices.Min(coordinate(&all[i]))), max(most, slices.Max(coordinate(&all[i])))
	}
	fitted, factor := axis{Log: a.Log && least > 0 && most > 10*least}, scale(a.Unit)
	if a.Unit == "s" && !fitted.Log {
		unit, length := timeUnit(most)
		a.Unit, factor = unit, 1/length
	}
	if fitted.Label = withUnit(a.Title, a.Unit); !fitted.Log && least >= 0 && !a.Loose {
		fitted.Min = new(0.0)
	}
	if a.Unit == study.Share && most > 0.8 && most <= 1 {
		fitted.Max = new(100.0)
	}
	for i := range all {
		for j, v := range coordinate(&all[i]) {
			coordinate(&all[i])[j] = study.Round(v * factor)
		}
	}
	return fitted
}
