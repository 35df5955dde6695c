package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/scenarios/internal/study"
)

// maxCurvePoints keeps the report small, however many points a policy or an extension gives a curve.
const maxCurvePoints = 1000

// sectionCharts draws one of the model's own sections at a setting.
func sectionCharts(s *setting, section study.Section) []*chart {
	switch {
	case section.Lines != nil:
		return severalCurvesCharts(s, section)
	case section.Apart:
		return separateCurveCharts(s, section)
	default:
		c := curveChart(s, s.contenders, section)
		if c != nil {
			c.Caption = joinSentences(c.Caption, s.absentFrom(c, withoutCurve))
		}
		return []*chart{c}
	}
}

// withoutCurve ends a caption that names the contenders which lack a chart's curve.
const withoutCurve = "for which there is no such curve"

func newSectionChart(section study.Section) *chart {
	return &chart{fileName: study.Slug(section.Curve), Kind: lineChart, Heading: section.Heading, Title: section.Title}
}

// nameAfter adds a contender's name to a chart that shows that contender alone. The position keeps file names apart.
func (c *chart) nameAfter(owner contender, position int) {
	c.fileName += fmt.Sprintf("-%d-%s", position+1, study.Slug(owner.name))
	c.Title += ": " + owner.name
}

// curveChart has a line for each of the given contenders that has the section's curve. It returns nil if none has.
func curveChart(s *setting, contenders []contender, section study.Section) *chart {
	c := newSectionChart(section)
	for _, owner := range contenders {
		curve, averaged := meanCurve(owner.Records, section)
		if averaged == 0 {
			continue
		}
		curve = curve.Shortened(maxCurvePoints)
		line := owner.newSeries()
		line.X, line.Y = curve.X, curve.Y
		line.Marked = section.Marked
		c.Series = append(c.Series, line)
		// A curve from a training belongs to no setting and no replication, so it needs no caption.
		if !owner.Records[0].Curves[section.Curve].Trained {
			c.Caption = joinSentences(atCaption(s.name), replicationsCaption(owner, averaged))
		}
	}
	if len(c.Series) == 0 {
		return nil
	}
	c.Multiples = c.isCrowded()
	c.fitAxes(section)
	return c
}

// replicationsCaption says which of a contender's replications a chart shows, given how many it averages.
func replicationsCaption(owner contender, averaged int) string {
	switch {
	case averaged > 1:
		return "The mean over the replications."
	case len(owner.Runs) > 1:
		return firstReplicationCaption
	default:
		return ""
	}
}

// meanCurve returns a copy of the section's curve in the first record that has it. For a pooled section it returns
// the mean of all the curves that have as many points as the first. It also returns how many curves it averaged.
func meanCurve(records []study.Record, section study.Section) (mean study.Curve, averaged int) {
	for _, record := range records {
		curve := record.Curves[section.Curve]
		if len(curve.X) == 0 || len(curve.X) != len(curve.Y) {
			continue
		}
		if averaged == 0 {
			mean = study.Curve{X: slices.Clone(curve.X), Y: slices.Clone(curve.Y)}
			averaged = 1
		} else if section.Pooled && len(curve.X) == len(mean.X) {
			floats.Add(mean.X, curve.X)
			floats.Add(mean.Y, curve.Y)
			averaged++
		}
	}
	floats.Scale(1/float64(averaged), mean.X)
	floats.Scale(1/float64(averaged), mean.Y)
	return mean, averaged
}

// separateCurveCharts gives each contender's curve a chart of its own.
// Contenders that share a training have the same curve, and it is drawn only once.
func separateCurveCharts(s *setting, section study.Section) (charts []*chart) {
	var absent []contender
	for i, owner := range s.contenders {
		c := curveChart(s, []contender{owner}, section)
		if c == nil {
			absent = append(absent, owner)
			continue
		}
		hasSameCurve := func(other *chart) bool { return slices.Equal(c.Series[0].Y, other.Series[0].Y) }
		if same := slices.IndexFunc(charts, hasSameCurve); same >= 0 {
			charts[same].Caption = joinSentences(charts[same].Caption, owner.name+" has the same curve.")
			continue
		}
		c.nameAfter(owner, i)
		charts = append(charts, c)
	}
	if len(charts) > 0 {
		charts[0].Caption = joinSentences(charts[0].Caption, notShown(absent, withoutCurve))
	}
	return charts
}

