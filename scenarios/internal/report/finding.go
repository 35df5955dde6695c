package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/study"
)

const oneReplicationWarning = "That is one replication, so chance may play a part."

// Finding says in a few sentences which contender is better, where, and by how much.
func (r *Report) Finding() string {
	if r.Plan.Tuning != nil {
		return r.tuningFinding()
	}
	return joinSentences(r.caveat(), r.describeHeadline(), r.describeRecord(), r.describeSensitivity())
}

// findingFor returns the finding as if a metric were the headline.
// A metric that cannot be better or worse gets a sentence on its range.
func (r *Report) findingFor(metric study.Metric) string {
	if metric.Name == r.headline.Name {
		return r.Finding()
	}
	other := *r
	other.headline = metric
	return joinSentences(other.caveat(), other.describeHeadline())
}

// caveat returns the warning that must come before the finding, or "" if none is needed.
func (r *Report) caveat() string {
	if failed, missing := r.Absent(); failed != nil || missing != nil {
		return fmt.Sprintf("INCOMPLETE: of %s, %d failed and %d are missing.",
			study.Count(len(r.Plan.Runs), "run"), len(failed), len(missing))
	}
	hasNotes := r.anyResult(func(result *study.Result) bool { return len(result.Notes) > 0 })
	if hasNotes && len(r.measured()) > 0 {
		const workLeftUndone = "Not all the work was done, and the figures cover only what was"
		return cmp.Or(r.Plan.Caveat, workLeftUndone) + "; see the notes."
	}
	return ""
}

// measured returns the contenders at all the settings that have the headline metric.
func (r *Report) measured() []contender {
	return filter(r.allContenders(), func(c contender) bool { return r.headlineOf(c) != nil })
}

func (r *Report) describeHeadline() string {
	measured := competitors(r.measured())
	competing := filter(r.Results, func(result *study.Result) bool { return !result.Reference })
	hasRivals := slices.ContainsFunc(r.settings, func(s *setting) bool { return len(competitors(s.contenders)) > 1 })
	switch {
	case len(measured) == 0:
		return "No run measured the " + r.headline.Title + "."
	case len(competing) > 1 && allAlike(competing):
		return fmt.Sprintf("Every metric is the same in %s, so what was varied has no effect here. The %s is %s.",
			r.allOf(competing), r.headline.Title, r.formatHeadline(r.headlineOf(measured[0]).Mean))
	case hasRivals && r.headline.Better != "":
		return r.describeContest()
	case len(measured) > 1:
		return r.describeRange(measured, hasRivals)
	default:
		return r.describeSingleResult(measured[0])
	}
}

// describeContest words the finding of a study in which contenders compete.
func (r *Report) describeContest() string {
	outcomes := r.outcomes()
	if len(outcomes) == 0 {
		return joinSentences("No winner can be named.", r.describePassedOver(nil))
	}
	var text string
	if len(r.settings) > 1 {
		text = joinSentences(r.describeSweep(outcomes), r.describeCasesOverSweep(), r.describeUnmeasured())
	} else {
		text = joinSentences(r.describeComparison(outcomes[0]), r.describeCases())
	}
	text = joinSentences(text, r.describePassedOver(outcomes))
	if slices.ContainsFunc(outcomes, func(o outcome) bool { return o.anyClear && o.restsOnOneReplication() }) {
		return joinSentences(text, oneReplicationWarning)
	}
	return text
}

// allOf names all the results that compete, as in "all 3 results". The record is not among them.
func (r *Report) allOf(competing []*study.Result) string {
	results := "results"
	if len(competing) < len(r.Results) {
		results = "simulated results"
	}
	if len(competing) == 2 {
		return "both " + results
	}
	return fmt.Sprintf("all %d %s", len(competing), results)
}

func allAlike(results []*study.Result) bool {
	return !slices.ContainsFunc(results, func(result *study.Result) bool { return !alike(result, results[0]) })
}

// alike reports whether two results have the same values. It compares only the metrics that both have,
// because a policy may report some metrics of its own.
func alike(a, b *study.Result) bool {
	for name, estimate := range a.Metrics {
		if other := b.Metrics[name]; other != nil && !slices.Equal(estimate.Values, other.Values) {
			return false
		}
	}
	return len(a.Metrics) > 0 && len(b.Metrics) > 0
}

// describeSingleResult words the finding of a study in which only one result has the headline metric.
func (r *Report) describeSingleResult(c contender) string {
	estimate := r.headlineOf(c)
	text := fmt.Sprintf("Under %s the %s is %s", quoted(c.name), r.headline.Title, r.formatHeadline(estimate.Mean))
	if interval := estimate.CI95; interval != nil {
		low := interval[0]
		if slices.Min(estimate.Values) >= 0 && !mayBeNegative(r.headline) {
			low = max(0, low)
		}
		text += intervalClause(r.formatHeadline(low), r.formatHeadline(interval[1]))
	}
	if len(r.settings) > 1 {
		text += " at " + r.describePoint(c.Sweep)
	}
	return text + "."
}

