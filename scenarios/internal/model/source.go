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

	first, end int    // the tasks that it draws on; end is endless for a generator that stops with the run
	learners   [2]int // the same for training, if a part of the trace is kept for that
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
	if s.Trace == nil {
		err = s.prepareGenerator()
	} else {
		err = s.prepareTrace(replications, inputs)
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
	return nil
}

func (s *source) prepareGenerator() (err error) {
	if s.end = cmp.Or(s.Count, endless); s.Preset != "" {
		s.preset, err = workloads.LoadPreset(s.Preset)
	}
	if err == nil && s.Window.From > 0 && !s.windowed(Run{}, nil)().Next(new(workloads.Task)) {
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
	if err := s.setAsideForLearners(); err != nil {
		return err
	}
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

// indivisible reports whether the source is one workflow, whose tasks are no series in time.
func (s *source) indivisible() bool {
	return s.trace != nil && s.trace.Linked() && s.trace.Facts["last_arrival_s"] == s.trace.Facts["first_arrival_s"]
}

func (s *source) setAsideForLearners() error {
	part, has := s.Train.Range, s.end-s.first
	if part == nil || has == 0 || s.indivisible() {
		return nil
	}
	if s.learners = [2]int{s.first + int(part.Low*float64(has)), s.first + int(part.High*float64(has))}; part.Low == 0 {
		s.first = s.learners[1]
	} else {
		s.end = s.learners[0]
	}
	if s.first == s.end || s.learners[0] == s.learners[1] {
		return document.Errorf("train", "leaves none of the %s for training, or none for evaluation; move it", study.Count(has, "task"))
	}
	return nil
}

func (s *source) learnersPart() (first, end int) {
	if s.learners[1] == 0 {
		return s.first, s.end
	}
	return s.learners[0], s.learners[1]
}

// part gives a run's tasks in the trace. An episode's window, or the instant that it opens with, lies anywhere in the learners' part.
func (s *source) part(run Run) (first, end int) {
	first, end = s.first+run.Replication*s.Window.Tasks, s.end
	if run.training {
		r := engine.Stream(run.Seed, "workload/"+s.name+"/window")
		if first, end = s.learnersPart(); s.Window.Tasks > 0 {
			first += r.IntN(1 + max(0, end-first-s.Window.Tasks))
		} else if run.opening {
			from, to := s.trace.Instant(first + r.IntN(end-first))
			first, end = max(first, from), min(end, to)
		}
	}
	return first, first + min(end-first, cmp.Or(s.Window.Tasks, endless))
}

// varies reports whether the source gives other tasks in another replication.
func (s *source) varies() bool {
	switch {
	case s.Noise > 0 || s.Priority.Random || s.Deadline.Random || s.Slack.Random || s.trace == nil && s.linked():
		return true
	case s.linked() && s.workflows() > 1:
		return s.Workflows.Interarrival.Random || !s.Workflows.Interarrival.Given() && s.Load > 0
	case s.trace != nil:
		return s.Window.Tasks > 0
	}
	return s.preset != nil || s.Interarrival.Random || !s.Interarrival.Given() && s.Load > 0 ||
		s.Length.Random || s.Runtime.Random || s.Cores.Random || s.Memory.Random || s.Overestimate.Random
}

// size is about the number of tasks in a run.
func (s *source) size() int {
	each := min(s.end-s.first, cmp.Or(s.Window.Tasks, endless))
	if !s.linked() {
		return each
	} else if s.trace == nil {
		each = s.Workflows.Tasks.Most
	}
	return each * s.workflows()
}

func (s *source) scale() workloads.Scale {
	return workloads.Scale{MIPS: cmp.Or(s.ReferenceMIPS, referenceMIPS), Full: s.full}
}

// windowed needs the site only for workflows.
func (s *source) windowed(run Run, on *site) workloads.Workload {
	if s.linked() {
		return s.series(run, on).Workload(run.Seed, "workload/"+s.name)
	} else if s.trace != nil {
		first, end := s.part(run)
		return s.trace.Workload(s.scale(), first, end)
	}
	w, window := s.generated(run.Seed), s.Window
	if window.From > 0 || window.To > 0 {
		w = w.Between(window.From, cmp.Or(window.To, engine.Horizon)).Shift(-window.From)
	}
	if window.Tasks > 0 {
		w = w.First(window.Tasks)
	}
	return w
}

func (s *source) generated(seed uint64) workloads.Workload {
	stream := "workload/" + s.name
	if s.preset != nil {
		return s.preset.Workload(s.end, s.scale(), seed, stream)
	}
	return s.generator().Workload(seed, stream)
}

func (s *source) generator() workloads.Generator {
	g := workloads.Generator{
		Count: s.end, Length: s.Length.Distribution, Interarrival: s.Interarrival.Distribution,
		Cores: s.Cores.Distribution, Memory: s.Memory.Distribution, Overestimate: s.Overestimate.Distribution,
	}
	if runtime, mips := s.Runtime.Distribution, s.scale().MIPS; runtime != nil {
		g.Length = func(r *rand.Rand, i int) float64 { return runtime(r, i) * mips }
	}
	if g.Interarrival == nil && s.Load > 0 {
		g.Interarrival = workloads.Exponential(1)
	}
	return g
}

// taskName puts the number of a repeated workflow before the trace's own id.
func (s *source) taskName(id int32) string {
	switch {
	case s.trace == nil:
		return strconv.Itoa(int(id))
	case s.workflows() > 1 && s.linked():
		first, each := int32(s.first), int32(s.end-s.first)
		return strconv.Itoa(int((id-first)/each)) + "/" + s.trace.TaskName(first+(id-first)%each)
	}
	return s.trace.TaskName(id)
}

func (s *source) describe(run Run) string {
	kind := "synthetic task"
	switch {
	case s.trace != nil:
		kind = string(s.trace.Format) + " task"
	case s.preset != nil:
		kind = "synthetic " + s.Preset + " task"
	}
	text := study.Count(s.size(), kind)
	if s.trace != nil {
		first, end := s.part(run)
		text = study.Count(end-first, kind)
	}
	if s.trace == nil && s.linked() {
		upTo := map[bool]string{true: "up to "}[s.Workflows.Tasks.Constant == nil]
		text = study.Count(s.workflows(), "synthetic workflow") + " of " + upTo + study.Count(s.Workflows.Tasks.Most, "task")
	} else if s.linked() && s.workflows() > 1 {
		text = study.Count(s.workflows(), "workflow") + " of " + text
	} else if s.size() == endless {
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
