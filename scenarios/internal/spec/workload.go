package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// A Workload is one source, or several by name. With several, its own pace applies to them all together.
type Workload struct {
	Source
	Sources map[string]Source `key:"sources"`
}

// A Source is a generator or a trace, and what is done to its tasks.
type Source struct {
	Count        int                   `key:"count" min:"1" max:"2000000000"`
	Interarrival Varying[seconds]      `key:"interarrival"`
	Length       Varying[instructions] `key:"length"`
	Runtime      Varying[seconds]      `key:"runtime"`
	Cores        Varying[cores]        `key:"cores"`
	Memory       Varying[size]         `key:"memory"`
	Overestimate Varying[factor]       `key:"overestimate"`
	Preset       string                `key:"preset" oneof:"das2-like borg-like"`
	Workflows    *Workflows            `key:"workflows"`

	Trace        []string `key:"trace"`
	Format       Format   `key:"format"`
	StandingLoad bool     `key:"standing_load"`
	UseMemory    bool     `key:"use_memory"`

	ReferenceMIPS float64      `key:"reference_mips" above:"0" max:"1e12"`
	FullMachine   *FullMachine `key:"full_machine"`
	Window        Window       `key:"window"`
	Rescale       *Rescale     `key:"rescale"`
	Pace
	Start  engine.Time  `key:"start"`
	Warmup float64      `key:"warmup" min:"0" max:"0.99"`
	Noise  float64      `key:"noise" min:"0" max:"10"`
	Train  Range[share] `key:"train"`

	Priority Varying[signed]  `key:"priority"`
	Deadline Varying[seconds] `key:"deadline"`
	Slack    Varying[ratio]   `key:"slack"`
}

// Pace is what changes arrival times.
type Pace struct {
	Speedup float64 `key:"speedup" min:"1e-9" max:"1e9"`
	Load    float64 `key:"load" min:"1e-6" max:"1e6"`
	Tide    *Tide   `key:"tide"`
	AtOnce  bool    `key:"at_once"`
}

// Format is a trace format's name.
type Format trace.Format

// Decode checks the name.
func (f *Format) Decode(value any) error {
	i, err := document.Choose("format", fmt.Sprint(value), trace.Formats())
	*f = Format(trace.Formats()[i])
	return err
}

// FullMachine is the machine of which Borg's requests are fractions.
type FullMachine struct {
	Cores  Fixed[cores]       `key:"cores"`
	Memory Fixed[machineSize] `key:"memory"`
}

// A Window is a number of consecutive tasks, or a span of time.
type Window struct {
	Tasks int         `key:"tasks" min:"1" max:"2000000000"`
	From  engine.Time `key:"from"`
	To    engine.Time `key:"to" above:"0"`
}

// Check wants one of the two forms.
func (w *Window) Check() error {
	switch {
	case w.Tasks > 0 && w.To > 0:
		return errors.New("has both tasks and to; keep one")
	case w.To > 0 && w.To <= w.From:
		return document.Errorf("to", "must be later than from")
	}
	return nil
}

// A Tide makes arrivals come in waves.
type Tide struct {
	Period engine.Time `key:"period" above:"0"`
	Ratio  float64     `key:"ratio" min:"1" max:"1000"`
}

// Check wants both keys.
func (t *Tide) Check() error {
	if t.Period == 0 || t.Ratio == 0 {
		return errors.New(`needs a period and the ratio of the highest arrival rate to the lowest, like { period = "24 h", ratio = 8 }`)
	}
	return nil
}

// Rescale gives task attributes new ranges.
type Rescale struct {
	Length Range[instructions] `key:"length"`
	Cores  Range[cores]        `key:"cores"`
	Memory Range[size]         `key:"memory"`
	By     string              `key:"by" oneof:"rank log linear"`
}

// Check wants something to rescale.
func (r *Rescale) Check() error {
	if cmp.Or(r.Length.Range, r.Cores.Range, r.Memory.Range) == nil {
		return errors.New("needs a range, like length = [1000, 50000]")
	}
	return nil
}

// Rescaling is the same in the terms of package workloads.
func (r *Rescale) Rescaling() workloads.Rescaling {
	by := map[string]workloads.Spacing{"log": workloads.ByLog, "linear": workloads.Linear}[r.By]
	return workloads.Rescaling{Length: r.Length.Range, Cores: r.Cores.Range, Memory: r.Memory.Range, By: by}
}

