package experiment

import (
	"fmt"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/policies/training"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/spec"
)

// equip checks each policy of a line-up against the configuration, and gives it what it needs to run:
// the digest of its program's inputs, the model that it names, or the training with the given number.
// It returns the ids of the trainings.
func (p *planner) equip(c *configuration, lineUp run.LineUp, number int) (trainings []string, err error) {
	for _, slot := range c.slots {
		choice := lineUp[slot.Name]
		if err := p.equipChoice(c, &choice, len(slot.Choices) > 1, number); err != nil {
			return nil, err
		}
		lineUp[slot.Name] = choice
		if choice.Training != "" {
			trainings = append(trainings, choice.Training)
		}
	}
	return trainings, nil
}

func (p *planner) equipChoice(c *configuration, choice *spec.Choice, isCompared bool, number int) error {
	if isProgram(choice) {
		return p.noteProgram(choice)
	}
	if warning := c.model.Ignores(choice.Slot); warning != "" {
		if isCompared {
			p.warn("%s", warning)
		}
		return nil
	}
	options, learns := choice.Options.(training.Courses)
	// The model of a mechanism or of an uploader is checked in place of its options.
	if !learns || options.Training().Model == "" || choice.Slot == policies.SchedulerSlot {
		if err := c.model.CheckOptions(*choice); err != nil {
			return document.At(keyOf(choice), err)
		}
	}
	if !learns {
		return document.At(keyOf(choice), c.model.CheckPolicy(*choice))
	}
	if path := options.Training().Model; path != "" {
		if options.Training().Retrain {
			return document.Errorf(keyOf(choice), "has both a model and retrain; keep one")
		}
		return document.At(keyOf(choice)+".model", p.readModel(c, choice, path))
	}
	if options.Course(0) == nil {
		return nil // The policy learns nothing before the runs.
	}
	return p.planTraining(c, choice, options, number)
}

func (p *planner) readModel(c *configuration, choice *spec.Choice, path string) (err error) {
	if choice.Model, choice.InputDigest, err = p.env.Cache.Model(path); err != nil {
		return err
	}
	if err := c.model.CheckPolicy(*choice); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (p *planner) planTraining(c *configuration, learner *spec.Choice, options training.Courses, number int) error {
	others, err := p.policiesBeside(learner, c.slots)
	if err != nil {
		return err
	}
	learner.Training, err = p.trainings.add(c, *learner, options, others, number)
	return err
}

// policiesBeside gives the policies that fill the other slots while a learner trains: the first of each list.
// If that is a learner too, the slot's default takes its place, so that two trainings never wait for each other.
func (p *planner) policiesBeside(learner *spec.Choice, slots slotList) (run.LineUp, error) {
	others := run.LineUp{}
	for _, slot := range slots {
		if slot.Name == learner.Slot {
			continue
		}
		choice := slot.Choices[0]
		if choice.Train != nil {
			choice = slot.Default
		}
		if isProgram(&choice) {
			if err := p.noteProgram(&choice); err != nil {
				return nil, err
			}
		}
		others[slot.Name] = choice
	}
	return others, nil
}