// severalCurvesCharts gives each of the first contenders a chart of all the section's Lines.
// It leaves out the ablations of a method, unless no other contender has these curves.
func severalCurvesCharts(s *setting, section study.Section) (charts []*chart) {
	const maxCharts = 4
	all := filter(s.contenders, func(c contender) bool { return hasAnyCurve(c, section.Lines) })
	owners := all
	if others := filter(owners, func(c contender) bool { return !c.isAblation() }); len(others) > 0 {
		owners = others
	}
	owners = firstN(owners, maxCharts)
	for i, owner := range owners {
		c := newSectionChart(section)
		c.nameAfter(owner, i)
		for position, line := range section.Lines {
			curve := owner.Records[0].Curves[line.Curve]
			if curve.X == nil {
				continue
			}
			c.Series = append(c.Series, seriesOfLine(line, position, curve.Shortened(maxCurvePoints)))
			if !curve.Trained {
				c.Caption = joinSentences(atCaption(s.name), replicationsCaption(owner, 1))
			}
		}
		c.fitAxes(section)
		charts = append(charts, c)
	}
	if len(charts) > 0 {
		charts[0].Caption = joinSentences(charts[0].Caption,
			notShown(without(s.contenders, all), withoutCurve), notShown(without(all, owners), forLackOfRoom))
	}
	return charts
}

// hasAnyCurve reports whether a contender's first record has the curve of any of the lines that is not a guide.
func hasAnyCurve(c contender, lines []study.Line) bool {
	if len(c.Records) == 0 {
		return false
	}
	return slices.ContainsFunc(lines, func(line study.Line) bool {
		return !line.Guide && c.Records[0].Curves[line.Curve].X != nil
	})
}

// seriesOfLine makes a series from a copy of a curve. The line's position in its section decides its look.
func seriesOfLine(line study.Line, position int, curve study.Curve) series {
	colours := palette()
	s := series{
		Name:      line.Title,
		Colour:    colours[position%len(colours)],
		LineStyle: position,
		Marker:    position,
		Marked:    line.Points,
		Unjoined:  line.Points,
		X:         slices.Clone(curve.X),
		Y:         slices.Clone(curve.Y),
	}
	if line.Guide {
		s.Guide = true
		s.Colour = guideColour
		s.LineStyle = dottedLine
	}
	return s
}

// fitAxes chooses the axes of a section's chart, and converts the series to the units of those axes.
func (c *chart) fitAxes(section study.Section) {
	var xs, ys [][]float64
	for _, s := range c.Series {
		xs = append(xs, s.X)
		ys = append(ys, s.Y)
	}
	c.X = fitAxis(section.X, xs)
	c.Y = fitAxis(section.Y, ys)
}

// fitAxis chooses the scale, unit and limits of an axis for some lists of values.
// It converts the values to that unit in place, and rounds them.
func fitAxis(wanted study.Axis, lists [][]float64) axis {
	const nearlyWhole = 0.8 // An axis of shares runs up to 100% if its values pass this.
	lowest, highest := math.Inf(1), 0.0
	for _, values := range lists {
		lowest = min(lowest, slices.Min(values))
		highest = max(highest, slices.Max(values))
	}
	isLog := wanted.Log && lowest > 0 && isWideRange(lowest, highest)
	unit := wanted.Unit
	factor := displayFactor(unit)
	if unit == "s" && !isLog {
		var unitSeconds float64
		unit, unitSeconds = timeUnit(highest)
		factor = 1 / unitSeconds
	}
	for _, values := range lists {
		for i, value := range values {
			values[i] = study.Round(value * factor)
		}
	}

	fitted := axis{Label: withUnit(wanted.Title, unit), Log: isLog}
	if isRunTime := wanted.Title == "time" && wanted.Unit == "s"; isRunTime && !isLog {
		fitted.UnitSeconds = 1 / factor
	}
	if !isLog && !wanted.Loose && lowest >= 0 {
		fitted.Min = new(0.0)
	}
	if unit == study.Share && highest > nearlyWhole && highest <= 1 {
		fitted.Max = new(100.0)
	}
	return fitted
}

// isWideRange reports whether positive values span enough to be worth a logarithmic axis.
func isWideRange(lowest, highest float64) bool { return highest > 10*lowest }

// timeUnit picks a unit in which a span of seconds is easy to read, and returns its name and its length.
func timeUnit(span float64) (name string, seconds float64) {
	const (
		hour = 3600
		day  = 24 * hour
	)
	switch {
	case span > 5*day:
		return "days", day
	case span > 3*hour:
		return "h", hour
	default:
		return "s", 1
	}
}
