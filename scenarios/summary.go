package scenarios

// A Summary is the outcome of a study, as summary.json has it.
type Summary struct {
	Name    string   `json:"name"`
	Results []Result `json:"results"`
}

// A Result is the figures of one combination of policies, case and swept values.
type Result struct {
	Label    string            `json:"label"`
	Policies map[string]string `json:"policies"` // labels by slot
	Case     string            `json:"case"`
	Sweep    map[string]any    `json:"sweep"`

	Runs   []string          `json:"runs"`   // by replication; each names a folder under runs/
	Errors map[string]string `json:"errors"` // by failed run
	Notes  map[string]int    `json:"notes"`  // how often something happened that qualifies the metrics

	Metrics map[string]Estimate            `json:"metrics"`
	Groups  map[string]map[string]Estimate `json:"groups"` // by group and metric, with output.group_by
}

// An Estimate is a metric over the replications.
type Estimate struct {
	Mean   float64     `json:"mean"`
	CI95   *[2]float64 `json:"ci95"` // nil for one value
	Values []float64   `json:"values"`
	Versus *Difference `json:"versus"` // nil for a baseline
}

// A Difference is the mean by which an estimate exceeds its baseline's, replication by replication.
type Difference struct {
	Difference float64     `json:"difference"`
	CI95       *[2]float64 `json:"ci95"`
	P          *float64    `json:"p"` // of the paired t-test, after Holm's correction; nil for one pair

	Relative     *float64    `json:"relative"` // as a share of the baseline's mean; nil unless that is above 0
	RelativeCI95 *[2]float64 `json:"relative_ci95"`
}
