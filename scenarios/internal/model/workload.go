package model

import (
	"errors"
	"sync"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/workloads"
)

func (m *Model) prepareSources(replications int, inputs *Inputs) error {
	w := &m.spec.Workload
	if w.Load > 10 {
		inputs.Warn("workload.load = %v is %v%%; 0.7 is 70%%", w.Load, 100*w.Load)
	}
	if !w.Given() {
		return nil
	} else if !w.Several() {
		if len(w.Sources) > 0 {
			inputs.Warn("workload.trace takes the place of workload.sources")
		}
		m.sources = []*source{{Source: w.Source, name: soleSource}}
		return m.prepareSource(m.sources[0], replications, inputs)
	}
	for _, name := range document.Keys(w.Sources) {
		s := &source{Source: w.Sources[name], name: name}
		m.sources = append(m.sources, s)
		if err := m.prepareSource(s, replications, inputs); err != nil {
			return document.At("sources."+name, err)
		}
	}
	if w.Load > 0 && !spreadsOut(m.merged(Run{}, m.platform(Run{}))) {
		return document.At("load", errAtOnce)
	}
	return nil
}

func (m *Model) prepareSource(s *source, replications int, inputs *Inputs) error {
	first := sync.OnceValue(func() *site { return m.platform(Run{Seed: m.Seed()}) })
	err := s.prepare(replications, inputs, func() workloads.Resources {
		if inputs.full.Cores == 0 {
			inputs.full = first().largest
		}
		return inputs.full
	})
	if err == nil {
		err = m.checkWorkflows(s, inputs)
	}
	if s.trace == nil || s.Window.Tasks == 0 {
		replications = 1
	}
	for replication := 0; err == nil && s.Load > 0 && replication < replications; replication++ {
		if !spreadsOut(s.windowed(Run{Replication: replication}, first())) {
			err = document.At("load", errAtOnce)
		}
	}
	return err
}

var errAtOnce = errors.New("all the tasks arrive at once or have no work, so there is no pace to scale; remove load, or take more tasks")

// spreadsOut reports whether a workload has an offered load. It reads no further than it must.
func spreadsOut(w workloads.Workload) bool {
	var d workloads.Demand
	for t := range w.All {
		if d.Add(t); d.Last > d.First && d.Work > 0 {
			return true
		}
	}
	return false
}

func (m *Model) workload(run Run, on *site) workloads.Workload {
	w := m.merged(run, on)
	if run.opening {
		return w.Opening()
	}
	if all := &m.spec.Workload; all.Several() {
		w = m.warmed(paced(w, all.Pace, on), all.Warmup)
	}
	if m.expectedTasks() >= endless && m.spec.Until > 0 {
		w = w.While(func(t *workloads.Task) bool { return t.Arrival <= m.spec.Until })
	}
	return w
}

func (m *Model) merged(run Run, on *site) workloads.Workload {
	var parts []workloads.Workload
	for _, s := range m.sources {
		w := s.prioritized(s.windowed(run, on), run.Seed)
		if s.Rescale != nil {
			w = w.Rescale(s.Rescale.Rescaling())
		}
		if !run.opening {
			w = m.warmed(delayed(paced(w, s.Pace, on), s.Start), s.Warmup)
		}
		parts = append(parts, w)
	}
	return workloads.Merge(parts...)
}

// expectedTasks is at least the number of tasks in a run, and is endless or more if only the run's end limits it.
func (m *Model) expectedTasks() (n int64) {
	for _, s := range m.sources {
		n += int64(s.size())
	}
	return n
}

func paced(w workloads.Workload, pace spec.Pace, on *site) workloads.Workload {
	if pace.AtOnce {
		return w.Map(func(t *workloads.Task) { t.Arrival = 0 })
	}
	if pace.Speedup > 0 {
		w = w.Speedup(pace.Speedup)
	}
	if pace.Load > 0 {
		if load, ok := w.Demand().Load(on.MIPS()); ok && load > 0 {
			w = w.Speedup(pace.Load / load)
		}
	}
	if pace.Tide != nil {
		w = w.Tide(pace.Tide.Period, pace.Tide.Ratio)
	}
	return w
}

func delayed(w workloads.Workload, by engine.Time) workloads.Workload {
	if by == 0 {
		return w
	}
	return w.Shift(by)
}

// warmed leaves the first share of the tasks that arrive during the run out of the metrics.
func (m *Model) warmed(w workloads.Workload, share float64) workloads.Workload {
	if share == 0 {
		return w
	}
	arriving := w
	if until := m.spec.Until; until > 0 {
		arriving = w.Between(0, until+engine.Nanosecond)
	}
	return w.Warmup(int(share*float64(arriving.Demand().Tasks) + 1e-9))
}
