package workload

import (
	"errors"
	"slices"
	"sync"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/scenarios/internal/inputs"
	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/workloads"
)

// A Workload is the keys of [workload] with their traces read. Nothing changes it, so runs can share it.
// The zero value has no tasks.
type Workload struct {
	keys  Keys
	until engine.Time
	// sources are those of the scenario. The position of a source is the Source of its tasks.
	sources []*Source
	// submitters stand for the parts that submit tasks while a run goes on. They are numbered after the sources.
	submitters []*Source
}

// A Setting is what a workload needs to know of the rest of its study.
type Setting struct {
	Platform     *platform.Platform
	Seed         uint64
	Until        engine.Time
	Replications int
	Cache        *inputs.Cache
	// IsCell is true if the scenario replays a Borg cell as it was.
	IsCell bool
	// IgnoresTimes is true if the tasks are only offered one after another, and none runs for any time.
	IgnoresTimes bool
}

var errNoPace = errors.New("all the tasks arrive at once or have no work, so there is no pace to scale; " +
	"remove load, or take more tasks")

// Prepare reads the traces that the keys name, and finds the faults that the keys alone do not show.
func Prepare(keys Keys, setting Setting) (*Workload, error) {
	w := &Workload{keys: keys, until: setting.Until}
	if !keys.Given() {
		return w, nil
	}
	if keys.Load > 10 {
		setting.Cache.Warn("workload.load = %v is %v%%; 0.7 is 70%%", keys.Load, 100*keys.Load)
	}
	// Drawing a large platform takes time, and most workloads do not need it.
	firstSite := sync.OnceValue(func() *platform.Site {
		return setting.Platform.Draw(draws.Instance{Seed: setting.Seed})
	})
	if !keys.hasNamedSources() {
		if len(keys.Sources) > 0 {
			setting.Cache.Warn("workload.trace takes the place of workload.sources")
		}
		w.sources = []*Source{{SourceKeys: keys.SourceKeys, Name: soleSource}}
		if err := w.sources[0].prepare(setting, firstSite); err != nil {
			return w, err
		}
		w.warnOfEmptiness(firstSite, setting)
		return w, nil
	}
	for _, name := range document.Keys(keys.Sources) {
		w.sources = append(w.sources, &Source{SourceKeys: keys.Sources[name], Name: name})
	}
	divideUsers(keys.Users, w.sources)
	for _, source := range w.sources {
		if err := source.prepare(setting, firstSite); err != nil {
			return nil, document.At("sources."+source.Name, err)
		}
	}
	if keys.Load > 0 && !hasOfferedLoad(w.merged(draws.Instance{}, setting.Platform.Draw(draws.Instance{}))) {
		return nil, document.At("load", errNoPace)
	}
	return w, nil
}

func (s *Source) prepare(setting Setting, firstSite func() *platform.Site) error {
	options, err := s.TraceOptions(setting.Cache)
	if err != nil {
		return err
	}
	if s.Trace == nil {
		err = s.prepareGenerator()
	} else {
		options.WholeCell = setting.IsCell
		options.WithoutPodTimes = setting.IgnoresTimes
		err = s.prepareTrace(options, setting)
	}
	if err != nil {
		return err
	}
	if err := s.checkGPUs(setting.Platform); err != nil {
		return err
	}
	if s.hasRelativeSizes() {
		s.setFullMachine(setting.Cache.FullMachine(func() workloads.Resources { return firstSite().Largest }))
	}
	if s.hasWorkflows() {
		if err := s.checkWorkflows(setting.Platform, setting.Cache); err != nil {
			return err
		}
	}
	if s.Load == 0 {
		return nil
	}
	windows := 1
	if s.IsTrace() && s.Window.Tasks > 0 {
		windows = setting.Replications
	}
	for replication := range windows {
		if !hasOfferedLoad(s.tasks(draws.Instance{Replication: replication}, firstSite())) {
			return document.At("load", errNoPace)
		}
	}
	return nil
}

// hasOfferedLoad reports whether some work arrives over some time. It reads no more tasks than it must.
func hasOfferedLoad(tasks workloads.Workload) bool {
	var demand workloads.Demand
	for task := range tasks.All {
		demand.Add(task)
		if demand.Last > demand.First && demand.Work > 0 {
			return true
		}
	}
	return false
}

// AddSubmitter lists a part that submits tasks, and gives the Source of those tasks. It must be called before any run.
func (w *Workload) AddSubmitter(name string) uint16 {
	w.submitters = append(w.submitters, &Source{Name: name})
	return uint16(len(w.sources) + len(w.submitters) - 1)
}

// Sources lists the scenario's sources.
func (w *Workload) Sources() []*Source { return w.sources }

// AllSources lists the scenario's sources and then the submitters, so that a task's Source is an index into the list.
func (w *Workload) AllSources() []*Source { return slices.Concat(w.sources, w.submitters) }

// SourceOf gives the source or the submitter of a task.
func (w *Workload) SourceOf(task *workloads.Task) *Source {
	i := int(task.Source)
	if i < len(w.sources) {
		return w.sources[i]
	}
	return w.submitters[i-len(w.sources)]
}

// Random reports whether replications have different tasks.
func (w *Workload) Random() bool { return slices.ContainsFunc(w.sources, (*Source).random) }

// MostTasks is about the most tasks that the sources give a run. It is very large if only the run's end limits them.
func (w *Workload) MostTasks() (n int64) {
	for _, source := range w.sources {
		n += int64(source.mostTasks())
	}
	return n
}

// IsStream reports whether tasks arrive over time, and not all at once.
func (w *Workload) IsStream(site *platform.Site) bool {
	if len(w.submitters) > 0 {
		return true
	}
	const sample = 100_000
	return !w.keys.AtOnce && slices.ContainsFunc(w.sources, func(s *Source) bool {
		return !s.AtOnce && hasOfferedLoad(s.tasks(draws.Instance{}, site).First(sample))
	})
}

// Describe says in a line for each source what tasks an instance has.
func (w *Workload) Describe(instance draws.Instance) (lines []string) {
	for _, source := range w.sources {
		lines = append(lines, source.describe(instance))
	}
	return lines
}

// Inputs identifies all that the sources take from outside the scenario.
func (w *Workload) Inputs() (digests []any) {
	for _, source := range w.sources {
		digests = append(digests, source.Name, source.fullMachine)
		if source.IsTrace() {
			digests = append(digests, source.trace.SHA256)
		}
	}
	return digests
}
