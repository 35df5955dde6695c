package report

import (
	"cmp"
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
	others   int
	rivals   []string // that are not clearly worse than the best
	tied     bool     // one of them has the very same mean
	anyClear bool     // some two contenders clearly differ
}

// judge finds the best mean, and tests it against the others. Where the table has a test of two, that one counts.
// The others are corrected for all the pairs in the study, since the best is picked after the fact.
func (r *Report) judge(s *scene) (v verdict, ok bool) {
	own := func(e entry) *study.Estimate { return e.Metrics[r.headline.Name] }
	entries := slices.DeleteFunc(slices.Clone(s.entries), func(e entry) bool { return own(e) == nil })
	for _, e := range entries {
		if v.estimate == nil || gain(r.headline, own(e).Mean-v.estimate.Mean) > 1e-12*math.Abs(own(e).Mean) {
			v.best, v.estimate = e, own(e)
		}
		v.anyClear = v.anyClear || differs(own(e).Versus)
	}
	v.best.name, v.others = quoted(v.best.name), len(entries)-1
	isBaselineOf := func(a, b entry) bool { return b.Baseline != nil && r.Results[*b.Baseline] == a.Result }
	for _, e := range entries {
		var d *study.Difference
		switch {
		case e.Result == v.best.Result:
			continue
		case isBaselineOf(v.best, e):
			d = own(e).Versus
		case isBaselineOf(e, v.best):
			d = v.estimate.Versus
		default:
			if d = own(e).Minus(v.estimate); d != nil && d.Uncorrected != nil {
				d.P = new(*d.Uncorrected * float64(len(r.scenes)*len(entries)*(len(entries)-1)/2))
			}
		}
		if v.tied = v.tied || d != nil && d.Difference == 0; differs(d) {
			v.anyClear = true
		} else {
			v.rivals = append(v.rivals, quoted(e.name))
		}
	}
	return v, v.estimate != nil
}

// differs reports whether a difference is clear or, where there was nothing to test, is there at all.
func differs(d *study.Difference) bool {
	return d != nil && d.Difference != 0 && (d.P == nil || d.Clear())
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
	case len(r.Results) > 1 && !r.any(func(result *study.Result) bool { return !alike(result, r.Results[0]) }):
		finding = fmt.Sprintf("Every metric is the same in all %d results, so what was varied has no effect here. The %s is %s.",
			len(r.Results), r.headline.Title, r.amount(verdicts[0].estimate.Mean))
	case !slices.ContainsFunc(verdicts, func(v verdict) bool { return v.others > 0 }):
		finding = r.describeAlone(verdicts)
	case len(r.scenes) == 1:
		finding = r.describeContest(verdicts[0])
	default:
		finding = r.describeSweep(verdicts)
	}
	return r.caveat(verdicts) + finding
}

// alike compares the metrics that both have, since a policy may report some of its own.
func alike(a, b *study.Result) bool {
	for name, e := range a.Metrics {
		if other := b.Metrics[name]; other != nil && !slices.Equal(e.Values, other.Values) {
			return false
		}
	}
	return len(a.Metrics) > 0 && len(b.Metrics) > 0
}

