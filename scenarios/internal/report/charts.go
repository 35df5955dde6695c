package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// These limits keep the charts legible and the page small.
const (
	// maxChartBytes limits the JSON of the charts that the page shows at first, at all the settings together.
	// maxOptionalBytes limits that of the charts which the reader has to ask for.
	maxChartBytes    = 2_500_000
	maxOptionalBytes = 1_500_000

	maxChartedSettings = 100
	maxContenders      = 40 // This limits each chart, and each table of ablations or groups.
)

// A chartSet has the charts of the first settings, for as many settings as a page of modest size can hold.
type chartSet struct {
	// All has the charts that the page shows at first. They are also those that are exported.
	All []*chart `json:"-"`
	// InPage begins with All, and goes on with the charts of other metrics and of other stretches of the schedules.
	InPage []*chart `json:"charts"`
	Usual  int      `json:"usual"` // the length of All
	// BySetting has the charts of each setting, as indexes into InPage. Settings share charts, such as a sweep's.
	BySetting [][]int `json:"chartsBySetting"`

	// metrics lists those that the reader can pick, with the headline first.
	metrics []study.Metric
	// These say what did not fit into the page.
	metricsLeftOut   int
	stretchesLeftOut bool

	bytes       int
	indexByJSON map[string]int
	indexes     map[*chart]int
}

// charts makes the charts of the report.
func (r *Report) charts() *chartSet {
	set := &chartSet{indexByJSON: map[string]int{}, indexes: map[*chart]int{}}
	maker := &chartMaker{Report: r, sweeps: map[sweepChartKey]*chart{}}
	if len(r.settings) > 1 {
		maker.ranksOverSweep = r.headlineRankChart(r.settings, "")
	}
	var settings []*setting
	var otherStretches [][]*chart
	for i, s := range firstN(r.settings, maxChartedSettings) {
		s = s.withFirstContenders(maxContenders)
		charts, stretches := maker.usualCharts(s)
		chartsBefore := len(set.InPage)
		indexes := set.add(charts)
		// The first setting is always shown, however large its charts are.
		if set.bytes > maxChartBytes && i > 0 {
			set.cutBackTo(chartsBefore)
			break
		}
		for _, c := range set.InPage[chartsBefore:] {
			if len(r.settings) > 1 {
				c.fileName += fmt.Sprint("-", i+1)
			}
		}
		set.BySetting = append(set.BySetting, indexes)
		settings = append(settings, s)
		otherStretches = append(otherStretches, stretches)
	}
	set.All = slices.Clone(set.InPage)
	set.Usual = len(set.All)

	set.bytes = 0
	set.metrics = []study.Metric{r.headline}
	for _, metric := range r.optionalMetrics() {
		fits := set.addIfRoom(func(i int) []*chart { return maker.metricCharts(settings[i], metric) })
		if fits || metric.Shown == study.Charted {
			set.metrics = append(set.metrics, metric)
		} else {
			set.metricsLeftOut++
		}
	}
	set.bytes = 0
	set.stretchesLeftOut = !set.addIfRoom(func(i int) []*chart { return otherStretches[i] })
	return set
}

// add gives the index of each chart. A chart that equals an earlier one gets the index of that one.
func (set *chartSet) add(charts []*chart) []int {
	indexes := []int{}
	for _, c := range charts {
		index, known := set.indexes[c]
		if !known {
			data, _ := json.Marshal(c)
			if index, known = set.indexByJSON[string(data)]; !known {
				index = len(set.InPage)
				set.InPage = append(set.InPage, c)
				set.indexByJSON[string(data)] = index
				set.bytes += len(data)
			}
			set.indexes[c] = index
		}
		indexes = append(indexes, index)
	}
	return indexes
}

// cutBackTo forgets all but the first so many charts.
func (set *chartSet) cutBackTo(count int) {
	set.InPage = set.InPage[:count]
	maps.DeleteFunc(set.indexByJSON, func(_ string, index int) bool { return index >= count })
	maps.DeleteFunc(set.indexes, func(_ *chart, index int) bool { return index >= count })
}

