package engine

import (
	"context"
	"errors"
	"sync/atomic"
)

// ErrHorizon is the error of a simulation whose only remaining events are set for Horizon, and so never fire.
var ErrHorizon = errors.New("the run would go past the limit of 146 years of simulated time")

// Simulate is the event loop. It fires the events of every scope, in order.
//
// If until is 0, it goes on until nothing but background events is left. It returns ErrHorizon if some other event
// is left that is set for Horizon. If until is above 0, it fires every event that is due up to and including until,
// background events too, and then moves the clock there.
//
// It returns early, after the current event, if Stop is called or was called beforehand. It also returns early if ctx
// is cancelled, and then returns ctx.Err(). Calling it again resumes the simulation.
func (e *Engine) Simulate(ctx context.Context, until Time) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	outerContext := e.ctx
	e.ctx = ctx
	defer func() { e.ctx = outerContext }()

	// Reading a flag after each event is far cheaper than asking the context.
	var cancelled atomic.Bool
	release := context.AfterFunc(ctx, func() { cancelled.Store(true) })
	defer release()

	var err error
	if until > 0 {
		e.runUntil(until, &cancelled)
	} else {
		err = e.runToEnd(&cancelled)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// Context is the context of the call of Simulate that is under way, so that a slow event can give up early.
// Outside Simulate it is context.Background().
func (e *Engine) Context() context.Context { return e.ctx }

// Run fires events until only background events are left or Stop is called.
// Unlike Simulate, it ignores an earlier call of Stop, and events that are set for Horizon.
func (e *Engine) Run() {
	e.stopped = false
	_ = e.runToEnd(new(atomic.Bool))
}

// RunUntil fires every event due up to and including until, then moves the clock there.
// If Stop is called it returns early, with the clock at the last event.
func (e *Engine) RunUntil(until Time) {
	e.stopped = false
	e.runUntil(until, new(atomic.Bool))
}

// Stop makes Simulate, Run or RunUntil return after the current event. Calling any of them resumes the simulation.
func (e *Engine) Stop() { e.stopped = true }

// takeStop reports whether Stop has been called, and forgets that call.
func (k *kernel) takeStop() bool {
	stopped := k.stopped
	k.stopped = false
	return stopped
}

func (k *kernel) runUntil(until Time, cancelled *atomic.Bool) {
	last := min(until, Horizon-1)
	for !k.stopped && !cancelled.Load() {
		if k.tracking {
			k.checkIfInstantIsOver(last)
		}
		if k.stopped || !k.fire(last, cancelled) {
			break
		}
	}
	if k.takeStop() || cancelled.Load() {
		return
	}
	k.advanceTo(until)
}

// checkIfInstantIsOver runs the idle checks if the next event is at a later instant, and is going to fire.
func (k *kernel) checkIfInstantIsOver(last Time) {
	if next := k.nextTime(); next > k.now && next <= last {
		k.runIdleChecks(false)
	}
}

func (k *kernel) runToEnd(cancelled *atomic.Bool) error {
	for !k.stopped && !cancelled.Load() {
		mayStep := !k.tracking || k.shouldGoOn()
		if mayStep && k.fire(Horizon-1, cancelled) {
			continue
		}
		if k.stopped {
			break
		}
		k.runIdleChecks(true)
		if !k.hasWork() {
			break
		}
	}
	if k.takeStop() || k.root.Foreground() == 0 {
		return nil
	}
	return ErrHorizon
}

// hasWork reports whether a foreground event will fire, or the current instant has any event left.
func (k *kernel) hasWork() bool {
	if !k.tracking {
		return k.nextTime() < Horizon
	}
	return k.root.foregroundWithin > k.atHorizon || k.nextTime() == k.now
}

// shouldGoOn reports whether a simulation with no set end should fire its next event.
// An instant that has begun is always finished.
func (k *kernel) shouldGoOn() bool {
	if k.nextTime() == k.now {
		return true
	}
	keepAlive := k.runIdleChecks(false)
	return !k.stopped && (keepAlive || k.hasWork())
}

// advanceTo moves the clock forward to a time before which no event is due.
func (k *kernel) advanceTo(to Time) {
	from := k.now
	if to <= from {
		return
	}
	k.now = to
	if k.tracking {
		k.root.CatchUp()
		return
	}
	if k.tellSubscribers != nil {
		k.tellSubscribers(from, to)
	}
}

// OnAdvance subscribes to the passing of time. Whenever the clock moves, subscriber is called before any event of the
// new instant fires, so it sees the state that held from one time to the other. Now already gives the later time.
// A subscriber should only read: it must not set or cancel timers.
//
// A subscriber in a Scope is called only at the instants that concern that scope. Its intervals still leave no gap.
func (e *Engine) OnAdvance(subscriber func(from, to Time)) {
	e.CatchUp()
	e.subscribers = append(e.subscribers, subscriber)
	tellEarlier := e.tellSubscribers
	if tellEarlier == nil {
		e.tellSubscribers = subscriber
		return
	}
	e.tellSubscribers = func(from, to Time) {
		tellEarlier(from, to)
		subscriber(from, to)
	}
}

type idleCheck struct {
	owner *Engine
	check func(next Time) (keepAlive bool)
}

// OnIdle registers a check with which a part can notice that it is stuck, before the clock moves on.
// Few parts need one.
//
// The check may be called after the last event of any instant. It is certain to be called then if the scope has a
// background event pending, if it has no event pending, or if no event will ever fire again. next is the time of the
// engine's next event in any scope, or Horizon. The check may set timers, call Stop or close its scope.
// If it returns true, Simulate goes on even if only background events are left.
func (e *Engine) OnIdle(check func(next Time) (keepAlive bool)) {
	e.idleChecks = append(e.idleChecks, idleCheck{owner: e, check: check})
}

// runIdleChecks calls the checks of the open scopes, and reports whether any of them wants the simulation to go on.
// If the simulation is about to end, they hear that no event will fire, even if background events are pending.
func (k *kernel) runIdleChecks(aboutToEnd bool) (keepAlive bool) {
	for _, idle := range k.idleChecks {
		// An earlier check may have set or cancelled events, so each check needs a fresh look at the queue.
		next := k.nextTime()
		if next == k.now {
			break
		}
		if aboutToEnd && !k.hasWork() {
			next = Horizon
		}
		if !idle.owner.closed && idle.check(next) {
			keepAlive = true
		}
	}
	return keepAlive
}
