package study

import (
	"math"
	"slices"
	"strings"
)

// A Tuning says what the searches before a study looked for. Each tuned combination has its own Search.
type Tuning struct {
	// Objective names a metric, or else one of the Keys.
	Objective string  `json:"objective"`
	Maximize  bool    `json:"maximize,omitempty"`
	Bounds    []Bound `json:"bounds,omitempty"`
	// Quantile is the share of the replications in which a bound must hold. If it is 0, the mean must meet the bound.
	Quantile float64 `json:"quantile,omitempty"`
	// Cautious means that in the searches the whole 95% interval of a mean had to meet its bound.
	Cautious bool `json:"cautious,omitempty"`
	// Keys lists the tuned keys.
	Keys []string `json:"keys"`
	// Replications is the number of runs that judge one setting, and Budget is the most runs of one search.
	Replications int `json:"replications"`
	Budget       int `json:"budget"`
}

// ObjectiveIsKey reports whether the objective is the value of a tuned key, and not a metric.
func (t *Tuning) ObjectiveIsKey() bool { return slices.Contains(t.Keys, t.Objective) }

// A Bound is a limit on a metric.
type Bound struct {
	Metric string `json:"metric"`
	// Relation is "<=", "<", ">=" or ">".
	Relation string  `json:"relation"`
	Limit    float64 `json:"limit"`
}

// IsUpper reports whether the metric must stay below the limit.
func (b Bound) IsUpper() bool { return strings.HasPrefix(b.Relation, "<") }

// Holds reports whether a value meets the bound.
func (b Bound) Holds(value float64) bool {
	// A mean of equal values may differ from them in its last bit, and must still count as being at the limit.
	if math.Abs(value-b.Limit) <= relativeRounding*math.Abs(b.Limit) {
		return strings.HasSuffix(b.Relation, "=")
	}
	return (value < b.Limit) == b.IsUpper()
}

// Judged gives the figure of an estimate that must meet a bound. That is its mean or, with a quantile,
// the worst value among that share of its replications which do best.
func (t *Tuning) Judged(b Bound, e *Estimate) float64 {
	if t.Quantile == 0 {
		return e.Mean
	}
	bestFirst := slices.Sorted(slices.Values(e.Values))
	if !b.IsUpper() {
		slices.Reverse(bestFirst)
	}
	const rounding = 1e-9 // Without it, 0.7 of 10 replications could be 8.
	return bestFirst[max(1, int(math.Ceil(t.Quantile*float64(len(bestFirst))-rounding)))-1]
}

// A Search is the course of the tuning of one combination.
type Search struct {
	// Method is "exhaustive", "bisection" or "pattern search".
	Method string `json:"method"`
	Runs   int    `json:"runs"`
	// Remarks qualify the outcome. Each is a phrase such as "the budget ended before the bisection did".
	Remarks []string `json:"remarks,omitempty"`
	// Fresh says what the study's runs have that those of the search did not.
	Fresh Freshness `json:"fresh"`
	// Trials has the settings in the order in which they were tried, and Chosen is the index of the best.
	Trials []Trial `json:"trials"`
	Chosen int     `json:"chosen"`
}

// isWhole reports whether a search that was read from a file has all that a report relies on.
func (s *Search) isWhole() bool {
	differs := func(t Trial) bool { return len(t.Values) == 0 || (t.Position == nil) != (s.Trials[0].Position == nil) }
	return s.Chosen >= 0 && s.Chosen < len(s.Trials) && !slices.ContainsFunc(s.Trials, differs)
}

// Freshness says how the runs of a study differ from those of the search before it.
type Freshness string

// These are the ways in which they can differ.
const (
	FreshSeeds   Freshness = "seeds"
	FreshWindows Freshness = "seeds and windows"
	// FreshSeedsOnly means that the random values differ, but some trace is the same.
	FreshSeedsOnly Freshness = "seeds, on the same trace"
	NothingFresh   Freshness = "nothing"
)

// A Trial is one setting that a search has tried.
type Trial struct {
	Values map[string]any `json:"values"`
	Runs   int            `json:"runs"`
	// Position is the value as a number, if only one key is tuned and its values are ordered.
	Position *float64 `json:"position,omitempty"`
	// Objective is nil if it was not measured. Bounded has the figure that each bound judges, if all were measured.
	Objective *float64  `json:"objective"`
	Bounded   []float64 `json:"bounded,omitempty"`
	// Fault says why the setting cannot win, as in "misses a bound". It is empty if it can.
	Fault string `json:"fault,omitempty"`
}

// TunedOrNearest gives the values that tuning has given a combination, whether or not they are a winner's.
func (c *Combination) TunedOrNearest() map[string]any {
	if c.Nearest != nil {
		return c.Nearest
	}
	return c.Tuned
}

// checkBounds notes in each result the bounds that it misses. A metric that was not measured misses its bounds.
func (s *Summary) checkBounds() {
	tuning := s.Plan.Tuning
	if tuning == nil {
		return
	}
	for _, result := range s.Results {
		for _, bound := range tuning.Bounds {
			estimate := result.Metrics[bound.Metric]
			if estimate == nil || !bound.Holds(tuning.Judged(bound, estimate)) {
				result.MissedBounds = append(result.MissedBounds, bound)
			}
		}
	}
}
