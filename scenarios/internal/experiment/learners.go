package experiment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/policies/external"
	"github.com/virga/virga/policies/training"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/model"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// A ground is a scenario that learners train on.
type ground struct {
	model    *model.Model
	tree     document.Table
	identity string
	idleKeys bool // [training] changes a piece model, in which no uploader trains
}

// prepareGround applies the scenario's [training] keys to a configuration.
func (p *planner) prepareGround(configuration document.Table) (*ground, error) {
	tree := document.Without(document.Clone(configuration), "policies", "output")
	parsed, err := spec.Parse(tree)
	if err != nil {
		return nil, err
	}
	// A workflow file cannot be divided, so the generator that it takes the place of is the fair thing to train on.
	if w := parsed.Workload; w.Trace != nil && w.GeneratesWorkflows() {
		if m, err := model.Prepare(parsed, 1, p.inputs); err != nil || !m.Divided() {
			key, _ := document.Lookup(tree, "workload")
			tree[key] = document.Without(tree[key].(document.Table), "trace", "format", "window")
		}
	}
	var live *model.Model
	if parsed.Market != nil {
		if live, err = model.Prepare(parsed, 1, p.inputs); err != nil {
			return nil, err
		}
	}
	// Nor is it fair to train on the bids that are to be priced.
	if m := parsed.Market; m != nil && m.Train.Range == nil && parsed.GeneratesBids() {
		key, _ := document.Lookup(tree, "market")
		tree[key] = document.Without(tree[key].(document.Table), "bids")
	}
	swarm := parsed.Swarm
	if err = p.study.ApplyTraining(tree); err == nil {
		parsed, err = spec.Parse(tree)
	}
	g := &ground{tree: tree}
	if err == nil {
		g.model, err = model.Prepare(parsed, 1, p.inputs)
	}
	if err != nil {
		return nil, document.At("training", err)
	}
	g.model.StandFor(live)
	g.idleKeys = swarm != nil && parsed.Swarm.Size > 0 && (swarm.Peers != parsed.Swarm.Peers || swarm.Pieces != parsed.Swarm.Pieces || !maps.Equal(swarm.Opponents, parsed.Swarm.Opponents))
	g.identity = study.Digest(document.WithoutPaths(document.Without(tree, "seed")), parsed.Seed, g.model.Reads())
	return g, nil
}

// sharedGround is the scenario before its cases and its sweep or, if that is incomplete, its first configuration.
func (p *planner) sharedGround() (g *ground, err error) {
	if p.shared == nil {
		if p.shared, err = p.prepareGround(p.base); err != nil {
			p.shared, err = p.prepareGround(p.first)
		}
	}
	return p.shared, err
}

// equip gives each of a line-up's learners the model that it names, or a training.
func (p *planner) equip(l lineUp, v *spec.Variant, evaluated *model.Model, slots []spec.Slot) (trainings []string, err error) {
	for _, slot := range slots {
		choice := l[slot.Name]
		key := "policies." + string(slot.Name) + "." + choice.Label
		options, learns := choice.Options.(training.Courses)
		switch program, isProgram := choice.Options.(external.Options); {
		case isProgram:
			err = document.At(key, p.noteProgram(&choice, program))
		case evaluated.Ignores(slot.Name):
			if len(slot.Choices) > 1 {
				p.inputs.Warn(`with swarm.from = "origin" no peer uploads, so the upload policies cannot differ there`)
			}
		case !learns && slot.Name == policies.AuctionSlot:
			err = document.At(key, evaluated.Suits(choice))
		case !learns:
			err = document.At(key, evaluated.SuitsOptions(choice.Options))
		case options.Training().Model != "" && options.Training().Retrain:
			err = document.Errorf(key, "has both a model and retrain; keep one")
		case options.Training().Model != "":
			if choice.Model, choice.ModelSHA256, err = p.inputs.Model(options.Training().Model); err == nil {
				if err = evaluated.Suits(choice); err != nil {
					err = fmt.Errorf("%s: %w", options.Training().Model, err)
				}
			}
			err = document.At(key+".model", err)
		case options.Course(0) != nil:
			if err = evaluated.SuitsOptions(choice.Options); err != nil {
				return nil, document.At(key, err)
			}
			choice.Training, err = p.addTraining(choice, v, evaluated, slots)
			trainings = append(trainings, choice.Training)
		}
		if l[slot.Name] = choice; err != nil {
			return nil, err
		}
	}
	return trainings, nil
}

