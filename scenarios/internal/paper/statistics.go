package paper

import (
	"fmt"
	"maps"
	"slices"
)

// These are the statistics that a table can give of a metric. They have the names that summary.json gives them.
const (
	Best     = "best"
	Worst    = "worst"
	Mean     = "mean"
	SD       = "sd"
	Wilcoxon = "p_wilcoxon"
)

// allStatistics lists all the statistics, in the order in which papers usually give them.
func allStatistics() []string { return []string{Best, Worst, Mean, SD, Wilcoxon} }

// StatisticTitle returns the plain name of a statistic.
func StatisticTitle(statistic string) string {
	switch statistic {
	case SD:
		return "SD"
	case Wilcoxon:
		return "Wilcoxon p"
	}
	return statistic
}

// chooseStatistics finds the statistics that a table lists, and checks that they apply to its metrics.
func (s Source) chooseStatistics(names, metrics []string) ([]string, error) {
	chosen, err := chooseAll("statistic", names, allStatistics())
	if err != nil || !slices.Contains(chosen, Best) && !slices.Contains(chosen, Worst) {
		return chosen, err
	}
	for _, name := range metrics {
		if s.Plan.Metric(name).Better == "" {
			return nil, fmt.Errorf("%s only describes a run, and has no best or worst value; "+
				"remove those, or give it a table of its own", name)
		}
	}
	return chosen, nil
}

func repeatForStatistics(cells []Cell, statistics []string) (repeated []Cell) {
	for _, c := range cells {
		for _, statistic := range statistics {
			copied := Cell{Result: c.Result, Values: maps.Clone(c.Values)}
			copied.Values[Statistic] = statistic
			repeated = append(repeated, copied)
		}
	}
	return repeated
}

// Rivals returns the dimension whose values are tested against each other: the policy or, if the view has only one,
// the case. It returns "" if neither varies.
func (v *View) Rivals() Dimension {
	for _, d := range []Dimension{Policy, Case} {
		if v.Varies(d) {
			return d
		}
	}
	return ""
}
