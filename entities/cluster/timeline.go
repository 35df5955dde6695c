package cluster

import "github.com/virga/virga/engine"

// A Level is the state of the whole cluster at an instant, or its mean over a time.
type Level struct {
	MIPS    float64 // in use
	Watts   float64
	GPUs    float64 // allocated to tasks
	Waiting float64 // tasks that have arrived and not started
	Asleep  float64 // hosts, including those that are shutting down or waking

	Down      float64 // hosts that have failed
	VMs       float64 // that exist
	Migrating float64 // VMs that are moving

	// These two are kept only where VMs can migrate, follow a utilization or be short of MIPS.
	Active float64 // hosts on which some VM wants any MIPS
	Short  float64 // active hosts on which some VM gets less than it wants

	Copying float64 // MIPS that VMs lose by migrating
}

// add adds a multiple of another level.
func (l *Level) add(other *Level, factor float64) {
	l.addUsual(other, factor)
	if other.hasUnusual() {
		l.addUnusual(other, factor)
	}
}

func (l *Level) addUsual(other *Level, factor float64) {
	l.MIPS += other.MIPS * factor
	l.Watts += other.Watts * factor
	l.Waiting += other.Waiting * factor
	l.VMs += other.VMs * factor
}

// hasUnusual tests the fields that addUsual leaves out. They are never negative, and in most clusters are all 0.
func (l *Level) hasUnusual() bool {
	return (l.GPUs+l.Asleep)+(l.Down+l.Migrating)+(l.Active+l.Short+l.Copying) > 0
}

func (l *Level) addUnusual(other *Level, factor float64) {
	l.GPUs += other.GPUs * factor
	l.Asleep += other.Asleep * factor
	l.Down += other.Down * factor
	l.Migrating += other.Migrating * factor
	l.Active += other.Active * factor
	l.Short += other.Short * factor
	l.Copying += other.Copying * factor
}

// A Timeline is the exact mean Level in each Step from time 0. The last step may be cut short by the end of the run.
type Timeline struct {
	Step   engine.Time
	Levels []Level

	reached  engine.Time
	stepEnd  engine.Time // of the step under way, or 0 before the first event
	integral Level       // over the nanoseconds of the step under way
}

// maxSteps bounds a timeline. When the timeline is full, its steps are joined in pairs.
const maxSteps = 400

func (t *Timeline) endOfStep() engine.Time { return t.Step * engine.Time(len(t.Levels)+1) }

// follow gives a subscriber to the engine's clock, which records that the level has held since its last call.
// It is called for nearly every event, so it makes no call of its own in the usual case. The compiler would
// inline nothing into the subscriber if it inlined follow.
//
//go:noinline
func (t *Timeline) follow(level *Level) func(from, to engine.Time) {
	return func(_, to engine.Time) {
		if to >= t.stepEnd {
			t.closeStepsUpTo(to, level)
		}
		length := float64(to - t.reached)
		t.reached = to
		t.integral.addUsual(level, length)
		if level.hasUnusual() {
			t.integral.addUnusual(level, length)
		}
	}
}

func (t *Timeline) closeStepsUpTo(to engine.Time, level *Level) {
	for end := t.endOfStep(); to >= end; end = t.endOfStep() {
		t.integral.add(level, float64(end-t.reached))
		t.closeStep(end)
		if len(t.Levels) == maxSteps {
			t.joinPairs()
		}
	}
	t.stepEnd = t.endOfStep()
}

// closeStep ends the step under way at the given time, unless that would leave it empty.
func (t *Timeline) closeStep(end engine.Time) {
	length := end - t.Step*engine.Time(len(t.Levels))
	if length <= 0 {
		return
	}
	var mean Level
	mean.add(&t.integral, 1/float64(length))
	t.Levels = append(t.Levels, mean)
	t.integral = Level{}
	t.reached = end
}

func (t *Timeline) joinPairs() {
	for i := range maxSteps / 2 {
		var mean Level
		mean.add(&t.Levels[2*i], 0.5)
		mean.add(&t.Levels[2*i+1], 0.5)
		t.Levels[i] = mean
	}
	t.Levels = t.Levels[:maxSteps/2]
	t.Step *= 2
}
