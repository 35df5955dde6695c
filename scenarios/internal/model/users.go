package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// A clientele is the part of a model whose users have hidden preferences.
type clientele struct{ market.Population }

func newClientele(u *spec.Users) clientele {
	p := market.Population{
		Count: u.Count, Steps: u.Steps, Contexts: u.Contexts, Period: u.Period, Menu: market.NewMenu(u.Radius, u.Shape == "square", u.MayStay),
		Taste: map[string]market.Taste{"rescaled": market.Rescaled, "random": market.Arbitrary}[u.Utility], Weights: [2]float64{-1, 1},
		Scale: cmp.Or(u.UtilityScale, float64(max(5, u.Radius))), RandomStart: u.FirstProfile == "random", Frank: u.Feedback == "utility",
		ContextChanges: market.Changes(u.ContextChange), PreferenceChanges: market.Changes(u.PreferenceChange),
	}
	if r := u.WeightRange.Range; r != nil {
		p.Weights = [2]float64{r.Low, r.High}
	}
	return clientele{p}
}

func (clientele) slots() []policies.Slot { return []policies.Slot{policies.ServiceSlot} }
func (clientele) varies() bool           { return true }

func (c clientele) describe(Run) []string {
	return []string{fmt.Sprintf("%s, for %s among %s", study.Count(c.Count, "synthetic user"), study.Count(c.Steps, "step"), study.Count(len(c.Menu.Profiles), "profile"))}
}

func userMetrics() []study.Metric {
	return []study.Metric{
		{Name: "reward_final", Title: "final reward", Better: study.Higher, Shown: study.Charted},
		{Name: "reward_final_se", Title: "its standard error", Shown: study.Tabled},
		{Name: "reward_mean", Title: "mean reward", Better: study.Higher, Shown: study.Charted},
		{Name: "reward_mean_se", Title: "standard error of the mean reward"},
		{Name: "reward_ceiling", Title: "ceiling", Shown: study.Tabled},
		{Name: "ceiling_share", Title: "share of ceiling", Unit: study.Share, Better: study.Higher, Shown: study.Charted},
		{Name: "best_profile_share", Title: "on best profile", Unit: study.Share, Better: study.Higher, Shown: study.Tabled},
		{Name: "reward_after_change", Title: "reward after a change", Better: study.Higher, Shown: study.Tabled},
		{Name: "recovery_steps", Title: "recovery", Unit: "steps", Better: study.Lower, Shown: study.Charted},
	}
}

func (clientele) presentation() study.Presentation {
	return study.Presentation{Metrics: userMetrics(), Headline: "reward_final", Caveat: "Not every adviser recovered", Sections: []study.Section{
		{Curve: "reward", Heading: "Learning", Title: "Reward against step", Pooled: true, X: study.Axis{Title: "step"}, Y: study.Axis{Title: "mean reward"}},
		{Curve: "recovery", Heading: "Learning", Title: "Recovery after a change", Pooled: true, X: study.Axis{Title: "steps since the change"}, Y: study.Axis{Title: "expected reward"}},
	}}
}

func (c clientele) simulate(ctx context.Context, run Run, env study.Env) (study.Record, error) {
	adviser, err := run.build(policies.ServiceSlot, env.Models)
	if err != nil {
		return study.Record{}, err
	}
	e := engine.New(run.Seed)
	p := &player{engine: e, progress: func() { env.Progress(float64(e.Now()/c.Period) / float64(c.Steps)) }}
	users, err := market.NewUsers(e, c.Population, adviser.(market.Adviser), p.done)
	if err == nil {
		err = p.play(ctx)
	}
	if err != nil {
		return study.Record{}, run.blame(err)
	}
	record := satisfactionRecord(users.Close())
	addReport(&record, adviser)
	return record, nil
}

func satisfactionRecord(s market.Satisfaction) study.Record {
	m := map[string]float64{"reward_ceiling": stat.Mean(s.Ceilings, nil), "best_profile_share": s.OnBest}
	for name, byUser := range map[string][]float64{"reward_mean": s.Totals, "reward_final": s.Finals} {
		if m[name] = stat.Mean(byUser, nil); len(byUser) > 1 {
			m[name+"_se"] = stat.StdErr(stat.StdDev(byUser, nil), float64(len(byUser)))
		}
	}
	if ceiling := stat.Mean(s.Ceilings[max(0, len(s.Ceilings)-market.FinalSteps):], nil); ceiling > 0 {
		m["ceiling_share"] = m["reward_final"] / ceiling
	}
	// Where few users went so long without another change, the mean is mostly noise.
	after := s.After
	if few := slices.IndexFunc(s.Witnesses, func(n float64) bool { return n < s.Witnesses[0]/10 }); few >= 0 {
		after = after[:few]
	}
	if n := min(len(after), market.FinalSteps); n > 0 {
		m["reward_after_change"] = stat.Mean(after[:n], s.Witnesses[:n])
	}
	record := study.Record{Metrics: m, Curves: map[string]study.Curve{}}
	switch lag := slices.IndexFunc(after, func(u float64) bool { return u >= 0.9*s.Before }); {
	case s.Before <= 0.05*m["reward_ceiling"]: // it had learnt next to nothing
	case lag >= 0:
		m["recovery_steps"] = float64(lag)
	default:
		record.Notes = map[string]int{fmt.Sprintf("no recovery within %s of a change", study.Count(len(after), "step")): 1}
	}
	addCurves(record.Curves, map[string][][2]float64{"reward": binned(s.Rewards), "recovery": binned(after)})
	return record
}

// binned gives a value for each step as at most 250 means.
func binned(values []float64) (points [][2]float64) {
	width := 1 + (len(values)-1)/250
	for from := 0; from < len(values); from += width {
		bin := values[from:min(from+width, len(values))]
		points = append(points, [2]float64{float64(from) + float64(len(bin)-1)/2, stat.Mean(bin, nil)})
	}
	return points
}
