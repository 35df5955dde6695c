package experiment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/policies/training"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/model"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// A trainingPlanner lists the trainings of a study. Each is listed once, however many runs read its model.
type trainingPlanner struct {
	study *spec.Study
	env   *model.Environment
	// base is the scenario before its cases and its sweep. If that is incomplete, learners train on fallback,
	// which is the first configuration.
	base, fallback document.Table
	shared         *model.TrainingScenario

	runs []*study.Run
	// descriptions has a line for each training.
	descriptions []string
}

func (t *trainingPlanner) prepare(configuration document.Table) (*model.TrainingScenario, error) {
	variants, err := t.study.TrainingVariants()
	if err != nil {
		return nil, document.At("training", err)
	}
	return model.PrepareTraining(configuration, variants, t.env)
}

// sharedScenario gives the training scenario that serves the whole study.
func (t *trainingPlanner) sharedScenario() (*model.TrainingScenario, error) {
	if t.shared != nil {
		return t.shared, nil
	}
	scenario, err := t.prepare(t.base)
	if err != nil {
		scenario, err = t.prepare(t.fallback)
	}
	t.shared = scenario
	return scenario, err
}

// scenarioFor gives the shared training scenario if a model trained on that can serve the configuration,
// and otherwise one that is derived from the configuration itself.
func (t *trainingPlanner) scenarioFor(
	c *configuration, slot policies.Slot, options training.Courses,
) (*model.TrainingScenario, error) {
	shared, err := t.sharedScenario()
	if err != nil {
		return nil, err
	}
	hasSlot := slices.Contains(shared.Slots(), slot)
	sameResources := slices.Equal(shared.Resources(), c.model.Resources())
	if options.Training().Retrain || !hasSlot || !sameResources {
		return t.prepare(c.Tree)
	}
	neededCourse := options.Course(modelWidth(shared, c.model, slot))
	if study.Digest(neededCourse) != study.Digest(options.Course(shared.Width(slot))) {
		return t.prepare(c.Tree) // The network's shape depends on a size that this configuration changes.
	}
	return shared, nil
}

// modelWidth is the size that a learner's model must serve. A model for some number of machines also serves fewer,
// but a model for some number of peers serves only that number.
func modelWidth(scenario *model.TrainingScenario, evaluated *model.Model, slot policies.Slot) int {
	if evaluated.TrainsSeparately(slot) {
		return evaluated.Width(slot)
	}
	return max(scenario.Width(slot), evaluated.Width(slot))
}

// add lists a training of a learner for a configuration, and gives its id. others fill the other slots meanwhile.
// The trainings of one learner are numbered from 0, and differ only in their seeds.
func (t *trainingPlanner) add(
	c *configuration, learner spec.Choice, options training.Courses, others run.LineUp, number int,
) (id string, err error) {
	scenario, err := t.scenarioFor(c, learner.Slot, options)
	if err != nil {
		return "", err
	}
	if err := scenario.CheckOneDataCentre(); err != nil {
		return "", document.At(keyOf(&learner), err)
	}
	if err := scenario.CheckMix(learner.Slot); err != nil {
		return "", err
	}
	width := modelWidth(scenario, c.model, learner.Slot)
	if err := checkTrainingRounds(&learner, scenario, width); err != nil {
		return "", document.At(keyOf(&learner), err)
	}
	if err := t.checkFairness(&learner, scenario, c.model); err != nil {
		return "", err
	}
	id = study.Slug(learner.Name) + "-" + study.Digest(scenario.Identity, identity(others), options.Course(width))
	seed := scenario.Seed()
	if number > 0 {
		id = fmt.Sprintf("%s-t%d-%s", study.Slug(learner.Name), number, study.Digest(id))
		seed = derivedSeed(seed, "training", number)
	}
	if slices.ContainsFunc(t.runs, func(r *study.Run) bool { return r.ID == id }) {
		return id, nil
	}
	trainedOn := scenario.DescribeTraining(learner.Slot)
	request := model.Training{
		Policies: maps.Clone(others),
		Slot:     learner.Slot,
		Width:    width,
		Seed:     seed,
		Notes: map[string]string{
			"trained_on": trainedOn,
			"scenario":   string(study.JSON(document.WithoutPaths(scenario.Source()))),
			"virga":      study.Version(),
		},
	}
	request.Policies[learner.Slot] = learner
	t.runs = append(t.runs, &study.Run{
		ID:       id,
		Seed:     seed,
		Volatile: hasUntrackedProgram(others),
		Do: func(ctx context.Context, env study.Env) (study.Record, error) {
			return scenario.Train(ctx, request, env)
		},
	})
	if number == 0 {
		times := ""
		if t.study.Trainings > 1 {
			times = fmt.Sprintf(" %d times,", t.study.Trainings)
		}
		t.descriptions = append(t.descriptions,
			fmt.Sprintf("%s is trained first,%s on %s", learner.Label, times, trainedOn))
	}
	return id, nil
}

// checkTrainingRounds refuses rounds in which an uploader could not learn to play among so many peers.
func checkTrainingRounds(learner *spec.Choice, scenario *model.TrainingScenario, peers int) error {
	options, ok := learner.Options.(interface{ CheckTraining(among, peers int) error })
	if !ok {
		return nil
	}
	if scenario.HasIgnoredChanges {
		return errors.New("trains in the paper's rounds, which [training] cannot change in a piece model; " +
			"train it in a round model of your own, and give its file as model")
	}
	return options.CheckTraining(scenario.Width(learner.Slot), peers)
}

// checkFairness refuses a training on the bids that are to be priced, and warns of one on the tasks of the evaluation.
func (t *trainingPlanner) checkFairness(
	learner *spec.Choice, scenario *model.TrainingScenario, evaluated *model.Model,
) error {
	if err := scenario.CheckNoLeakage(evaluated); err != nil {
		return fmt.Errorf("%s %w", learner.Label, err)
	}
	if !evaluated.TrainsSeparately(learner.Slot) && scenario.TrainsOnTasksOf(evaluated) {
		t.env.Cache.Warn("%s is trained on the very tasks that it is evaluated on; for a fair test, %s",
			learner.Label, evaluated.FairTrainingAdvice())
	}
	return nil
}
