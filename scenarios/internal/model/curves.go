package model

import (
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

const withinRun = "Within a run"

func sections() []study.Section {
	time := study.Axis{Title: "time", Unit: "s"}
	episodes, share := study.Axis{Title: "episodes"}, study.Axis{Title: "share", Unit: study.Share}
	load := study.Line{Curve: "load", Title: "offered load", Guide: true}
	lines := func(prefix string, points bool, names ...string) (all []study.Line) {
		for _, name := range names {
			all = append(all, study.Line{Curve: prefix + name, Title: name, Points: points})
		}
		return all
	}
	return append([]study.Section{
		{Curve: "trained reward", Heading: "Learning", Title: "Reward during training", X: episodes, Y: study.Axis{Title: "mean of 10 episodes", Loose: true}},
		{
			Curve: "trained weights", Heading: "Learning", Title: "Mean weights during training", X: episodes, Y: share,
			Lines: lines("trained weight ", false, "time", "energy", "balance"),
		},
		{
			Curve: "learning", Heading: "Learning", Title: "Greedy makespan over HEFT's", Pooled: true, Apart: true,
			X: episodes, Y: study.Axis{Title: "makespan ratio", Loose: true},
		},
		{
			Curve: "strategy", Heading: "Decisions", Title: "The manager's strategy", X: time, Y: study.Axis{Title: "offered load", Unit: study.Share},
			Lines: append(lines("strategy ", true, "performance", "energy", "balance"), load),
		},
		{
			Curve: "weights", Heading: "Decisions", Title: "The executors' mean weights", X: time, Y: share,
			Lines: append(lines("weight ", false, "time", "energy", "balance"), load),
		},
		{
			Curve: "response", Heading: withinRun, Title: "Distribution of response times", Pooled: true,
			X: study.Axis{Title: "response time", Unit: "s", Log: true}, Y: study.Axis{Title: "tasks at or below", Unit: study.Share},
		},
	}, hostSections()...)
}

func hostSections() []study.Section {
	time := study.Axis{Title: "time", Unit: "s"}
	return append([]study.Section{
		{Curve: "utilization", Heading: withinRun, Title: "Utilization over time", X: time, Y: study.Axis{Title: "utilization", Unit: study.Share}},
		{Curve: "queue", Heading: withinRun, Title: "Queue over time", X: time, Y: study.Axis{Title: "waiting", Unit: "tasks"}},
		{Curve: "awake", Heading: withinRun, Title: "Hosts awake over time", X: time, Y: study.Axis{Title: "awake", Unit: "hosts"}},
		{Curve: "power", Heading: withinRun, Title: "Power over time", X: time, Y: study.Axis{Title: "power", Unit: "kW"}},
	}, upkeepSections()...)
}

func (m *Model) curves(r *cluster.Result, on *site, all *tally) map[string]study.Curve {
	curves := map[string]study.Curve{}
	if all.measured > 0 {
		percents := []float64{0.1, 1}
		for percent := 2.0; percent < 100; percent += 2 {
			percents = append(percents, percent)
		}
		percents = append(percents, 99, 99.5, 99.9)
		var c study.Curve
		for i, seconds := range all.percentiles(percents...) {
			c.X, c.Y = append(c.X, study.Round(seconds)), append(c.Y, study.Round(percents[i]/100))
		}
		curves["response"] = c
	}
	if r.Timeline == nil || len(r.Timeline.Levels) == 0 {
		return curves
	}
	line := timeline{r.Timeline, r.End}
	mips := cluster.Platform{Hosts: on.Hosts}.MIPS()
	for i := 0; len(on.Hosts) == 0 && i < len(on.VMs); i++ {
		mips += on.VMs[i].Cores.Float() * on.VMs[i].MIPS
	}
	curves["utilization"] = line.of(func(l cluster.Level) float64 { return l.MIPS / mips })
	if m.schedules {
		curves["queue"] = line.of(func(l cluster.Level) float64 { return l.Waiting })
	}
	if slices.ContainsFunc(on.Hosts, func(h cluster.Host) bool { return h.Sleep != nil }) {
		curves["awake"] = line.of(func(l cluster.Level) float64 { return float64(len(on.Hosts)) - l.Asleep - l.Down })
	}
	if r.Metered {
		curves["power"] = line.of(func(l cluster.Level) float64 { return l.Watts / 1000 })
	}
	m.addUpkeepCurves(curves, line)
	return curves
}

// A timeline makes curves with a point in the middle of each step.
type timeline struct {
	*cluster.Timeline
	end engine.Time
}

func (t timeline) bounds(step int) (from, to engine.Time) {
	from = engine.Time(step) * t.Step
	return from, min(from+t.Step, t.end)
}

func (t timeline) of(value func(cluster.Level) float64) (c study.Curve) {
	for i, level := range t.Levels {
		from, to := t.bounds(i)
		// Sums that should have come back to 0 are left with a trace of rounding.
		v := value(level)
		if v < 1e-9 {
			v = 0
		}
		c.X, c.Y = append(c.X, study.Round((from+(to-from)/2).Seconds())), append(c.Y, study.Round(v))
	}
	return c
}

func (t timeline) means(signal *workloads.Signal) study.Curve {
	c := t.of(func(cluster.Level) float64 { return 0 })
	for i := range c.Y {
		from, to := t.bounds(i)
		c.Y[i] = signal.Integral(from, to) / (to - from).Seconds()
	}
	return c
}
