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
			return s.entries[result].name
		}
		result -= len(s.entries)
	}
	return ""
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
		text += fmt.Sprintf(", which is %s %s %s", unsigned(relative(m, d, d.Difference)), direction(d.Difference), baseline)
		if near, far := 0, 1; d.CI95 != nil {
			if d.Difference < 0 {
				near, far = far, near
			}
			text += fmt.Sprintf(" (95%% interval %s to %s)", unsigned(relative(m, d, d.CI95[near])), unsigned(relative(m, d, d.CI95[far])))
		}
		v.rivals = slices.DeleteFunc(v.rivals, func(name string) bool { return name == baseline })
	} else if v.best.Baseline == nil {
		text += ", so nothing beats the baseline"
	}
	switch {
	case len(v.rivals) > 0:
		return text + ". There is no clear difference between it and " + list(v.rivals) + "."
	case v.estimate.CI95 == nil && !v.best.Exact:
		return text + ". That is one replication, so chance may play a part."
	}
	return text + "."
}

func (r *Report) describeSweep(verdicts []verdict) string {
	var winners []string
	where := map[string][]string{}
	least, most, clear := math.Inf(1), 0.0, 0
	for _, v := range verdicts {
		if where[v.best.name] == nil {
			winners = append(winners, v.best.name)
		}
		setting := r.setting(v.best.Sweep, "")
		if len(r.keys) == 1 {
			setting = show(v.best.Sweep[r.keys[0]])
		}
		where[v.best.name] = append(where[v.best.name], setting)
		if d := v.estimate.Versus; d != nil && d.Base != 0 {
			least, most = min(least, math.Abs(d.Difference/d.Base)), max(most, math.Abs(d.Difference/d.Base))
		}
		if len(v.rivals) == 0 {
			clear++
		}
	}
	var text string
	if first := verdicts[0]; len(winners) == 1 {
		text = fmt.Sprintf("%s has %s at all %d settings of %s", winners[0], r.superlative(), len(verdicts), list(r.keys))
		if most > 0 && first.best.Baseline != nil {
			percent := func(share float64) string { return study.Fixed(100*share, max(0, study.Decimals(100*share)-2)) + "%" }
			text += fmt.Sprintf(", %s to %s %s %s", percent(least), percent(most), direction(gain(r.headline, 1)), r.nameOf(*first.best.Baseline))
		}
	} else {
		for i, name := range winners {
			if winners[i] = name + " at " + list(where[name]); len(r.keys) > 1 {
				winners[i] = name + " at " + study.Count(len(where[name]), "setting")
			}
		}
		text = fmt.Sprintf("Which has %s depends on %s: %s", r.superlative(), list(r.keys), strings.Join(winners, "; "))
	}
	switch first := verdicts[0]; {
	case first.estimate.CI95 == nil && !first.best.Exact:
		return text + ". That is one replication, so chance may play a part."
	case clear == len(verdicts):
		return text + ". The lead over every other is clear at each setting."
	case clear == 0:
		return text + ". At no setting is the lead over every other clear."
	}
	return text + fmt.Sprintf(". The lead over every other is clear at %d of the %d.", clear, len(verdicts))
}
