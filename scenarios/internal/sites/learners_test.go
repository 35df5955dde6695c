package sites_test

import (
	"testing"

	"github.com/virga/virga/scenarios/internal/experiment"
	"github.com/virga/virga/scenarios/internal/scenariotest"
)

const (
	oneWorkflow = `
		vms = [{ count = 2 }]
		workload.workflows.tasks = 5
		policies.scheduler = { use = "reinforce", episodes = 1 }`
	twoSites = "[{name='edge', count=2}]"
)

// Every command loads the scenario first, so "virga train" gives the same refusals as "virga run".
func TestALearnerCannotBeTrainedOnSites(t *testing.T) {
	const refusal = "cannot be trained on several sites; "
	s := scenariotest.New(t, oneWorkflow)
	for _, learner := range []string{"reinforce", "learned-priority", "hgt-marl-cs-pso"} {
		s.ExpectRefusal("sites="+twoSites+"; policies.scheduler="+learner,
			"policies.scheduler."+learner+": "+refusal+`train it on one data centre with "virga train"`)
	}
	s.ExpectRefusal("cases=[{label='one'}, {label='two', set.sites="+twoSites+"}]", refusal+"train it on one")
	s.ExpectRefusal("training.sites="+twoSites, refusal+"keep [[sites]] out of [training]")
	s.ExpectRefusal("sites="+twoSites+"; sites.edge.policies.scheduler=reinforce", "cannot be a learner")
}

func TestALearnerThatNeedsNoTrainingRunsOnSites(t *testing.T) {
	s := scenariotest.New(t, oneWorkflow)
	models, err := s.Load("").Train(t.Context(), experiment.RunOptions{Out: t.TempDir(), Jobs: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, option := range []string{"model='" + models[0] + "'", "per_workflow=true"} {
		changes := "sites=" + twoSites + "; policies.scheduler={use='reinforce', episodes=1, " + option + "}"
		s.Run(changes).ExpectMetric("tasks_completed", 5)
	}
}
