package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/model"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/scenarios/internal/tune"
)

// Run carries out the searches, and then the study of their winners, all in one results folder.
func (t *Tuner) Run(ctx context.Context, options RunOptions) (*study.Summary, error) {
	if err := t.base.checkExec(); err != nil {
		return nil, err
	}
	options.session = study.NewSession()
	if err := t.search(ctx, options); err != nil {
		return nil, err
	}
	winners, err := t.planWinners()
	if err != nil {
		return nil, err
	}
	return winners.Run(ctx, options)
}

// A pendingTrial is a setting whose runs are in the plan of the present round.
type pendingTrial struct {
	search  *subjectSearch
	setting tune.Setting
}

// search advances all the searches together, so that each round has enough runs to keep the cores busy.
func (t *Tuner) search(ctx context.Context, options RunOptions) error {
	folder, err := options.open(t.base.Folder(options))
	if err != nil {
		return err
	}
	defer folder.Close()
	active := slices.Clone(t.searches)
	for len(active) > 0 {
		round := &study.Plan{Presentation: t.base.plan.Presentation}
		if round.Virga, err = study.ThisBinary(); err != nil {
			return err
		}
		var pending []pendingTrial
		active = slices.DeleteFunc(active, func(s *subjectSearch) bool {
			settings := s.Next()
			pending = append(pending, t.addToRound(round, s, settings)...)
			return len(settings) == 0
		})
		if err := cmp.Or(ctx.Err(), t.base.checkExec()); err != nil {
			return err
		}
		results, err := options.session.Explore(ctx, round, folder, t.roundOptions(round, options))
		if err != nil {
			return err
		}
		for i, trial := range pending {
			trial.search.Record(trial.setting, results[i])
		}
	}
	taken, _ := t.runs()
	message := "the search took " + study.Count(taken, "run")
	if reused := options.session.Reused; reused > 0 {
		message += ", reusing " + study.Count(reused, "stored run")
	}
	t.base.log.Info().Int("runs", taken).Int("reused", options.session.Reused).Msg(message)
	return nil
}

// addToRound adds the settings that are valid, and that the budget pays for, to the plan of a round.
func (t *Tuner) addToRound(round *study.Plan, s *subjectSearch, settings []tune.Setting) (added []pendingTrial) {
	listed := map[string]bool{}
	for _, run := range slices.Concat(round.Trainings, round.Runs) {
		listed[run.ID] = true
	}
	isListed := func(run *study.Run) bool {
		was := listed[run.ID]
		listed[run.ID] = true
		return was
	}
	for _, setting := range settings {
		plan, err := t.planSetting(s.subject, s.Values(setting))
		if err != nil {
			s.Refuse(setting, err)
			continue
		}
		if !s.Spend(len(plan.Runs)) {
			break
		}
		round.Combinations = append(round.Combinations, plan.Combinations...)
		round.Trainings = append(round.Trainings, slices.DeleteFunc(plan.Trainings, isListed)...)
		round.Runs = append(round.Runs, slices.DeleteFunc(plan.Runs, isListed)...)
		added = append(added, pendingTrial{s, setting})
	}
	return added
}

// planSetting gives a plan with one combination, which is a subject with some values, on the search's replications.
// It shares the scenario's inputs, but adds no warnings to them, since most settings will not be in the study.
func (t *Tuner) planSetting(s subject, values document.Table) (plan *study.Plan, err error) {
	p := t.base.sibling()
	p.study = t.base.study
	p.tuningReplications = t.goal.Replications
	p.trainings = t.base.trainings
	p.trainings.runs = nil
	p.trainings.descriptions = nil
	defer p.env.Cache.Mute()()

	s.configuration = withoutFiles(s.configuration)
	tuned, err := p.with(s, values)
	if err != nil {
		return nil, err
	}
	combination, err := p.combine(tuned.configuration, tuned.lineUp)
	if err != nil {
		return nil, err
	}
	// A tuned value may name a program that the scenario otherwise lacks, which also needs the user's permission.
	for _, command := range p.programs {
		t.base.listProgram(command)
	}
	p.plan.Combinations = []study.Combination{combination}
	p.plan.Trainings = p.trainings.runs
	return p.plan, nil
}

