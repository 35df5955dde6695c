package report

import (
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// addBar adds a contender's bar below the other bars of a chart, with a text beside it.
func (c *chart) addBar(owner contender, length coordinate, text string) {
	position := len(c.Y.Categories)
	bar := owner.newSeries()
	bar.addPoint(length, exactCoordinate(float64(position)))
	bar.BarText = text
	c.Series = append(c.Series, bar)
	c.Y.Categories = append(c.Y.Categories, owner.name)
}

// meansChart has a bar for each contender's mean of a metric. It returns nil if no mean differs from 0.
func meansChart(s *setting, metric study.Metric) *chart {
	estimates := estimatesOf(s.contenders, metric.Name)
	c := &chart{
		fileName: "bars-" + study.Slug(metric.Name),
		Kind:     barChart,
		Heading:  "Comparison",
		Title:    capitalize(metric.Title),
		Metric:   metric.Name,
		X:        axis{Label: withUnit(metric.Title, metric.Unit)},
	}
	cells := metricCells(metric, estimates)
	for i, estimate := range estimates {
		if estimate != nil {
			c.addBar(s.contenders[i], meanCoordinate(metric, estimate), cells[i].Value)
		}
	}
	if !slices.ContainsFunc(c.Series, func(bar series) bool { return bar.X[0] != 0 }) {
		return nil
	}
	if !slices.ContainsFunc(estimates, hasNegativeValue) {
		c.X.Min = new(0.0)
	}
	c.Caption = joinSentences(atCaption(s.name), intervalCaption(estimates), directionCaption(metric),
		undoneCaption(s.contenders), s.absentFrom(c, withoutValue))
	return c
}

// withoutValue ends a caption that names the contenders which lack a chart's metric.
const withoutValue = "for which this was not measured"

func hasNegativeValue(estimate *study.Estimate) bool {
	return estimate != nil && slices.Min(estimate.Values) < 0
}

// differencesChart has a bar for each contender's difference from its baseline. It shows what a chart of the means
// cannot: two means whose intervals overlap may still differ clearly when their runs are paired.
// It returns nil if no difference has an interval with a width.
func (r *Report) differencesChart(s *setting, metric study.Metric) *chart {
	compared := filter(s.contenders, func(c contender) bool {
		return c.Metrics[metric.Name] != nil && c.Metrics[metric.Name].Versus != nil
	})
	hasInterval := func(c contender) bool { return halfWidth(c.Metrics[metric.Name].Versus.CI95) > 0 }
	if !slices.ContainsFunc(compared, hasInterval) {
		return nil
	}
	var baselines []contender
	for _, owner := range compared {
		baselines = append(baselines, s.baselineOf(owner, r.Results))
	}
	unit := metric.Unit
	if unit == study.Share {
		unit = "percentage points"
	}
	c := &chart{
		fileName: "difference-" + study.Slug(metric.Name),
		Kind:     barChart,
		Heading:  "Comparison",
		Title:    capitalize(metric.Title) + " against " + baselines[0].name,
		Metric:   metric.Name,
		X:        axis{Label: withUnit("difference in "+metric.Title, unit)},
	}
	for i, owner := range compared {
		estimate := owner.Metrics[metric.Name]
		c.addBar(owner, differenceCoordinate(metric, estimate, baselines[i]), differenceText(metric, estimate.Versus))
	}
	if severalBaselines := len(without(baselines, baselines[:1])) > 0; severalBaselines {
		c.Title = capitalize(metric.Title) + " against each baseline"
		for i, owner := range compared {
			c.Y.Categories[i] += " against " + baselines[i].nameBeside(owner)
		}
	}
	c.Caption = joinSentences(atCaption(s.name),
		"Paired by replication, with 95% intervals. Unclear means that the corrected p is 0.05 or more.",
		undoneCaption(s.contenders),
		notShown(without(s.contenders, slices.Concat(compared, baselines)), "for which there is no comparison"),
		s.beyondLimitCaption())
	return c
}

// nameBeside names a contender after another, and leaves out its case if that is the same.
func (c contender) nameBeside(other contender) string {
	if caseName(c.Result) == caseName(other.Result) {
		return c.Label
	}
	return c.name
}

// baselineOf gives the baseline of a contender that has one. A baseline always comes before those compared with it.
func (s *setting) baselineOf(c contender, results []*study.Result) contender {
	isBaseline := func(other contender) bool { return other.Result == results[*c.Baseline] }
	return s.contenders[slices.IndexFunc(s.contenders, isBaseline)]
}

// differenceCoordinate keeps the interval from claiming that a quantity which is never negative could be so.
func differenceCoordinate(metric study.Metric, estimate *study.Estimate, baseline contender) coordinate {
	factor := displayFactor(metric.Unit)
	length := scaledCoordinate(estimate.Versus.Difference, estimate.Versus.CI95, factor)
	if base := baseline.Metrics[metric.Name]; !hasNegativeValue(estimate) && !hasNegativeValue(base) {
		length.low = min(length.value, max(length.low, study.Round(-base.Mean*factor)))
	}
	return length
}

func differenceText(metric study.Metric, d *study.Difference) string {
	switch {
	case isExactTie(d):
		return "same"
	case d.P != nil && !d.Clear():
		return "unclear"
	}
	return formatChange(metric, d)
}

// trainingTimeChart has a bar for the wall time of each contender's training. It is the only chart that differs
// between identical studies, so it is nil unless the model asks for it.
func (r *Report) trainingTimeChart(s *setting) *chart {
	if !r.Plan.TimesTraining {
		return nil
	}
	c := &chart{
		fileName: "training-time",
		Kind:     barChart,
		Heading:  "Learning",
		Title:    "Training time",
		Caption: "With the exact solutions that it learns from, and all its tuning. " +
			"Wall time varies from one run to the next.",
		X: axis{Label: "wall time (s)", Min: new(0.0)},
	}
	for _, learner := range s.contenders {
		if seconds := r.TrainingSeconds(learner.Result); seconds > 0 {
			c.addBar(learner, exactCoordinate(study.Round(seconds)), study.Fixed(seconds, decimalsFor(seconds, 2)))
		}
	}
	if len(c.Series) == 0 {
		return nil
	}
	c.Caption = joinSentences(c.Caption, s.absentFrom(c, "for which nothing was trained"))
	return c
}
