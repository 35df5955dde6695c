package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/study"
)

// A verdict is how one scene came out on the headline metric.
type verdict struct {
	best     entry
	estimate *study.Estimate
	rivals   []string // that are not clearly worse than the best
	others   int
}

// judge finds the best mean. Since that is picked after the fact, its tests are corrected for all the pairs in the scene.
func (r *Report) judge(s *scene) (v verdict, ok bool) {
	entries := slices.DeleteFunc(slices.Clone(s.entries), func(e entry) bool { return e.Metrics[r.headline.Name] == nil })
	for i := range entries {
		entries[i].name = quoted(entries[i].name)
	}
	for _, e := range entries {
		if own := e.Metrics[r.headline.Name]; v.estimate == nil || gain(r.headline, own.Mean-v.estimate.Mean) > 1e-12*math.Abs(own.Mean) {
			v.best, v.estimate = e, own
		}
	}
	v.others = len(entries) - 1
	for _, e := range entries {
		if e.Result == v.best.Result {
			continue
		}
		d := e.Metrics[r.headline.Name].Minus(v.estimate)
		pairs := float64(len(entries) * (len(entries) - 1) / 2)
		if d == nil || d.Difference == 0 || d.Uncorrected != nil && pairs**d.Uncorrected >= study.Alpha {
			v.rivals = append(v.rivals, e.name)
		}
	}
	return v, v.estimate != nil
}

// Finding says in a sentence or two which is better, and by how much.
func (r *Report) Finding() string {
	var verdicts []verdict
	for _, s := range r.scenes {
		if v, ok := r.judge(s); ok {
			verdicts = append(verdicts, v)
		}
	}
	var finding string
	switch {
	case verdicts == nil:
		finding = "No run measured the " + r.headline.Title + "."
	case !slices.ContainsFunc(verdicts, func(v verdict) bool { return v.others > 0 }):
		finding = r.describeAlone(verdicts)
	case len(r.scenes) == 1:
		finding = r.describeContest(verdicts[0])
	default:
		finding = r.describeSweep(verdicts)
	}
	return r.caveat(verdicts) + finding
}

func (r *Report) caveat(verdicts []verdict) string {
	if failed, missing := r.Absent(); failed != nil || missing != nil {
		return fmt.Sprintf("INCOMPLETE: of %s, %d failed and %d are missing. ", study.Count(len(r.Plan.Runs), "run"), len(failed), len(missing))
	}
	if r.any(func(result *study.Result) bool { return len(result.Notes) > 0 }) && len(verdicts) > 0 {
		return "Not all the work was done, and the figures cover only what was; see the notes. "
	}
	return ""
}

func (r *Report) amount(v float64) string {
	text := study.Figure(v * scale(r.headline.Unit))
	if unit := r.headline.Unit; unit != study.Share && unit != "" {
		return text + " " + unit
	}
	return text + r.headline.Unit
}

func (r *Report) superlative() string {
	if r.headline.Better == study.Higher {
		return "the highest " + r.headline.Title
	}
	return "the lowest " + r.headline.Title
}

func (r *Report) describeAlone(verdicts []verdict) string {
	byMean := func(a, b verdict) int { return int(math.Copysign(1, a.estimate.Mean-b.estimate.Mean)) }
	low, high := slices.MinFunc(verdicts, byMean), slices.MaxFunc(verdicts, byMean)
	if len(r.scenes) > 1 {
		return fmt.Sprintf("The %s runs from %s at %s to %s at %s.", r.headline.Title,
			r.amount(low.estimate.Mean), r.setting(low.best.Sweep, ""), r.amount(high.estimate.Mean), r.setting(high.best.Sweep, ""))
	}
	text := fmt.Sprintf("Under %s the %s is %s", low.best.name, r.headline.Title, r.amount(low.estimate.Mean))
	if i := low.estimate.CI95; i != nil {
		text += fmt.Sprintf(" (95%% interval %s to %s)", r.amount(i[0]), r.amount(i[1]))
	}
	return text + "."
}

func (r *Report) nameOf(result int) string {
	for _, s := range r.scenes {
		if result < len(s.entries) {
			return quoted(s.entries[result].name)
		}
		result -= len(s.entries)
	}
	return ""
}

// quoted sets off a name of several words from the sentence around it.
func quoted(name string) string {
	if strings.Contains(name, " ") {
		return "“" + name + "”"
	}
	return name
}

