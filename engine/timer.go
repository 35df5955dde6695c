package engine

// A Timer is an action that can be set, moved and cancelled any number of times without allocating.
// It has at most one pending event. Copies of a Timer are the same timer.
type Timer struct {
	engine   *Engine
	id       int32
	phase    Phase
	frequent bool
}

// NewTimer returns a timer that is not set. An engine has room for 16 million timers.
func (e *Engine) NewTimer(phase Phase, action func()) Timer {
	if len(e.actions) == maxTimers {
		panic("engine: too many timers")
	}
	e.actions = append(e.actions, action)
	e.instant.addTimer()
	e.future.addTimer()
	return Timer{engine: e, id: int32(len(e.actions) - 1), phase: phase}
}

// Frequent gives the same timer, for one that fires far more often than the others. That is faster for a few, and changes no result.
func (t Timer) Frequent() Timer {
	t.frequent = true
	return t
}

// Set makes the timer fire at the given time instead of any other. It panics if that is in the past.
func (t Timer) Set(at Time) { t.engine.set(t.id, t.phase, at, t.frequent) }

// Cancel removes the timer's pending event, if it has one.
func (t Timer) Cancel() {
	if e := t.engine; e.future.holds(t.id) {
		e.future.remove(t.id)
	} else if e.instant.holds(t.id) {
		e.instant.remove(t.id)
	}
}

// IsSet reports whether the timer has a pending event.
func (t Timer) IsSet() bool { return t.engine.instant.holds(t.id) || t.engine.future.holds(t.id) }

// At runs action once at the given time. Use a Timer for what may need to be moved or cancelled.
func (e *Engine) At(at Time, phase Phase, action func()) {
	var s *shot
	if last := len(e.spare) - 1; last >= 0 {
		s, e.spare = e.spare[last], e.spare[:last]
	} else {
		s = new(shot)
		s.timer = e.NewTimer(phase, s.fire)
	}
	s.action, s.timer.phase = action, phase
	s.timer.Set(at)
}

// A shot is a timer lent to one call of At, so that memory follows the pending events.
type shot struct {
	timer  Timer
	action func()
}

func (s *shot) fire() {
	action, e := s.action, s.timer.engine
	s.action, e.spare = nil, append(e.spare, s)
	action()
}
