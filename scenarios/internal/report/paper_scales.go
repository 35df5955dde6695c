package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/paper"
	"github.com/virga/virga/scenarios/internal/study"
)

// A scale is an axis of a named figure, with the factor that converts the study's values to its unit.
type scale struct {
	axis
	factor float64
}

type scales struct{ x, y scale }

// scales chooses the axes for some cells, which all have data.
func (b *figureBuilder) scales(cells []paper.Cell) (s scales) {
	x, y := emptySpan(), emptySpan()
	for _, c := range cells {
		points := b.pointsOf(c)
		x.include(axis{}, points.x...)
		y.include(axis{}, b.valuesOf(points)...)
	}
	xQuantity, yQuantity := b.wanted.Quantities(cells[0])
	// Several metrics on one axis are named elsewhere, so the axis gives only their unit.
	if b.Measure() == paper.Metric && len(b.Split(cells, paper.Metric)) > 1 {
		if b.wanted.Kind == paper.Distribution {
			xQuantity.Title = "value"
		} else {
			yQuantity.Title = "value"
		}
	}
	isCurve := b.Measure() == paper.Curve
	s.y = newScale(yQuantity, b.wanted.Y, y, isCurve)
	if b.wanted.Across == "" {
		s.x = newScale(xQuantity, b.wanted.X, x, isCurve)
	} else {
		s.x = b.acrossScale(xQuantity, x)
	}
	if s.y.Min == nil && !s.y.Log && b.wanted.Kind == paper.Lines && b.onlyIntervalsAreNegative(cells) {
		s.y.Min = new(0.0)
	}
	return s
}

// valuesOf returns the y values that a figure must be able to show. An interval is not among them, because it may
// well reach below 0 on a logarithmic axis.
func (b *figureBuilder) valuesOf(points cellPoints) []float64 {
	if b.wanted.Kind == paper.Boxes {
		return []float64{points.whiskers.low, points.whiskers.high}
	}
	return points.y
}

// onlyIntervalsAreNegative reports whether some interval reaches below 0, although no value does.
func (b *figureBuilder) onlyIntervalsAreNegative(cells []paper.Cell) bool {
	if b.Measure() == paper.Curve || b.wanted.Y.Max != nil && *b.wanted.Y.Max <= 0 {
		return false
	}
	goesBelowZero := func(c paper.Cell) bool { return hasNegativeValue(b.estimate(c)) }
	hasNegativeInterval := func(c paper.Cell) bool { return b.pointsOf(c).whiskers.low < 0 }
	return slices.ContainsFunc(cells, hasNegativeInterval) && !slices.ContainsFunc(cells, goesBelowZero)
}

// newScale makes the axis for a quantity whose values have the given range. Only the axes of curves adapt their unit
// of time to the values, and only if the scenario gives no label and no limit, which would depend on the unit.
func newScale(quantity study.Axis, wanted study.FigureAxis, values span, adaptsUnit bool) scale {
	s := scale{axis: axis{Min: wanted.Min, Max: wanted.Max}, factor: displayFactor(quantity.Unit)}
	s.Log = quantity.Log && values.low > 0 && isWideRange(values.low, values.high)
	if wanted.Min != nil && *wanted.Min <= 0 || wanted.Max != nil && *wanted.Max <= 0 {
		s.Log = false
	}
	if wanted.Log != nil {
		s.Log = *wanted.Log
	}
	unit := quantity.Unit
	dependsOnUnit := wanted.Label != nil || wanted.Min != nil || wanted.Max != nil
	if wanted.Unit != "" {
		seconds, _ := document.Seconds("1 " + wanted.Unit)
		unit, s.factor = wanted.Unit, 1/seconds
	} else if unit == "s" && adaptsUnit && !s.Log && !dependsOnUnit {
		name, seconds := timeUnit(values.high)
		unit, s.factor = name, 1/seconds
	}
	s.Label = labelOr(wanted.Label, withUnit(quantity.Title, unit))
	endsAboveZero := s.Max == nil || *s.Max > 0
	if s.Min == nil && !s.Log && !quantity.Loose && values.low >= 0 && endsAboveZero {
		s.Min = new(0.0)
	}
	return s
}

func labelOr(label *string, fallback string) string {
	if label == nil {
		return fallback
	}
	return *label
}

// acrossScale makes the x axis of a figure of metrics, which lists categories or has the values of a swept key.
func (b *figureBuilder) acrossScale(quantity study.Axis, values span) scale {
	const minRatioForLog, maxOwnTicks = 100, 8
	across := b.wanted.Across
	if quantity.Unit == study.Share {
		quantity.Unit = "" // Swept shares are shown as they were written.
	}
	if b.hasCategories {
		s := scale{factor: 1}
		if across.IsSwept() || across == paper.Group {
			s.Label = withUnit(quantity.Title, quantity.Unit)
		}
		s.Label = labelOr(b.wanted.X.Label, s.Label)
		for _, c := range b.categories {
			s.Categories = append(s.Categories, b.Text(c, across))
		}
		return s
	}
	quantity.Log = values.high >= minRatioForLog*values.low
	s := newScale(quantity, b.wanted.X, values, false)
	if len(b.categories) <= maxOwnTicks {
		for _, c := range b.categories {
			s.Ticks = append(s.Ticks, b.position(c)*s.factor)
		}
		slices.Sort(s.Ticks)
	}
	return s
}

// checkLimits notes a cell that the limits of the axes cut off. It fails if a logarithmic axis cannot show the cell,
// unless the scenario has accepted that by giving the axis a minimum.
func (b *figureBuilder) checkLimits(c paper.Cell, points cellPoints, s scales) error {
	check := func(key string, values []float64, on scale, wanted study.FigureAxis) error {
		lowest, highest := slices.Min(values)*on.factor, slices.Max(values)*on.factor
		if on.Log && lowest <= 0 && wanted.Min == nil {
			name := b.Name(c, append([]paper.Dimension{paper.Policy}, b.Varying(paper.Policy)...)...)
			return fmt.Errorf("%s.log cannot show the value %v (%s); set %s.min to cut the axis off, or remove log",
				key, study.Round(lowest), name, key)
		}
		isBelow := wanted.Min != nil && study.Round(lowest) < *wanted.Min
		isAbove := wanted.Max != nil && study.Round(highest) > *wanted.Max
		if isBelow || isAbove {
			b.cut[c.Identity(b.Dimensions...)] = true
		}
		return nil
	}
	return cmp.Or(check("x", points.x, s.x, b.wanted.X), check("y", b.valuesOf(points), s.y, b.wanted.Y))
}
