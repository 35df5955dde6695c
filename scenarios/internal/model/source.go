package model

import (
	"cmp"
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
	full   workloads.Resources // if its tasks' sizes are shares of a full machine

	first, end int // the tasks that it draws on; end is endless for a generator that stops with the run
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

func (s *source) prepare(replications int, inputs *Inputs, largest func() workloads.Resources) (err error) {
	windows := 1
	if s.Trace == nil {
		err = s.prepareGenerator()
	} else if err = s.prepareTrace(replications, inputs); s.Window.Tasks > 0 {
		windows = replications
	}
	if err != nil {
		return err
	}
	if s.trace != nil && s.trace.Relative() || s.trace == nil && s.Preset == "borg-like" {
		s.full = largest()
		if given := s.FullMachine; given != nil && given.Cores > 0 {
			s.full.Cores = workloads.CoresOf(float64(given.Cores))
		}
		if given := s.FullMachine; given != nil && given.Memory > 0 {
			s.full.Memory = workloads.Bytes(given.Memory)
		}
	}
	for replication := range windows {
		if s.Load > 0 && !spreadsOut(s.windowed(Run{Replication: replication})) {
			return document.At("load", errAtOnce)
		}
	}
	return nil
}

func (s *source) prepareGenerator() (err error) {
	if s.end = cmp.Or(s.Count, endless); s.Preset != "" {
		s.preset, err = workloads.LoadPreset(s.Preset)
	}
	if err == nil && s.Window.From > 0 && !s.windowed(Run{})().Next(new(workloads.Task)) {
		err = document.Errorf("window", "no task arrives in it; raise the count, or open it earlier")
	}
	return err
}

func (s *source) prepareTrace(replications int, inputs *Inputs) (err error) {
	if s.trace, err = inputs.Tasks(s.Trace, TraceOptions(&s.Source)); err != nil {
		return document.At("trace", err)
	}
	t, w := s.trace, s.Window
	s.first, s.end = t.Before(w.From), t.Before(cmp.Or(w.To, engine.Horizon))
	switch has := s.end - s.first; {
	case has == 0:
		return document.Errorf("window", "no task arrives in it; the trace's arrivals span %s s", study.Figure(t.Facts["last_arrival_s"]-t.Facts["first_arrival_s"]))
	case w.Tasks > has:
		return document.Errorf("window", "asks for %d tasks, but the trace has only %d; lower it", w.Tasks, has)
	case w.Tasks > 0 && has/w.Tasks < replications:
		return document.Errorf("window", "%d replications need a window each, but only %d of %d tasks fit in the trace's %d; lower replications, or tasks to %d",
			replications, has/w.Tasks, w.Tasks, has, max(1, has/replications))
	}
	return nil
}

// varies reports whether the source gives other tasks in another replication.
func (s *source) varies() bool {
	if s.trace != nil {
		return s.Window.Tasks > 0
	}
	return s.preset != nil || s.Interarrival.Random || !s.Interarrival.Given() && s.Load > 0 ||
		s.Length.Random || s.Runtime.Random || s.Cores.Random || s.Memory.Random || s.Overestimate.Random
}

func (s *source) size() int { return min(s.end-s.first, cmp.Or(s.Window.Tasks, endless)) }

func (s *source) windowed(run Run) workloads.Workload {
	scale, window := workloads.Scale{MIPS: cmp.Or(s.ReferenceMIPS, referenceMIPS), Full: s.full}, s.Window
	if s.trace != nil {
		first := s.first + run.Replication*window.Tasks
		return s.trace.Workload(scale, first, first+s.size())
	}
	w := s.generated(run.Seed, scale)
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

func (s *source) taskName(id int32) string {
	if s.trace != nil {
		return s.trace.TaskName(id)
	}
	return strconv.Itoa(int(id))
}

func (s *source) describe() string {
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
	if s.full.Cores > 0 {
		text += fmt.Sprintf(", sized for a full machine with cores = %v and memory = %v", s.full.Cores, s.full.Memory)
	}
	return text
}
