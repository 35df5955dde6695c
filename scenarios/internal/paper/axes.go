package paper

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

// points reads a length on paper, and returns it in points of 1/72 inch. An empty length gives 0.
func points(length study.Length) (float64, error) {
	const (
		perInch       = 72
		perCentimetre = perInch / 2.54
		least, most   = 2 * perCentimetre, 60 * perCentimetre
	)
	if length == "" {
		return 0, nil
	}
	pointsPerUnit := map[string]float64{"pt": 1, "in": perInch, "cm": perCentimetre, "mm": perCentimetre / 10}
	number, unit, isMeasure := workloads.ParseMeasure(string(length))
	factor, isKnown := pointsPerUnit[strings.ToLower(unit)]
	if !isMeasure || !isKnown {
		return 0, fmt.Errorf(`must be a length with its unit, like "8.5 cm" or "3.5 in" (mm, cm, in, pt), not %.60s`,
			length)
	}
	size := number * factor
	if rounded := study.Round(size); rounded < study.Round(least) || rounded > study.Round(most) {
		return 0, fmt.Errorf("must be from 2 cm to 60 cm, not %.60s", length)
	}
	return size, nil
}

// isLog reports whether the scenario asks for a logarithmic axis.
func isLog(a study.FigureAxis) bool { return a.Log != nil && *a.Log }

func (f *Figure) checkAxes() error {
	hasScaleKeys := isLog(f.X) || f.X.Min != nil || f.X.Max != nil || f.X.Unit != ""
	if f.HasCategories() && hasScaleKeys {
		return document.Errorf("x", "lists names, so it takes only a label; the values are on y")
	}
	for _, c := range f.Cells {
		x, y := f.Quantities(c)
		if err := cmp.Or(document.At("x", checkAxis(f.X, x)), document.At("y", checkAxis(f.Y, y))); err != nil {
			return err
		}
		if !f.Across.IsSwept() || !isLog(f.X) || f.X.Min != nil {
			continue
		}
		if value, _ := document.Number(c.Values[f.Across]); value <= 0 {
			return document.Errorf("x.log", "cannot show %s = %v; leave that out with at, or remove log",
				f.Across, value)
		}
	}
	return nil
}

func checkAxis(a study.FigureAxis, quantity study.Axis) error {
	const smallest, largest = 1e-30, 1e30
	for _, limit := range []*float64{a.Min, a.Max} {
		if limit == nil {
			continue
		}
		if isLog(a) && *limit <= 0 {
			return fmt.Errorf("a log axis cannot reach %v; give limits above 0", *limit)
		}
		if size := math.Abs(*limit); size > largest || size != 0 && size < smallest {
			return fmt.Errorf("the limit %v is too extreme to draw", *limit)
		}
	}
	if a.Min != nil && a.Max != nil && *a.Min >= *a.Max {
		return errors.New("min must be below max")
	}
	if a.Unit != "" && quantity.Unit != "s" {
		return document.Errorf("unit", "only applies to times, and this axis shows %s; remove it", quantity.Title)
	}
	return nil
}