func unsigned(change string) string { return strings.TrimLeft(change, "+-") }

func direction(difference float64) string {
	if difference > 0 {
		return "above"
	}
	return "below"
}

func (r *Report) describeContest(v verdict) string {
	m, d := r.headline, v.estimate.Versus
	if len(v.rivals) == v.others && (d == nil || !d.Clear()) {
		return fmt.Sprintf("There is no clear difference in %s between %s.", m.Title, list(append([]string{v.best.name}, v.rivals...)))
	}
	text := fmt.Sprintf("%s has %s: %s", v.best.name, r.superlative(), r.amount(v.estimate.Mean))
	if d != nil && d.Difference != 0 && (d.P == nil || d.Clear()) {
		baseline := r.nameOf(*v.best.Baseline)
		text += fmt.Sprintf(", which is %s %s %s", unsigned(change(m, d)), direction(d.Difference), baseline)
		if d.CI95 != nil {
			near, far := limits(m, d)
			if d.Difference < 0 {
				near, far = far, near
			}
			text += fmt.Sprintf(" (95%% interval %s to %s)", unsigned(near), unsigned(far))
		}
		v.rivals = slices.DeleteFunc(v.rivals, func(name string) bool { return name == baseline })
	} else if v.best.Baseline == nil {
		text += ", so nothing beats the baseline"
	}
	switch {
	case len(v.rivals) > 0:
		return text + ". There is no clear difference between it and " + list(v.rivals) + "."
	case v.estimate.CI95 == nil && !v.best.Exact:
		return text + oneReplication
	}
	return text + "."
}

func (r *Report) describeSweep(verdicts []verdict) string {
	var winners []string
	where := map[string][]string{}
	var aheadOfAll, aheadOfSome int
	for _, v := range verdicts {
		if where[v.best.name] == nil {
			winners = append(winners, v.best.name)
		}
		where[v.best.name] = append(where[v.best.name], show(v.best.Sweep[r.keys[0]]))
		if len(v.rivals) == 0 {
			aheadOfAll++
		}
		if d := v.estimate.Versus; len(v.rivals) < v.others || d != nil && d.Clear() {
			aheadOfSome++
		}
	}
	settings := fmt.Sprintf("%d settings of %s", len(verdicts), list(r.keys))
	if aheadOfSome == 0 {
		return fmt.Sprintf("There is no clear difference in %s at any of the %s.", r.headline.Title, settings)
	}
	text := fmt.Sprintf("%s has %s at all %s%s", winners[0], r.superlative(), settings, r.rangeOfLeads(verdicts))
	if len(winners) > 1 {
		for i, name := range winners {
			if winners[i] = name + " at " + list(where[name]); len(r.keys) > 1 {
				winners[i] = name + " at " + study.Count(len(where[name]), "setting")
			}
		}
		text = fmt.Sprintf("Which has %s depends on %s: %s", r.superlative(), list(r.keys), strings.Join(winners[:min(len(winners), 8)], "; "))
	}
	switch first := verdicts[0]; {
	case first.estimate.CI95 == nil && !first.best.Exact:
		return text + oneReplication
	case aheadOfAll == len(verdicts):
		return text + ". The lead over every other is clear at each setting."
	case aheadOfAll == 0:
		return text + ". At each setting there is no clear difference between the best and at least one other."
	}
	return text + fmt.Sprintf(". The lead over every other is clear at %d of them.", aheadOfAll)
}

const oneReplication = ". That is one replication, so chance may play a part."

// rangeOfLeads says how far a contender that is best everywhere is from its baseline.
func (r *Report) rangeOfLeads(verdicts []verdict) string {
	least, most := math.Inf(1), 0.0
	for _, v := range verdicts {
		if d := v.estimate.Versus; d != nil && d.Relative != nil {
			least, most = min(least, math.Abs(*d.Relative)), max(most, math.Abs(*d.Relative))
		}
	}
	if most == 0 || verdicts[0].best.Baseline == nil {
		return ""
	}
	percent := func(share float64) string { return study.Fixed(100*share, max(0, study.Decimals(100*share)-2)) + "%" }
	return fmt.Sprintf(", %s to %s %s %s", percent(least), percent(most), direction(gain(r.headline, 1)), r.nameOf(*verdicts[0].best.Baseline))
}
