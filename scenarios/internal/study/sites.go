package study

// Sites has what a run measured at each of its sites, and between them.
type Sites struct {
	Rows  []SiteRow `json:"rows"`
	Flows []Flow    `json:"flows"`
}

// A SiteRow is one site or, in a run with many, a group of them.
type SiteRow struct {
	Name    string             `json:"name"`
	Sites   int                `json:"sites"`
	Metrics map[string]float64 `json:"metrics"`
}

// A Flow is what went from one row of Sites to another, or stayed within one.
type Flow struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Tasks counts those that came from the first and were sent to the second.
	Tasks int `json:"tasks"`
	// Bytes are those of all the inputs and outputs that travelled in this direction.
	Bytes float64 `json:"bytes"`
}

// SiteEstimates sums up the sites of a result over its replications.
type SiteEstimates struct {
	// Names has those of the rows, in order.
	Names   []string
	Metrics map[string]Estimates
	// Flows has the means, by the names of the two ends.
	Flows map[[2]string]struct{ Tasks, Bytes float64 }

	sites map[string]int
}

// SiteEstimates returns nil if the result's runs have no sites.
func (r *Result) SiteEstimates() *SiteEstimates {
	if len(r.Records) == 0 || r.Records[0].Sites == nil {
		return nil
	}
	e := &SiteEstimates{
		Metrics: map[string]Estimates{},
		Flows:   map[[2]string]struct{ Tasks, Bytes float64 }{},
		sites:   map[string]int{},
	}
	records := r.RecordsByRun()
	for i, row := range r.Records[0].Sites.Rows {
		e.Names = append(e.Names, row.Name)
		e.sites[row.Name] = row.Sites
		e.Metrics[row.Name] = samplesOfRow(records, i).estimates(r.Combination)
	}
	runs := float64(len(r.Records))
	for _, record := range r.Records {
		for _, flow := range record.Sites.Flows {
			ends := [2]string{flow.From, flow.To}
			mean := e.Flows[ends]
			mean.Tasks += float64(flow.Tasks) / runs
			mean.Bytes += flow.Bytes / runs
			e.Flows[ends] = mean
		}
	}
	return e
}

// samplesOfRow relies on every run's having the same rows.
func samplesOfRow(records []*Record, row int) samples {
	values := samples{}
	for position, record := range records {
		if record != nil {
			values.add(record.Sites.Rows[row].Metrics, position, len(records))
		}
	}
	return values
}

// Title gives a row's name, with the number of its sites if it has several.
func (e *SiteEstimates) Title(name string) string {
	if sites := e.sites[name]; sites > 1 {
		return name + " (" + Count(sites, "site") + ")"
	}
	return name
}
