package experiment

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/scenarios/internal/tune"
)

// A Tuner is a scenario's table [tune], checked, with a search for each combination that has something to tune.
// It can be run once.
type Tuner struct {
	base     *planner
	goal     *tune.Goal
	searches []*subjectSearch
}

// A subjectSearch is the search for one combination of the scenario.
type subjectSearch struct {
	*tune.Search
	subject subject
	// combination is the index of that combination in the plan.
	combination int
}

// HasTuning reports whether the scenario has a table [tune].
func (s *Scenario) HasTuning() bool { return s.planner.study.Tune != nil }

// warnOfIgnoredTuning is for the commands that run a scenario as it stands.
func (s *Scenario) warnOfIgnoredTuning() {
	if s.HasTuning() && s.plan.Tuning == nil && s.planner.study.Tuned == nil {
		s.log.Warn().Msg(`the table [tune] is ignored, and the keys keep their values; "virga tune" uses it`)
	}
}

// Tuner checks the scenario's table [tune], and prepares the searches.
func (s *Scenario) Tuner() (*Tuner, error) {
	t := &Tuner{base: s.planner}
	err := t.prepare()
	if err != nil && s.planner.path != "" {
		return nil, fmt.Errorf("%s: %w", s.planner.path, err)
	}
	return t, err
}

func (t *Tuner) prepare() (err error) {
	p := t.base
	if p.study.Tune == nil {
		return errors.New(`there is no table [tune] to say what to look for; "virga new tuning" writes an example`)
	}
	spare, err := t.spareWindows()
	if err != nil {
		return err
	}
	in := tune.Context{
		Metrics:       p.plan.Metrics,
		MayAddMetrics: p.mayAddMeasures(),
		Replications:  min(p.study.Replications, spare),
		Warn:          func(format string, args ...any) { p.log.Warn().Msgf(format, args...) },
	}
	if t.goal, err = tune.ReadGoal(p.study.Tune, in); err != nil {
		return document.At("tune", err)
	}
	if t.goal.Replications > spare {
		return document.Errorf("tune.replications", "the study leaves only %s of the trace for the search; "+
			"lower this, the study's replications, or the window's tasks", study.Count(spare, "window"))
	}
	if err := t.checkKeys(); err != nil {
		return err
	}
	for i, s := range p.subjects {
		if err := t.addSearch(i, s); err != nil {
			return fmt.Errorf("%s%w", s.Where(), err)
		}
	}
	if t.searches == nil {
		return document.Errorf("tune", "no policy can be tuned, since each only repeats the record; add another")
	}
	return nil
}

// spareWindows is how many windows of its traces the study itself does not use. It is large if there are no windows.
func (t *Tuner) spareWindows() (int, error) {
	spare, replications := spec.MaxRuns, t.base.study.Replications
	for _, s := range t.base.subjects {
		if windows := s.model.Windows(); windows > 0 {
			spare = min(spare, windows-replications)
		}
	}
	if spare < 1 {
		return 0, document.Errorf("tune", "the study takes every window of the trace, and the search needs others; "+
			"lower replications from %d, or the window's tasks", replications)
	}
	return spare, nil
}

// checkKeys refuses the keys that cannot be tuned, or that no combination has.
func (t *Tuner) checkKeys() error {
	for _, key := range t.goal.Keys {
		table, _, _ := strings.Cut(key, ".")
		if document.Same(key, "seed") {
			return document.Errorf("tune.over", "the seed cannot be tuned, since a lucky seed is no better setting")
		}
		if !slices.ContainsFunc(t.base.subjects, func(s subject) bool { return s.has(key) }) {
			return document.At("tune.over."+key, t.base.subjects[0].explainUnknownOption(key))
		}
		hasLoad := func(s subject) bool { return valueAt(s.Tree, "workload.load") != nil }
		isOfMachines := document.Same(table, "hosts") || document.Same(table, "vms")
		if isOfMachines && slices.ContainsFunc(t.base.subjects, hasLoad) {
			t.base.log.Warn().Msgf("workload.load fits the arrivals to the machines, so tuning %s may change the work "+
				"too; to keep that the same, give the arrivals by interarrival or speedup", key)
		}
	}
	return nil
}

// explainUnknownOption suggests a policy or an option for a key that names neither.
func (s subject) explainUnknownOption(key string) error {
	o, _ := s.asOption(key)
	var known []string
	for _, choice := range o.slot.Choices {
		known = append(known, choice.Label)
		for _, field := range document.Fields(reflect.ValueOf(choice.Options)) {
			known = append(known, field.Key)
		}
	}
	slices.Sort(known)
	_, err := document.Choose("policy or option", o.option[0], slices.Compact(known))
	return err
}

// addSearch adds the search for a subject, if that has any of the keys. A policy that repeats the record has none.
func (t *Tuner) addSearch(combination int, s subject) error {
	ranges := slices.DeleteFunc(slices.Clone(t.goal.Ranges), func(r *tune.Range) bool { return !s.has(r.Key) })
	lacksObjective := t.goal.ObjectiveIsKey() && !s.has(t.goal.Objective)
	if len(ranges) == 0 || lacksObjective || isReference(s.lineUp) {
		return nil
	}
	runs, err := t.runsPerSetting(s, ranges)
	if err != nil {
		return err
	}
	if t.goal.Budget < 2*runs {
		return document.Errorf("tune.budget", "pays for fewer than two settings of %s each; "+
			"raise it, or lower tune.replications", study.Count(runs, "run"))
	}
	given := document.Table{}
	for _, r := range ranges {
		given[r.Key] = s.givenValue(r.Key)
	}
	search := t.goal.NewSearch(ranges, given, runs, s.model.Seed())
	t.searches = append(t.searches, &subjectSearch{search, s, combination})
	return nil
}

// runsPerSetting plans a valid setting, and counts its runs. It is an error if it finds none.
func (t *Tuner) runsPerSetting(s subject, ranges []*tune.Range) (int, error) {
	var first error
	for _, values := range tune.Probes(ranges) {
		plan, err := t.planSetting(s, values)
		if err == nil {
			return len(plan.Runs), nil
		}
		if first == nil {
			first = fmt.Errorf("tune.over: with %s: %w", spec.PointName(values), err)
		}
	}
	return 0, first
}

// givenValue gives the value that a key has without tuning, or nil if that is not known.
func (s subject) givenValue(key string) any {
	o, isOption := s.asOption(key)
	if !isOption {
		return valueAt(s.Tree, key)
	}
	field, ok := s.optionField(o)
	if !ok || len(o.option) > 1 {
		return valueAt(s.Tree, s.locate(key, document.Clone(s.Tree)))
	}
	if duration, isTime := field.Value.Interface().(engine.Time); isTime {
		return duration.Seconds()
	}
	if field.Value.CanInt() {
		return field.Value.Int()
	}
	return field.Value.Interface()
}

// Describe says in a few lines what would be searched.
func (t *Tuner) Describe() []string {
	var methods []string
	runs := 0
	for _, s := range t.searches {
		if !slices.Contains(methods, s.Method()) {
			methods = append(methods, s.Method())
		}
		_, expected := s.Runs()
		runs += expected
	}
	return []string{
		"tuning is to " + t.goal.Describe(),
		fmt.Sprintf("tuning takes about %s for %s (%s), with a budget of %s for each",
			study.Count(runs, "run"), study.Count(len(t.searches), "combination"), strings.Join(methods, ", "),
			study.Count(t.goal.Budget, "run")),
	}
}
