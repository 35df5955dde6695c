// Package study carries out the runs of a study and sums them up. It knows nothing of what they simulate.
package study

import (
	"context"
	"time"
)

// A Plan is everything that a study is to run.
type Plan struct {
	Name         string
	Scenario     []byte // the resolved scenario file
	Metrics      []Metric
	Combinations []Combination
}

// A Combination is one row of the comparison.
type Combination struct {
	Label    string
	Policies map[string]string // labels by slot
	Runs     []*Run
}

// A Run is one simulation.
type Run struct {
	ID       string // the name of its folder
	Simulate func(context.Context, Env) (Record, error)

	record Record
	err    error
	took   time.Duration
}

// Env is what a study gives a run.
type Env struct {
	Audit    bool
	Progress func(done float64) // from 0 to 1
	folder   string
}

// A Record is what a run measured.
type Record struct {
	Metrics map[string]float64
	Notes   map[string]int // how often something happened that qualifies the metrics, such as a task being rejected
}

// A Metric describes one of a model's figures.
type Metric struct {
	Name  string
	Title string
	Unit  string
	Shown Shown
}

// Share is the unit of a metric from 0 to 1, which tables show as a percentage.
const Share = "%"

// Shown says when a metric has a column in the comparison table.
type Shown int

// The summary has every metric in any case.
const (
	Never Shown = iota
	Always
	UnlessZero
)
