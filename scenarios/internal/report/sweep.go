package report

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/virga/virga/scenarios/internal/study"
)

// A sweepChartKey identifies the chart of a metric along one swept key, with the other keys held at some values.
type sweepChartKey struct{ metric, key, otherKeys string }

// sweepCharts plots a metric against each swept key. The other keys keep their values at the given setting.
func (m *chartMaker) sweepCharts(s *setting, metric study.Metric) (charts []*chart) {
	for _, key := range m.sweptKeys {
		id := sweepChartKey{metric.Name, key, m.describePointExcept(s.point, key)}
		c, isMade := m.sweeps[id]
		if !isMade {
			c = m.chartAlong(key, s, metric)
			m.sweeps[id] = c
		}
		charts = append(charts, c)
	}
	return charts
}

// chartAlong is nil if the key has only one value.
func (r *Report) chartAlong(key string, s *setting, metric study.Metric) *chart {
	const maxPoints = 200
	settings := filter(r.settings, func(other *setting) bool {
		differs := func(held string) bool { return held != key && !reflect.DeepEqual(other.point[held], s.point[held]) }
		return !slices.ContainsFunc(r.sweptKeys, differs)
	})
	if len(settings) < 2 {
		return nil
	}
	along := newSweepAxis(key, firstN(settings, maxPoints))
	name := r.Plan.KeyAxis(key)
	along.Label = withUnit(name.Title, name.Unit)
	c := sweepChart(along, metric)
	if c == nil {
		return nil
	}
	c.fileName = "sweep-" + study.Slug(key) + "-" + study.Slug(metric.Name)
	c.Title = capitalize(metric.Title) + " against " + name.Title
	c.Caption = joinSentences(atCaption(r.describePointExcept(s.point, key)), c.Caption, s.absentFrom(c, withoutValue))
	if len(settings) > maxPoints {
		c.Caption = joinSentences(c.Caption, fmt.Sprintf("The first %d of %d settings.", maxPoints, len(settings)))
	}
	return c
}

// A sweepAxis is the axis of one swept key, with the settings that lie along it, from left to right.
type sweepAxis struct {
	axis
	points []sweepPoint
}

type sweepPoint struct {
	*setting
	position float64
}

// newSweepAxis places some settings by their values of a key. If any value is not a number, the values are categories.
func newSweepAxis(key string, settings []*setting) sweepAxis {
	var points []sweepPoint
	for _, s := range settings {
		value, err := strconv.ParseFloat(formatValue(s.point[key]), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return categorySweepAxis(key, settings)
		}
		points = append(points, sweepPoint{setting: s, position: value})
	}
	return numericSweepAxis(points)
}

func categorySweepAxis(key string, settings []*setting) sweepAxis {
	var a sweepAxis
	for i, s := range settings {
		a.Categories = append(a.Categories, formatValue(s.point[key]))
		a.points = append(a.points, sweepPoint{setting: s, position: float64(i)})
	}
	return a
}

// numericSweepAxis is logarithmic if the values span a wide range. Otherwise, if they are few, each value gets a tick.
func numericSweepAxis(points []sweepPoint) sweepAxis {
	const (
		minRatioForLog = 100
		maxOwnTicks    = 8
		marginsPerSpan = 20
	)
	slices.SortFunc(points, func(a, b sweepPoint) int { return cmp.Compare(a.position, b.position) })
	lowest, highest := points[0].position, points[len(points)-1].position
	a := sweepAxis{points: points}
	a.Log = lowest > 0 && highest >= minRatioForLog*lowest
	if !a.Log && len(points) <= maxOwnTicks {
		for _, point := range points {
			a.Ticks = append(a.Ticks, point.position)
		}
		margin := (highest - lowest) / marginsPerSpan
		a.Min = new(lowest - margin)
		a.Max = new(highest + margin)
	}
	return a
}

// sweepChart has a line for each contender, through its means of a metric along an axis.
// It returns nil if no contender has the metric.
func sweepChart(along sweepAxis, metric study.Metric) *chart {
	c := &chart{
		Kind:    lineChart,
		Heading: "Sweep",
		Metric:  metric.Name,
		X:       along.axis,
		Y:       axis{Label: withUnit(metric.Title, metric.Unit)},
	}
	var plotted []*study.Estimate
	var undone []string
	for _, point := range along.points {
		for _, owner := range point.contenders {
			estimate := owner.Metrics[metric.Name]
			if estimate == nil {
				continue
			}
			if line := c.findOrAddSeries(owner); line != nil {
				line.addPoint(exactCoordinate(point.position), meanCoordinate(metric, estimate))
				plotted = append(plotted, estimate)
			}
			if owner.leftWorkUndone() {
				undone = appendIfNew(undone, owner.name)
			}
		}
	}
	if len(plotted) == 0 {
		return nil
	}
	if slices.ContainsFunc(plotted, onlyIntervalIsNegative) {
		c.Y.Min = new(0.0)
	}
	c.Multiples = c.isCrowded()
	c.Caption = joinSentences(intervalCaption(plotted), directionCaption(metric))
	if undone != nil {
		c.Caption = joinSentences(c.Caption, "At some settings, work was left undone under "+study.List(undone)+".")
	}
	if len(plotted) < len(c.Series)*len(along.points) {
		c.Caption = joinSentences(c.Caption, "A line has no marker at a setting where this was not measured.")
	}
	return c
}

// findOrAddSeries returns a contender's series in the chart. It returns nil if there is none, and the chart is full.
func (c *chart) findOrAddSeries(owner contender) *series {
	if i := slices.IndexFunc(c.Series, func(s series) bool { return s.Name == owner.name }); i >= 0 {
		return &c.Series[i]
	}
	if len(c.Series) == maxContenders {
		return nil
	}
	c.Series = append(c.Series, owner.newSeries())
	return &c.Series[len(c.Series)-1]
}

// onlyIntervalIsNegative reports whether an estimate's interval reaches below 0, although none of its values does.
func onlyIntervalIsNegative(estimate *study.Estimate) bool {
	return estimate.CI95 != nil && estimate.CI95[0] < 0 && slices.Min(estimate.Values) >= 0
}
