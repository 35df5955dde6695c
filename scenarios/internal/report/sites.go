package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// This file shows what each site did, and what went between the sites.

const (
	sitesHeading = "Sites"
	flowsHeading = "Flows between sites"
	otherSites   = "other sites"
)

// A siteView has the figures of the sites under each contender that has any.
type siteView struct {
	*setting
	owners  []contender
	figures []*study.SiteEstimates // by owner
	names   []string               // of the sites, which may differ between cases
}

func newSiteView(s *setting) *siteView {
	v := &siteView{setting: s}
	for _, c := range s.contenders {
		if figures := c.SiteEstimates(); figures != nil {
			v.owners = append(v.owners, c)
			v.figures = append(v.figures, figures)
			for _, name := range figures.Names {
				v.names = appendIfNew(v.names, name)
			}
		}
	}
	return v
}

func (v *siteView) caption(more ...string) string {
	return joinSentences(atCaption(v.name), averageCaption(v.owners), joinSentences(more...),
		notShown(without(v.contenders, v.owners), "for which there are no sites"),
		v.beyondLimitCaption())
}

// siteCharts divides the tasks, the energy, its cost and its carbon among the sites, and then shows the flows of tasks.
func (r *Report) siteCharts(s *setting) (charts []*chart) {
	v := newSiteView(s)
	if len(v.names) < 2 {
		return nil
	}
	for _, name := range []string{"tasks_completed", "energy_kwh", "carbon_kg", "energy_cost", "cost"} {
		charts = append(charts, v.shareChart(r.Plan.Metric(name)))
	}
	const maxFlowCharts = 12
	for i := range min(len(v.owners), maxFlowCharts) {
		charts = append(charts, v.flowChart(i))
	}
	if last := charts[len(charts)-1]; last != nil && len(v.owners) > maxFlowCharts {
		last.Caption = joinSentences(last.Caption, notShown(v.owners[maxFlowCharts:], forLackOfRoom))
	}
	return charts
}

// shareChart has a bar for each contender's total of a metric, with a part for each site.
func (v *siteView) shareChart(metric study.Metric) *chart {
	hasNegativePart := false
	value := func(owner, site int) float64 {
		mean := sumOfMeans(v.figures[owner].Metrics[v.names[site]], metric.Name)
		hasNegativePart = hasNegativePart || mean < 0
		return mean
	}
	k := stack{bars: namesOf(v.owners), parts: v.names, value: value, others: otherSites}
	c := k.chart(withUnit(metric.Title, metric.Unit))
	// Where prices are negative, only the table can show the cost.
	if c == nil || hasNegativePart {
		return nil
	}
	c.fileName = "sites-" + study.Slug(metric.Name)
	c.Heading = sitesHeading
	c.Title = capitalize(metric.Title) + " by site"
	c.Caption = v.caption()
	return c
}

// flowChart has a bar for each origin under one contender, with a part for each site that its tasks were sent to.
func (v *siteView) flowChart(owner int) *chart {
	flows := v.figures[owner].Flows
	tasks := func(from, to string) float64 { return flows[[2]string{from, to}].Tasks }
	origins := filter(v.names, func(from string) bool {
		return slices.ContainsFunc(v.names, func(to string) bool { return tasks(from, to) > 0 })
	})
	// The tasks of a single origin are in the chart of tasks by site.
	if len(origins) < 2 {
		return nil
	}
	k := stack{parts: v.names, others: otherSites}
	for _, origin := range origins {
		k.bars = append(k.bars, "from "+origin)
	}
	k.value = func(origin, site int) float64 { return tasks(origins[origin], v.names[site]) }
	c := k.chart("tasks, by the site that they were sent to")
	c.fileName = "flows"
	c.nameAfter(v.owners[owner], owner)
	c.Heading = flowsHeading
	c.Title = v.owners[owner].name
	c.Caption = joinSentences(atCaption(v.name), averageCaption(v.owners[owner:owner+1]))
	return c
}

