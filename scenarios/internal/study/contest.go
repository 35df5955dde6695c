package study

import (
	"math"
	"slices"
)

// A Contest makes a derived metric: the share of paired trials in which a result has the lowest value of those in its case and setting.
type Contest string

// The ways to count a tie.
const (
	TiesSplit Contest = "ties split"
	Outright  Contest = "outright"
)

func (s *Summary) contest() {
	for rest := s.Results; len(rest) > 0; {
		n := 1 + slices.IndexFunc(rest[1:], func(r *Result) bool { return Digest(r.Case, r.Sweep) != Digest(rest[0].Case, rest[0].Sweep) })
		if n == 0 {
			n = len(rest)
		}
		for _, m := range s.Plan.Metrics {
			if m.Contest != "" && n > 1 {
				score(rest[:n], m)
			}
		}
		rest = rest[n:]
	}
}

// score gives nothing unless every rival has every trial.
func score(rivals []*Result, m Metric) {
	replications := len(rivals[0].Runs)
	if slices.ContainsFunc(rivals, func(r *Result) bool { return len(r.Records) != replications || r.Records[0].Trials == nil }) {
		return
	}
	wins := make([][]float64, len(rivals))
	for replication := range replications {
		counts, trials := make([]float64, len(rivals)), len(rivals[0].Records[replication].Trials)
		for trial := range trials {
			lowest, ties := math.Inf(1), 0.0
			for _, r := range rivals {
				if v := r.Records[replication].Trials[trial]; v < lowest {
					lowest, ties = v, 1
				} else if v == lowest {
					ties++
				}
			}
			for i, r := range rivals {
				if r.Records[replication].Trials[trial] == lowest && (ties == 1 || m.Contest == TiesSplit) {
					counts[i] += 1 / ties
				}
			}
		}
		for i, count := range counts {
			wins[i] = append(wins[i], count/float64(trials))
		}
	}
	for i, r := range rivals {
		r.Metrics[m.Name] = newEstimate(wins[i], false)
	}
}
