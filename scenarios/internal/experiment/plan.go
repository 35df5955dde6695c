package experiment

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/custom"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/inputs"
	"github.com/virga/virga/scenarios/internal/model"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// A planner crosses the sweep, the cases, the policies and the replications of a scenario, and lists the runs.
type planner struct {
	*Scenario
	// path is that of the scenario's file, if it has one. tree is the scenario with the assignments made.
	path        string
	tree        document.Table
	assignments []string
	env         *model.Environment
	study       *spec.Study
	trainings   trainingPlanner
	accounts    traceAccounts
	searches    searchComparison
	// serving is true if the plan is for an agent's environment, so that none of its runs will be carried out.
	serving bool
	// migrates is true if the agent is a consolidator, whose VMs may move even if the scenario names no migration.
	migrates bool
	// tuningReplications is 0 unless the plan is for tuning, whose replications are not those of the study.
	tuningReplications int
	// subjects has the configuration and the line-up of each combination, before any [[tuned]] table changes them.
	subjects []subject

	// anyRandom is true once some combination has something random.
	anyRandom bool
	// presentedShapes has the shapes of the models whose metrics and charts are in the plan.
	presentedShapes map[string]bool
	// unusedKeys has the warnings about keys that have had no effect in any configuration so far.
	unusedKeys []string
	// listedRuns counts a run once for each combination that it serves.
	listedRuns int
}

func newPlanner(options Options) (*planner, error) {
	registry, err := options.Registry()
	if err != nil {
		return nil, err
	}
	if err := custom.Check(options.Extensions); err != nil {
		return nil, err
	}
	env := &model.Environment{
		Extensions: options.Extensions,
		Registry:   registry,
		Cache:      inputs.NewCache(options.Log, options.Extensions.Formats),
	}
	p := emptyPlanner(env, options.extendsVirga())
	p.log = options.Log
	p.allowExec = options.AllowExec
	p.assignments = options.Set
	return p, nil
}

func emptyPlanner(env *model.Environment, extended bool) *planner {
	p := &planner{env: env, presentedShapes: map[string]bool{}}
	p.Scenario = &Scenario{
		plan:        &study.Plan{Version: study.FormatVersion, Extended: extended},
		simulations: map[string]simulation{},
		planner:     p,
	}
	return p
}

// sibling gives a planner with an empty plan, which shares this one's policies and the inputs that it has read.
func (p *planner) sibling() *planner {
	sibling := emptyPlanner(p.env, p.plan.Extended)
	sibling.log = p.log
	sibling.allowExec = p.allowExec
	return sibling
}

func (p *planner) warn(format string, args ...any) { p.env.Cache.Warn(format, args...) }

// addVariants adds the combinations of every case at every point of the sweep.
func (p *planner) addVariants(tree document.Table) error {
	points, err := p.study.Variants(tree)
	if err != nil {
		return err
	}
	p.trainings = trainingPlanner{
		study:    p.study,
		env:      p.env,
		base:     document.Without(tree, spec.StudyKeys()...),
		fallback: points[0][0].Tree,
	}
	for _, cases := range points {
		firstOfPoint := len(p.plan.Combinations)
		for _, variant := range cases {
			if err := p.addVariant(variant, firstOfPoint); err != nil {
				return fmt.Errorf("%s%w", variant.Where(), err)
			}
		}
	}
	p.plan.Trainings = p.trainings.runs
	p.warnOfWhatHasNoEffect()
	p.presentSearches()
	p.warnOfUnusedTunedTables()
	nameSweptKeys(p.plan, tree, p.env.Extensions.Parts)
	nameTunedKeys(p.plan, tree)
	p.plan.Traces = p.accounts.forPlan(p.plan)
	p.describe(len(points))
	return nil
}

func (p *planner) warnOfWhatHasNoEffect() {
	if replications := p.study.Replications; replications > 1 {
		isExact := func(c study.Combination) bool { return c.Exact }
		if !p.anyRandom && p.study.Trainings > 1 && p.plan.Trainings != nil {
			p.warn("only the trainings are random, so the replications cannot differ: each model runs once")
		} else if !p.anyRandom {
			p.warn("nothing in this scenario is random, so its replications cannot differ: "+
				"each combination runs once, and has no interval; "+
				"on a trace of tasks, window = { tasks = N } gives each of the %d replications its own", replications)
		} else if slices.ContainsFunc(p.plan.Combinations, isExact) {
			p.warn("some combinations have nothing random, so their replications cannot differ: " +
				"they run once, and have no interval")
		}
	}
	for _, warning := range p.unusedKeys {
		p.warn("%s", warning)
	}
	if p.study.Trainings > 1 && p.plan.Trainings == nil && !p.serving {
		p.warn("trainings has no effect, since no policy is trained")
	}
	// A program may be an agent, which has been trained on those keys in an environment.
	if p.study.Training != nil && p.plan.Trainings == nil && !p.serving && p.programs == nil {
		p.warn("[training] has no effect, since no policy is trained")
	}
}

// A configuration is one variant with its model.
type configuration struct {
	*spec.Variant
	model *model.Model
	slots slotList
	// digest identifies all that decides the configuration's runs, apart from their policies and seeds.
	digest string
}

// configure prepares a variant's model, and lists the line-ups of policies to compare in it.
func (p *planner) configure(variant *spec.Variant) (*configuration, []run.LineUp, error) {
	m, err := model.Prepare(variant.Tree, p.study.Replications, p.env)
	if err != nil {
		return nil, nil, err
	}
	c := &configuration{Variant: variant, model: m}
	c.digest = study.Digest(document.WithoutPaths(document.Without(variant.Tree, "policies", "seed")), m.InputDigest())
	if c.slots, err = m.ReadPolicies(); err != nil {
		return nil, nil, err
	}
	lineUps, err := c.slots.lineUps()
	return c, lineUps, err
}

