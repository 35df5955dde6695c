package history

import (
	"slices"

	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/study"
)

// These are the names of the curves.
const (
	waitCurve   = "wait"
	cpuCurve    = "requested cpu"
	memoryCurve = "requested memory"
	queueCurve  = "queue"
)

func ofBand(curve, band string) string { return curve + " of " + band }

// Metrics describes the metrics that only a run with a record has.
func Metrics() []study.Metric {
	return study.Define([]study.Metric{
		{Name: "wait_p95_s", Title: "p95 wait", Unit: "s", Better: study.Lower},
		{Name: "requested_cpu_mean", Title: "requested CPU", Unit: study.Share, Shown: study.Tabled},
		{Name: "requested_memory_mean", Title: "requested memory", Unit: study.Share, Shown: study.Tabled},
	}, definitions)
}

// Presentation is empty, because the part amends the cloud's.
func (p *Part) Presentation() study.Presentation { return study.Presentation{} }

// AmendPresentation adds the comparison with the record. In a cell, it also makes waiting the subject of the study.
func (p *Part) AmendPresentation(shown *study.Presentation) {
	shown.Add(study.Presentation{Metrics: Metrics()})
	shown.AgainstRecord = []string{"wait_mean_s", "wait_p95_s"}
	shown.RecordHasOtherPace = p.Tasks.ChangesPaceOfHistory()
	if !p.IsCell {
		shown.Add(study.Presentation{Sections: []study.Section{waitChart(run.WithinRun, "")}})
		return
	}
	shown.AgainstRecord = append(shown.AgainstRecord, "requested_cpu_mean", "requested_memory_mean", "preemptions")
	shown.Headline = "wait_mean_s"
	shown.TradeOff = [2]string{"wait_mean_s", shown.TradeOff[1]}
	shown.Method = "A wait counts for every task that arrives inside the window, " +
		"even if it has not started by the end. " +
		"A policy's preemptions come on top of the recorded ones, whose runs are replayed as they were."
	showOnly(shown, shown.AgainstRecord)
	DefineForCell(shown.Metrics)

	// Responses are known only for the runs that end inside the window, and the utilization is of the limits.
	misleading := []string{"response", "utilization", "queue"}
	shown.Sections = slices.DeleteFunc(shown.Sections, func(s study.Section) bool {
		return slices.Contains(misleading, s.Curve)
	})
	shown.Sections = append(p.cellCharts(), shown.Sections...)
}

// showOnly puts the given metrics first, and leaves most others to the summary files.
func showOnly(shown *study.Presentation, names []string) {
	alsoShown := []string{"energy_kwh", "energy_cost", "carbon_kg", "cost", "tasks_rejected", "tasks_failed"}
	var first, rest []study.Metric
	for _, name := range names {
		metric := shown.Metric(name)
		metric.Shown = study.Tabled
		if metric.Better != "" {
			metric.Shown = study.Charted
		}
		first = append(first, metric)
	}
	for _, metric := range shown.Metrics {
		if !slices.Contains(alsoShown, metric.Name) {
			metric.Shown = ""
		}
		if !slices.Contains(names, metric.Name) {
			rest = append(rest, metric)
		}
	}
	shown.Metrics = append(first, rest...)
	shown.GroupSize = "tasks_measured"
}

func (p *Part) cellCharts() []study.Section {
	const whole = "The whole cell over time"
	charts := []study.Section{
		loadChart(whole, cpuCurve, "CPU", ""),
		loadChart(whole, memoryCurve, "memory", ""),
		queueChart(whole, ""),
		waitChart(whole, ""),
	}
	for _, band := range p.bands() {
		heading := "Priorities " + band.Name
		charts = append(charts,
			loadChart(heading, cpuCurve, "CPU", band.Name),
			queueChart(heading, band.Name),
			waitChart(heading, band.Name))
	}
	return charts
}

// chartOverTime describes a chart of one band, or of all the tasks if the band is empty.
func chartOverTime(heading, curve, title, band string, y study.Axis) study.Section {
	if band != "" {
		curve = ofBand(curve, band)
		title += ", priorities " + band
	}
	return study.Section{Curve: curve, Heading: heading, Title: title, X: run.TimeAxis(), Y: y}
}

func loadChart(heading, curve, resource, band string) study.Section {
	y := study.Axis{Title: "share of the capacity", Unit: study.Share, Loose: true}
	return chartOverTime(heading, curve, "Requested "+resource, band, y)
}

func queueChart(heading, band string) study.Section {
	return chartOverTime(heading, queueCurve, "Tasks waiting", band, study.Axis{Title: "tasks waiting"})
}

func waitChart(heading, band string) study.Section {
	y := study.Axis{Title: "mean wait", Unit: "s"}
	return chartOverTime(heading, waitCurve, "Mean wait by time of arrival", band, y)
}
