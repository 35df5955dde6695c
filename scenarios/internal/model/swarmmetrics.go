package model

import "github.com/virga/virga/scenarios/internal/study"

func trialMetrics() []study.Metric {
	return []study.Metric{
		{Name: "time_to_seed_ticks", Title: "time to seed", Unit: "ticks", Better: study.Lower, Shown: study.Charted},
		{Name: "time_to_seed_se_ticks", Title: "its standard error", Unit: "ticks", Shown: study.Tabled},
		{Name: "time_to_seed_sd_ticks", Title: "standard deviation", Unit: "ticks"},
		{Name: "win_share", Title: "win share", Unit: study.Share, Better: study.Higher, Shown: study.Charted, Contest: study.TiesSplit},
		{Name: "win_outright_share", Title: "outright", Unit: study.Share, Better: study.Higher, Shown: study.Tabled, Contest: study.Outright},
		{Name: "trials_unfinished", Title: "unfinished", Better: study.Lower, Shown: study.UnlessZero},
	}
}

func pieceMetrics() []study.Metric {
	return []study.Metric{
		{Name: "distribution_time_s", Title: "distribution time", Unit: "s", Better: study.Lower, Shown: study.Charted},
		{Name: "distribution_bound_s", Title: "fluid bound", Unit: "s"},
		{Name: "distribution_gap", Title: "gap to fluid bound", Unit: study.Share, Better: study.Lower, GapOf: &[2]string{"distribution_time_s", "distribution_bound_s"}},
		{Name: "download_mean_s", Title: "mean download", Unit: "s", Better: study.Lower, Shown: study.Charted},
		{Name: "time_to_seed_s", Title: "observed peer's", Unit: "s", Better: study.Lower, Shown: study.Tabled},
		{Name: "origin_share", Title: "sent by origin", Unit: study.Share, Better: study.Lower, Shown: study.Tabled},
		{Name: "peers_finished", Title: "peers finished", Better: study.Higher, Additive: true},
		{Name: "peers_left", Title: "peers left early", Better: study.Lower, Shown: study.UnlessZero},
		{Name: "peers_unfinished", Title: "peers unfinished", Better: study.Lower, Shown: study.UnlessZero},
	}
}

func uploadLearning() study.Section {
	return study.Section{
		Curve: "upload learning", Heading: "Learning", Title: "Greedy time to seed during training", Apart: true,
		X: study.Axis{Title: "steps"}, Y: study.Axis{Title: "mean of 200 trials", Unit: "ticks", Loose: true},
	}
}

const swarmHeading = "The swarm"

func (trials) presentation() study.Presentation {
	return study.Presentation{
		Metrics: trialMetrics(), Headline: "time_to_seed_ticks", Caveat: "Some trials did not finish",
		Method: "A win share counts the trials in which a policy is the fastest of those in its case and setting, against the same opponents and luck. A tie is split equally; outright wins leave ties out.",
		Sections: []study.Section{
			uploadLearning(),
			{
				Curve: "time to seed", Heading: swarmHeading, Title: "Distribution of the time to seed", Pooled: true,
				X: study.Axis{Title: "time to seed", Unit: "ticks", Loose: true}, Y: study.Axis{Title: "trials at or below", Unit: study.Share},
			},
			{
				Curve: "own progress", Heading: swarmHeading, Title: "The observed peer's progress", Pooled: true,
				X: study.Axis{Title: "tick"}, Y: study.Axis{Title: "mean share of the file", Unit: study.Share},
			},
		},
	}
}

func (p *pieces) presentation() study.Presentation {
	shown := study.Presentation{Metrics: pieceMetrics(), Headline: "distribution_time_s", Sections: []study.Section{
		uploadLearning(),
		{Curve: "progress", Heading: swarmHeading, Title: "Progress over time", X: study.Axis{Title: "time", Unit: "s"}, Y: study.Axis{Title: "delivered", Unit: study.Share}},
		{
			Curve: "download", Heading: swarmHeading, Title: "Distribution of download times", Pooled: true,
			X: study.Axis{Title: "download time", Unit: "s"}, Y: study.Axis{Title: "peers at or below", Unit: study.Share},
		},
	}}
	if p.Opponents != nil || p.Interarrival.Given() || p.Lifetime.Given() || p.model.spec.Until > 0 {
		shown.Headline, shown.GroupBy, shown.GroupSize = "download_mean_s", "what a peer plays", "peers_finished"
	}
	return shown
}
