package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/study"
)

// tuningFinding words the finding of a study of winners. The usual contest is part of it only if it is a fair one:
// the objective is a metric, and every result keeps to the bounds.
func (r *Report) tuningFinding() string {
	missesBounds := func(result *study.Result) bool { return result.Nearest != nil || result.MissedBounds != nil }
	var main string
	if r.Plan.Tuning.ObjectiveIsKey() || r.anyResult(missesBounds) {
		main = r.describeWinners()
	} else {
		main = joinSentences("Each policy has its tuned values.", r.describeHeadline())
	}
	return joinSentences(r.caveat(), main, r.describeMisses(), r.warnOfNothingFresh())
}

// objective describes what was minimized or maximized, whether it is a metric or a key.
func (r *Report) objective() study.Metric {
	tuning := r.Plan.Tuning
	if tuning.ObjectiveIsKey() {
		axis := r.Plan.TunedKeys[tuning.Objective]
		return study.Metric{Name: tuning.Objective, Title: cmp.Or(axis.Title, tuning.Objective), Unit: axis.Unit}
	}
	return r.Plan.Metric(tuning.Objective)
}

// describeObjective reads like "the lowest cost that keeps the mean wait at most 60 s".
func (r *Report) describeObjective() string {
	tuning := r.Plan.Tuning
	text := "the lowest " + r.objective().Title
	if tuning.Maximize {
		text = "the highest " + r.objective().Title
	}
	var bounds []string
	for _, bound := range tuning.Bounds {
		metric := r.Plan.Metric(bound.Metric)
		relation := map[string]string{"<=": "at most", "<": "below", ">=": "at least", ">": "above"}[bound.Relation]
		bounds = append(bounds, fmt.Sprintf("the %s %s %s", metric.Title, relation, formatFigure(metric, bound.Limit)))
	}
	if bounds != nil {
		text += " that keeps " + study.List(bounds)
	}
	if tuning.Quantile > 0 {
		text += fmt.Sprintf(" in %s%% of the replications", study.Precise(100*tuning.Quantile))
	}
	return text
}

func (r *Report) describeGoal() string {
	return fmt.Sprintf("Each search looked for %s, in at most %s.",
		r.describeObjective(), study.Count(r.Plan.Tuning.Budget, "run"))
}

// describeWinners ranks the winners by the objective, at the first few settings.
func (r *Report) describeWinners() string {
	const maxSettings = 3
	var clauses []string
	for _, s := range r.settings {
		if ranking := r.rankWinners(s); ranking != "" && len(r.settings) == 1 {
			clauses = append(clauses, ranking)
		} else if ranking != "" {
			clauses = append(clauses, ranking+" at "+s.name)
		}
	}
	if clauses == nil {
		return "The search for " + r.describeObjective() + " has no winner."
	}
	text := capitalize(r.describeObjective()) + " is " + strings.Join(firstN(clauses, maxSettings), "; ") + "."
	if len(clauses) > maxSettings {
		text += " The table has the other settings."
	}
	return text
}

// rankWinners reads like "41 for best-fit and 44 for first-fit". It is empty if the setting has no winner.
func (r *Report) rankWinners(s *setting) string {
	tuning := r.Plan.Tuning
	objectiveOf := func(c contender) *float64 {
		if !tuning.ObjectiveIsKey() {
			return meanOf(c.Metrics[tuning.Objective])
		}
		if c.Search == nil {
			return nil
		}
		return c.Search.Trials[c.Search.Chosen].Objective
	}
	winners := filter(s.contenders, func(c contender) bool {
		isCompared := c.canWin() || tuning.ObjectiveIsKey() && !isRuledOut(c.Result)
		return isCompared && objectiveOf(c) != nil
	})
	slices.SortStableFunc(winners, func(a, b contender) int {
		if tuning.Maximize {
			a, b = b, a
		}
		return cmp.Compare(*objectiveOf(a), *objectiveOf(b))
	})
	var items []string
	for _, c := range winners {
		figure := formatFigure(r.objective(), *objectiveOf(c))
		if tuning.ObjectiveIsKey() {
			figure = r.formatTuned(tuning.Objective, c.Tuned[tuning.Objective])
		}
		items = append(items, figure+" for "+quoted(c.name))
	}
	return study.List(items)
}