// siteTable has a row for each site with machines under each contender. It returns nil if there are no sites.
func (r *Report) siteTable(v *siteView) *table {
	var owners, sites []string
	var figures []study.Estimates
	var opensOwner []bool
	for i, owner := range v.owners {
		for _, name := range v.figures[i].Names {
			if own := v.figures[i].Metrics[name]; own["utilization"] != nil {
				opensOwner = append(opensOwner, i > 0 && owners[len(owners)-1] != owner.name)
				owners = append(owners, owner.name)
				sites = append(sites, v.figures[i].Title(name))
				figures = append(figures, own)
			}
		}
	}
	if len(figures) == 0 {
		return nil
	}
	t := newTable(len(figures))
	for i := range t.Rows {
		t.Rows[i].StartsSetting = opensOwner[i]
	}
	t.addTextColumn("policy", func(i int) string { return owners[i] })
	t.addTextColumn("site", func(i int) string { return sites[i] })
	for _, name := range []string{
		"tasks_completed", "failed_share", "utilization", "gpu_utilization", "wait_mean_s", "response_mean_s",
		"energy_kwh", "carbon_kg", "energy_cost", "cost",
	} {
		var estimates []*study.Estimate
		for _, own := range figures {
			estimates = append(estimates, own[name])
		}
		if anyKnown(estimates) && !allZero(estimates) {
			metric := r.Plan.Metric(name)
			t.addColumn(metricColumn(metric), metricCells(metric, estimates))
		}
	}
	return t
}

// dataTable has a row for each of the pairs of sites between which most data travelled, and a column for each
// contender. It returns nil if none travelled.
func (v *siteView) dataTable() *table {
	const maxPairs, bytesPerGigabyte = 20, 1e9
	most := map[[2]string]float64{}
	var pairs [][2]string
	for _, from := range v.names {
		for _, to := range v.names {
			pair := [2]string{from, to}
			for _, figures := range v.figures {
				most[pair] = max(most[pair], figures.Flows[pair].Bytes)
			}
			if most[pair] > 0 {
				pairs = append(pairs, pair)
			}
		}
	}
	if pairs == nil {
		return nil
	}
	slices.SortStableFunc(pairs, func(a, b [2]string) int { return cmp.Compare(most[b], most[a]) })
	t := newTable(min(len(pairs), maxPairs))
	if len(pairs) > maxPairs {
		t.Caption = fmt.Sprintf("These are the %d largest of %d flows.", maxPairs, len(pairs))
	}
	t.addTextColumn("from", func(i int) string { return pairs[i][0] })
	t.addTextColumn("to", func(i int) string { return pairs[i][1] })
	metric := study.Metric{Title: "inputs and outputs that travelled this way", Unit: "GB"}
	for i, owner := range v.owners {
		var estimates []*study.Estimate
		for _, pair := range pairs[:len(t.Rows)] {
			estimates = append(estimates, &study.Estimate{Mean: v.figures[i].Flows[pair].Bytes / bytesPerGigabyte})
		}
		t.addColumn(contenderColumn(owner, metric), metricCells(metric, estimates))
	}
	return t
}

// addSiteTables adds the tables of one setting, with as many contenders as a number of rows can hold.
func (p *page) addSiteTables(position int, s *setting, rows int) {
	v := newSiteView(s)
	if len(v.names) < 2 {
		return
	}
	v = newSiteView(s.withFirstContenders(max(1, min(rows/len(v.names), maxContenders))))
	add := sectionAdder(position, s)
	omitted := v.beyondLimitCaption()
	add(&p.AfterCharts, p.siteTable(v), "Each site", joinSentences(
		"A task counts at the site that it was sent to, and the energy is all that the site's machines drew.", omitted))
	if t := v.dataTable(); t != nil {
		add(&p.AfterCharts, t, "Data between sites", joinSentences(averageCaption(v.owners), t.Caption, omitted))
	}
}
