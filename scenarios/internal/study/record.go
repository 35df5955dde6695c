package study

import "slices"

// A Record is what a run measured.
type Record struct {
	Metrics map[string]float64            `json:"metrics"`
	Groups  map[string]map[string]float64 `json:"groups,omitempty"` // metrics for each group of tasks
	// Notes count what happened that qualifies the metrics, such as a task being rejected.
	Notes  map[string]int   `json:"notes,omitempty"`
	Curves map[string]Curve `json:"curves,omitempty"` // by Section
	Trials []float64        `json:"trials,omitempty"` // outcomes that are paired with those of other runs
	Gantt  *Gantt           `json:"gantt,omitempty"`
}

// A Curve is a line through points.
type Curve struct {
	X       []float64 `json:"x"`
	Y       []float64 `json:"y"`
	Trained bool      `json:"-"` // it is from a training, and so the same in every replication
}

// A Gantt is all that ran on some rows, such as machines, within a window of time in seconds.
type Gantt struct {
	Row      string    `json:"row"`     // what a row is
	Size     string    `json:"size"`    // what its size counts
	Sizes    []float64 `json:"sizes"`   // of the rows shown
	AllRows  int       `json:"of_rows"` // shown or not
	From     float64   `json:"from"`
	To       float64   `json:"to"`
	Windowed bool      `json:"windowed"` // more ran after To
	Bars     []Bar     `json:"bars"`     // by start
}

// A Bar takes part of a row's size for a time.
type Bar struct {
	Name     string  `json:"n"`
	Row      int     `json:"r"`
	Size     float64 `json:"h"`
	Start    float64 `json:"s"`
	End      float64 `json:"e"`
	Wait     float64 `json:"w"`
	Critical bool    `json:"c,omitempty"` // it is on the critical path
}

// Presentation is how a model wants its records shown.
type Presentation struct {
	Metrics   []Metric  `json:"metrics"`
	Headline  string    `json:"headline"`             // the metric that the finding is about
	TradeOff  [2]string `json:"trade_off"`            // the two of the Pareto front, if runs have both
	GroupBy   string    `json:"group_by,omitempty"`   // what the groups are
	GroupSize string    `json:"group_size,omitempty"` // the metric that says how large one is
	Ablated   []string  `json:"ablated,omitempty"`    // the metrics on which ablations are compared
	Sections  []Section `json:"sections"`

	Method        string `json:"method,omitempty"`         // how to read the table
	Caveat        string `json:"caveat,omitempty"`         // what it means that a run has notes, if not that work was left undone
	TimesTraining bool   `json:"times_training,omitempty"` // the report shows how long each training took
}

// A Metric describes one of a model's figures.
type Metric struct {
	Name   string `json:"name"`
	Title  string `json:"title"`
	Unit   string `json:"unit,omitempty"`
	Better Better `json:"better,omitempty"`
	Shown  Shown  `json:"shown,omitempty"`
	// Additive marks a count or a total, which is 0 and not unknown for a group that a run does not have.
	Additive bool `json:"additive,omitempty"`
	// Pooled marks one that means the same at every setting of a sweep, and Peak one whose worst case is what counts.
	Pooled  bool    `json:"pooled,omitempty"`
	Peak    bool    `json:"peak,omitempty"`
	Contest Contest `json:"contest,omitempty"`
	// GapOf, if set, makes this a derived metric: how far the first metric named lies above the second, its lower bound.
	GapOf *[2]string `json:"gap_of,omitempty"`
	// RatioOf and WinsOf do so too: the metric named over the first policy's in the same replication, and whether it is lower.
	RatioOf string `json:"ratio_of,omitempty"`
	WinsOf  string `json:"wins_of,omitempty"`
}

// Share is the unit of a metric from 0 to 1, which tables and figures show as a percentage.
const Share = "%"

// Better says which way a metric should go. It is empty for one that only describes.
type Better string

// The directions.
const (
	Lower  Better = "lower"
	Higher Better = "higher"
)

// Shown says where a metric appears besides the summary, which has them all.
type Shown string

// A metric that is charted is in the tables too.
const (
	Charted    Shown = "charted"
	Tabled     Shown = "tabled"
	UnlessZero Shown = "unless zero"
)

// A Section is a chart of one of the records' curves, with a line for each combination.
// The curve may come from a run or from a training that it reads.
type Section struct {
	Curve   string `json:"curve"`
	Heading string `json:"heading"` // neighbouring sections may share one
	Title   string `json:"title"`
	X       Axis   `json:"x"`
	Y       Axis   `json:"y"`
	Pooled  bool   `json:"pooled,omitempty"` // average the replications point by point, instead of showing the first
	Apart   bool   `json:"apart,omitempty"`  // each line has a chart of its own, since their scales differ
	Marked  bool   `json:"marked,omitempty"` // each point has a marker
	// Lines, if set, gives each combination that has the curve a chart of these curves instead.
	Lines []Line `json:"lines,omitempty"`
}

// A Line is one of several curves in a chart.
type Line struct {
	Curve  string `json:"curve"`
	Title  string `json:"title"`
	Guide  bool   `json:"guide,omitempty"`  // it is what the others are to be read against
	Points bool   `json:"points,omitempty"` // they are not joined
}

// An Axis says what a coordinate is.
type Axis struct {
	Title string `json:"title"`
	Unit  string `json:"unit,omitempty"`
	Log   bool   `json:"log,omitempty"`
	Loose bool   `json:"loose,omitempty"` // it need not begin at 0
}

// Add takes over the metrics and sections of another that it lacks. A section joins any with its heading.
func (p *Presentation) Add(other Presentation) {
	for _, m := range other.Metrics {
		if !slices.ContainsFunc(p.Metrics, func(own Metric) bool { return own.Name == m.Name }) {
			p.Metrics = append(p.Metrics, m)
		}
	}
	for _, s := range other.Sections {
		if !slices.ContainsFunc(p.Sections, func(own Section) bool { return own.Curve == s.Curve }) {
			at := len(p.Sections)
			for i, own := range p.Sections {
				if own.Heading == s.Heading {
					at = i + 1
				}
			}
			p.Sections = slices.Insert(p.Sections, at, s)
		}
	}
}

// Metric finds a metric's description.
func (p *Presentation) Metric(name string) Metric {
	for _, m := range p.Metrics {
		if m.Name == name {
			return m
		}
	}
	return Metric{Name: name, Title: name}
}
