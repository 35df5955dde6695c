package experiment

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/model"
	"github.com/virga/virga/scenarios/internal/study"
)

// A Question names a task in a run.
type Question struct {
	Run    string // its id, the start of its id, or its label; may be empty if the study has one run
	Task   string
	Source string // may be empty unless several have a task of that name
}

// Explain simulates a run in a results folder again, and follows one of its tasks.
func Explain(ctx context.Context, folder string, q Question, options Options) (*model.Explanation, error) {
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
	if err := s.mayRun(); err != nil {
		return nil, err
	}
	again, ok := s.simulations[id]
	if !ok {
		return nil, fmt.Errorf("the scenario or its inputs have changed since run %s; restore them (%s lists their SHA-256), or run the study again", id, study.PlanFile)
	}
	x, err := again.model.Explain(ctx, again.run, stored.ModelFolders(folder), q.Source, q.Task)
	if err != nil {
		return nil, err
	}
	before := stored.Stored(folder, id)
	for _, name := range document.Keys(x.Metrics) {
		if was, ok := before[name]; ok && was != x.Metrics[name] && s.programs != nil {
			return nil, fmt.Errorf("%s is now %v, and was %v; has a policy's program changed, or does it draw from more than its seed?", name, x.Metrics[name], was)
		} else if ok && was != x.Metrics[name] {
			return nil, fmt.Errorf("this build of Virga gives %s = %v where the stored run has %v; run the study again", name, x.Metrics[name], was)
		}
	}
	return x, nil
}

func findRun(plan *study.Plan, name string) (string, error) {
	var labelled, begun, all []string
	for _, c := range plan.Combinations {
		if c.Label == name {
			labelled = append(labelled, c.Runs...)
		}
	}
	if name != "" {
		name = filepath.Base(name) // as the shell completes it
	}
	for _, run := range plan.Runs {
		if all = append(all, run.ID); strings.HasPrefix(run.ID, name) {
			begun = append(begun, run.ID)
		}
	}
	if whole := slices.DeleteFunc(slices.Clone(begun), func(id string) bool { return !strings.HasPrefix(id, name+"-") }); len(whole) > 0 {
		begun = whole // fcfs-r1 does not mean fcfs-r10
	}
	if labelled != nil {
		begun = slices.Compact(slices.Sorted(slices.Values(labelled)))
	}
	some := func(ids []string) string { return strings.Join(ids[:min(len(ids), 4)], ", ") }
	switch len(begun) {
	case 0:
		return "", fmt.Errorf("there is no run %q; %s lists them, such as %s", name, study.SummaryFile, some(all))
	case 1:
		return begun[0], nil
	}
	return "", fmt.Errorf("%d runs match; name one with --run, such as %s", len(begun), some(begun))
}
