package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// A variedRow is the contenders of one case, under one change to an uncertain setting.
type variedRow struct {
	variation study.Variation
	// byContender has an entry for each contender that is varied, which is nil if it was not run with this change.
	byContender []*study.Estimate
}

// variedRows gives the contenders of a setting that are varied, and their headline under each change in rising order.
// The row with no change is among them.
func (r *Report) variedRows(s *setting) (contenders []contender, rows []variedRow) {
	originalOf := func(varied *study.Result) *study.Result { return r.Results[varied.Variation.Original] }
	contenders = filter(s.contenders, func(c contender) bool {
		isOfContender := func(varied *study.Result) bool { return originalOf(varied) == c.Result }
		return slices.ContainsFunc(r.Sensitivity, isOfContender)
	})
	contenders = firstN(contenders, maxContenders)
	for _, varied := range r.Sensitivity {
		column := slices.IndexFunc(contenders, func(c contender) bool { return c.Result == originalOf(varied) })
		if column < 0 {
			continue
		}
		change := varied.Variation.Change
		row := slices.IndexFunc(rows, func(row variedRow) bool { return row.variation.Change == change })
		if row < 0 {
			row = len(rows)
			rows = append(rows, variedRow{*varied.Variation, make([]*study.Estimate, len(contenders))})
		}
		rows[row].byContender[column] = varied.Metrics[r.headline.Name]
	}
	if rows == nil {
		return nil, nil
	}
	unchanged := study.Variation{Of: rows[0].variation.Of, Label: "as in the study"}
	rows = append(rows, variedRow{unchanged, estimatesOf(contenders, r.headline.Name)})
	slices.SortFunc(rows, func(a, b variedRow) int { return cmp.Compare(a.variation.Change, b.variation.Change) })
	return contenders, rows
}

// sensitivityTable has a row for each change to an uncertain setting, and a column for each contender.
// It returns nil if the study varies nothing.
func (r *Report) sensitivityTable(s *setting) *table {
	contenders, rows := r.variedRows(s)
	if rows == nil {
		return nil
	}
	t := newTable(len(rows))
	t.Caption = r.sensitivityHeading() + "."
	change := column{Title: "change", Definition: "The change that is made to " + rows[0].variation.Of + "."}
	t.addDescribedTextColumn(change, func(i int) string { return formatVariation(rows[i].variation.Change) })
	t.addTextColumn(rows[0].variation.Of, func(i int) string {
		if r.severalCases && rows[i].variation.Change != 0 {
			return "" // Each case may have its own values.
		}
		return rows[i].variation.Label
	})
	var shown []*study.Estimate
	for i, c := range contenders {
		var estimates []*study.Estimate
		for _, row := range rows {
			estimates = append(estimates, withoutComparison(row.byContender[i]))
		}
		t.addColumn(contenderColumn(c, r.headline), metricCells(r.headline, estimates))
		shown = append(shown, estimates...)
	}
	if allZero(shown) {
		t.Instead = fmt.Sprintf("The %s is 0 under every change to %s.", r.headline.Title, rows[0].variation.Of)
	}
	return t
}

// withoutComparison gives an estimate without its change against the baseline, which this table is not about.
func withoutComparison(estimate *study.Estimate) *study.Estimate {
	if estimate == nil {
		return nil
	}
	return &study.Estimate{Mean: estimate.Mean, CI95: estimate.CI95}
}

func formatVariation(change float64) string {
	if change == 0 {
		return "none"
	}
	return fmt.Sprintf("%+g%%", study.Round(100*change))
}

// sensitivityHeading heads the table of changes to an uncertain setting.
func (r *Report) sensitivityHeading() string {
	if len(r.Sensitivity) == 0 {
		return ""
	}
	return fmt.Sprintf("How the %s depends on %s", r.headline.Title, r.Sensitivity[0].Variation.Of)
}

// describeSensitivity says how far the changes move the headline, and whether another contender is then the best.
// It is empty for a study with a sweep.
func (r *Report) describeSensitivity() string {
	contenders, rows := r.variedRows(r.settings[0])
	if rows == nil || len(r.settings) > 1 {
		return ""
	}
	unchanged := estimatesOf(contenders, r.headline.Name)
	largestChange, largestFactor := 0.0, 1.0
	bestChanges := false
	for _, row := range rows {
		largestChange = max(largestChange, math.Abs(row.variation.Change))
		if r.positionOfBest(contenders, row.byContender) != r.positionOfBest(contenders, unchanged) {
			bestChanges = true
		}
		for i, varied := range row.byContender {
			if varied != nil && unchanged[i] != nil && varied.Mean != unchanged[i].Mean {
				low, high := min(varied.Mean, unchanged[i].Mean), max(varied.Mean, unchanged[i].Mean)
				largestFactor = max(largestFactor, high/low)
			}
		}
	}
	text := fmt.Sprintf("Changing %s by %g%% ", rows[0].variation.Of, study.Round(100*largestChange))
	switch {
	case largestFactor == 1:
		return text + "leaves the " + r.headline.Title + " as it is."
	case math.IsInf(largestFactor, 0):
		text += "decides whether the " + r.headline.Title + " is 0"
	default:
		text += fmt.Sprintf("moves the %s by a factor of up to %s", r.headline.Title, formatRatio(largestFactor))
	}
	if bestChanges {
		return text + ", and changes which policy is the best."
	}
	return text + "."
}

// positionOfBest is -1 if no contender that can win has an estimate. Of equal means, the first is the best.
func (r *Report) positionOfBest(contenders []contender, estimates []*study.Estimate) int {
	best := -1
	for i, estimate := range estimates {
		if estimate == nil || !contenders[i].canWin() {
			continue
		}
		if best < 0 || benefit(r.headline, estimate.Mean-estimates[best].Mean) > 0 {
			best = i
		}
	}
	return best
}
