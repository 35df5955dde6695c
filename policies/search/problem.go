// Package search maps batches of tasks to machines by metaheuristics. All of them work on one Problem, with one
// objective and a budget counted in evaluations. A new one is an Algorithm, as small as the one in random.go.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// Weights say what a mapping is to achieve. They are not negative, and only their proportions matter.
type Weights struct {
	Time    float64 `key:"time" min:"0" max:"1e9"`
	Energy  float64 `key:"energy" min:"0" max:"1e9"`
	Balance float64 `key:"balance" min:"0" max:"1e9"`
}

// Defaults makes a weight that a scenario leaves out 0.
func (w *Weights) Defaults() { *w = Weights{} }

// Check wants some weight.
func (w *Weights) Check() error {
	if *w == (Weights{}) {
		return errors.New("needs a weight above 0, like { time = 0.8, energy = 0.2 }")
	}
	return nil
}

// Shares gives the same proportions with a sum of 1.
func (w Weights) Shares() Weights {
	sum := w.Time + w.Energy + w.Balance
	return Weights{w.Time / sum, w.Energy / sum, w.Balance / sum}
}

func (w Weights) String() string {
	return fmt.Sprintf("{ time = %v, energy = %v, balance = %v }", w.Time, w.Energy, w.Balance)
}

// A Mapping gives each task of a Problem its lane: a machine or, if that runs several tasks at once, a part of one.
type Mapping []int32

// An Algorithm evaluates mappings until the problem's budget is Spent. The problem keeps the best.
type Algorithm func(p *Problem, r *rand.Rand)

// A Problem is a batch of tasks and the machines that they may go to. A mapping's score, lower being better, is
//
//	Time * makespan / makespan* + Energy * energy / energy* - Balance * mean utilization
//
// The makespan is when the last lane is free, and the energy what the mapping adds to all that is drawn anyway.
// makespan* is a lower bound, and energy* what the tasks would take on average lanes. One goroutine may use it at a time.
type Problem struct {
	fleet
	tasks []task
	rows  []row
	work  float64 // MI

	// What follows is in units of makespan*, and of energy* for each task.
	table
	weights Weights

	best               Mapping
	bestScore          float32
	left, calm, enough int // evaluations: to go, since the best improved, and without that before giving up
	cancelled          <-chan struct{}
}

// A task's seconds on a lane are its length times its row's value there.
type task struct {
	id     cluster.TaskID
	length float64
	row    int
}

// A row is shared by all the tasks that fit the same lanes, unless they have times of their own.
type row struct {
	need    workloads.Resources
	seconds []float64 // infinite where it does not fit
	lanes   []int32   // where it does
	tied    bool
}

// Begin starts a problem with no tasks on some machines, of which those on one host must be together.
// They are divided into lanes of the given size.
func (p *Problem) Begin(v *cluster.View, machines []cluster.MachineID, lane workloads.Resources) {
	p.survey(v, machines, lane)
	p.tasks, p.rows, p.work = p.tasks[:0], p.rows[:0], 0
}

// Add gives the problem a waiting task, or reports that none of its machines can hold it.
func (p *Problem) Add(v *cluster.View, id cluster.TaskID) bool {
	t := v.Task(id)
	own, tied := task{id, t.Length, -1}, v.Tied(t)
	if !tied {
		own.row = p.sharedRow(t.Need)
	} else if own.length = 1; p.newRow(t.Need, true, func(l *lane) float64 { return l.occupancy(v, &t) }) {
		own.row = len(p.rows) - 1
	}
	if own.row >= 0 {
		p.tasks, p.work = append(p.tasks, own), p.work+t.Length
	}
	return own.row >= 0
}

func (l *lane) occupancy(v *cluster.View, t *workloads.Task) float64 {
	return max(0, v.Occupancy(*t, l.machine).Seconds()-l.waking)
}

// A Quote is where a task would finish soonest, after those that have been pencilled in.
type Quote struct {
	End  float64 // infinite if no lane can hold it
	lane int
}

// Quote helps to divide tasks among problems.
func (p *Problem) Quote(v *cluster.View, id cluster.TaskID) Quote {
	t, q := v.Task(id), Quote{End: math.Inf(1)}
	tied := v.Tied(t)
	for k := range p.lanes {
		l := &p.lanes[k]
		takes := t.Length / l.mips
		if tied && l.size.Covers(t.Need) {
			takes = l.occupancy(v, &t)
		}
		if end := l.ready + l.pencilled + takes; end < q.End && l.size.Covers(t.Need) {
			q = Quote{end, k}
		}
	}
	return q
}

