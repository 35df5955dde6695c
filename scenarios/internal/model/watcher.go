package model

import (
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/study"
)

// A watcher hears how each task of a run ends.
type watcher struct {
	model *Model
	env   study.Env
	times times
	file  *taskFile
	ended int
}

func newWatcher(m *Model, env study.Env) *watcher {
	w := &watcher{model: m, env: env}
	if m.spec.Output.Tasks == "csv" {
		w.file = m.newTaskFile(env)
	}
	return w
}

func (w *watcher) observe(o *cluster.Outcome) {
	if o.State == cluster.Completed && !o.Task.Unmeasured {
		w.times.add(o)
	}
	if w.file != nil {
		w.file.write(o)
	}
	if w.ended++; w.ended%4096 == 0 {
		done := float64(w.ended) / float64(w.model.expectedTasks())
		if until := w.model.spec.Until; until > 0 {
			done = max(done, float64(o.Finish)/float64(until))
		}
		w.env.Progress(done)
	}
}

func (w *watcher) close() error {
	if w.file == nil {
		return nil
	}
	file := w.file
	w.file = nil
	return file.Close()
}
