package measure

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/figures"
)

// shortRun is the least run time that counts in a slowdown, so that trivial tasks do not dominate the mean.
const shortRun = 10 * engine.Second

// A Tally sums up the outcomes of some tasks, in bounded memory.
type Tally struct {
	byState    [cluster.Unfinished + 1]int
	lastFinish engine.Time
	joules     float64

	// These are of the measured tasks, which are those that completed and are not part of a warm-up.
	measured      int
	totalWait     float64 // nanoseconds
	totalResponse float64 // nanoseconds
	totalSlowdown float64
	responses     figures.Quantiles

	withDeadline, missedDeadline int

	workflows             int
	totalWorkflowResponse float64 // nanoseconds
}

// Add counts a task that has ended.
func (t *Tally) Add(o *cluster.Outcome) {
	t.byState[o.State]++
	t.joules += o.Joules
	t.lastFinish = max(t.lastFinish, o.Finish)
	if o.State != cluster.Completed || o.Task.Unmeasured {
		return
	}
	response := o.Finish - o.Task.Arrival
	t.measured++
	t.totalWait += float64(o.Start - o.Ready - o.Ran)
	t.totalResponse += float64(response)
	t.totalSlowdown += boundedSlowdown(o)
	t.responses.Add(response)
	if o.EndsWorkflow {
		t.workflows++
		t.totalWorkflowResponse += float64(o.Finish - o.WorkflowArrival)
	}
}

func boundedSlowdown(o *cluster.Outcome) float64 {
	alone := max(o.Alone, shortRun)
	return float64(max(o.Finish-o.Ready, alone)) / float64(alone)
}

// AddDeadline counts whether a task met its deadline. It leaves out a task that still had time when the run ended.
func (t *Tally) AddDeadline(o *cluster.Outcome, deadline, until engine.Time) {
	notYetDue := o.State == cluster.Unfinished && deadline >= until
	if deadline == engine.Horizon || o.Task.Unmeasured || notYetDue {
		return
	}
	t.withDeadline++
	if o.State != cluster.Completed || o.Finish > deadline {
		t.missedDeadline++
	}
}

// Deadlines gives the counts of AddDeadline.
func (t *Tally) Deadlines() (met, missed int) {
	return t.withDeadline - t.missedDeadline, t.missedDeadline
}

// Metrics gives the metrics that have a meaning for these tasks.
func (t *Tally) Metrics() map[string]float64 {
	const nanosecondsPerSecond = 1e9
	metrics := map[string]float64{"tasks_measured": float64(t.measured)}
	for state, n := range t.byState {
		metrics["tasks_"+cluster.State(state).String()] = float64(n)
	}
	if t.byState[cluster.Completed] > 0 {
		metrics["makespan_s"] = t.lastFinish.Seconds()
		if t.lastFinish > 0 {
			metrics["throughput_per_s"] = float64(t.byState[cluster.Completed]) / t.lastFinish.Seconds()
		}
	}
	if n := float64(t.measured); n > 0 {
		metrics["wait_mean_s"] = t.totalWait / n / nanosecondsPerSecond
		metrics["response_mean_s"] = t.totalResponse / n / nanosecondsPerSecond
		metrics["response_p95_s"] = t.responses.Percentiles(95)[0].Seconds()
		metrics["slowdown_bounded_mean"] = t.totalSlowdown / n
	}
	if t.withDeadline > 0 {
		metrics["deadline_miss_share"] = float64(t.missedDeadline) / float64(t.withDeadline)
	}
	if n := float64(t.workflows); n > 0 {
		metrics["workflows_measured"] = n
		metrics["workflow_response_mean_s"] = t.totalWorkflowResponse / n / nanosecondsPerSecond
	}
	return metrics
}

// ResponseDistribution gives points of the cumulative distribution of response times, with more of them in the tails.
// It is empty if no task was measured.
func (t *Tally) ResponseDistribution() (points [][2]float64) {
	if t.measured == 0 {
		return nil
	}
	percents := []float64{0.1, 1}
	for percent := 2.0; percent < 100; percent += 2 {
		percents = append(percents, percent)
	}
	percents = append(percents, 99, 99.5, 99.9)
	for i, response := range t.responses.Percentiles(percents...) {
		points = append(points, [2]float64{response.Seconds(), percents[i] / 100})
	}
	return points
}
