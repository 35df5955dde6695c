package scenarios

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/model"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// A lineUp is one policy for each slot.
type lineUp map[policies.Slot]spec.Choice

// lineUps crosses the slots' lists. The first slot changes slowest.
func lineUps(slots []spec.Slot) []lineUp {
	all := []lineUp{{}}
	for _, slot := range slots {
		var longer []lineUp
		for _, shorter := range all {
			for _, choice := range slot.Choices {
				l := maps.Clone(shorter)
				l[slot.Name] = choice
				longer = append(longer, l)
			}
		}
		all = longer
	}
	return all
}

// label names the policies that are being compared or, if none are, the one in the first slot.
func (l lineUp) label(slots []spec.Slot) string {
	var labels []string
	for _, slot := range slots {
		if len(slot.Choices) > 1 {
			labels = append(labels, l[slot.Name].Label)
		}
	}
	if labels == nil {
		return l[slots[0].Name].Label
	}
	return strings.Join(labels, " + ")
}

func (l lineUp) labels(slots []spec.Slot) map[string]string {
	labels := map[string]string{}
	for i, slot := range slots {
		if slot.Given || i == 0 {
			labels[string(slot.Name)] = l[slot.Name].Label
		}
	}
	return labels
}

func (s *Scenario) combine(slots []spec.Slot) (combinations []study.Combination) {
	var ids []string
	for i, l := range lineUps(slots) {
		run := &study.Run{ID: study.Slug(l.label(slots)), Simulate: func(ctx context.Context, env study.Env) (study.Record, error) {
			return s.model.Simulate(ctx, model.Run{Seed: uint64(s.spec.Seed), Policies: l}, env)
		}}
		if slices.Contains(ids, strings.ToLower(run.ID)) {
			run.ID = fmt.Sprint(run.ID, "~", i)
		}
		ids = append(ids, strings.ToLower(run.ID))
		combinations = append(combinations, study.Combination{Label: l.label(slots), Policies: l.labels(slots), Runs: []*study.Run{run}})
	}
	return combinations
}
