package dag

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// Options are those of every planner.
type Options struct {
	Insertion bool `key:"insertion" doc:"let a task take an idle gap between those that are planned"`
}

// HEFT takes tasks by upward rank, each to the machine where it finishes first (Topcuoglu, Hariri and Wu, 2002).
func HEFT(o Options) cluster.Scheduler { return newScheduler(o, heuristic(heft)) }

// CPOP takes tasks by upward plus downward rank. Those on the critical path all go to the machine that runs them
// fastest together, and the others to where they finish first (the same paper).
func CPOP(o Options) cluster.Scheduler { return newScheduler(o, heuristic(cpop)) }

// PEFT takes tasks by their mean optimistic cost, each to the machine with the least finish plus optimistic cost
// (Arabnejad and Barbosa, 2014).
func PEFT(o Options) cluster.Scheduler { return newScheduler(o, heuristic(peft)) }

// HEFTWithOCT takes tasks in HEFT's order, and picks machines as PEFT does.
func HEFTWithOCT(o Options) cluster.Scheduler { return newScheduler(o, heuristic(heftWithOCT)) }

func heuristic(rule func(*problem) plan) planner {
	return func(_ context.Context, p *problem, _ *rand.Rand) (plan, error) { return rule(p), nil }
}

func heft(p *problem) plan { return newDraft(p).placeAll(p.byUpwardRank(), nil) }

func heftWithOCT(p *problem) plan { return newDraft(p).placeAll(p.byUpwardRank(), p.optimisticCosts()) }

func peft(p *problem) plan {
	priorities := make([]float64, p.Tasks())
	for i, cost := range p.optimisticCosts() {
		priorities[i/len(p.machines)] += float64(cost)
	}
	return newDraft(p).placeAll(p.orderBy(priorities), p.optimisticCosts())
}

// cpop follows one critical path. Taking every task of the highest priority would put all the branches
// of a symmetric workflow on one machine.
func cpop(p *problem) plan {
	critical, totals := make([]bool, p.Tasks()), make([]engine.Time, len(p.machines))
	for _, task := range p.CriticalPath(&p.costs) {
		critical[task] = true
		for k, t := range p.row(p.times, task) {
			totals[k] = totals[k].Add(t)
		}
	}
	d, fastest := newDraft(p), slices.Index(totals, slices.Min(totals))
	for _, task := range p.orderBy(p.PathLengths(&p.costs)) {
		if critical[task] && p.row(p.times, task)[fastest] != never {
			d.place(task, d.slotOn(task, fastest))
		} else {
			d.place(task, d.bestSlot(task, nil))
		}
	}
	return d.plan
}
