// Package engine is a discrete-event kernel: a clock, cancellable timers and named random streams.
// It knows nothing of clouds and can be used alone.
//
// Events fire in a total order: by time, then by phase, then in the order in which they were set.
// An Engine belongs to one goroutine; separate engines share nothing.
package engine

import "fmt"

// Phase orders the events of one instant. An event may set another for the same instant in any phase,
// even an earlier one, so the phases repeat until the instant is quiet.
type Phase uint8

// The phases, in order: what happens comes before what is decided about it.
const (
	Completion Phase = iota
	Failure
	Arrival
	Service
	Auction
	Autoscaling
	Consolidation
	Placement
	Scheduling
	Upload
	Settling // what follows from all the decisions, such as rates of transfer
)

// An Engine holds the clock and the future events of one simulation.
type Engine struct {
	now     Time
	seed    uint64
	stopped bool

	// Most decisions are set for the current instant. A queue of their own keeps them, and frequent timers, out of the large one.
	instant  queue
	future   tournament
	sequence uint64

	actions []func() // by timer
	spare   []*shot
}

// New returns an engine at time 0 whose random streams derive from seed.
func New(seed uint64) *Engine {
	return &Engine{seed: seed, instant: newQueue(), future: newTournament()}
}

// Now is the current simulated time.
func (e *Engine) Now() Time { return e.now }

// Step fires the next event if it is due no later than until, and reports whether it did.
func (e *Engine) Step(until Time) bool {
	next := e.future.peek()
	if e.instant.size > 0 && e.instant.peek().before(next) == 1 {
		if next = e.instant.peek(); next.at > until || next.at >= Horizon {
			return false
		}
		e.instant.pop()
	} else if next.at > until || next.at >= Horizon {
		return false
	} else if e.future.pop(); e.future.size > largeQueue {
		e.warm()
	}
	e.now = next.at
	e.actions[next.timer()]()
	return true
}

// Quiet reports whether no event is set for the current instant.
func (e *Engine) Quiet() bool { return e.instant.peek().at > e.now && e.future.peek().at > e.now }

// Run fires events until none is left or Stop is called.
func (e *Engine) Run() { e.run(Horizon) }

// RunUntil fires every event due up to and including until, then moves the clock there.
// If Stop is called it returns early, with the clock at the last event.
func (e *Engine) RunUntil(until Time) {
	e.run(until)
	if !e.stopped {
		e.now = max(e.now, until)
	}
}

func (e *Engine) run(until Time) {
	for e.stopped = false; !e.stopped && e.Step(until); {
	}
}

// Stop makes Run or RunUntil return after the current event. Calling either again resumes the simulation.
func (e *Engine) Stop() { e.stopped = true }

// Pending is the number of events that are set and have not fired. Those set for Horizon never do.
func (e *Engine) Pending() int { return e.instant.size + e.future.size }

func (e *Engine) set(timer int32, phase Phase, at Time, frequent bool) {
	if at < e.now {
		panic(fmt.Sprintf("engine: event set for %v, before the current time %v", at, e.now))
	}
	if e.sequence == maxSequence {
		e.sequence = renumber(&e.instant, &e.future)
	}
	e.sequence++
	if at != e.now && !frequent {
		if e.instant.holds(timer) {
			e.instant.remove(timer)
		}
		e.future.set(newEvent(at, phase, e.sequence, timer))
		return
	}
	if e.future.holds(timer) {
		e.future.remove(timer)
	}
	e.instant.set(newEvent(at, phase, e.sequence, timer))
}