// withoutFiles gives a configuration that asks for no files of tasks, machines or bidders, which no search reads.
func withoutFiles(c *configuration) *configuration {
	key, _ := document.Lookup(c.Tree, "output")
	output, ok := c.Tree[key].(document.Table)
	if !ok {
		return c
	}
	changed := *c
	changed.Variant = c.Variant.Copy()
	changed.Tree[key] = document.Without(output, "tasks", "machines", "bidders")
	return &changed
}

// tuningReplication gives a numbered replication of a search. Every setting gets the same, so that they have common
// random numbers. Its seed is none of a study's, and it takes its window from the end of the trace, whereas a study
// begins at the start. So neither depends on the study's number of replications.
func tuningReplication(m *model.Model, number int) (replication int, seed uint64) {
	replication = 1 + number // Replication 0 would also record the charts.
	if windows := m.Windows(); windows > 0 {
		replication = max(0, windows-1-number)
	}
	return replication, derivedSeed(m.Seed(), "tuning", number)
}

func (t *Tuner) runs() (taken, expected int) {
	for _, s := range t.searches {
		ownTaken, ownExpected := s.Runs()
		taken += ownTaken
		expected += ownExpected
	}
	return taken, expected
}

// roundOptions reports the progress of a round as a part of the whole search.
func (t *Tuner) roundOptions(round *study.Plan, options RunOptions) study.Options {
	ofRound := t.base.studyOptions(options)
	show := ofRound.Progress
	taken, expected := t.runs()
	ofRound.Progress = func(stage string, done float64) {
		if stage != "simulating" {
			done = 0
		}
		show("searching", (float64(taken)-(1-done)*float64(len(round.Runs)))/float64(expected))
	}
	return ofRound
}

// planWinners gives the scenario with a [[tuned]] table for each search, and with their courses in its plan.
func (t *Tuner) planWinners() (*Scenario, error) {
	tree := document.Without(document.Clone(t.base.tree), "tuned")
	var tables []any
	var courses []*study.Search
	for _, s := range t.searches {
		course, hasWinner, err := s.Outcome()
		if err != nil {
			return nil, fmt.Errorf("%scannot tune %s: %w", s.subject.Where(), s.subject.label(), err)
		}
		course.Fresh = s.subject.model.Freshness()
		courses = append(courses, course)
		values := course.Trials[course.Chosen].Values
		tables = append(tables, s.subject.TunedTable(s.subject.label(), values, !hasWinner))
	}
	tree["tuned"] = tables
	if headline := t.headline(); headline != "" {
		setDefault(tree, "headline", headline)
	}
	p := t.base.sibling()
	if _, err := p.prepare(tree, "."); err != nil {
		return nil, err
	}
	p.plan.Tuning = &t.goal.Tuning
	for i, s := range t.searches {
		combination := &p.plan.Combinations[s.combination]
		combination.Search = courses[i]
		if combination.Exact {
			courses[i].Fresh = study.NothingFresh
		}
	}
	for _, r := range t.goal.Ranges {
		if axis, isNamed := p.plan.TunedKeys[r.Key]; isNamed {
			axis.Unit = cmp.Or(r.Unit(), axis.Unit)
			p.plan.TunedKeys[r.Key] = axis
		}
	}
	return p.Scenario, nil
}

// headline is the objective or, if that is a key, the first metric with a bound. It is empty if that has no direction.
func (t *Tuner) headline() string {
	name := t.goal.Objective
	if t.goal.ObjectiveIsKey() && t.goal.Bounds != nil {
		name = t.goal.Bounds[0].Metric
	}
	if t.base.plan.Metric(name).Better == "" {
		return ""
	}
	return name
}
