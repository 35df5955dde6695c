// Package figures describes metrics and curves, so that tables and reports can show them.
// A policy describes its own with policies.Describer, and other extensions with package scenarios/extend.
// Quantiles helps to compute metrics such as a 95th percentile.
package figures

// A Metric describes a number that a run measures.
type Metric struct {
	// Name is the key in summaries, and in a scenario's headline.
	// By convention it ends in the unit, as in "wait_max_s".
	Name string
	// Title heads the metric's column and its charts. It defaults to the name.
	Title string
	// Unit is shown with the title. It may be empty, and Share has a special meaning.
	Unit string
	// Better says which way the metric should go. A metric without a direction cannot be a study's headline.
	Better Direction
	// Display says where the metric is shown. By default it has a column in the table, and charts.
	Display Display
	// Definition says in a whole sentence what the metric measures. The report shows it. It may be empty.
	Definition string
}

// Share is the unit of a value from 0 to 1, which tables and charts show as a percentage.
const Share = "%"

// A Direction says whether low or high values are better. It is empty for a metric that only describes a run.
type Direction string

// The directions.
const (
	Lower  Direction = "lower"
	Higher Direction = "higher"
)

// Display says where a metric is shown. Every metric is in summary.json and summary.csv.
type Display int

// The places where a metric may be shown.
const (
	TableAndCharts Display = iota
	TableOnly
	SummaryOnly
	// TableUnlessZero suits a count of what should not happen. It has no column if it is 0 in every result.
	TableUnlessZero
)

// A Chart describes how a curve is drawn. By default it has a line for each policy, from the first replication.
type Chart struct {
	// Curve is the name under which runs or trainings give the points.
	Curve string
	// Heading names the section of the report. Charts with the same heading stand together.
	Heading string
	// Title defaults to the name of the curve.
	Title string
	X, Y  Axis

	// Averaged draws the mean over the replications, point by point. They must have the same number of points.
	Averaged bool
	// Separate gives each policy a chart of its own, for curves whose scales differ.
	Separate bool
	// Markers draws a marker at each point.
	Markers bool
	// Cumulative marks a distribution: the share of things whose value is at most x.
	Cumulative bool
	// Lines, if set, gives each policy a chart with these curves in it. Curve then only names the chart.
	Lines []Line
}

// An Axis says what a coordinate is. Values in the unit "s" are shown in hours or days when they are large.
type Axis struct {
	Title string
	Unit  string
	// Log asks for a logarithmic scale, which is used if the values are positive and span more than a factor of ten.
	Log bool
	// FitToData lets the axis begin at the least value, and not at 0.
	FitToData bool
}

// A Line is one of several curves in a chart.
type Line struct {
	Curve string
	Title string
	// Guide draws the curve in grey, as a reference for the other curves.
	Guide bool
	// Points draws the points without joining them.
	Points bool
}