// Pencil makes later quotes allow for one that has been taken up. It binds no mapping.
func (p *Problem) Pencil(q Quote) { p.lanes[q.lane].pencilled = q.End - p.lanes[q.lane].ready }

// sharedRow rounds a need up to the least sizes that lanes have, so that there are few rows.
func (p *Problem) sharedRow(need workloads.Resources) int {
	rounded := workloads.Resources{Cores: math.MaxInt64, Memory: math.MaxInt64}
	for i := range p.lanes {
		if size := p.lanes[i].size; size.Covers(need) {
			rounded = rounded.Min(size)
		}
	}
	if i := slices.IndexFunc(p.rows, func(r row) bool { return !r.tied && r.need == rounded }); i >= 0 {
		return i
	}
	if !p.newRow(rounded, false, func(l *lane) float64 { return 1 / l.mips }) {
		return -1
	}
	return len(p.rows) - 1
}

func (p *Problem) newRow(need workloads.Resources, tied bool, seconds func(*lane) float64) bool {
	r := row{need, slices.Repeat([]float64{math.Inf(1)}, len(p.lanes)), nil, tied}
	for k := range p.lanes {
		if l := &p.lanes[k]; l.size.Covers(need) {
			r.seconds[k], r.lanes = seconds(l), append(r.lanes, int32(k))
		}
	}
	if r.lanes != nil {
		p.rows = append(p.rows, r)
	}
	return r.lanes != nil
}

// Tasks is how many there are.
func (p *Problem) Tasks() int { return len(p.tasks) }

// Lanes lists those that can hold a task, in rising order. There is at least one.
func (p *Problem) Lanes(task int) []int32 { return p.rows[p.tasks[task].row].lanes }

// A Load sums up a problem.
type Load struct {
	Capacity     float64 // the MIPS of all the lanes
	PeakWatts    float64 // if all were busy
	Queued, Work float64 // the MI that they have, and those of the problem's own tasks
	Busy         float64 // seconds until the last is free
	Awake        float64 // the MIPS of those whose hosts are, or are waking
}

// Load gives the problem's.
func (p *Problem) Load() Load {
	return Load{p.capacity, p.peak, p.queued, p.work, p.busy, p.awake}
}

// A Budget is how long a search may go on.
type Budget struct {
	Evaluations int
	Patience    int // evaluations in a row that find nothing better; 0 is no limit
}

// Solve runs an algorithm, which must evaluate at least one mapping. It does not use the view, so problems can be solved side by side.
func (p *Problem) Solve(ctx context.Context, w Weights, b Budget, search Algorithm, r *rand.Rand) {
	if p.best = p.best[:0]; len(p.tasks) == 0 {
		return
	}
	p.weights, p.bestScore = w.Shares(), float32(math.Inf(1))
	p.left, p.calm, p.enough, p.cancelled = b.Evaluations, 0, cmp.Or(b.Patience, math.MaxInt), ctx.Done()
	p.tabulate()
	search(p, r)
}

// Spent reports whether the search must end.
func (p *Problem) Spent() bool { return p.left <= 0 }

// progress is the share of a budget of so many evaluations that has been used.
func (p *Problem) progress(budget int) float32 { return 1 - float32(p.left)/float32(budget) }

// Best gives the best mapping so far, which must not be changed, and its score.
func (p *Problem) Best() (Mapping, float32) { return p.best, p.bestScore }

// record counts an evaluation.
func (p *Problem) record(m Mapping, score float32) float32 {
	p.left--
	if p.calm++; score < p.bestScore || len(p.best) == 0 {
		p.best, p.bestScore, p.calm = append(p.best[:0], m...), score, 0
	}
	if p.calm >= p.enough {
		p.left = 0
	}
	if p.left%64 == 63 {
		select {
		case <-p.cancelled:
			p.left = 0
		default:
		}
	}
	return score
}

// RandomMapping gives each task any of its lanes.
func (p *Problem) RandomMapping(r *rand.Rand, into Mapping) {
	for task := range into {
		lanes := p.Lanes(task)
		into[task] = lanes[r.IntN(len(lanes))]
	}
}
