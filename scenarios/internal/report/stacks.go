package report

import (
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// maxStackedParts is the most parts of a bar that can be told apart by their colours.
const maxStackedParts = 8

// A stack is the data of a chart whose bars are made of parts. No value may be negative.
type stack struct {
	bars, parts []string
	// value gives the size of a part in a bar.
	value func(bar, part int) float64
	// others names the part that stands for the smallest ones, if there are too many.
	others string
}

// chart draws the stack. It leaves out the parts that are 0 in every bar, and returns nil if all are.
func (k stack) chart(label string) *chart {
	c := &chart{Kind: stackChart, X: axis{Label: label, Min: new(0.0)}, Y: axis{Categories: k.bars}}
	for part, name := range k.parts {
		s := series{Name: name}
		for bar := range k.bars {
			s.X = append(s.X, k.value(bar, part))
			s.Y = append(s.Y, float64(bar))
		}
		c.Series = append(c.Series, s)
	}
	c.Series = k.withFewParts(c.Series)
	// A part keeps its colour even where another is left out, so that neighbouring charts agree.
	colours := palette()
	for i := range c.Series {
		s := &c.Series[i]
		s.Colour = colours[i%len(colours)]
		s.Marker = i
		for bar, value := range s.X {
			s.X[bar] = study.Round(value)
		}
	}
	c.Series = filter(c.Series, func(s series) bool { return slices.Max(s.X) > 0 })
	if len(c.Series) == 0 {
		return nil
	}
	return c
}

// withFewParts keeps the largest parts in their order, and sums up the others as a last part.
func (k stack) withFewParts(all []series) (kept []series) {
	if len(all) <= maxStackedParts {
		return all
	}
	var sizes []float64
	for _, s := range all {
		sizes = append(sizes, slices.Max(s.X))
	}
	leastKept := slices.Sorted(slices.Values(sizes))[len(all)-(maxStackedParts-1)]
	others := series{Name: k.others, X: make([]float64, len(k.bars)), Y: all[0].Y}
	for i, s := range all {
		if sizes[i] >= leastKept && sizes[i] > 0 && len(kept) < maxStackedParts-1 {
			kept = append(kept, s)
			continue
		}
		for bar, value := range s.X {
			others.X[bar] += value
		}
	}
	return append(kept, others)
}

// stackedLengths gives the whole length of each bar of a stacked chart.
func (c *chart) stackedLengths() []float64 {
	lengths := make([]float64, len(c.Y.Categories))
	for _, s := range c.Series {
		for bar, value := range s.X {
			lengths[bar] += value
		}
	}
	return lengths
}

// splitChart has a bar for each contender's mean of a metric, made of the parts of that metric.
func (r *Report) splitChart(s *setting, split study.Split) *chart {
	whole := r.Plan.Metric(split.Whole)
	measured := filter(s.contenders, func(c contender) bool { return c.Metrics[whole.Name] != nil })
	if len(measured) == 0 {
		return nil
	}
	var titles, metrics []string
	for _, part := range split.Parts {
		titles = append(titles, part.Title)
		metrics = append(metrics, part.Metric)
	}
	value := func(bar, part int) float64 {
		estimates := measured[bar].Metrics
		if part < len(metrics) {
			return sumOfMeans(estimates, metrics[part]) * displayFactor(whole.Unit)
		}
		const rounding = 1e-6
		total := estimates[whole.Name].Mean
		if rest := total - sumOfMeans(estimates, metrics...); rest > rounding*total {
			return rest * displayFactor(whole.Unit)
		}
		return 0
	}
	k := stack{bars: namesOf(measured), parts: append(titles, split.Rest), value: value}
	c := k.chart(withUnit(whole.Title, whole.Unit))
	if c == nil {
		return nil
	}
	c.fileName = "parts-" + study.Slug(whole.Name)
	if split.By != "" {
		c.fileName += "-by-" + split.By
	}
	c.Heading = split.Heading
	c.Title = split.Title
	c.Caption = joinSentences(atCaption(s.name), averageCaption(measured), undoneCaption(measured),
		notShown(without(s.contenders, measured), withoutValue), s.beyondLimitCaption())
	return c
}

func averageCaption(contenders []contender) string {
	if slices.ContainsFunc(contenders, func(c contender) bool { return len(c.Records) > 1 }) {
		return "Means over the replications."
	}
	return ""
}
