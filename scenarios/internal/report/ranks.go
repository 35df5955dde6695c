package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/study"
)

// An entrant is one result that is to be ranked. Its name and its look are those of the rival that it belongs to.
type entrant struct {
	contender
	estimate *study.Estimate // This is nil if the result lacks the metric.
}

// A ranking is the ranks of some rivals, with the look of each.
type ranking struct {
	*study.Ranks // This is nil if fewer than two rivals can be ranked.
	rivals       []contender
	leftOut      map[string]string
}

// rank ranks the rivals on some problems, each of which lists its entrants. A rival is ranked only if it has a value in
// every problem, and may win each of them. If it were put last instead, the test would find a difference that nobody
// has measured.
func rank(metric study.Metric, problems [][]entrant) ranking {
	k := ranking{leftOut: map[string]string{}}
	for _, e := range slices.Concat(problems...) {
		if !slices.ContainsFunc(k.rivals, e.hasSameName) {
			k.rivals = append(k.rivals, e.contender)
		}
	}
	for _, rival := range k.rivals {
		if reason := whyNotRanked(rival, problems); reason != "" {
			k.leftOut[rival.name] = reason
		}
	}
	k.rivals = filter(k.rivals, func(rival contender) bool { return k.leftOut[rival.name] == "" })

	var table [][]*study.Estimate
	seenRuns := map[string]bool{} // A sweep that affects none of the rivals repeats a problem, which counts once.
	for _, entrants := range problems {
		var estimates []*study.Estimate
		var runs []string
		for _, rival := range k.rivals {
			e, _ := entrantOf(rival, entrants)
			estimates = append(estimates, e.estimate)
			runs = append(runs, e.Runs...)
		}
		if key := strings.Join(runs, " "); !seenRuns[key] {
			seenRuns[key] = true
			table = append(table, estimates)
		}
	}
	k.Ranks = study.Rank(metric, namesOf(k.rivals), table)
	if k.Ranks != nil {
		k.LeftOut = k.leftOut
	}
	return k
}

func (c contender) hasSameName(other contender) bool { return c.name == other.name }

func entrantOf(rival contender, entrants []entrant) (e entrant, found bool) {
	i := slices.IndexFunc(entrants, func(e entrant) bool { return e.name == rival.name })
	if i < 0 {
		return e, false
	}
	return entrants[i], true
}

// whyNotRanked returns a phrase that follows a rival's name, or "" if the rival can be ranked.
func whyNotRanked(rival contender, problems [][]entrant) string {
	for _, entrants := range problems {
		e, found := entrantOf(rival, entrants)
		switch {
		case !found:
			return "was not run in every case"
		case e.isReference():
			return "is the record"
		case e.leftWorkUndone():
			return e.shortfall.reason
		case isRuledOut(e.Result):
			return "has no setting that can win"
		case e.estimate == nil:
			return "lacks a value"
		}
	}
	return ""
}

// policiesByCase divides the contenders of a setting by their cases. Each is judged on the work that it left undone
// only against the other policies of its case, since a harder case is no fault of the policy.
func (s *setting) policiesByCase() (lists [][]contender) {
	var byCase grouping[contender]
	for _, c := range s.contenders {
		byCase.add(caseName(c.Result), c)
	}
	for _, name := range byCase.names {
		alone := setting{contenders: byCase.members[name]}
		alone.findShortfalls()
		lists = append(lists, alone.contenders)
	}
	return lists
}

// rankOnHeadline ranks the policies over some settings or, if there is only one policy, the cases.
func (r *Report) rankOnHeadline(settings []*setting) ranking {
	var problems [][]entrant
	for _, s := range settings {
		lists := [][]contender{s.contenders}
		if r.severalPolicies {
			lists = s.policiesByCase()
		}
		for _, list := range lists {
			var entrants []entrant
			for _, c := range list {
				if r.severalPolicies {
					c.name = c.Label
				}
				entrants = append(entrants, entrant{c, r.headlineOf(c)})
			}
			problems = append(problems, entrants)
		}
	}
	return rank(r.headline, problems)
}

