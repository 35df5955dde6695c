package cluster

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Goal is what View.Best makes as small as it can.
type Goal uint8

// These are the goals. A finish is a start plus a run.
const (
	EarliestStart Goal = 1 << iota
	ShortestRun
	EarliestFinish = EarliestStart | ShortestRun
)

func (g Goal) countsStart() bool { return g&EarliestStart != 0 }
func (g Goal) countsRun() bool   { return g&ShortestRun != 0 }

// valueOf gives the time that the goal makes small.
func (g Goal) valueOf(run interval) engine.Time {
	switch g {
	case EarliestStart:
		return run.start
	case ShortestRun:
		return run.finish - run.start
	}
	return run.finish
}

// A Forecast says when a task would run if it were given to Enqueue now.
//
// It uses true lengths, and is exact while machines keep their pace. Time sharing, contention, noise and changes of
// speed make it an estimate, which is renewed from the real state whenever they have touched an eighth of a machine's
// tasks.
type Forecast struct {
	Shares        []Share
	Start, Finish engine.Time
}

// Forecast predicts a task's run on the given machines. Both times are engine.Horizon if one cannot take it.
func (v *View) Forecast(t workloads.Task, on ...Share) Forecast {
	shape := v.cluster.fleet.gpus.shapeFor(t)
	run := v.cluster.executor.index.currentForecaster().predict(&t, shape, on)
	return Forecast{Shares: on, Start: run.start, Finish: run.finish}
}

// ExactForecasts reports whether tasks run just as they are forecast, until some machine changes.
// Giving a task to Enqueue then makes no forecast earlier. It looks at every machine.
func (v *View) ExactForecasts() bool {
	if v.tasks().attempts.adjustsLength || v.cluster.executor.anyOvercommitted || v.Contention() {
		return false
	}
	for _, m := range v.cluster.fleet.machines {
		if m.life.accepts() && (m.sharing == TimeShared || v.Speed(m.id) != m.mips) {
			return false
		}
	}
	return true
}

// Best finds the machine whose queue serves the goal best, the lowest-numbered on a tie, or reports that none can
// take the task now. A task that spans, and is too wide for any one machine, fills the best machines in turn.
// A machine that is not expected to come, such as a VM for which no host has room, does not count for that.
func (v *View) Best(t workloads.Task, goal Goal) (Forecast, bool) {
	f := v.cluster.executor.index.currentForecaster()
	var ok bool
	shape := f.fleet.gpus.shapeFor(t)
	switch {
	case shape != nil:
		ok = f.chooseWithGPUs(&t, shape, goal)
	case v.Runtimes(t) != nil:
		ok = f.chooseByScan(&t, goal)
	default:
		ok = f.chooseBySearch(&t, goal)
	}
	if !ok {
		return Forecast{}, false
	}
	run := f.predict(&t, shape, f.chosen)
	return Forecast{Shares: f.chosen, Start: run.start, Finish: run.finish}, true
}
