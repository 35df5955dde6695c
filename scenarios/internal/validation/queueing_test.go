package validation

import (
	"fmt"
	"math"
	"testing"
)

// erlangC is the probability that an arrival must wait, with c servers and the given offered traffic.
func erlangC(c int, traffic float64) float64 {
	blocked := 1.0
	for n := 1; n <= c; n++ {
		blocked = traffic * blocked / (float64(n) + traffic*blocked)
	}
	return blocked / (1 - traffic/float64(c)*(1-blocked))
}

func TestQueueingTheory(t *testing.T) {
	const load = 0.7 // and a mean service of 1 s
	pollaczekKhinchine := func(secondMoment float64) float64 { return 1 + load*secondMoment/(2*(1-load)) }
	for _, c := range []struct {
		name, hosts, service string
		servers              int
		response             float64
	}{
		{"M/M/1", "{}", "{ exponential = 1 }", 1, 1 / (1 - load)},
		{"M/M/8 on eight hosts", "{ count = 8 }", "{ exponential = 1 }", 8, 1 + erlangC(8, 8*load)/(8*(1-load))},
		{"M/M/3 on three cores", "{ cores = 3 }", "{ exponential = 1 }", 3, 1 + erlangC(3, 3*load)/(3*(1-load))},
		{"M/D/1", "{}", "1", 1, pollaczekKhinchine(1)},
		{"M/G/1, uniform", "{}", "{ uniform = [0, 2] }", 1, pollaczekKhinchine(4.0 / 3)},
		{"M/G/1, lognormal", "{}", "{ lognormal = { mean = 1, sd = 1.2 } }", 1, pollaczekKhinchine(2.44)},
		{"M/D/1-PS", "{ sharing = 'time' }", "1", 1, 1 / (1 - load)},
		{"M/G/1-PS, Weibull", "{ sharing = 'time' }", "{ weibull = { shape = 0.5, scale = 0.5 } }", 1, 1 / (1 - load)},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			o := runText(t, fmt.Sprintf("hosts = [%s]\nworkload = { count = 2e6, runtime = %s, interarrival.exponential = %v }", c.hosts, c.service, 1/load/float64(c.servers)), "")
			t.Logf("mean response %.4f, formula %.4f", o.metric(0, "response_mean_s"), c.response)
			within(t, "the mean response", o.metric(0, "response_mean_s"), c.response, 0.02*c.response)
			within(t, "the utilization", o.metric(0, "utilization"), load, 0.005)
			if c.name == "M/M/1" {
				within(t, "the 95th percentile", o.metric(0, "response_p95_s"), math.Log(20)/(1-load), 0.2)
			}
		})
	}
}
