package model

import (
	"math"
	"slices"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// shortRun is the least run time that counts in a slowdown, so that trivial tasks do not swamp the mean.
const shortRun = 10 * engine.Second

// exactUpTo is how many response times are kept. Beyond it quantiles come from a histogram, within 0.1%.
const exactUpTo = 50_000

// recordedAtOnce go into the histogram together, so that their waits for memory overlap.
const recordedAtOnce = 4096

// A tally sums up the outcomes of some tasks, in bounded memory.
type tally struct {
	states [cluster.Unfinished + 1]int
	last   engine.Time
	joules float64

	measured                 int
	wait, response, slowdown float64
	responses                []engine.Time
	histogram                *hdrhistogram.Histogram

	due, missed int // of the tasks with a deadline

	workflows        int
	workflowResponse float64
}

func (s *tally) add(o *cluster.Outcome) {
	s.states[o.State]++
	s.joules += o.Joules
	if s.last = max(s.last, o.Finish); o.State != cluster.Completed || o.Task.Unmeasured {
		return
	}
	response := o.Finish - o.Task.Arrival
	s.measured++
	s.wait += float64(o.Start - o.Ready - o.Ran)
	s.response += float64(response)
	alone := max(o.Alone, shortRun)
	s.slowdown += float64(max(o.Finish-o.Ready, alone)) / float64(alone)
	if o.EndsWorkflow {
		s.workflows++
		s.workflowResponse += float64(o.Finish - o.WorkflowArrival)
	}

	if n := len(s.responses); n == exactUpTo || n >= recordedAtOnce && s.histogram != nil {
		s.record()
	} else if n == cap(s.responses) {
		s.responses = slices.Grow(s.responses, min(7*n, exactUpTo-n)) // moving it often would touch much new memory
	}
	s.responses = append(s.responses, response)
}

// addDeadline leaves out a task that the end of the run overtook while it still had time.
func (s *tally) addDeadline(o *cluster.Outcome, deadline, until engine.Time) {
	if deadline == engine.Horizon || o.Task.Unmeasured || o.State == cluster.Unfinished && deadline >= until {
		return
	}
	if s.due++; o.State != cluster.Completed || o.Finish > deadline {
		s.missed++
	}
}

// record moves the responses that have been kept into the histogram.
func (s *tally) record() {
	if s.histogram == nil {
		s.histogram = hdrhistogram.New(1, int64(engine.Horizon), 3)
	}
	for _, response := range s.responses {
		if err := s.histogram.RecordValue(int64(response)); err != nil {
			panic(err) // no time is beyond the horizon
		}
	}
	s.responses = s.responses[:0]
}

// percentiles gives, for each percentage in rising order, the least response time in seconds that so many tasks do not exceed.
func (s *tally) percentiles(percents ...float64) (seconds []float64) {
	var approximate map[float64]int64
	if s.histogram != nil {
		s.record()
		approximate = s.histogram.ValueAtPercentiles(percents)
	}
	slices.Sort(s.responses)
	for _, percent := range percents {
		response := engine.Time(approximate[percent])
		if s.histogram == nil {
			response = s.responses[max(0, int(math.Ceil(float64(s.measured)*percent/100))-1)]
		}
		seconds = append(seconds, response.Seconds())
	}
	return seconds
}

func (s *tally) metrics() map[string]float64 {
	metrics := map[string]float64{"tasks_measured": float64(s.measured)}
	for state, n := range s.states {
		metrics["tasks_"+cluster.State(state).String()] = float64(n)
	}
	if s.states[cluster.Completed] > 0 {
		metrics["makespan_s"] = s.last.Seconds()
	}
	if n := float64(s.measured); n > 0 {
		metrics["wait_mean_s"], metrics["response_mean_s"] = s.wait/n/1e9, s.response/n/1e9
		metrics["response_p95_s"], metrics["slowdown_bounded_mean"] = s.percentiles(95)[0], s.slowdown/n
	}
	if s.due > 0 {
		metrics["deadline_miss_share"] = float64(s.missed) / float64(s.due)
	}
	if n := float64(s.workflows); n > 0 {
		metrics["workflows_measured"], metrics["workflow_response_mean_s"] = n, s.workflowResponse/n/1e9
	}
	return metrics
}