// checkSchool refuses rounds in which an uploader could not learn to play among so many peers.
func (p *planner) checkSchool(learner spec.Choice, g *ground, peers int) error {
	options, ok := learner.Options.(interface{ CheckTraining(among, peers int) error })
	if !ok {
		return nil
	} else if g.idleKeys {
		return errors.New("trains in the paper's rounds, which [training] cannot change in a piece model; train it in a round model of your own, and give its file as model")
	}
	return options.CheckTraining(g.model.Width(learner.Slot), peers)
}

// addTraining lists a training once, however many runs read it.
func (p *planner) addTraining(learner spec.Choice, v *spec.Variant, evaluated *model.Model, slots []spec.Slot) (id string, err error) {
	options := learner.Options.(training.Courses)
	g, err := p.sharedGround()
	if err != nil {
		return "", err
	}
	width := func() int {
		if learner.Slot == policies.UploadSlot {
			return evaluated.Width(learner.Slot) // fewer peers are no part of more
		}
		return max(g.model.Width(learner.Slot), evaluated.Width(learner.Slot))
	}
	machines := width()
	if options.Training().Retrain || !slices.Contains(g.model.Slots(), learner.Slot) || !slices.Equal(g.model.Sells(), evaluated.Sells()) ||
		study.Digest(options.Course(machines)) != study.Digest(options.Course(g.model.Width(learner.Slot))) {
		if g, err = p.prepareGround(v.Tree); err != nil {
			return "", err
		}
		machines = width()
	}
	if err := p.checkSchool(learner, g, machines); err != nil {
		return "", document.At("policies."+string(learner.Slot)+"."+learner.Label, err)
	}
	if err := g.model.KeepsOff(evaluated); err != nil {
		return "", fmt.Errorf("%s %w", learner.Label, err)
	} else if learner.Slot != policies.UploadSlot && g.model.Overlaps(evaluated) {
		p.inputs.Warn("%s is trained on the very tasks that it is evaluated on; for a fair test, %s", learner.Label, evaluated.FairTraining())
	}
	team := lineUp{}
	for _, slot := range slots {
		// Two learners do not wait for each other.
		if team[slot.Name] = slot.Choices[0]; slot.Choices[0].Train != nil {
			team[slot.Name] = slot.Default
		} else if mate := slot.Choices[0]; slot.Name != learner.Slot {
			if program, ok := mate.Options.(external.Options); ok {
				if err := p.noteProgram(&mate, program); err != nil {
					return "", document.At("policies."+string(slot.Name)+"."+mate.Label, err)
				}
			}
			team[slot.Name] = mate
		}
	}
	delete(team, learner.Slot)
	id = study.Slug(learner.Name) + "-" + study.Digest(g.identity, team.identity(), options.Course(machines))
	if team[learner.Slot] = learner; slices.ContainsFunc(p.plan.Trainings, func(r *study.Run) bool { return r.ID == id }) {
		return id, nil
	}
	notes := map[string]string{"trained_on": g.model.DescribeTraining(learner.Slot), "scenario": string(study.JSON(document.WithoutPaths(g.tree))), "virga": study.Version()}
	p.plan.Trainings = append(p.plan.Trainings, &study.Run{ID: id, Seed: g.model.Seed(), Volatile: team.volatile(), Do: func(ctx context.Context, env study.Env) (study.Record, error) {
		return g.model.Train(ctx, team, learner.Slot, machines, notes, env)
	}})
	p.trained = append(p.trained, fmt.Sprintf("%s is trained first, on %s", learner.Label, g.model.DescribeTraining(learner.Slot)))
	return id, nil
}
