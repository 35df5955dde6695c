package model

import (
	"slices"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// shortRun is the least run time that counts in a slowdown, so that trivial tasks do not swamp the mean.
const shortRun = 10 * engine.Second

// exactUpTo is how many response times are kept. Beyond it quantiles come from a histogram, within 0.1%.
const exactUpTo = 50_000

// times sums up how long the measured tasks took, in bounded memory.
type times struct {
	count                    int
	wait, response, slowdown float64

	responses []engine.Time
	histogram *hdrhistogram.Histogram
}

func (s *times) add(o *cluster.Outcome) {
	response := o.Finish - o.Task.Arrival
	s.count++
	s.wait += float64(o.Start - o.Task.Arrival)
	s.response += float64(response)
	alone := max(o.Alone, shortRun)
	s.slowdown += float64(max(response, alone)) / float64(alone)

	if s.count <= exactUpTo {
		s.responses = append(s.responses, response)
		return
	}
	if s.histogram == nil {
		s.histogram = hdrhistogram.New(1, int64(engine.Horizon), 3)
		for _, kept := range s.responses {
			s.record(kept)
		}
		s.responses = nil
	}
	s.record(response)
}

func (s *times) record(response engine.Time) {
	if err := s.histogram.RecordValue(int64(response)); err != nil {
		panic(err) // no time is beyond the horizon
	}
}

// percentile is the least response time that the given percentage of tasks do not exceed.
func (s *times) percentile(percent int) engine.Time {
	if s.histogram != nil {
		return engine.Time(s.histogram.ValueAtPercentile(float64(percent)))
	}
	slices.Sort(s.responses)
	return s.responses[max(0, (s.count*percent+99)/100-1)]
}

func (s *times) report(metrics map[string]float64) {
	if n := float64(s.count); n > 0 {
		metrics["wait_mean_s"], metrics["response_mean_s"] = s.wait/n/1e9, s.response/n/1e9
		metrics["response_p95_s"], metrics["slowdown_bounded_mean"] = s.percentile(95).Seconds(), s.slowdown/n
	}
}
