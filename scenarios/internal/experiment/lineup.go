package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// A lineUp is one policy for each slot.
type lineUp map[policies.Slot]spec.Choice

// cross gives every line-up of the slots' lists. The first slot changes slowest.
func cross(slots []spec.Slot) ([]lineUp, error) {
	all := []lineUp{{}}
	for _, slot := range slots {
		if len(all)*len(slot.Choices) > spec.MaxRuns {
			return nil, document.Errorf("policies", "the lists make more than the limit of %d runs; shorten them", spec.MaxRuns)
		}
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
	labels := map[string]bool{}
	for _, l := range all {
		if labels[l.label(slots)] {
			return nil, document.Errorf("policies", "two combinations are labelled %q; change one of their labels", l.label(slots))
		}
		labels[l.label(slots)] = true
	}
	return all, nil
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

func (l lineUp) random() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(l)), spec.Choice.Random)
}

// identity is the same for line-ups that decide alike, however their options were written.
func (l lineUp) identity() map[policies.Slot]string {
	identity := map[policies.Slot]string{}
	for slot, choice := range l {
		identity[slot] = fmt.Sprint(choice.Name, " ", string(study.JSON(choice.Options)), choice.ModelSHA256, choice.Training)
	}
	return identity
}