// HeadlineRanks returns the ranks of the whole study, for its summary. It is nil if there are none.
func (r *Report) HeadlineRanks() *study.Ranks { return r.rankOnHeadline(r.settings).Ranks }

// headlineRankChart returns the critical-difference diagram of some settings, or nil if there can be none.
// The name is that of the setting, if there is only one.
func (r *Report) headlineRankChart(settings []*setting, name string) *chart {
	if r.Plan.Tuning != nil && r.Plan.Tuning.ObjectiveIsKey() {
		return nil // Each winner lies at the bound on the headline, so their ranks on it mean nothing.
	}
	k := r.rankOnHeadline(settings)
	if k.Ranks == nil || k.FriedmanP == nil || len(k.rivals) > maxContenders {
		return nil
	}
	c := k.chart()
	c.fileName = "ranks"
	c.Heading = "Comparison"
	c.Metric = r.headline.Name
	c.Title = "Ranks by " + r.headline.Title
	if len(settings) > 1 {
		c.fileName = "ranks-over-sweep"
		c.Title += ", over the sweep"
	}
	c.Caption = joinSentences(atCaption(name), k.describe(), rankChartCaption,
		"Ranks ignore how large a lead is, so they can miss a difference that the table finds clear.")
	return c
}

const rankChartCaption = "Rank 1 is the best. A thick line joins those that do not differ clearly: " +
	"their mean ranks are closer than Nemenyi's critical difference (CD) at 5%, or Friedman's p is 0.05 or more."

// chart returns the critical-difference diagram of a ranking. Its series are in order of rank.
func (k ranking) chart() *chart {
	c := &chart{Kind: rankChart, X: axis{Label: "mean rank"}}
	byRank := func(a, b contender) int { return cmp.Compare(k.Mean[a.name], k.Mean[b.name]) }
	var means []float64
	for _, rival := range slices.SortedStableFunc(slices.Values(k.rivals), byRank) {
		mean := k.Mean[rival.name]
		means = append(means, mean)
		c.addBar(rival, exactCoordinate(study.Round(mean)), study.Fixed(mean, 2))
	}
	c.Joined = [][2]int{{0, len(means) - 1}}
	if k.FriedmanP == nil {
		return c
	}
	c.CriticalDifference = study.Round(*k.CriticalDifference)
	// Nemenyi's test applies only after Friedman's has found some difference.
	if *k.FriedmanP < study.Alpha {
		c.Joined = closeStretches(means, *k.CriticalDifference)
	}
	return c
}

// closeStretches lists the first and the last index of each longest stretch of sorted values that spans less than the
// limit. It leaves out the stretches of a single value.
func closeStretches(sorted []float64, limit float64) (stretches [][2]int) {
	last := 0
	for first := range sorted {
		last = max(last, first)
		reached := last
		for last+1 < len(sorted) && sorted[last+1]-sorted[first] < limit {
			last++
		}
		if last > reached {
			stretches = append(stretches, [2]int{first, last})
		}
	}
	return stretches
}

// describe says what was ranked, what Friedman's test gave, and who was left out.
func (k ranking) describe() string {
	if k.FriedmanP == nil {
		return joinSentences("The ranks are of a single run each, so nothing can be tested.", k.describeLeftOut())
	}
	blocks := study.Count(k.Blocks, "replication")
	if k.BlockKind == study.ByProblem {
		blocks = fmt.Sprintf("%d problems (cases and settings), each ranked by its means", k.Blocks)
	}
	p := "= " + formatPValue(*k.FriedmanP)
	if bound, isBound := strings.CutPrefix(p, "= <"); isBound {
		p = "< " + bound
	}
	return joinSentences(fmt.Sprintf("Mean ranks over %s; Friedman's p %s.", blocks, p), k.describeLeftOut())
}

func (k ranking) describeLeftOut() string {
	var phrases []string
	for _, name := range slices.SortedFunc(maps.Keys(k.leftOut), compareNaturally) {
		phrases = append(phrases, quoted(name)+" ("+k.leftOut[name]+")")
	}
	if phrases == nil {
		return ""
	}
	return "Not ranked: " + study.List(phrases) + "."
}