// Several reports whether the workload is made of named sources. A trace takes their place, as it does a generator's.
func (w *Workload) Several() bool { return len(w.Sources) > 0 && w.Trace == nil }

// Given reports whether the scenario has a workload.
func (w *Workload) Given() bool { return !reflect.ValueOf(*w).IsZero() }

func (w *Workload) any(test func(Source) bool) bool {
	return test(w.Source) || w.Several() && slices.ContainsFunc(slices.Collect(maps.Values(w.Sources)), test)
}

// Traced reports whether some source is a trace.
func (w *Workload) Traced() bool { return w.any(func(s Source) bool { return s.Trace != nil }) }

// Loaded reports whether some pace is given as an offered load.
func (w *Workload) Loaded() bool { return w.any(func(s Source) bool { return s.Load > 0 }) }

// ReadMemory has every job log give its jobs their memory.
func (w *Workload) ReadMemory() {
	w.UseMemory = true
	for name, s := range w.Sources {
		s.UseMemory = true
		w.Sources[name] = s
	}
}

func (w *Workload) check(endless bool) error {
	if !w.Several() {
		return w.Source.check(endless)
	}
	if len(w.Sources) > 100 {
		return document.Errorf("sources", "%d are more than the limit of 100; a task CSV with a user column can hold any number of tenants", len(w.Sources))
	}
	others := w.Source
	others.Pace, others.Warmup = Pace{}, 0
	for _, f := range document.Fields(reflect.ValueOf(others)) {
		if !f.Value.IsZero() {
			return document.Errorf(f.Key, "belongs in each of the sources; only speedup, load, tide, at_once and warmup can apply to them all")
		}
	}
	for _, name := range document.Keys(w.Sources) {
		source := w.Sources[name]
		if err := source.check(endless && w.Load == 0); err != nil {
			return document.At("sources."+name, err)
		}
	}
	return w.Pace.check()
}

func (p *Pace) check() error {
	if p.Speedup > 0 && p.Load > 0 {
		return errors.New("speedup and load both set the pace of arrivals; keep one")
	}
	return nil
}

// maxAtOnce keeps a batch, at 64 bytes a task, within the memory of an ordinary computer.
const maxAtOnce = 100_000_000

var errBothLengths = errors.New("has both length and runtime; keep one")

func checkSplit(train Range[share], of string) error {
	if r := train.Range; r != nil && (r.Low == r.High || (r.Low == 0) == (r.High == 1)) {
		return document.Errorf("train", "must be the first or the last part of the %s, like [0, 0.6], so that the rest is in one piece", of)
	}
	return nil
}

func (s *Source) check(endless bool) error {
	if err := checkSplit(s.Train, "trace"); err != nil {
		return err
	} else if s.Trace != nil {
		return s.Pace.check()
	} else if s.Workflows != nil {
		return s.checkGeneratedWorkflows()
	}
	spaced := s.Preset != "" || engine.Seconds(s.Interarrival.typical()) > 0
	described := s.Length.Given() || s.Runtime.Given()
	switch {
	case s.Preset != "" && (described || s.Interarrival.Given() || s.Cores.Given() || s.Memory.Given() || s.Overestimate.Given()):
		return document.Errorf("preset", "describes the tasks itself; remove the distributions, or change it with rescale and load")
	case s.Preset == "" && !described:
		return errors.New("has no tasks; give a trace, or a count with a length (MI), a runtime or a preset")
	case s.Length.Given() && s.Runtime.Given():
		return errBothLengths
	case s.Count == 0 && s.Window.Tasks == 0 && !(spaced && endless && s.Load == 0 && s.Rescale == nil):
		return errors.New("needs a count of tasks, like count = 1000")
	case s.Window.From > 0 && !spaced && s.Load == 0:
		return document.Errorf("window", "no task arrives in it, since all arrive at time 0; give an interarrival")
	case s.Count > maxAtOnce && !spaced && s.Load == 0:
		return document.Errorf("count", "at most %d tasks may arrive at once; give an interarrival", maxAtOnce)
	case s.Count > maxAtOnce && s.Rescale != nil:
		return document.Errorf("count", "at most %d tasks can be rescaled; lower the count", maxAtOnce)
	}
	return s.Pace.check()
}
