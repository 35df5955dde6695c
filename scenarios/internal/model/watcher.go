package model

import (
	"cmp"
	"strconv"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

// A watcher hears how each task of a run ends.
type watcher struct {
	model    *Model
	progress func(float64)
	ended    int

	all    tally
	groups map[string]*tally
	gantt  *gantt
	file   taskFile
	paths  criticalPaths
}

func (m *Model) newWatcher(run Run, on *site, env study.Env) *watcher {
	w := &watcher{model: m, progress: env.Progress, file: m.newTaskFile(env.Folder)}
	if m.spec.Output.GroupBy != "" {
		w.groups = map[string]*tally{}
	}
	if run.Replication == 0 {
		w.gantt = m.newGantt(on)
	}
	return w
}

func (w *watcher) observe(o *cluster.Outcome) {
	w.all.add(o)
	if w.groups != nil {
		name := w.model.groupOf(o.Task)
		if w.groups[name] == nil {
			w.groups[name] = new(tally)
		}
		w.groups[name].add(o)
	}
	critical := o.Task.Linked && w.paths.ends(o)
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
