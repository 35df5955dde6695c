package report

import (
	"fmt"

	"github.com/virga/virga/scenarios/internal/study"
)

// A baseline is one way to choose what each result is compared with. A study with several cases and several policies
// has two: the first policy of each case, and the first result of each setting. Any other study has at most one.
type baseline struct {
	name string // This reads like "fcfs" or "fcfs in the same case".
	// indexFor gives the index of the result that a result is compared with, or nil if there is none.
	indexFor func(*study.Result) *int
	// field picks the difference from that result out of an estimate.
	field func(*study.Estimate) *study.Difference
}

// differenceOf returns an estimate's difference from the baseline. Either may be nil.
func (b baseline) differenceOf(estimate *study.Estimate) *study.Difference {
	if estimate == nil {
		return nil
	}
	return b.field(estimate)
}

// comparesWithFirst reports whether the study has two kinds of baseline.
func (r *Report) comparesWithFirst() bool {
	// Every setting has the same cases, and the last result of one is never its first.
	return r.Results[len(r.Results)-1].First != nil
}

// baselines returns the study's kinds of baseline. The last is always the first result of each setting.
func (r *Report) baselines() []baseline {
	if !r.anyResult(hasBaseline) {
		return nil
	}
	own := baseline{
		indexFor: func(result *study.Result) *int { return result.Baseline },
		field:    func(estimate *study.Estimate) *study.Difference { return estimate.Versus },
	}
	firstName := r.nameOfFirst()
	if !r.comparesWithFirst() {
		own.name = firstName
		return []baseline{own}
	}
	own.indexFor = r.firstOfCase
	own.name = r.labelOfFirstInCase() + " in the same case"
	first := baseline{
		name:     firstName,
		indexFor: func(result *study.Result) *int { return result.First },
		field:    func(estimate *study.Estimate) *study.Difference { return estimate.VersusFirst },
	}
	return []baseline{own, first}
}

// firstOfCase returns the index of the first result in a result's case, or nil if that is the result itself.
func (r *Report) firstOfCase(result *study.Result) *int {
	if result.Baseline == nil || caseName(r.Results[*result.Baseline]) != caseName(result) {
		return nil
	}
	return result.Baseline
}

// nameOfFirst names the first result of each setting.
func (r *Report) nameOfFirst() string {
	name := r.settings[0].contenders[0].name
	for _, s := range r.settings {
		if s.contenders[0].name != name {
			return "the first row of the setting"
		}
	}
	return name
}

// labelOfFirstInCase names the first policy of each case.
func (r *Report) labelOfFirstInCase() string {
	label := r.Results[0].Label
	for _, result := range r.Results {
		if r.firstOfCase(result) == nil && result.Label != label {
			return "the first policy"
		}
	}
	return label
}

// describeBaselines says what the changes beside the means are compared with. It is empty if there are none.
func (r *Report) describeBaselines() string {
	switch baselines := r.baselines(); len(baselines) {
	case 0:
		return ""
	case 1:
		return "Changes are against " + baselines[0].name + "."
	default:
		return fmt.Sprintf("Unless a column says otherwise, changes are against %s; "+
			"in the first row of a later case, they are against %s.", baselines[0].name, baselines[1].name)
	}
}
