package study

import (
	"math"
	"slices"
)

// relate derives the metrics that set each run against that of the first policy in the same case and replication.
func (s *Summary) relate() {
	for _, r := range s.Results {
		if r.Baseline == nil {
			continue
		}
		first := s.Results[*r.Baseline]
		if r.Case != nil && *r.Case != *first.Case {
			continue
		}
		for _, m := range s.Plan.Metrics {
			switch {
			case m.RatioOf != "":
				ratio := func(own, base float64) float64 { return own / base }
				s.derive(r, first, m.Name, m.RatioOf, ratio)
				s.derive(first, first, m.Name, m.RatioOf, ratio)
			case m.WinsOf != "":
				// A lead this small is rounding.
				s.derive(r, first, m.Name, m.WinsOf, func(own, base float64) float64 { return map[bool]float64{true: 1}[own < base*(1-1e-9)] })
			}
		}
	}
}

// derive leaves out a replication in which the two did different amounts of work.
func (s *Summary) derive(r, other *Result, name, from string, combine func(own, base float64) float64) {
	own, base := r.Metrics[from], other.Metrics[from]
	done, baseDone := r.Metrics[s.Plan.GroupSize], other.Metrics[s.Plan.GroupSize]
	if own == nil || base == nil || done == nil || baseDone == nil {
		return
	}
	values, some := make([]float64, max(len(own.byReplication), len(base.byReplication))), false
	for i := range values {
		if values[i] = math.NaN(); own.at(i) >= 0 && base.at(i) > 0 && done.at(i) == baseDone.at(i) {
			values[i], some = combine(own.at(i), base.at(i)), true
		}
	}
	if some {
		r.Metrics[name] = newEstimate(values, own.exact && base.exact)
	}
}

// Pool averages estimates replication by replication. It is nil unless some replication is in them all.
func Pool(all []*Estimate) *Estimate {
	if len(all) == 0 || slices.Contains(all, nil) {
		return nil
	}
	replications, exact := 0, true
	for _, e := range all {
		replications, exact = max(replications, len(e.byReplication)), exact && e.exact
	}
	means := make([]float64, replications)
	for i := range means {
		for _, e := range all {
			means[i] += e.at(i)
		}
		means[i] /= float64(len(all))
	}
	if !slices.ContainsFunc(means, func(v float64) bool { return !math.IsNaN(v) }) {
		return nil
	}
	return newEstimate(means, exact)
}

// Peak gives the largest value in any replication of some estimates, or nil if there is none.
func Peak(all []*Estimate) *Estimate {
	var values []float64
	for _, e := range all {
		if e != nil {
			values = append(values, e.Values...)
		}
	}
	if values == nil {
		return nil
	}
	return newEstimate([]float64{slices.Max(values)}, true)
}
