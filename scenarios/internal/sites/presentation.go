package sites

import (
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// Metrics describes what only a run with sites measures.
func Metrics() []study.Metric {
	share := func(name, title string, better study.Better, shown study.Shown) study.Metric {
		return study.Metric{Name: name, Title: title, Unit: study.Share, Better: better, Shown: shown}
	}
	return study.Define([]study.Metric{
		share("failed_share", "failed share", study.Lower, study.Tabled),
		{Name: "network_mean_s", Title: "mean time in the network", Unit: "s", Better: study.Lower},
		{Name: "run_mean_s", Title: "mean run time", Unit: "s", Better: study.Lower},
		share("refused_share", "refused share", study.Lower, ""),
		share("lost_share", "share lost by moving", study.Lower, ""),
		share("spilled_share", "spilled share", "", study.UnlessZero),
		share("offloaded_share", "offloaded share", "", study.Tabled),
		{Name: "wan_transfer_gb", Title: "data between sites", Unit: "GB", Better: study.Lower},
	}, definitions)
}

const ofEndedTasks = "Of the tasks after any warm-up that had ended when the run did, this is the share "

// definitions says what each metric measures, by its name. A report shows these sentences to its reader.
var definitions = map[string]string{
	"failed_share": ofEndedTasks + "that did not complete, for any cause, and that the response times leave out.",
	"network_mean_s": "This is the time for which a task's input and output travel between sites, averaged over the " +
		"completed tasks after any warm-up.",
	"run_mean_s": "This is the time for which a task runs at its site, with any earlier attempts, averaged over the " +
		"completed tasks after any warm-up.",
	"refused_share":   ofEndedTasks + "that the broker or a full site refused.",
	"lost_share":      ofEndedTasks + "whose user had moved to another site when the output came back.",
	"spilled_share":   ofEndedTasks + "that a full site passed on to another.",
	"offloaded_share": ofEndedTasks + "that were sent to a site other than their origin.",
	"wan_transfer_gb": "This is the size of all the inputs and outputs that were sent from one site to another.",
}

// Presentation is that of one cloud. It puts the failed share beside the response, which refusing tasks would lower.
func (p *Part) Presentation() study.Presentation {
	shown := p.whole.Presentation()
	response := slices.IndexFunc(shown.Metrics, func(m study.Metric) bool { return m.Name == "response_mean_s" })
	shown.Metrics[response].Definition = "This is the time from a task's arrival until its output is back with its " +
		"owner, so travelling, waiting and running, averaged over the completed tasks after any warm-up."
	shown.Metrics = slices.Insert(shown.Metrics, response+1, Metrics()...)
	for i := range shown.Metrics {
		if metric := &shown.Metrics[i]; metric.Name != shown.Headline && saysLittleOfSites(metric.Name) {
			metric.Shown = ""
		}
	}
	shown.Splits = append(shown.Splits, study.Split{
		Heading: "Sites", Title: "Where the time goes", Whole: "response_mean_s", Rest: "waiting for parents",
		Parts: []study.SplitPart{
			{Metric: "network_mean_s", Title: "network"},
			{Metric: "wait_mean_s", Title: "wait"},
			{Metric: "run_mean_s", Title: "run"},
		},
	})
	switch {
	case p.anySite((*site).hasCarbon):
		shown.TradeOff[1] = "carbon_kg"
	case p.anySite((*site).hasPrice):
		shown.TradeOff[1] = "energy_cost"
	}
	return shown
}

// saysLittleOfSites reports whether a metric is better left to the summary. Sites differ in speed, and a slowdown is
// against the machine that a task happened to get. Their utilization is shown site by site.
func saysLittleOfSites(metric string) bool {
	return metric == "makespan_s" || metric == "slowdown_bounded_mean" || metric == "utilization"
}
