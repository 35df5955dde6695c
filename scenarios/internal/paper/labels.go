package paper

import (
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
)

// UnusedLabels returns a warning for each name under [labels] that the study does not have.
// That is no error, so that a scenario still runs when the command line chooses fewer policies.
func UnusedLabels(plan *study.Plan) (warnings []string) {
	source := Source{Plan: plan}
	if len(plan.Labels) > 0 && len(plan.Figures)+len(plan.Tables) == 0 {
		return []string{"[labels] has no effect, since the scenario has no [[figures]] and no [[tables]]"}
	}
	for _, name := range document.Keys(plan.Labels) {
		if err := source.checkLabel(name); err != nil {
			warnings = append(warnings, "a key of [labels] has no effect: "+err.Error())
		}
	}
	return warnings
}

// checkLabelTexts refuses a blank label, which would leave a series out of its legend.
func checkLabelTexts(labels map[string]string) error {
	for _, name := range document.Keys(labels) {
		if strings.TrimSpace(labels[name]) == "" {
			return document.Errorf(name, "is blank; give it a text, or remove it")
		}
	}
	return nil
}

// checkOwnLabels checks the labels of one figure or table.
func (s Source) checkOwnLabels(r request) error {
	for _, name := range document.Keys(r.Labels) {
		if err := s.checkLabel(name); err != nil {
			return err
		}
	}
	return checkLabelTexts(r.Labels)
}

// checkLabel makes sure that a key of labels names something in the study.
func (s Source) checkLabel(name string) error {
	if s.Plan.GroupBy != "" && !s.Finished {
		return nil // The name may be that of a group.
	}
	known := slices.Concat(s.values(Policy), s.metricNames(), s.curveNames(), s.sweptKeys(), s.Groups,
		[]string{string(Policy), string(Case), string(Group), string(Metric), string(Statistic)}, allStatistics())
	if s.Plan.Combinations[0].Case != nil {
		known = append(known, s.values(Case)...)
	}
	for _, key := range s.sweptKeys() {
		known = append(known, s.values(Dimension(key))...)
	}
	_, err := choose("name", name, distinct(known))
	return err
}
