package search

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// Options are those of every search.
type Options struct {
	Period      engine.Time `key:"period" doc:"gather tasks and map them at multiples of this time; with 0, a batch is what arrives at one instant"`
	Weights     Weights     `key:"weights" doc:"of the makespan, the energy and the mean utilization"`
	Evaluations int         `key:"evaluations" min:"1" max:"1000000000" doc:"mappings to score for each batch"`
	Patience    int         `key:"patience" min:"0" doc:"stop after so many in a row that are no better; 0 is never"`
}

// Defaults look for the shortest makespan, every 10 s.
func Defaults() Options {
	return Options{Period: 10 * engine.Second, Weights: Weights{Time: 1}, Evaluations: 5000}
}

// Random reports that the mapping depends on the seed.
func (Options) Random() bool { return true }

// An Origin says what a search begins with.
type Origin struct {
	Start string `key:"start" oneof:"heuristic random" doc:"heuristic has the orders of Max-Min and Min-Min among the first mappings; or random"`
}

// Heuristic is the default Origin.
func Heuristic() Origin { return Origin{"heuristic"} }

func (s Origin) orders(p *Problem) [][]int32 {
	if s != Heuristic() {
		return nil
	}
	orders := p.Starts()
	return orders[:]
}

// Scheduler maps each batch by an algorithm.
func Scheduler(o Options, search Algorithm) cluster.Scheduler {
	return &scheduler{Options: o, Batches: Batches{Period: o.Period}, search: search}
}

type scheduler struct {
	Options
	Batches Batches
	search  Algorithm
	problem Problem
	random  *rand.Rand
}

func (s *scheduler) Schedule(v *cluster.View) {
	tasks, width := s.Batches.Due(v)
	if len(tasks) == 0 {
		return
	} else if s.random == nil {
		s.random = v.Stream("search")
	}
	s.problem.Begin(v, slices.Concat(ByHost(v)...), width)
	tasks = slices.DeleteFunc(tasks, func(id cluster.TaskID) bool { return s.problem.Add(v, id) })
	s.problem.Solve(v.Context(), s.Weights, Budget{s.Evaluations, s.Patience}, s.search, s.random)
	if s.problem.Tasks() > 0 && len(s.problem.best) == 0 {
		v.Fail(errors.New("the search evaluated no mapping"))
	}
	s.problem.Apply(v, 0)
	s.Batches.Dispose(v, tasks)
}

// Batches gathers tasks for a scheduler that maps them periodically.
type Batches struct {
	Period engine.Time

	gathered, held []cluster.TaskID
}

// Due follows a call of Schedule. At a multiple of the period it gives up the tasks that have gathered,
// and says how many cores the widest needs. The slice is the caller's until the next call.
func (b *Batches) Due(v *cluster.View) (tasks []cluster.TaskID, width workloads.Cores) {
	if len(v.Changed()) > 0 {
		b.gathered, b.held = append(b.held, b.gathered...), nil
	}
	if b.gathered = append(b.gathered, v.Arrived()...); len(b.gathered) > 0 && b.Period > 0 && v.Now()%b.Period != 0 {
		v.WakeAt((v.Now() - v.Now()%b.Period).Add(b.Period))
		return nil, 0
	}
	tasks, b.gathered = b.gathered, b.gathered[:0]
	for _, id := range tasks {
		width = max(width, v.Task(id).Need.Cores)
	}
	return tasks, width
}

// Dispose deals with tasks that no one machine could take. One that spans goes where it would finish first,
// and the others wait for a machine to change.
func (b *Batches) Dispose(v *cluster.View, tasks []cluster.TaskID) {
	for _, id := range tasks {
		if best, ok := v.Best(v.Task(id), cluster.EarliestFinish); ok {
			v.Enqueue(id, best.Shares...)
		} else if v.Hopeless(id) {
			v.Reject(id)
		} else {
			b.held = append(b.held, id)
		}
	}
}