func (r *Report) caveat(verdicts []verdict) string {
	if failed, missing := r.Absent(); failed != nil || missing != nil {
		return fmt.Sprintf("INCOMPLETE: of %s, %d failed and %d are missing. ", study.Count(len(r.Plan.Runs), "run"), len(failed), len(missing))
	}
	if r.any(func(result *study.Result) bool { return len(result.Notes) > 0 }) && len(verdicts) > 0 {
		return cmp.Or(r.Plan.Caveat, "Not all the work was done, and the figures cover only what was") + "; see the notes. "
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
	if !v.anyClear {
		return fmt.Sprintf("There is no clear difference in %s between %s.", m.Title, study.List(append([]string{v.best.name}, v.rivals...)))
	}
	text := fmt.Sprintf("%s has %s: %s", v.best.name, r.superlative(), r.amount(v.estimate.Mean))
	if differs(d) {
		baseline := r.nameOf(*v.best.Baseline)
		text += fmt.Sprintf(", which is %s %s %s", unsigned(change(m, d)), direction(d.Difference), baseline)
		if d.CI95 != nil {
			near, far := limits(m, d)
			if d.Difference < 0 {
				near, far = far, near
			}
			text += fmt.Sprintf(" (95%% interval %s to %s)", unsigned(near), unsigned(far))
		}
	} else if v.best.Baseline == nil {
		text += ", so nothing beats the baseline"
	}
	switch {
	case len(v.rivals) > 0:
		return text + ". There is no clear difference between it and " + study.List(v.rivals) + "."
	case v.estimate.CI95 == nil && !v.best.Exact:
		return text + oneReplication
	}
	return text + "."
}

const oneReplication = ". That is one replication, so chance may play a part."

func (r *Report) describeSweep(verdicts []verdict) string {
	settings, first := fmt.Sprintf("%d settings of %s", len(verdicts), study.List(r.keys)), verdicts[0]
	if !slices.ContainsFunc(verdicts, func(v verdict) bool { return v.anyClear }) {
		return fmt.Sprintf("There is no clear difference in %s at any of the %s.", r.headline.Title, settings)
	}
	text, ending := r.describeLeaders(verdicts), "."
	if !slices.ContainsFunc(verdicts, func(v verdict) bool { return v.best.name != first.best.name || v.tied }) {
		text = fmt.Sprintf("%s has %s at %s. It is clearly %s", first.best.name, r.superlative(), strings.Replace("all "+settings, "all 2 ", "both ", 1), r.describeLead(verdicts))
	}
	if first.estimate.CI95 == nil && !first.best.Exact {
		text, ending = strings.Replace(text, ". It is clearly ", ". It is ", 1), oneReplication
	}
	return text + ending
}

// describeLead says where a contender with the best mean throughout is clearly ahead: of its baseline, and of all.
func (r *Report) describeLead(verdicts []verdict) (text string) {
	var leads []float64
	var baselines []string
	ahead := 0
	for _, v := range verdicts {
		if d := v.estimate.Versus; differs(d) && d.Relative != nil {
			leads, baselines = append(leads, 100*math.Abs(*d.Relative)), append(baselines, r.nameOf(*v.best.Baseline))
		}
		if len(v.rivals) == 0 {
			ahead++
		}
	}
	at := func(n int) string {
		return cmp.Or(map[int]string{0: "at none", len(verdicts): "at each"}[n], fmt.Sprint("at ", n, " of them"))
	}
	if leads != nil {
		baseline := "its baseline"
		if len(slices.Compact(baselines)) == 1 {
			baseline = baselines[0]
		}
		percent := func(v float64) string { return study.Fixed(v, max(0, study.Decimals(v)-2)) + "%" }
		ends := slices.Compact([]string{percent(slices.Min(leads)), percent(slices.Max(leads))})
		text = fmt.Sprintf("%s %s %s, by %s", direction(gain(r.headline, 1)), baseline, at(len(leads)), strings.Join(ends, " to "))
		if verdicts[0].others == 1 {
			return text
		}
		text += ", and "
	}
	return text + "ahead of all the others " + at(ahead)
}

// describeLeaders credits a setting only to a contender that is clearly ahead of all the others there.
func (r *Report) describeLeaders(verdicts []verdict) string {
	const nobody = "no clear leader"
	var leaders []string
	where := map[string][]string{}
	for _, v := range verdicts {
		leader := nobody
		if len(v.rivals) == 0 {
			leader = v.best.name
		}
		if where[leader] == nil && leader != nobody {
			leaders = append(leaders, leader)
		}
		where[leader] = append(where[leader], show(v.best.Sweep[r.keys[0]]))
	}
	if leaders == nil {
		return fmt.Sprintf("No one contender clearly has %s at any setting of %s; the table shows which differ from the baseline", r.superlative(), study.List(r.keys))
	}
	if leaders = leaders[:min(len(leaders), 8)]; where[nobody] != nil {
		leaders = append(leaders, nobody)
	}
	for i, name := range leaders {
		if leaders[i] = name + " at " + study.List(where[name]); len(r.keys) > 1 {
			leaders[i] = name + " at " + study.Count(len(where[name]), "setting")
		}
	}
	return fmt.Sprintf("Which has %s depends on %s: %s", r.superlative(), study.List(r.keys), strings.Join(leaders, "; "))
}