// addIfRoom adds optional charts to every setting or, if they do not all fit, to none.
func (set *chartSet) addIfRoom(chartsAt func(setting int) []*chart) (added bool) {
	chartsBefore := len(set.InPage)
	indexes := make([][]int, len(set.BySetting))
	for i := range indexes {
		if set.bytes <= maxOptionalBytes {
			indexes[i] = set.add(chartsAt(i))
		}
	}
	if set.bytes > maxOptionalBytes {
		set.cutBackTo(chartsBefore)
		return false
	}
	for i := range indexes {
		isNew := func(index int) bool { return !slices.Contains(set.BySetting[i], index) }
		set.BySetting[i] = append(set.BySetting[i], filter(indexes[i], isNew)...)
	}
	return true
}

// A chartMaker makes the charts of a report. It makes the chart of a sweep once for all the settings along it.
type chartMaker struct {
	*Report
	sweeps         map[sweepChartKey]*chart
	ranksOverSweep *chart // This is nil if the study has no such chart.
}

// usualCharts makes the charts of one setting in the order in which they are shown, and those of the stretches of its
// schedules that the page does not open on.
func (m *chartMaker) usualCharts(s *setting) (charts, otherStretches []*chart) {
	charts = append(m.metricCharts(s, m.headline), m.searchCharts(s)...)
	// Ranks among only some of the contenders would differ from those in the summary.
	if len(s.beyondLimit) == 0 {
		charts = append(charts, m.headlineRankChart([]*setting{s}, s.name))
	}
	charts = append(charts, m.ranksOverSweep)
	for _, split := range m.Plan.Splits {
		charts = append(charts, m.splitChart(s, split))
	}
	charts = append(charts, m.siteCharts(s)...)
	charts = append(charts, m.tenantCharts(s)...)
	for _, metric := range m.otherChartedMetrics() {
		charts = append(charts, m.sweepCharts(s, metric)...)
	}
	for _, metric := range m.otherChartedMetrics() {
		charts = append(charts, meansChart(s, metric))
	}
	charts = append(charts, m.paretoChart(s), m.trainingTimeChart(s))
	for _, section := range m.Plan.Sections {
		charts = append(charts, sectionCharts(s, section)...)
	}
	if byStretch := ganttCharts(s); byStretch != nil {
		charts = append(charts, byStretch[0]...)
		otherStretches = slices.Concat(byStretch[1:]...)
	}
	return withoutNil(charts), otherStretches
}

// metricCharts makes the charts that the page shows when the reader picks a metric.
func (m *chartMaker) metricCharts(s *setting, metric study.Metric) []*chart {
	return withoutNil(append(m.sweepCharts(s, metric), meansChart(s, metric), m.differencesChart(s, metric)))
}

// withoutNil leaves out the charts that would have nothing to show.
func withoutNil(charts []*chart) []*chart {
	return slices.DeleteFunc(charts, func(c *chart) bool { return c == nil })
}

// otherChartedMetrics lists the metrics that always get charts, apart from the headline.
func (r *Report) otherChartedMetrics() []study.Metric {
	return filter(r.Plan.Metrics, func(metric study.Metric) bool {
		return metric.Shown == study.Charted && metric.Name != r.headline.Name && r.hasMeasured(metric)
	})
}

// optionalMetrics lists the metrics that get further charts when the reader picks them. Those of the tables are first.
func (r *Report) optionalMetrics() []study.Metric {
	metrics := filter(r.Plan.Metrics, func(metric study.Metric) bool {
		return metric.Name != r.headline.Name && r.hasMeasured(metric)
	})
	isShown := func(metric study.Metric) bool { return metric.Shown != "" }
	isHidden := func(metric study.Metric) bool { return metric.Shown == "" }
	return append(filter(metrics, isShown), filter(metrics, isHidden)...)
}

func (r *Report) hasMeasured(metric study.Metric) bool {
	return r.anyResult(func(result *study.Result) bool { return result.Metrics[metric.Name] != nil })
}
