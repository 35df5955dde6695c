package tune

import (
	"fmt"
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
)

// A Search looks for the best setting of one combination, in rounds. The settings of a round can be simulated
// together. What it proposes depends only on its seed and on the results of its earlier rounds.
type Search struct {
	goal   *Goal
	ranges []*Range
	method method
	// runsPerSetting is an estimate, since a tuned key may decide whether anything is random.
	runsPerSetting int

	trials   []*trial
	proposed map[string]bool
	runs     int
	// outOfBudget is true once a setting has had to be left out.
	outOfBudget bool
}

// A method proposes the settings of a search.
type method interface {
	name() string
	// next gives the settings of the next round, none of which has been proposed. It gives none when it is done.
	next(s *Search) []Setting
	// expectedSettings is about how many settings it tries in all, if the budget allows.
	expectedSettings(s *Search) float64
}

const (
	// mostInsteadOfBisection is the most values of a key that are all tried, although they could be bisected.
	mostInsteadOfBisection = 16
	// A search gives up if none of its first patience settings could be judged.
	patience = 12
	// mostInvalid ends a search among settings that are nearly all invalid, since those take nothing from the budget.
	mostInvalid = 1000
)

// NewSearch prepares a search over some of the goal's ranges. given has the values that the scenario itself gives
// their keys, as far as they are known. A search that does not cover its ranges tries those values first.
func (g *Goal) NewSearch(ranges []*Range, given document.Table, runsPerSetting int, seed uint64) *Search {
	s := &Search{goal: g, ranges: ranges, runsPerSetting: runsPerSetting, proposed: map[string]bool{}}
	canBisect := len(ranges) == 1 && ranges[0].Key == g.Objective
	fits := s.size() <= float64(s.affordable())
	switch {
	case fits && (!canBisect || s.size() <= mostInsteadOfBisection):
		s.method = exhaustive{}
	case canBisect:
		s.method = bisection{}
	default:
		s.method = &patternSearch{random: engine.Stream(seed, "tune"), given: s.settingNear(given)}
	}
	return s
}

// size is the number of settings that there are.
func (s *Search) size() float64 {
	size := 1.0
	for _, r := range s.ranges {
		size *= float64(r.count)
	}
	return size
}

// affordable is the number of settings that the whole budget pays for.
func (s *Search) affordable() int { return s.goal.Budget / s.runsPerSetting }

// settingNear gives the setting nearest to some values. A key without a value in its range gets the middle of that.
func (s *Search) settingNear(values document.Table) (setting Setting) {
	for _, r := range s.ranges {
		index, ok := r.indexOf(values[r.Key])
		if !ok {
			index = r.at(0.5)
		}
		setting = append(setting, index)
	}
	return setting
}

// Probes gives the values of a few settings across some ranges, with which to check that the keys can be set at all.
func Probes(ranges []*Range) (probes []document.Table) {
	// The keys also go opposite ways, since one may have to stay below another.
	for _, shares := range [][2]float64{{0.5, 0.5}, {1, 1}, {0, 0}, {0, 1}, {1, 0}, {0.25, 0.25}, {0.75, 0.75}} {
		values := document.Table{}
		for i, r := range ranges {
			values[r.Key] = r.value(r.at(shares[i%2]))
		}
		probes = append(probes, values)
	}
	return probes
}

// Next gives the settings of the next round, or none if the search is over.
// The caller must pass each of them to Refuse, or else to Spend and then to Record.
func (s *Search) Next() []Setting {
	judge(s.trials)
	invalidCount := len(s.trials) - len(s.withStandingBefore(invalid))
	if s.outOfBudget || s.hasGivenUp() || invalidCount >= mostInvalid {
		return nil
	}
	return s.method.next(s)
}

func (s *Search) withStandingBefore(limit standing) []*trial {
	return slices.DeleteFunc(slices.Clone(s.trials), func(t *trial) bool { return t.standing >= limit })
}

func (s *Search) hasGivenUp() bool {
	return len(s.withStandingBefore(invalid)) >= patience && len(s.withStandingBefore(unmeasured)) == 0
}

// propose adds a setting to a round, unless it has been proposed before.
func (s *Search) propose(round []Setting, setting Setting) []Setting {
	key := fmt.Sprint(setting)
	if s.proposed[key] {
		return round
	}
	s.proposed[key] = true
	return append(round, setting)
}

// Values gives the value of each key in a setting.
func (s *Search) Values(setting Setting) document.Table {
	values := document.Table{}
	for i, r := range s.ranges {
		values[r.Key] = r.value(setting[i])
	}
	return values
}

// Spend takes the runs of a setting from the budget. If too few are left it reports false, and the search ends.
func (s *Search) Spend(runs int) bool {
	if s.outOfBudget || s.runs+runs > s.goal.Budget {
		s.outOfBudget = true
		return false
	}
	s.runs += runs
	return true
}

// Refuse records a setting that makes the scenario invalid.
func (s *Search) Refuse(setting Setting, err error) {
	t := s.newTrial(setting)
	t.own = invalid
	t.ownFault = "is invalid: " + err.Error()
	s.trials = append(s.trials, t)
}

// Record records the result of a setting's runs.
func (s *Search) Record(setting Setting, result *study.Result) {
	t := s.newTrial(setting)
	t.Runs = len(result.Runs)
	t.measure(s.goal, result)
	s.trials = append(s.trials, t)
}

func (s *Search) newTrial(setting Setting) *trial {
	t := &trial{Trial: study.Trial{Values: s.Values(setting)}, setting: setting}
	for i, r := range s.ranges {
		if r.Key == s.goal.Objective {
			t.Objective = new(r.amount(setting[i]))
		}
		if len(s.ranges) == 1 && r.isOrdered() {
			t.Position = new(r.amount(setting[i]))
		}
	}
	return t
}

// Method names the way in which the search goes.
func (s *Search) Method() string { return s.method.name() }

// Runs gives how many runs the search has taken so far, and about how many it takes in all.
func (s *Search) Runs() (taken, expected int) {
	settings := math.Min(s.method.expectedSettings(s), float64(s.affordable()))
	return s.runs, max(s.runs, int(settings)*s.runsPerSetting)
}

// exhaustive tries every setting, in one round.
type exhaustive struct{}

func (exhaustive) name() string { return "exhaustive" }

func (exhaustive) expectedSettings(s *Search) float64 { return s.size() }

func (exhaustive) next(s *Search) (round []Setting) {
	for number := range int(s.size()) {
		setting := make(Setting, len(s.ranges))
		for i, r := range slices.Backward(s.ranges) {
			setting[i] = number % r.count
			number /= r.count
		}
		round = s.propose(round, setting)
	}
	return round
}
