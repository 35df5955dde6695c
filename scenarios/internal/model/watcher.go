package model

import (
	"cmp"
	"strconv"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

// A watcher hears how each task of a run ends.
type watcher struct {
	model     *Model
	progress  func(float64)
	ended     int
	deadlines func(*workloads.Task) engine.Time

	all    tally
	groups map[string]*tally
	gantt  *gantt
	file   taskFile
	paths  criticalPaths
}

func (m *Model) newWatcher(run Run, on *site, env study.Env) *watcher {
	w := &watcher{model: m, progress: env.Progress, file: m.newTaskFile(env.Folder), deadlines: m.deadlines(run.Seed)}
	if m.spec.Output.GroupBy != "" {
		w.groups = map[string]*tally{}
	}
	if run.Replication == 0 && m.spec.Market == nil { // a market's VMs have no rows of their own
		w.gantt = m.newGantt(on)
	}
	return w
}

func (w *watcher) observe(o *cluster.Outcome) {
	w.count(&w.all, o)
	if w.groups != nil {
		name := w.model.groupOf(o.Task)
		if w.groups[name] == nil {
			w.groups[name] = new(tally)
		}
		w.count(w.groups[name], o)
	}
	critical := o.Task.Linked && w.model.spec.Market == nil && w.paths.ends(o)
	if w.gantt != nil && o.Start < w.gantt.to {
		w.gantt.add(o, critical)
	}
	if w.file != nil {
		w.file.write(o)
	}
	if w.ended++; w.ended%4096 == 0 {
		done := float64(w.ended) / float64(w.model.expectedTasks())
		if until := w.model.spec.Until; until > 0 {
			done = max(done, float64(o.Finish)/float64(until))
		}
		w.progress(done)
	}
}

func (w *watcher) count(in *tally, o *cluster.Outcome) {
	if in.add(o); w.deadlines != nil {
		in.addDeadline(o, w.deadlines(o.Task), w.model.spec.Until)
	}
}

// interrupted draws an attempt that was cut short as if it had completed then.
func (w *watcher) interrupted(o *cluster.Outcome) {
	if attempt := *o; w.gantt != nil && o.Start < w.gantt.to {
		attempt.State = cluster.Completed
		w.gantt.add(&attempt, false)
	}
}

func (m *Model) groupOf(t *workloads.Task) string {
	switch s := m.sources[t.Source]; {
	case m.spec.Output.GroupBy == "priority":
		return strconv.Itoa(int(t.Priority))
	case m.spec.Output.GroupBy == "source" || s.trace == nil:
		return s.name
	case len(m.sources) > 1:
		return s.name + "/" + cmp.Or(s.trace.UserName(t.User), "unknown")
	default:
		return cmp.Or(s.trace.UserName(t.User), "unknown")
	}
}

func (w *watcher) groupMetrics(metered bool) map[string]map[string]float64 {
	groups := map[string]map[string]float64{}
	for name, group := range w.groups {
		metrics := group.metrics()
		if metered {
			metrics["energy_kwh"] = group.joules / joulesPerKWh
		}
		groups[study.ValidText(name)] = metrics
	}
	return groups
}

func (w *watcher) close() error {
	if w.file == nil {
		return nil
	}
	return w.file.close()
}
