package cell

import (
	"cmp"
	"slices"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/cloud"
	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

// A Packing is the part that packs a cell's standing load from scratch, as Borg's cell compaction does
// (Verma et al., EuroSys 2015, section 5.1). The placement policy places the runs one by one at time 0,
// from the highest priority down. A run that finds no room stays pending, and ends as rejected.
type Packing struct {
	// Generated is true if there is no trace. All the generated tasks are then the standing load.
	Generated bool
}

// Metrics describes the metrics that only a packed cell has.
func Metrics() []study.Metric {
	return []study.Metric{{
		Name: "pending_share", Title: "tasks left pending", Unit: study.Share, Better: study.Lower,
		Shown: study.Charted,
		Definition: "This is the number of tasks for which the cell had no room when it was packed from scratch, " +
			"as a share of its standing load.",
	}}
}

// Slots is empty, because the cloud has the decisions.
func (p Packing) Slots() []policies.Slot { return nil }

// Random is true for a recorded cell, whose machines are drawn.
func (p Packing) Random() bool { return !p.Generated }

// Describe says how the standing load is placed.
func (p Packing) Describe(draws.Instance) []string {
	if p.Generated {
		return []string{"all the tasks are a cell's standing load, which is packed at the start"}
	}
	return []string{"the machines are drawn at random from the cell's, and the standing load is packed from scratch"}
}

// Presentation is empty, because the part amends the others'.
func (p Packing) Presentation() study.Presentation { return study.Presentation{} }

// AmendPresentation adds the pending share. Without a trace no task waits, so that share is all that can be compared.
func (p Packing) AmendPresentation(shown *study.Presentation) {
	if p.Generated {
		for i := range shown.Metrics {
			shown.Metrics[i].Shown = ""
		}
		shown.Headline = Metrics()[0].Name
		shown.Sections = nil
	}
	shown.Metrics = append(Metrics(), shown.Metrics...)
}

// Start puts the standing load in the order in which it is packed.
func (p Packing) Start(r *run.Run) (run.Finish, error) {
	r.Done() // The cloud decides when the run ends.
	standing := 0
	r.Cloud.Amend(func(config *cluster.Config) { config.Tasks, standing = p.inPackingOrder(config.Tasks) })
	return func(record *study.Record) error {
		if standing > 0 {
			record.Metrics["pending_share"] = record.Metrics["tasks_rejected"] / float64(standing)
		}
		// The metric says what the first note would, and no policy can end the standing load.
		delete(record.Notes, cloud.NoRoomNote)
		delete(record.Notes, cloud.StillRunningNote)
		return nil
	}, nil
}

// inPackingOrder gives the same tasks, with the standing load first and in falling order of priority.
func (p Packing) inPackingOrder(tasks workloads.Source) (ordered workloads.Source, standingCount int) {
	var standing, others []workloads.Task
	for task := (workloads.Task{}); tasks.Next(&task); task = (workloads.Task{}) {
		if p.Generated {
			task.Arrival = 0
			task.Standing = true
			task.Unmeasured = true
		}
		if task.Standing {
			standing = append(standing, task)
		} else {
			others = append(others, task)
		}
		if task.Arrival > 0 {
			break
		}
	}
	slices.SortStableFunc(standing, func(a, b workloads.Task) int { return cmp.Compare(b.Priority, a.Priority) })
	held := append(standing, others...)
	sourceHasMore := len(held) > 0 && held[len(held)-1].Arrival > 0
	return workloads.SourceFunc(func(task *workloads.Task) bool {
		if len(held) == 0 {
			return sourceHasMore && tasks.Next(task)
		}
		*task = held[0]
		held = held[1:]
		return true
	}), len(standing)
}
