package report

import (
	"fmt"
	"slices"

	"github.com/virga/virga/scenarios/internal/paper"
	"github.com/virga/virga/scenarios/internal/study"
)

// A resultView joins the view of a named figure or table to the results.
type resultView struct {
	*paper.View
	report     *Report
	contenders []contender // These are in the order of the results.
}

func (r *Report) newResultView(view *paper.View) resultView {
	return resultView{View: view, report: r, contenders: r.allContenders()}
}

func (v resultView) metric(c paper.Cell) study.Metric {
	return v.report.Plan.Metric(c.Values[paper.Metric])
}

// estimate returns a cell's estimate, or nil if its result lacks the metric.
func (v resultView) estimate(c paper.Cell) *study.Estimate {
	result := v.contenders[c.Result].Result
	if slices.Contains(v.Dimensions, paper.Group) {
		return result.Groups.Of(c.Values[paper.Group])[c.Values[paper.Metric]]
	}
	return result.Metrics[c.Values[paper.Metric]]
}

// curve returns a cell's curve, and how many replications that averages. The count is 0 if the result lacks the curve.
func (v resultView) curve(c paper.Cell) (curve study.Curve, averaged int) {
	section, _ := paper.FindCurve(v.report.Plan, c.Values[paper.Curve])
	section.Curve = c.Values[paper.Curve]
	curve, averaged = meanCurve(v.contenders[c.Result].Records, section)
	return curve.Shortened(maxCurvePoints), averaged
}

func (v resultView) hasData(c paper.Cell) bool {
	if v.Measure() == paper.Metric {
		return v.estimate(c) != nil
	}
	return slices.ContainsFunc(v.contenders[c.Result].Records, func(record study.Record) bool {
		curve := record.Curves[c.Values[paper.Curve]]
		return len(curve.X) > 0 && len(curve.X) == len(curve.Y)
	})
}

// checkData fails if none of the chosen results has one of the metrics or curves.
func (v resultView) checkData() error {
	measure := v.Measure()
	for _, cells := range v.Split(v.Cells, measure) {
		if slices.ContainsFunc(cells, v.hasData) {
			continue
		}
		owner := "run"
		if slices.Contains(v.Dimensions, paper.Group) {
			owner = "group"
		}
		return fmt.Errorf("no %s that it shows has the %s %s; choose another", owner, measure, cells[0].Values[measure])
	}
	return nil
}

func (v resultView) hasIntervals() bool {
	return slices.ContainsFunc(v.Cells, func(c paper.Cell) bool {
		estimate := v.estimate(c)
		return estimate != nil && estimate.CI95 != nil
	})
}
