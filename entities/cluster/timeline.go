package cluster

import "github.com/virga/virga/engine"

// A Level is the state of the whole cluster at an instant, or its mean over a time.
type Level struct {
	MIPS    float64 // in use
	Watts   float64
	Waiting float64 // tasks that have arrived and not started
	Asleep  float64 // hosts, those that are shutting down or waking included

	Down, VMs, Migrating float64 // hosts that have failed, VMs that exist, and those of them that are moving
	// Where VMs can migrate, follow a utilization or be short of MIPS: the hosts on which some VM wants any,
	// and those of them on which some VM gets less than it wants.
	Active, Short float64
	Copying       float64 // MIPS that VMs lose by migrating
}

func (l *Level) add(other *Level, times float64) {
	l.MIPS += other.MIPS * times
	l.Watts += other.Watts * times
	l.Waiting += other.Waiting * times
	l.Asleep += other.Asleep * times
	l.Down += other.Down * times
	l.VMs += other.VMs * times
	l.Migrating += other.Migrating * times
	l.Active += other.Active * times
	l.Short += other.Short * times
	l.Copying += other.Copying * times
}

// A Timeline is the exact mean Level in each Step from time 0. The last step may be cut short by the end of the run.
type Timeline struct {
	Step   engine.Time
	Levels []Level

	reached engine.Time
	open    Level // the integral over the step under way
}

// mostSteps bounds a timeline: when it is full, its steps are joined in pairs.
const mostSteps = 400

// extend says that the level has held since the last call.
func (t *Timeline) extend(to engine.Time, level *Level) {
	for end := t.Step * engine.Time(len(t.Levels)+1); to >= end; end = t.Step * engine.Time(len(t.Levels)+1) {
		t.open.add(level, float64(end-t.reached))
		if t.closeStep(end); len(t.Levels) == mostSteps {
			for i := range mostSteps / 2 {
				var mean Level
				mean.add(&t.Levels[2*i], 0.5)
				mean.add(&t.Levels[2*i+1], 0.5)
				t.Levels[i] = mean
			}
			t.Levels, t.Step = t.Levels[:mostSteps/2], 2*t.Step
		}
	}
	t.open.add(level, float64(to-t.reached))
	t.reached = to
}

func (t *Timeline) closeStep(end engine.Time) {
	if length := end - t.Step*engine.Time(len(t.Levels)); length > 0 {
		var mean Level
		mean.add(&t.open, 1/float64(length))
		t.Levels, t.open, t.reached = append(t.Levels, mean), Level{}, end
	}
}