// describeMisses names the results that miss a bound in the study, and those that have no winner.
func (r *Report) describeMisses() string {
	contenders := filter(r.allContenders(), func(c contender) bool { return !c.isReference() })
	winners := filter(contenders, func(c contender) bool { return len(c.Tuned) > 0 })
	untuned := filter(contenders, func(c contender) bool { return c.Search == nil })
	var sentences []string
	for _, bound := range r.Plan.Tuning.Bounds {
		if missing := r.listMisses(winners, bound); missing != "" {
			sentences = append(sentences, fmt.Sprintf("On the fresh runs, the bound on the %s is not met by %s.",
				r.Plan.Metric(bound.Metric).Title, missing))
		}
		if missing := r.listMisses(untuned, bound); missing != "" {
			sentences = append(sentences, fmt.Sprintf("With nothing to tune, the bound on the %s is not met by %s.",
				r.Plan.Metric(bound.Metric).Title, missing))
		}
	}
	var withoutWinner []string
	for _, c := range contenders {
		if c.Nearest != nil {
			withoutWinner = append(withoutWinner, r.nameWithSetting(c))
		}
	}
	if withoutWinner != nil {
		sentences = append(sentences,
			"No setting that was tried can win for "+study.List(withoutWinner)+"; the table shows the nearest.")
	}
	return joinSentences(sentences...)
}

// listMisses names those of some contenders that miss a bound, each with its figure.
func (r *Report) listMisses(contenders []contender, bound study.Bound) string {
	var items []string
	for _, c := range contenders {
		if !slices.Contains(c.MissedBounds, bound) {
			continue
		}
		text := "not measured"
		if figure := r.judgedFigure(c, bound); figure != nil {
			text = formatFigure(r.Plan.Metric(bound.Metric), *figure)
		}
		items = append(items, r.nameWithSetting(c)+" ("+text+")")
	}
	return study.List(items)
}

// describeJudging says which figure of a metric the table of searches sets against its bound.
func (r *Report) describeJudging() string {
	switch tuning := r.Plan.Tuning; {
	case tuning.Cautious:
		return "A metric with a bound is given by the worse end of its 95% interval in the search, " +
			"and by its mean in the study."
	case tuning.Quantile > 0:
		return fmt.Sprintf("A metric with a bound is given by its worst value in the best %s%% of the replications.",
			study.Precise(100*tuning.Quantile))
	}
	return ""
}

// namesWith lists the contenders whose runs differ from those of their searches in a given way.
func (r *Report) namesWith(fresh study.Freshness) (names []string) {
	for _, c := range r.allContenders() {
		if c.Search != nil && c.Search.Fresh == fresh {
			names = appendIfNew(names, quoted(c.name))
		}
	}
	return names
}

// warnOfNothingFresh is empty unless some winner is evaluated on the very run by which it was chosen.
func (r *Report) warnOfNothingFresh() string {
	names := r.namesWith(study.NothingFresh)
	if names == nil {
		return ""
	}
	return "Nothing is random for " + study.List(names) + ", so there is no fresh test: " +
		"the figures are those of the search, and hold for this workload only."
}

// describeFreshness says how the study's runs differ from those of the searches.
func (r *Report) describeFreshness() string {
	switch {
	case r.namesWith(study.FreshSeedsOnly) != nil:
		return "The study has fresh seeds, but replays the same trace as the search did, " +
			"so it does not show how the winners fare on other work."
	case r.namesWith(study.FreshWindows) != nil:
		return "The study has seeds, and windows of the trace, that the search never used."
	case r.namesWith(study.FreshSeeds) != nil:
		return "The study has seeds that the search never used."
	case r.Plan.Traces != nil:
		return "For a fresh test on a trace, window = { tasks = N } gives the search and the study different tasks."
	}
	return ""
}
