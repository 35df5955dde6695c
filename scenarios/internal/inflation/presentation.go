package inflation

import (
	"maps"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/cloud"
	"github.com/virga/virga/scenarios/internal/study"
)

const (
	allocationCurve    = "allocation"
	closeUpCurve       = "allocation near full load"
	closeUpFromPercent = 80
)

// Metrics describes the metrics that only an inflation experiment has.
func Metrics() []study.Metric {
	return []study.Metric{
		{
			Name: "gpu_allocated_at_full_load_share", Title: "GPUs allocated at full load", Unit: study.Share,
			Better: study.Higher, Shown: study.Charted,
			Definition: "This is the share of all the GPUs that was allocated when the offers so far had asked for " +
				"all of them, averaged over the offers after which the arrived load rounds to 100%.",
		}, {
			Name: "first_rejection_load", Title: "load at first rejection", Unit: study.Share,
			Better: study.Higher, Shown: study.Charted,
			Definition: "This is the share of all the GPUs that the offers had asked for when one first found no " +
				"room, though an empty host could have held it.",
		}, {
			Name: "cpu_allocated_share", Title: "CPU allocated at the end", Unit: study.Share, Shown: study.Tabled,
			Definition: "This is the share of all the cores that the accepted tasks hold.",
		}, {
			Name: "memory_allocated_share", Title: "memory allocated at the end", Unit: study.Share,
			Definition: "This is the share of all the memory that the accepted tasks hold.",
		}, {
			Name: "tasks_offered", Title: "tasks offered", Additive: true,
			Definition: "This is the number of tasks that were offered, including the copies that inflation added.",
		},
	}
}

// Presentation is empty, because the part amends the cloud's.
func (p *Part) Presentation() study.Presentation { return study.Presentation{} }

// AmendPresentation shows only how the GPUs were packed, since no time passes.
func (p *Part) AmendPresentation(shown *study.Presentation) {
	const headline = "gpu_allocated_share"
	places := map[string]study.Shown{
		headline: study.Charted, "gpu_fragmented_share": study.Charted, "tasks_rejected": study.Tabled,
	}
	for i := range shown.Metrics {
		if metric := &shown.Metrics[i]; isOfCloud(metric.Name) {
			metric.Shown = places[metric.Name]
		}
	}
	after := 1 + slices.IndexFunc(shown.Metrics, func(m study.Metric) bool { return m.Name == headline })
	shown.Metrics = slices.Insert(shown.Metrics, after, Metrics()...)
	shown.Headline = headline
	shown.Caveat = "Some tasks would fit no host even if it were empty"
	shown.Ablated = []string{headline}
	shown.Sections = append([]study.Section{
		againstLoad(allocationCurve, "Allocation against arrived load", false),
		againstLoad(closeUpCurve, "Allocation near full load", true),
	}, shown.Sections...)
}

func isOfCloud(metric string) bool {
	return slices.ContainsFunc(cloud.Metrics(), func(m study.Metric) bool { return m.Name == metric })
}

func againstLoad(curve, title string, isCloseUp bool) study.Section {
	return study.Section{
		Curve: curve, Heading: "Packing", Title: title, Pooled: true,
		X: study.Axis{Title: "arrived load", Unit: study.Share, Loose: isCloseUp},
		Y: study.Axis{Title: "GPUs allocated", Unit: study.Share, Loose: isCloseUp},
	}
}

// keepOnlyPacking removes the cloud's figures that are about time, and the notes of what every policy must do here.
func keepOnlyPacking(record *study.Record) {
	maps.DeleteFunc(record.Metrics, func(name string, _ float64) bool {
		isOfPacking := name == "gpu_allocated_share" || strings.HasPrefix(name, "gpu_fragmented_")
		return isOfCloud(name) && !isOfPacking && !strings.HasPrefix(name, "tasks_")
	})
	delete(record.Notes, cloud.NoRoomNote)
	delete(record.Notes, cloud.StillRunningNote)
	record.Gantt = nil
}
