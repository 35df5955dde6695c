package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// A source is a trace, a preset, or else distributions.
type source struct {
	spec.Source
	name   string
	trace  *trace.Trace
	preset *workloads.Preset

	first, end int // the tasks that it takes; end is endless for a generator that stops with the run
}

const (
	endless       = math.MaxInt32
	soleSource    = "workload"
	referenceMIPS = 1000
)

// TraceOptions says how a source's trace is to be read.
func TraceOptions(s *spec.Source) trace.Options {
	return trace.Options{Format: trace.Format(s.Format), StandingLoad: s.StandingLoad, UseMemory: s.UseMemory}
}

func (m *Model) prepareSources(inputs *Inputs) error {
	w := &m.spec.Workload
	if !w.Several() {
		if len(w.Sources) > 0 {
			inputs.Warn("workload.trace takes the place of workload.sources")
		}
		m.sources = []*source{{Source: w.Source, name: soleSource}}
		return m.sources[0].prepare(inputs)
	}
	for _, name := range document.Keys(w.Sources) {
		s := &source{Source: w.Sources[name], name: name}
		if err := s.prepare(inputs); err != nil {
			return document.At("sources."+name, err)
		}
		m.sources = append(m.sources, s)
	}
	if w.Load > 0 && !spreadsOut(m.merged(1, m.platform(1))) {
		return document.At("load", errAtOnce)
	}
	return nil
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

func (s *source) prepare(inputs *Inputs) (err error) {
	switch {
	case s.Trace != nil:
		if s.trace, err = inputs.Tasks(s.Trace, TraceOptions(&s.Source)); err != nil {
			return document.At("trace", err)
		}
		err = document.At("window", s.findWindow())
	case s.Preset != "":
		s.preset, err = workloads.LoadPreset(s.Preset)
		fallthrough
	default:
		s.end = cmp.Or(s.Count, endless)
		if err == nil && s.Window.From > 0 && !s.windowed(1, workloads.Scale{MIPS: 1})().Next(new(workloads.Task)) {
			err = document.Errorf("window", "no task arrives in it; raise the count, or open it earlier")
		}
	}
	if err == nil && s.Load > 0 && !spreadsOut(s.windowed(1, workloads.Scale{MIPS: 1})) {
		err = document.At("load", errAtOnce)
	}
	return err
}

func (s *source) findWindow() error {
	t, w := s.trace, s.Window
	s.first, s.end = t.Before(w.From), t.Before(cmp.Or(w.To, engine.Horizon))
	switch {
	case s.first == s.end:
		return fmt.Errorf("no task arrives in it; the trace's arrivals span %s s", study.Figure(t.Facts["last_arrival_s"]-t.Facts["first_arrival_s"]))
	case w.Tasks > s.end-s.first:
		return fmt.Errorf("asks for %d tasks, but the trace has only %d; lower it", w.Tasks, s.end-s.first)
	case w.Tasks > 0:
		s.end = s.first + w.Tasks
	}
	return nil
}

func (m *Model) workload(seed uint64, on *site) workloads.Workload {
	w := m.merged(seed, on)
	if m.spec.Workload.Several() {
		w = paced(w, m.spec.Workload.Pace, on)
	}
	if m.expectedTasks() >= endless {
		w = w.While(func(t *workloads.Task) bool { return t.Arrival <= m.spec.Until })
	}
	return w
}

func (m *Model) merged(seed uint64, on *site) workloads.Workload {
	var parts []workloads.Workload
	for _, s := range m.sources {
		w := s.windowed(seed, s.scale(on))
		if s.Rescale != nil {
			w = w.Rescale(s.Rescale.Rescaling())
		}
		parts = append(parts, paced(w, s.Pace, on))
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

func (s *source) size() int { return min(s.end-s.first, cmp.Or(s.Window.Tasks, endless)) }

// relative reports whether the tasks' sizes are shares of a full machine.
func (s *source) relative() bool {
	if s.trace != nil {
		return s.trace.Relative()
	}
	return s.Preset == "borg-like"
}

func (s *source) scale(on *site) workloads.Scale {
	scale := workloads.Scale{MIPS: cmp.Or(s.ReferenceMIPS, referenceMIPS), Full: on.largest}
	if full := s.FullMachine; full != nil && full.Cores > 0 {
		scale.Full.Cores = workloads.CoresOf(float64(full.Cores))
	}
	if full := s.FullMachine; full != nil && full.Memory > 0 {
		scale.Full.Memory = workloads.Bytes(full.Memory)
	}
	return scale
}

func (s *source) windowed(seed uint64, scale workloads.Scale) workloads.Workload {
	if s.trace != nil {
		return s.trace.Workload(scale, s.first, s.end)
	}
	w, window := s.generated(seed, scale), s.Window
	if window.From > 0 || window.To > 0 {
		w = w.Between(window.From, cmp.Or(window.To, engine.Horizon)).Shift(-window.From)
	}
	if window.Tasks > 0 {
		w = w.First(window.Tasks)
	}
	return w
}

func (s *source) generated(seed uint64, scale workloads.Scale) workloads.Workload {
	stream := "workload/" + s.name
	if s.preset != nil {
		return s.preset.Workload(s.end, scale, seed, stream)
	}
	g := workloads.Generator{
		Count: s.end, Length: s.Length.Distribution, Interarrival: s.Interarrival.Distribution,
		Cores: s.Cores.Distribution, Memory: s.Memory.Distribution, Overestimate: s.Overestimate.Distribution,
	}
	if runtime := s.Runtime.Distribution; runtime != nil {
		g.Length = func(r *rand.Rand, i int) float64 { return runtime(r, i) * scale.MIPS }
	}
	if g.Interarrival == nil && s.Load > 0 {
		g.Interarrival = workloads.Exponential(1)
	}
	return g.Workload(seed, stream)
}

func paced(w workloads.Workload, pace spec.Pace, on *site) workloads.Workload {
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

func (s *source) taskName(id int32) string {
	if s.trace != nil {
		return s.trace.TaskName(id)
	}
	return strconv.Itoa(int(id))
}

func (s *source) describe(on *site) string {
	kind := "synthetic task"
	switch {
	case s.trace != nil:
		kind = string(s.trace.Format) + " task"
	case s.preset != nil:
		kind = "synthetic " + s.Preset + " task"
	}
	text := study.Count(s.size(), kind)
	if s.size() == endless {
		text = kind + "s until the end of the run"
	} else if s.trace == nil && (s.Window.From > 0 || s.Window.To > 0) {
		text = "a window of at most " + text
	}
	if s.name != soleSource {
		text += " from " + s.name
	}
	if full := s.scale(on).Full; s.relative() {
		text += fmt.Sprintf(", sized for a full machine with cores = %v and memory = %v", full.Cores, full.Memory)
	}
	return text
}
