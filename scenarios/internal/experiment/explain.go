package experiment

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/cloud"
	"github.com/virga/virga/scenarios/internal/study"
)

// A Question names a task in a run.
type Question struct {
	// Run is the run's id, the start of its id, or its label. It may be empty if the study has one run.
	Run  string
	Task string
	// Source may be empty unless several sources have a task of that name.
	Source string
}

// Explain simulates a run of a results folder again, and follows one of its tasks.
func Explain(ctx context.Context, folder string, q Question, options Options) (*cloud.Explanation, error) {
	stored, err := study.ReadPlan(folder)
	if err != nil {
		return nil, err
	}
	id, err := findRun(stored, q.Run)
	if err != nil {
		return nil, err
	}
	s, err := Load(filepath.Join(folder, study.ScenarioFile), options)
	if err != nil {
		return nil, err
	}
	if err := s.checkExec(); err != nil {
		return nil, err
	}
	again, ok := s.simulations[id]
	if !ok {
		return nil, fmt.Errorf("the scenario or its inputs have changed since run %s; "+
			"restore them (%s lists their SHA-256), or run the study again", id, study.PlanFile)
	}
	explanation, err := again.model.Explain(ctx, again.run, stored.ModelFolders(folder), q.Source, q.Task)
	if err != nil {
		return nil, err
	}
	if err := s.checkSameRun(stored.StoredMetrics(folder, id), explanation.Metrics); err != nil {
		return nil, err
	}
	return explanation, nil
}

// checkSameRun refuses an explanation whose simulation has not run the tasks as the stored run did.
func (s *Scenario) checkSameRun(stored, now map[string]float64) error {
	for _, name := range []string{"makespan_s", "response_mean_s", "tasks_completed", "wait_mean_s"} {
		was, ok := stored[name]
		if !ok || was == now[name] {
			continue
		}
		if s.programs != nil {
			return fmt.Errorf("%s is now %v, and was %v; "+
				"has a policy's program changed, or does it draw from more than its seed?", name, now[name], was)
		}
		return fmt.Errorf("this build of Virga gives %s = %v where the stored run has %v; run the study again",
			name, now[name], was)
	}
	return nil
}

// findRun gives the id of the one run that has the given label, or whose id begins with the given text.
func findRun(plan *study.Plan, name string) (string, error) {
	var all []string
	for _, run := range plan.Runs {
		all = append(all, run.ID)
	}
	matches := runsWithLabel(plan, name)
	if matches == nil {
		if name != "" {
			name = filepath.Base(name) // The shell completes a run's folder with its path.
		}
		// A whole part of an id is preferred, so that fcfs-r1 does not also mean fcfs-r10.
		matches = withPrefix(all, name+"-")
	}
	if matches == nil {
		matches = withPrefix(all, name)
	}
	firstFew := func(ids []string) string { return strings.Join(ids[:min(len(ids), 4)], ", ") }
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("there is no run %q; %s lists them, such as %s", name, study.SummaryFile, firstFew(all))
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("%d runs match; name one with --run, such as %s", len(matches), firstFew(matches))
}

func runsWithLabel(plan *study.Plan, label string) (ids []string) {
	for _, c := range plan.Combinations {
		if c.Label == label {
			ids = append(ids, c.Runs...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func withPrefix(ids []string, prefix string) (matches []string) {
	for _, id := range ids {
		if strings.HasPrefix(id, prefix) {
			matches = append(matches, id)
		}
	}
	return matches
}
