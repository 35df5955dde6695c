package cluster

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A taskLedger keeps the live tasks, and accounts for each task's arrival, start and end.
type taskLedger struct {
	taskStore
	run          *runControl
	endRule      *endRule
	scheduling   *scheduling
	dependencies *dependencies
	audit        *audit          // nil unless the run is audited
	explainer    *explainer      // nil unless a task is to be explained
	rules        *placementRules // nil unless the tasks have a History
	waitingGauge *float64        // Level.Waiting
	// isPlain says that there are no GPUs, quotas or rules, and that no task is explained.
	isPlain bool

	observers observers
	attempts  attemptLog
	bound     makespanBound

	live     int // tasks that have arrived and not ended
	offered  workloads.Demand
	makespan engine.Time
	counts   [states]int
	reasons  map[string]int
	// recordedEvictions counts the tasks that a Replayer has completed and that were really evicted.
	recordedEvictions int

	outcome Outcome // describes the task that is ending, and is reused for the next
}

// noteArrival counts a task that has arrived, even one that is about to be rejected.
func (l *taskLedger) noteArrival(id TaskID, t *task) {
	if !l.isPlain {
		l.noteRequests(id, t)
	}
	l.live++
	*l.waitingGauge++
	l.offered.Add(&t.Task)
	if l.observers.TaskArrived != nil {
		l.observers.TaskArrived(&t.Task)
	}
	if l.explainer != nil {
		l.explainer.noteArrival(id, t)
	}
}

func (l *taskLedger) noteRequests(id TaskID, t *task) {
	if l.rules != nil {
		l.rules.noteArrival(id, t)
	}
	if gpus := l.attempts.gpus; gpus != nil {
		gpus.noteArrival(id, t)
	}
	if quotas := l.scheduling.quotas; quotas != nil {
		quotas.noteArrival(id, t)
	}
}

// admit hands a task without dependencies to the scheduler. The caller lists it in the scheduler's news.
func (l *taskLedger) admit(t *task) {
	l.scheduling.hold(t)
	noise := l.attempts.noiseOf(t)
	l.bound.admit(t.Arrival, t.Work()*noise, t.Length*noise)
}

// block sets aside a task that has just arrived, until its parents have completed. It does not count as waiting.
func (l *taskLedger) block(t *task) {
	t.stage = blocked
	*l.waitingGauge--
}

// beginWait counts a task as waiting again, after its last parent has completed or an attempt has been cut short.
func (l *taskLedger) beginWait() { *l.waitingGauge++ }

// endWait accounts for a task that has started, or is ending without having started.
func (l *taskLedger) endWait(t *task) {
	if t.stage != blocked {
		*l.waitingGauge--
	}
	if l.explainer != nil {
		l.explainer.endWait(t)
	}
}

// complete ends a task whose run has been described in the outcome. Its id stays valid until the scheduler has heard.
func (l *taskLedger) complete(id TaskID, t *task) {
	l.makespan = l.run.now()
	l.outcome.Finish = l.makespan
	if l.attempts.adjustsLength {
		l.attempts.noteCompletion(id, t, &l.outcome)
	}
	s := l.scheduling
	if l.rules != nil {
		l.rules.release(id)
		l.outcome.Preempted = s.replays && l.rules.byTask[id].Evicted
		if l.outcome.Preempted {
			l.recordedEvictions++
		}
	}
	l.end(id, t, Completed, "")
	l.outcome.Preempted = false
	if t.Standing {
		s.noteChangedShares(l.outcome.Shares)
		l.recycle(id)
	} else {
		s.noteFinished(id)
		l.rest(id)
	}
	s.noteActivity()
	s.requestDecision()
	if l.live == 0 {
		l.endRule.endIfDone()
	}
}

// endUnstarted ends a task that is not running.
func (l *taskLedger) endUnstarted(id TaskID, t *task, state State, reason string) {
	l.endWait(t)
	l.outcome = Outcome{Shares: l.outcome.Shares[:0]}
	l.end(id, t, state, reason)
}

// endUnseen ends a task that the scheduler has not seen, so its id is free at once.
func (l *taskLedger) endUnseen(id TaskID, state State, reason string) {
	l.endUnstarted(id, l.at(id), state, reason)
	l.recycle(id)
}

// drop ends a task that the scheduler has seen and that is not running, and fails all that depends on it.
// Their ids stay valid until the scheduler has heard.
func (l *taskLedger) drop(id TaskID, state State, reason string) {
	t := l.at(id)
	var n *node
	if t.Linked {
		n = l.dependencies.nodeOf(&t.Task) // Ending the task detaches its node.
	}
	l.bound.isVoid = true
	l.endUnstarted(id, t, state, reason)
	l.scheduling.dropped = append(l.scheduling.dropped, id)
	l.scheduling.quotas.noteDrop(id)
	if n != nil {
		l.dependencies.failDescendants(n)
	}
	l.endRule.endIfDone()
}

// end completes the outcome of a task, counts it, and tells the observers.
func (l *taskLedger) end(id TaskID, t *task, state State, reason string) {
	o := &l.outcome
	o.Task = &t.Task
	o.State = state
	o.Reason = reason
	o.Ready = t.Arrival
	o.EndsWorkflow = false
	o.Interruptions = 0
	o.Ran = 0
	if gpus := l.attempts.gpus; gpus != nil {
		o.GPUs = gpus.askedBy(id)
	}
	if t.wasInterrupted() {
		l.attempts.addPastAttempts(t, o)
	}
	if t.Linked {
		l.dependencies.noteEnd(t, o)
	}
	if l.audit != nil {
		l.audit.taskEnds(t, o)
	}
	t.stage = ended
	l.live--
	l.counts[state]++
	if state != Completed {
		l.reasons[reasonKey(state, reason)]++
	}
	if l.observers.TaskEnded != nil {
		l.observers.TaskEnded(o)
	}
}

// reasonKey is the key in Result.Reasons.
func reasonKey(state State, reason string) string { return state.String() + ": " + reason }

func (l *taskLedger) report(r *Result) {
	r.Tasks = l.counts
	r.Reasons = l.reasons
	r.Offered = l.offered
	r.Makespan = l.makespan
	r.LostWork = l.attempts.lostWork
	r.CheckpointWork = l.attempts.checkpointWork
	// A Replayer may overload the machines, and so beat the bound.
	if !l.bound.isVoid && !l.scheduling.replays && l.counts[Failed]+l.counts[Unfinished] == 0 {
		r.MakespanBound = engine.Seconds(max(l.bound.byTotalWork, l.bound.byLongestPath))
	}
	if l.explainer != nil {
		r.Waits = l.explainer.waits
	}
}

// A makespanBound follows two times, in seconds, before which no policy could finish the admitted tasks.
type makespanBound struct {
	totalMIPS   float64
	fastestMIPS float64 // of one core

	byTotalWork   float64 // if all machines together served the work as a fluid
	byLongestPath float64 // if each task had the fastest machine to itself, and data took no time
	isVoid        bool    // VMs are leased, or some admitted task was dropped
}

// admit counts a task with so many MI in all, and so many on each core.
func (b *makespanBound) admit(at engine.Time, work, length float64) {
	arrival := at.Seconds()
	b.byTotalWork = max(b.byTotalWork, arrival) + work/b.totalMIPS
	b.byLongestPath = max(b.byLongestPath, arrival+length/b.fastestMIPS)
}
