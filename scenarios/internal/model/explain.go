package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

// An Explanation is one task's story. Times are in seconds.
type Explanation struct {
	Task     string   `json:"task"`
	Source   string   `json:"source"`
	Cores    float64  `json:"cores"`
	State    string   `json:"state"`
	Reason   string   `json:"reason,omitempty"`
	Arrival  float64  `json:"arrival_s"`
	Start    *float64 `json:"start_s"`
	Finish   *float64 `json:"finish_s"`
	Alone    float64  `json:"alone_s"` // how long it would have run with its machines to itself
	Machines string   `json:"machine"`

	Waited  float64            `json:"wait_s"`
	ByCause map[string]float64 `json:"wait_by_cause_s"`
	Waits   []Wait             `json:"waits"`

	// Metrics are those of the tasks in this simulation, to be held against the stored run's.
	Metrics map[string]float64 `json:"-"`
}

// A Wait is a stretch of time for which one cause held.
type Wait struct {
	From   float64 `json:"from_s"`
	To     float64 `json:"to_s"`
	Cause  string  `json:"cause"`
	Detail string  `json:"detail"`
}

func describeWait(w cluster.Wait) Wait {
	words := map[cluster.Cause][3]string{
		cluster.NoCapacity:     {"no_capacity", "no machine had room for it", "it was in a machine's queue, and no machine had room for it"},
		cluster.HeldByPolicy:   {"held_by_policy", "a machine had room, but the scheduler did not start it", "a machine had room, but the scheduler had queued it behind other work"},
		cluster.MachineWaking:  {"machine_waking", "a machine that it could use was booting, or yet to start", "its machine was booting, or its host waking"},
		cluster.Dependency:     {"dependency", "a task that it depends on had not completed", "a task that it depends on had not completed"},
		cluster.DataInTransit:  {"data_in_transit", "its machine had room, but its data was on the way", "its machine had room, but its data was on the way"},
		cluster.ImageInTransit: {"image_in_transit", "a VM that it could use was waiting for its image", "its VM was waiting for its image"},
		cluster.HostDown:       {"host_down", "the only machines that could hold it were down", "its machine was down"},
		cluster.MachinePaused:  {"machine_paused", "the only machines that could hold it were paused", "its machine was paused"},
	}[w.Cause]
	if w.Queued {
		words[1] = words[2]
	}
	return Wait{w.From.Seconds(), w.To.Seconds(), words[0], words[1]}
}

// Explain simulates a run again, and follows one task. The source may be empty unless several have a task of that name.
func (m *Model) Explain(ctx context.Context, run Run, models map[string]string, sourceName, task string) (x *Explanation, err error) {
	err = m.hosting(ctx, run, zerolog.Nop(), func(ctx context.Context, run Run) error {
		x, err = m.explain(ctx, run, models, sourceName, task)
		return err
	})
	return x, err
}

func (m *Model) explain(ctx context.Context, run Run, models map[string]string, sourceName, task string) (*Explanation, error) {
	if m.spec.Market != nil && !m.schedules {
		return nil, errors.New(`this study schedules no tasks; for a market, output.bidders = "csv" says how each bidder fared`)
	} else if !m.schedules {
		return nil, errors.New("this study schedules no tasks, so it has none to explain")
	}
	scheduler, err := run.build(policies.SchedulerSlot, models)
	if err != nil {
		return nil, err
	}
	site := m.platform(run)
	wanted, err := m.findTask(m.workload(run, site), sourceName, task)
	if err != nil {
		return nil, err
	}
	chosen := func(t *workloads.Task) bool { return t.ID == wanted.ID && t.Source == wanted.Source }
	x := &Explanation{Task: task, Source: m.sources[wanted.Source].name, Cores: wanted.Need.Cores.Float(), ByCause: map[string]float64{}, Waits: []Wait{}}
	var all tally
	observe := func(o *cluster.Outcome) {
		if all.add(o); chosen(o.Task) {
			x.describe(o)
		}
	}
	_, result, err := m.runTasks(ctx, run, study.Env{Models: models}, site, cluster.Config{Scheduler: scheduler.(cluster.Scheduler), Workflows: m.finder(run, site), Explain: chosen, Observe: observe})
	err = site.finish(ctx, new(newRecord()), err)
	var waited engine.Time
	for _, w := range result.Waits {
		wait := describeWait(w)
		waited += w.To - w.From
		x.Waits, x.Waited = append(x.Waits, wait), waited.Seconds()
		x.ByCause[wait.Cause] += (w.To - w.From).Seconds()
	}
	x.Metrics = all.metrics()
	return x, err
}

func (x *Explanation) describe(o *cluster.Outcome) {
	x.State, x.Reason, x.Arrival, x.Alone, x.Machines = o.State.String(), o.Reason, o.Task.Arrival.Seconds(), o.Alone.Seconds(), machineList(o.Shares)
	if len(o.Shares) > 0 {
		x.Start = new(o.Start.Seconds())
	}
	if o.State == cluster.Completed {
		x.Finish = new(o.Finish.Seconds())
	}
}

func (m *Model) findTask(w workloads.Workload, sourceName, name string) (found workloads.Task, err error) {
	var names, holders []string
	for _, s := range m.sources {
		names = append(names, s.name)
	}
	only := -1
	if sourceName != "" {
		if only, err = document.Choose("source", sourceName, names); err != nil {
			return found, err
		}
	}
	var first, last string
	for t := range w.All {
		source := m.sources[t.Source]
		if last = source.taskName(t.ID); first == "" {
			first = last
		}
		if last == name && (only < 0 || only == int(t.Source)) && !slices.Contains(holders, source.name) {
			found, holders = *t, append(holders, source.name)
		}
	}
	switch len(holders) {
	case 0:
		return found, fmt.Errorf("this run has no task %q; its first is %q and its last %q", name, first, last)
	case 1:
		return found, nil
	}
	return found, fmt.Errorf("task %q is in the sources %s; choose one with --source", name, strings.Join(holders, " and "))
}
