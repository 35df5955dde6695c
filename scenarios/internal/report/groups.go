package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/study"
)

// groupedMetric returns the metric that the table of groups shows. That is the headline metric if the groups have
// it, and otherwise the first metric of the trade-off, which is a time.
func (r *Report) groupedMetric() study.Metric {
	for _, result := range r.Results {
		if result.Groups.HasMetric(r.headline.Name) {
			return r.headline
		}
	}
	if r.Plan.TradeOff[0] == "" {
		return r.headline
	}
	return r.Plan.Metric(r.Plan.TradeOff[0])
}

// groupTable returns a table with a row for each of the largest groups at a setting, and a column for each contender.
// It returns nil if there are no groups.
func (r *Report) groupTable(s *setting) *table {
	const maxGroups = 20
	names := study.ByCount(r.groupSizes(s))
	if len(names) == 0 {
		return nil
	}
	title := r.Plan.GroupBy
	if len(names) > maxGroups {
		title = fmt.Sprintf("%s (the largest %d of %d)", title, maxGroups, len(names))
		names = names[:maxGroups]
	}
	slices.SortFunc(names, compareNaturally)
	t := newTable(len(names))
	t.addTextColumn(title, func(i int) string { return names[i] })
	r.addGroupSizeColumn(t, s, names)
	metric := r.groupedMetric()
	var shown []*study.Estimate
	for _, c := range s.contenders {
		var estimates []*study.Estimate
		for _, name := range names {
			estimates = append(estimates, c.Groups.Of(name)[metric.Name])
		}
		t.addColumn(r.groupColumn(c, metric), r.groupCells(c, metric, estimates))
		shown = append(shown, estimates...)
	}
	if allZero(shown) {
		t.Instead = fmt.Sprintf("The %s is 0 for each %s.", metric.Title, title)
	}
	return t
}

// groupHeading heads the table of groups.
func (r *Report) groupHeading() string {
	return capitalize(r.groupedMetric().Title) + " by " + r.Plan.GroupBy
}

func (r *Report) groupColumn(c contender, metric study.Metric) column {
	head := contenderColumn(c, metric)
	if c.Baseline != nil {
		head.Definition += " Changes are against " + quoted(r.nameOf(*c.Baseline)) + "."
	}
	return head
}

func (r *Report) groupCells(c contender, metric study.Metric, estimates []*study.Estimate) []cell {
	cells := metricCells(metric, estimates)
	for i := range cells {
		cells[i].Verdict = c.allowedVerdict(cells[i].Verdict)
		if cells[i].Change != "" {
			cells[i].Against = r.nameOf(*c.Baseline)
		}
	}
	return cells
}

// addGroupSizeColumn adds the size of each group in one run. Where the contenders differ in it, it gives the range.
func (r *Report) addGroupSizeColumn(t *table, s *setting, groups []string) {
	if r.Plan.GroupSize == "" {
		return
	}
	title := strings.ReplaceAll(r.Plan.GroupSize, "_", " ")
	if r.Plan.GroupSize == taskWork().done {
		title = "tasks"
	}
	cells := make([]cell, len(groups))
	for i, name := range groups {
		var sizes []float64
		for _, c := range s.contenders {
			if c.Groups.Of(name) != nil {
				sizes = append(sizes, r.groupSize(c.Groups, name))
			}
		}
		cells[i].Value = formatRange(formatCount(slices.Min(sizes)), formatCount(slices.Max(sizes)))
	}
	definition := "The number of " + title + " in the group, in an average run."
	t.addColumn(column{Title: title, Definition: definition}, cells)
}

// groupSize returns the mean size of a group. A group of tasks has those that did not complete too.
func (r *Report) groupSize(groups *study.Groups, name string) (size float64) {
	if tasks := taskWork(); r.Plan.GroupSize == tasks.done {
		for _, metric := range slices.Concat(tasks.lost, tasks.cutOff) {
			size += groups.Mean(name, metric)
		}
	}
	return size + groups.Mean(name, r.Plan.GroupSize)
}

// groupSizes returns the size of each group, summed over all the runs at a setting. An unknown size counts as 0.
func (r *Report) groupSizes(s *setting) map[string]int {
	sizes := map[string]int{}
	for _, c := range s.contenders {
		for _, name := range c.Groups.Names() {
			sizes[name] += int(math.Round(r.groupSize(c.Groups, name) * float64(len(c.Records))))
		}
	}
	return sizes
}
