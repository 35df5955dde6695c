package cluster

import (
	"math"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// An attemptLog knows how long each attempt at a task really takes, with noise and checkpoints,
// and remembers the attempts that were cut short.
type attemptLog struct {
	adjustsLength bool                          // a task's length may change as it starts
	noise         func(*workloads.Task) float64 // may be nil
	checkpoint    Checkpoint
	resume        engine.Time
	gpus          *gpuLedger // may be nil
	fleet         *fleet

	nominal []float64 // by task, its length before it was adjusted at its start
	past    map[*task]*pastAttempts

	lostWork, checkpointWork float64 // MI
}

// pastAttempts sums up the earlier attempts of a live task.
type pastAttempts struct {
	interruptions, failures int
	ran                     engine.Time
	joules                  float64
	unsaved                 float64 // the share of the task's work that is still to do
	wasSuspended            bool
	estimate                float64 // with which the task arrived
}

func newAttemptLog(config *Config, f *fleet) attemptLog {
	recovery := config.Recovery
	return attemptLog{
		adjustsLength: config.Noise != nil || recovery.Checkpoint.Interval > 0 || recovery.Resume > 0 || f.gpus != nil,
		noise:         config.Noise,
		checkpoint:    recovery.Checkpoint,
		resume:        recovery.Resume,
		gpus:          f.gpus,
		fleet:         f,
		past:          map[*task]*pastAttempts{},
	}
}

func (a *attemptLog) noiseOf(t *task) float64 {
	if a.noise == nil {
		return 1
	}
	return a.noise(&t.Task)
}

// unsavedShare is the share of an interrupted task's work that no checkpoint has saved.
func (a *attemptLog) unsavedShare(t *task) float64 { return a.past[t].unsaved }

// stretchOf is how many times as long as its length a task's present attempt runs, without its checkpoints.
func (a *attemptLog) stretchOf(id TaskID, t *task) float64 {
	return a.noiseOf(t) * a.gpus.stretchOf(id)
}

// checkpointOf gives the checkpoints of a task's next or present attempt.
// Their Restore is how long that attempt takes to resume, which is 0 if it begins afresh.
func (a *attemptLog) checkpointOf(t *task) Checkpoint {
	if t.Standing {
		return Checkpoint{}
	}
	k := a.checkpoint
	if !t.wasInterrupted() || k.Interval == 0 || a.unsavedShare(t) == 1 {
		k.Restore = 0
	}
	if t.wasInterrupted() && a.past[t].wasSuspended {
		k.Restore = max(k.Restore, a.resume)
	}
	return k
}

// adjustLength gives a task, or a part of a whole task, its real length on cores of so many MIPS.
// That happens as it starts, so that no scheduler can see it coming.
func (a *attemptLog) adjustLength(id TaskID, t *task, wholeID TaskID, whole *task, mips float64) {
	if t == whole {
		a.nominal = extendTo(a.nominal, int(id)+1)
		a.nominal[id] = t.Length
	}
	t.Length *= a.stretchOf(wholeID, whole)
	t.Length += a.checkpointOf(whole).overhead(t.Length/mips) * mips
}

// nominalLength is the length, as the scheduler knew it, of a task that is running on one machine.
func (a *attemptLog) nominalLength(id TaskID, t *task) float64 {
	if a.adjustsLength {
		return a.nominal[id]
	}
	return t.Length
}

// noteCompletion counts the checkpoints of an attempt that has completed, and takes them out of the task's length.
func (a *attemptLog) noteCompletion(id TaskID, t *task, o *Outcome) {
	length := t.Length * a.stretchOf(id, t)
	if !t.isGang() { // In a gang, only the parts were adjusted.
		length = a.nominalLength(id, t) * a.stretchOf(id, t)
		t.Length = length
		o.Alone = a.fleet.machines[o.Shares[0].Machine].alone(length)
	}
	for _, share := range o.Shares {
		mips := a.fleet.machines[share.Machine].mips
		a.checkpointWork += a.checkpointOf(t).overhead(length/mips) * mips * share.Cores.Float()
	}
}

// noteInterruption records an attempt that has ended early, and leaves the task the length that is still to do.
func (a *attemptLog) noteInterruption(
	id TaskID, t *task, ran engine.Time, joules float64, stops []stoppedRun, isSuspended bool,
) {
	stretch := a.stretchOf(id, t)
	length := t.Length * stretch
	saved, savedShare := a.countStoppedWork(t, length, stops, isSuspended)
	if !t.wasInterrupted() {
		t.marks |= interruptedMark
		a.past[t] = &pastAttempts{unsaved: 1, estimate: t.Estimate}
	}
	past := a.past[t]
	past.interruptions++
	past.ran += ran
	past.joules += joules
	if !isSuspended {
		past.unsaved *= 1 - savedShare
		t.Length *= 1 - savedShare
		return
	}
	past.wasSuspended = true
	if saved > 0 && saved < length {
		// Subtracting keeps whole seconds whole, so that a replayed job ends exactly when it should.
		past.unsaved *= (length - saved) / length
		t.Length = (length - saved) / stretch
		t.Estimate = max(t.Length, t.Estimate-saved/stretch)
	}
}

// countStoppedWork counts the work of an attempt of some length that was cut short.
// It gives what all its parts had saved, in MI for each core and as a share of that length.
// A task that is suspended saves all that it has done.
func (a *attemptLog) countStoppedWork(
	t *task, length float64, stops []stoppedRun, isSuspended bool,
) (saved, savedShare float64) {
	checkpoint := a.checkpointOf(t)
	saved = length
	var cores, work float64
	for _, s := range stops {
		worked, written := checkpoint.progressAfter(s.done.Seconds(), length/s.mips)
		if isSuspended {
			written = worked
		}
		a.checkpointWork += max(0, s.done.Seconds()-worked) * s.mips * s.cores
		cores += s.cores
		work += worked * s.mips * s.cores
		saved = min(saved, written*s.mips)
	}
	savedShare = saved / max(length, math.SmallestNonzeroFloat64)
	// A suspension loses nothing, and rounding must not make it seem to.
	if !isSuspended {
		a.lostWork += max(0, work-savedShare*length*cores)
	}
	return saved, savedShare
}

// countFailure records that a task's last interruption was a failure, and gives how many failures it has had.
func (a *attemptLog) countFailure(t *task) int {
	past := a.past[t]
	past.failures++
	return past.failures
}

// addPastAttempts adds the earlier attempts of a task that is ending to its outcome, and forgets them.
func (a *attemptLog) addPastAttempts(t *task, o *Outcome) {
	past := a.past[t]
	delete(a.past, t)
	o.Interruptions = past.interruptions
	o.Ran = past.ran
	t.Estimate = past.estimate
	o.Joules += past.joules
	if o.State == Completed {
		t.Length /= past.unsaved
		o.Alone = engine.Round(float64(o.Alone) / past.unsaved)
	}
}