// addVariant adds a combination for each line-up of policies.
// firstOfPoint is the index of the first combination at this point of the sweep.
func (p *planner) addVariant(variant *spec.Variant, firstOfPoint int) error {
	c, lineUps, err := p.configure(variant)
	if err != nil {
		return err
	}
	if err := p.addPresentation(c.model); err != nil {
		return err
	}
	p.searches.add(c)
	p.accounts.add(variant, c.model.Accounts())
	firstOfCase := len(p.plan.Combinations)
	var subjects []subject
	for i, lineUp := range lineUps {
		combination, s, err := p.combineTuned(subject{c, lineUp, i})
		if err != nil {
			return err
		}
		subjects = append(subjects, s)
		// Policies are compared with the first of their case, and that one with the first case.
		if i > 0 {
			combination.Baseline = &firstOfCase
		} else if firstOfCase > firstOfPoint {
			combination.Baseline = &firstOfPoint
		}
		p.plan.Combinations = append(p.plan.Combinations, combination)
	}
	return p.addVariations(subjects, firstOfCase)
}

// addPresentation takes the headline and the description from the first model.
// A later model adds only the metrics and charts that the plan lacks.
func (p *planner) addPresentation(m *model.Model) error {
	isFirst := len(p.plan.Combinations) == 0
	unused := m.UnusedKeys()
	if isFirst {
		p.plan.Description = m.Describe()
		p.unusedKeys = unused
	} else {
		p.unusedKeys = slices.DeleteFunc(p.unusedKeys, func(warning string) bool {
			return !slices.Contains(unused, warning)
		})
	}
	if p.presentedShapes[m.Shape()] {
		return nil
	}
	shown, err := m.Presentation(p.warn)
	if err != nil {
		return err
	}
	if isFirst {
		p.plan.Presentation = shown
	} else {
		p.plan.Add(shown)
		// The first model is not noted, because the second of its shape may add charts that it left out.
		p.presentedShapes[m.Shape()] = true
	}
	return nil
}

// combine makes the combination of a configuration and a line-up, and lists its runs.
func (p *planner) combine(c *configuration, lineUp run.LineUp) (study.Combination, error) {
	combination := study.Combination{
		Label:     cmp.Or(c.slots.label(lineUp), c.model.Name()),
		Policies:  c.slots.labelsBySlot(lineUp),
		Case:      c.Case,
		Sweep:     c.Point,
		Exact:     !c.model.Random() && !isRandom(lineUp),
		Ablation:  c.slots.ablation(lineUp),
		Reference: isReference(lineUp),
	}
	trainings, err := p.equip(c, lineUp, 0)
	if err != nil {
		return combination, err
	}
	replications := 1
	if !combination.Exact {
		replications = cmp.Or(p.tuningReplications, p.study.Replications)
		p.anyRandom = true
	}
	// A search of settings judges each by one training. The study of its winners has them all.
	if trainings != nil && p.study.Trainings > 1 && p.tuningReplications == 0 {
		combination.Trainings = p.study.Trainings
	}
	p.listedRuns += replications * max(1, combination.Trainings)
	if p.listedRuns > spec.MaxRuns {
		return combination, fmt.Errorf(
			"the study has more than the limit of %d runs; lower the replications, or divide it", spec.MaxRuns)
	}
	for number := range max(1, combination.Trainings) {
		if number > 0 {
			lineUp = maps.Clone(lineUp)
			if trainings, err = p.equip(c, lineUp, number); err != nil {
				return combination, err
			}
		}
		for replication := range replications {
			r := model.Run{Replication: replication, Seed: seedOf(c.model.Seed(), replication), Policies: lineUp}
			if p.tuningReplications > 0 && !combination.Exact {
				r.Replication, r.Seed = tuningReplication(c.model, replication)
			}
			id := runID(c, combination.Label, r, number)
			p.addRun(id, simulation{c.model, r}, trainings)
			combination.Runs = append(combination.Runs, id)
		}
	}
	return combination, nil
}

// runID is the same for the first training however many follow, so that its stored runs serve a larger study.
func runID(c *configuration, label string, r model.Run, training int) string {
	digest := study.Digest(c.digest, identity(r.Policies), label, r.Seed, r.Replication)
	if training > 0 {
		return fmt.Sprintf("%s-t%d-r%d-%s", study.Slug(label), training, r.Replication, digest)
	}
	return fmt.Sprintf("%s-r%d-%s", study.Slug(label), r.Replication, digest)
}

// seedOf gives every policy, case and setting the same seed in one replication, so that they have common random
// numbers. Studies with neighbouring seeds share no replication.
func seedOf(seed uint64, replication int) uint64 {
	if replication == 0 {
		return seed
	}
	return derivedSeed(seed, "replication", replication)
}

// derivedSeed gives the seed of a numbered replication or training. It fits the numbers of any JSON reader.
func derivedSeed(seed uint64, purpose string, number int) uint64 {
	return engine.Stream(seed, fmt.Sprint(purpose, " ", number)).Uint64N(1 << 53)
}

// addRun lists a run once, however many combinations it serves.
func (p *planner) addRun(id string, s simulation, trainings []string) {
	if _, known := p.simulations[id]; known {
		return
	}
	p.simulations[id] = s
	p.plan.Runs = append(p.plan.Runs, &study.Run{
		ID:          id,
		Replication: s.run.Replication,
		Seed:        s.run.Seed,
		Models:      trainings,
		Memory:      s.model.Memory(),
		Volatile:    hasUntrackedProgram(s.run.Policies),
		Do: func(ctx context.Context, env study.Env) (study.Record, error) {
			return s.model.Simulate(ctx, s.run, env)
		},
	})
}
