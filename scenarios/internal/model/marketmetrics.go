package model

import (
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/study"
)

func utilizationOf(resource string) string {
	return "utilization_" + strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(resource))
}

func marketMetrics(resources []string, inRounds bool) []study.Metric {
	const lower, higher, charted, tabled = study.Lower, study.Higher, study.Charted, study.Tabled
	once, rounds := charted, study.Shown("")
	if inRounds {
		once, rounds = rounds, once
	}
	metrics := []study.Metric{
		{Name: "welfare", Title: "welfare", Better: higher, Shown: charted},
		{Name: "welfare_share", Title: "welfare share", Unit: study.Share, Better: higher, Shown: charted, Pooled: true},
		{Name: "accuracy", Title: "accuracy", Unit: study.Share, Better: higher, Shown: charted, Pooled: true},
		{Name: "optimality_gap", Title: "unproven gap", Unit: study.Share, Better: lower, Shown: study.UnlessZero},
		{Name: "revenue", Title: "revenue", Better: higher, Shown: charted},
		{Name: "payment_gap", Title: "payment gap", Better: lower, Shown: study.UnlessZero},
		{Name: "profit", Title: "profit", Better: higher, Shown: rounds},
		{Name: "winners", Title: "winners", Shown: tabled},
		{Name: "bidder_wait_mean_s", Title: "winners' wait", Unit: "s", Better: lower, Shown: tabled},
		{Name: "bidders", Title: "bidders"},
		{Name: "bidders_lost", Title: "lost"},
		{Name: "bidders_rejected", Title: "rejected", Shown: map[bool]study.Shown{true: study.UnlessZero}[inRounds]},
		{Name: "bidders_unfinished", Title: "unfinished", Better: lower},
		{Name: "wins_unplaced", Title: "unplaced", Better: lower, Shown: study.UnlessZero},
		{Name: "lease_overtime_s", Title: "overtime", Unit: "s", Better: lower},
		{Name: "rounds", Title: "rounds"},
		{Name: "refits", Title: "refits"},
		{Name: "lie_gain", Title: "best lie's gain", Better: lower, Shown: tabled, Peak: true},
		{Name: "lie_gain_any_value", Title: "at any value", Better: lower, Shown: tabled, Peak: true},
	}
	for _, name := range resources {
		metrics = append(metrics, study.Metric{Name: utilizationOf(name), Title: "sold " + name, Unit: study.Share, Better: higher, Shown: once})
	}
	for _, m := range taskMetrics() {
		if m.Name == "energy_cost" {
			m.Shown = charted
			metrics = slices.Insert(metrics, 6, m)
		} else if strings.Contains(m.Name, "energy_") || m.Name == "carbon_kg" || m.Name == "host_wakes" || m.Name == "utilization" {
			metrics = append(metrics, m)
		}
	}
	return metrics
}

func (b *bazaar) presentation() study.Presentation {
	p := study.Presentation{
		Metrics: marketMetrics(b.Resources, b.Period > 0), Headline: "welfare", TradeOff: [2]string{"welfare", "revenue"}, TimesTraining: true,
		Caveat: "Some searches were cut short, so not every optimum is proven",
	}
	for _, parameter := range []string{"lambda", "c", "sigma"} {
		p.Sections = append(p.Sections, study.Section{
			Curve: "validation " + parameter, Heading: "Learning", Title: "Least validation error against " + parameter, Marked: true,
			X: study.Axis{Title: parameter, Log: true, Loose: true}, Y: study.Axis{Title: "validation error", Unit: study.Share},
		})
	}
	if b.Period > 0 {
		time := study.Axis{Title: "time", Unit: "s"}
		p.TradeOff[1], p.Sections = "profit", slices.Concat(p.Sections, []study.Section{
			{Curve: "bidders", Heading: withinRun, Title: "Bidders waiting at each round", X: time, Y: study.Axis{Title: "waiting", Unit: "bidders"}},
			{Curve: "markup", Heading: withinRun, Title: "Price over time", X: time, Y: study.Axis{Title: "payments over costs"}},
		}, hostSections())
	}
	if b.spec.Users != nil {
		p.Add(clientele{}.presentation())
	}
	if b.schedules {
		p.Add(tasks{b.Model}.presentation())
		p.GroupBy, p.GroupSize = b.spec.Output.GroupBy, "tasks_completed"
	} else if p.Add(study.Presentation{Metrics: upkeepMetrics()}); b.images != nil {
		p.Add(b.images.presentation())
	}
	if b.spec.Users != nil || b.schedules {
		abridge(&p)
	}
	return p
}

// abridge keeps to one or two figures of each model, where a study has several. The summary has them all.
func abridge(p *study.Presentation) {
	main := []string{"welfare", "profit", "makespan_s", "workflow_response_mean_s", "energy_kwh", "carbon_kg", "reward_final"}
	p.Caveat = "Not all went as planned"
	for i, m := range p.Metrics {
		if slices.Contains(main, m.Name) {
			p.Metrics[i].Shown = study.Charted
		} else if !strings.HasPrefix(m.Name, "tasks_") || m.Shown != study.UnlessZero {
			p.Metrics[i].Shown = ""
		}
	}
}