// describeRange gives the least and the greatest value of the headline metric, and judges neither.
func (r *Report) describeRange(measured []contender, namesContenders bool) string {
	byMean := func(a, b contender) int { return cmp.Compare(r.headlineOf(a).Mean, r.headlineOf(b).Mean) }
	lowest, highest := slices.MinFunc(measured, byMean), slices.MaxFunc(measured, byMean)
	value := func(c contender) string { return r.formatHeadline(r.headlineOf(c).Mean) }
	if value(lowest) == value(highest) {
		return fmt.Sprintf("The %s is %s in every result that has it.", r.headline.Title, value(lowest))
	}
	describe := func(c contender) string {
		text := value(c)
		if namesContenders {
			text += " under " + quoted(c.name)
		}
		if len(r.settings) > 1 {
			text += " at " + r.describePoint(c.Sweep)
		}
		return text
	}
	return fmt.Sprintf("The %s runs from %s to %s.", r.headline.Title, describe(lowest), describe(highest))
}

// describeComparison words the outcome of a study that has several contenders and no sweep.
func (r *Report) describeComparison(o outcome) string {
	value := r.formatHeadline(o.estimate.Mean)
	switch {
	case !o.hasRivals():
		return fmt.Sprintf("Under %s the %s is %s%s.",
			quoted(o.best.name), r.headline.Title, value, r.baselineClause(o.best))
	case len(o.closeRivals)+len(o.beaten) == 0:
		return fmt.Sprintf("%s tie exactly in %s: %s%s.",
			listNames(o.leaders()), r.headline.Title, value, r.baselineClause(o.best))
	case !o.anyClear:
		text := fmt.Sprintf("There is no clear difference in %s between %s.",
			r.headline.Title, listNames(o.contendersInDoubt()))
		if o.tied != nil {
			text += " " + listNames(o.leaders()) + " tie exactly."
		}
		return text
	}
	text := fmt.Sprintf("%s: %s%s.", r.describeLead(o), value, r.baselineClause(o.best))
	if o.closeRivals != nil {
		return fmt.Sprintf("%s %s not clearly ahead of %s.",
			text, o.either("It is", "They are"), listAlternatives(quotedNames(o.closeRivals)))
	}
	if o.best.Baseline == nil {
		return joinSentences(text, r.describeRunnerUp(o))
	}
	return text
}

// describeLead begins a sentence on the leaders, as in "sjf has the lowest makespan".
func (r *Report) describeLead(o outcome) string {
	return listNames(o.leaders()) + o.either(" has ", " tie exactly for ") + r.superlative()
}

// either chooses the words for a single leader, or those for several that tie.
func (o outcome) either(single, several string) string {
	if o.tied == nil {
		return single
	}
	return several
}

// describeRunnerUp says how far the next contender lies behind a best one that is itself the baseline.
func (r *Report) describeRunnerUp(o outcome) string {
	next := r.bestOf(o.beaten)
	d := r.tabledTest(next, o.best)
	if d == nil {
		return ""
	}
	return fmt.Sprintf("Next is %s, which is %s.", quoted(next.name), r.describeChange(d, quoted(o.best.name)))
}

// baselineClause says how a contender stands to its baselines, as in ", which is 12% below fcfs".
// It leaves out a baseline from which the contender does not clearly differ.
func (r *Report) baselineClause(c contender) string {
	var claims []string
	var named []int
	for _, b := range r.baselines() {
		index, d := b.indexFor(c.Result), b.differenceOf(r.headlineOf(c))
		if index == nil || d == nil || slices.Contains(named, *index) {
			continue
		}
		named = append(named, *index)
		if differs(d) {
			claims = append(claims, r.describeChange(d, quoted(r.nameOf(*index))))
		}
	}
	if claims == nil {
		return ""
	}
	return ", which is " + strings.Join(claims, " and ")
}

// describeChange words a clear change of the headline, as in "12% below fcfs (95% interval 9% to 15%)".
func (r *Report) describeChange(d *study.Difference, baselineName string) string {
	size := r.sizeOfChange(d)
	text := fmt.Sprintf("%s %s %s", size, relation(d), baselineName)
	if formOfChange(r.headline, d) == asMultiple {
		text = fmt.Sprintf("%s that of %s", size, baselineName)
	}
	if d.CI95 == nil {
		return text
	}
	// The signs are dropped, so the end of the interval that is nearer to 0 comes first.
	nearer, farther := formatChangeInterval(r.headline, d)
	if d.Difference < 0 {
		nearer, farther = farther, nearer
	}
	return text + intervalClause(withoutSign(nearer), withoutSign(farther))
}

// sizeOfChange writes a change of the headline without its sign, for a sentence.
func (r *Report) sizeOfChange(d *study.Difference) string {
	size := withoutSign(formatChange(r.headline, d))
	if formOfChange(r.headline, d) == inPoints {
		return strings.Replace(size, "points", "percentage points", 1)
	}
	return size
}

const unclearRelation = "not clearly different from"

// relation gives the words that go between a value and its baseline.
func relation(d *study.Difference) string {
	switch {
	case isExactTie(d):
		return "exactly equal to"
	case !differs(d):
		return unclearRelation
	case d.Difference > 0:
		return "above"
	default:
		return "below"
	}
}

// formatHeadline writes a value of the headline metric with its unit, as in "12.5 s" or "80%".
func (r *Report) formatHeadline(value float64) string { return formatWithUnit(r.headline, value) }

// superlative names the best value of the headline metric, as in "the lowest makespan".
func (r *Report) superlative() string {
	if r.headline.Better == study.Higher {
		return "the highest " + r.headline.Title
	}
	return "the lowest " + r.headline.Title
}

func withoutSign(number string) string { return strings.TrimLeft(number, "+-") }

func intervalClause(from, to string) string { return " (95% interval " + from + " to " + to + ")" }
