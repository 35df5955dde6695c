// Package engine is a discrete-event kernel: a clock, cancellable timers and named random streams.
// It knows nothing of clouds and can be used alone.
//
// Events fire in a total order: by time, then by phase, then in the order in which they were set.
// An Engine belongs to one goroutine. Engines from separate calls of New share nothing.
//
// The parts of a simulation set timers on one engine, and Simulate fires them. A part that integrates something over
// time subscribes with OnAdvance. Parts that must not influence each other each take a Scope.
package engine

import (
	"context"
	"fmt"
	"sync/atomic"
)

// Phase orders the events of one instant. An event may set another for the same instant in any phase,
// even an earlier one, so the phases repeat until no event of the instant is left.
type Phase uint8

// These are the phases, in order. What happens comes before what is decided about it.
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

	// LastPhase is the highest phase that a timer may have. The phases after Settling are free for any use.
	LastPhase Phase = 1<<phaseBits - 1
)

// An Engine holds the clock and the future events of one simulation.
type Engine struct {
	*kernel
	clock *Time // points to the kernel's time or, once the scope is closed, to scope.reached
	scope
}

// A kernel is the state that all the scopes of one engine share.
type kernel struct {
	now     Time
	stopped bool
	// tracking is set once it matters whose each event is: when there is a background timer, a closed scope,
	// or two scopes side by side. Until then, no event pays for that.
	tracking bool

	// Most decisions are set for the current instant. A small queue of their own keeps them, and the events of
	// frequent timers, out of the large one.
	instant  queue
	future   tournament
	sequence uint64 // of the event that was set last

	actions []func()      // by timer
	groups  []*timerGroup // by timer

	// These counts are kept only while tracking.
	fired     uint64 // events
	atHorizon int    // foreground events that are set for Horizon, and so never fire

	tellSubscribers func(from, to Time) // calls those of every scope, and is nil if there are none
	idleChecks      []idleCheck

	wallClock *wallClock // This is nil unless stopwatches are enabled.

	root *Engine
	seed uint64
	ctx  context.Context
}

// New returns an engine at time 0 whose random streams derive from seed.
func New(seed uint64) *Engine {
	k := &kernel{seed: seed, instant: newQueue(), future: newTournament(), ctx: context.Background()}
	k.root = k.newScope(nil)
	return k.root
}

// Now is the current simulated time.
func (e *Engine) Now() Time { return *e.clock }

// Quiet reports whether no event is set for the current instant, in any scope.
func (e *Engine) Quiet() bool { return e.instant.first.at > e.now && e.future.peek().at > e.now }

// Step fires the next event if it is due no later than until, and reports whether it did.
// Most programs should call Simulate instead.
func (e *Engine) Step(until Time) bool { return e.fire(min(until, Horizon-1), nil) }

// fire fires the next event if it is due no later than last, which must be before Horizon.
// It goes on with further events for as long as its caller would have nothing to do between them. It fires only one
// if cancelled is nil. It reports false if it stopped because no event was due.
func (k *kernel) fire(last Time, cancelled *atomic.Bool) bool {
	for {
		next := k.future.peek()
		if k.instant.first.before(next) == 1 {
			next = k.instant.first
			if next.at > last {
				return false
			}
			if !k.instant.popIfAlone() {
				k.instant.popOneOfSeveral()
			}
		} else {
			if next.at > last {
				return false
			}
			k.future.pop(next.timer())
			if k.future.size > largeQueue {
				k.prefetchUpcoming()
			}
		}

		from := k.now
		k.now = next.at
		if k.tracking {
			k.trackFiring(next)
		} else if next.at > from && k.tellSubscribers != nil {
			k.tellSubscribers(from, next.at)
		}
		k.actions[next.timer()]()
		if k.tracking || k.stopped || cancelled == nil || cancelled.Load() {
			return true
		}
	}
}

// nextTime is the time of the next event, or Horizon if none will ever fire.
func (k *kernel) nextTime() Time { return min(k.instant.first.at, k.future.peek().at, Horizon) }

// dueTime gives the time of a timer's pending event, if it has one.
func (k *kernel) dueTime(timer int32) (at Time, isSet bool) {
	if k.future.holds(timer) {
		return k.future.leaves[timer].at, true
	}
	if k.instant.holds(timer) {
		return k.instant.heap[k.instant.place[timer]].at, true
	}
	return 0, false
}

// set gives a timer a pending event, in place of any that it has.
func (k *kernel) set(timer int32, phase Phase, at Time, frequent bool) {
	if k.tracking || at < k.now || k.sequence == maxSequence {
		k.setWithChecks(timer, phase, at, frequent)
		return
	}
	k.sequence++
	e := newEvent(at, phase, k.sequence, timer)
	// The first two cases are the usual ones. They do what insert would do, with one call less.
	isFuture := at != k.now && !frequent
	switch {
	case isFuture && !k.instant.holds(timer):
		k.future.set(e)
	case !isFuture && k.instant.isEmpty() && !k.future.holds(timer):
		k.instant.setAlone(e)
	default:
		k.insert(e, isFuture)
	}
}

func (k *kernel) setWithChecks(timer int32, phase Phase, at Time, frequent bool) {
	if k.tracking && !k.trackSetting(timer, at) {
		return
	}
	if at < k.now {
		panic(fmt.Sprintf("engine: event set for %v, before the current time %v", at, k.now))
	}
	if k.sequence == maxSequence {
		k.sequence = renumber(&k.instant, &k.future)
	}
	k.sequence++
	k.insert(newEvent(at, phase, k.sequence, timer), at != k.now && !frequent)
}

// insert puts an event into one of the two queues, and takes any other event of its timer out of both.
func (k *kernel) insert(e event, isFuture bool) {
	timer := e.timer()
	if isFuture {
		if k.instant.holds(timer) {
			k.instant.remove(timer)
		}
		k.future.set(e)
		return
	}
	if k.future.holds(timer) {
		k.future.remove(timer)
	}
	k.instant.set(e)
}

// cancel removes a timer's pending event, if it has one.
func (k *kernel) cancel(timer int32) {
	if k.tracking {
		k.trackCancelling(timer)
	}
	if k.future.holds(timer) {
		k.future.remove(timer)
	} else if k.instant.holds(timer) {
		k.instant.remove(timer)
	}
}
