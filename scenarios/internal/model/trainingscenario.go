package model

import (
	"errors"
	"slices"

	"github.com/virga/virga/scenarios/internal/auction"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/scenarios/internal/workload"
)

// A TrainingScenario is the scenario that learners train on.
type TrainingScenario struct {
	// Model and Tree are those of the first variant, if the episodes are drawn from several.
	*Model
	Tree document.Table
	// mix is nil unless the episodes are drawn from several variants.
	mix []mixedVariant
	// Identity is the same for training scenarios that give the same episodes.
	Identity string
	// HasIgnoredChanges is true if [training] changes a piece model. Uploaders train in the paper's rounds instead.
	HasIgnoredChanges bool
}

// prepareVariant derives a training scenario from a configuration. It leaves out the inputs on which it would be
// unfair to train, and then lets apply make the changes that [training] asks for.
func prepareVariant(
	configuration document.Table, apply func(document.Table) error, env *Environment,
) (*TrainingScenario, error) {
	tree := document.Without(document.Clone(configuration), "policies", "output")
	checked, err := beginAssembly(tree, env)
	if err != nil {
		return nil, err
	}
	keys := checked.keys
	var evaluatedMarket *auction.Part
	if keys.Market != nil {
		evaluated, err := Prepare(tree, 1, env)
		if err != nil {
			return nil, err
		}
		evaluatedMarket = evaluated.market
	}
	removeEvaluationInputs(tree, keys, env)
	if err := apply(tree); err != nil {
		return nil, document.At("training", err)
	}
	m, err := Prepare(tree, 1, env)
	if err != nil {
		return nil, document.At("training", err)
	}
	if m.market != nil {
		m.market.SetEvaluationMarket(evaluatedMarket)
	}
	t := &TrainingScenario{Model: m, Tree: tree}
	t.Identity = study.Digest(document.WithoutPaths(document.Without(tree, "seed")), m.keys.Seed, m.InputDigest())
	if keys.Swarm != nil && m.keys.Swarm != nil {
		t.HasIgnoredChanges = keys.Swarm.ChangesOnlyThePieceModel(*m.keys.Swarm, keys.platformKeys())
	}
	return t, nil
}

// removeEvaluationInputs takes a file out of the tree if it cannot be split, and the scenario also describes a
// generator for which that file stands in. The generator is then the fair thing to train on.
func removeEvaluationInputs(tree document.Table, keys *Keys, env *Environment) {
	removeKeys := func(table string, names ...string) {
		key, _ := document.Lookup(tree, table)
		if value, ok := tree[key].(document.Table); ok {
			tree[key] = document.Without(value, names...)
		}
	}
	if keys.Workload.Trace != nil && keys.Workload.DescribesRandomWorkflows() {
		if m, err := Prepare(tree, 1, env); err != nil || !m.allTasks().IsSplit() {
			removeKeys("workload", "trace", "format", "window")
		}
	}
	if market := keys.Market; market != nil && !market.Train.Given() && market.CanGenerateBids(keys.marketContext()) {
		removeKeys("market", "bids")
	}
}

// allTasks gives the scenario's workload, whether its tasks are run or are bidders.
func (m *Model) allTasks() *workload.Workload {
	if m.market != nil && !m.keys.cloudRunsWorkload() {
		return m.market.BiddingTasks()
	}
	return m.tasks
}

// TrainsOnTasksOf reports whether a learner that trains on this scenario would see tasks on which it is evaluated.
func (t *TrainingScenario) TrainsOnTasksOf(evaluated *Model) bool {
	if t.market != nil && t.market.KeepsTrainingApart() {
		return false
	}
	sharesTasks := func(m *Model) bool { return m.allTasks().TrainsOnTasksOf(evaluated.allTasks()) }
	return slices.ContainsFunc(t.models(), sharesTasks)
}

// FairTrainingAdvice says how to keep a learner from training on the tasks of this model.
func (m *Model) FairTrainingAdvice() string { return m.allTasks().FairTrainingAdvice() }

// CheckNoLeakage refuses a training in which a learner would see the bids that the evaluated model prices.
func (t *TrainingScenario) CheckNoLeakage(evaluated *Model) error {
	if t.market == nil || evaluated.market == nil {
		return nil
	}
	return t.market.CheckNoLeakage(evaluated.market, t.TrainsOnTasksOf(evaluated), evaluated.FairTrainingAdvice())
}

// CheckOneDataCentre refuses a training that has sites, since only a cloud gives a learner episodes.
func (t *TrainingScenario) CheckOneDataCentre() error {
	if slices.ContainsFunc(t.models(), func(m *Model) bool { return m.keys.Sites != nil }) {
		return errors.New("cannot be trained on several sites; keep [[sites]] out of [training]")
	}
	return nil
}
