package cluster

import (
	"math"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Goal is what View.Best makes as small as it can.
type Goal uint8

// The goals. A finish is a start plus a run.
const (
	EarliestStart Goal = 1 << iota
	ShortestRun
	EarliestFinish = EarliestStart | ShortestRun
)

// A Forecast says when a task would run if it were given to Enqueue now.
//
// It uses true lengths, and is exact while machines keep their pace. Time sharing, contention, noise and changes of speed
// make it an estimate, which is renewed from the real state whenever they have touched an eighth of a machine's tasks.
type Forecast struct {
	Shares        []Share
	Start, Finish engine.Time
}

// Forecast predicts a task's run on the given machines. Both times are engine.Horizon if one cannot take it.
func (v *View) Forecast(t workloads.Task, on ...Share) Forecast {
	s := v.cluster.forecast().predict(&t, on)
	return Forecast{on, s.start, s.finish}
}

// Best finds the machine whose queue serves the goal best, the lowest-numbered on a tie, or reports that none can
// take the task now. A task that spans, and is too wide for any one machine, fills the best machines in turn.
func (v *View) Best(t workloads.Task, goal Goal) (Forecast, bool) {
	c := v.cluster
	f := c.forecast()
	if v.Runtimes(t) != nil {
		return f.bestByScan(&t, goal)
	}
	s := search{forecast: f, tree: f.treeFor(goal), goal: goal, now: v.Now(), task: &t, missing: t.Need.Cores, least: t.Need}
	if t.Spans && !c.sizes.holdsOnOne(t.Need) {
		s.least = t.Part(workloads.Core)
	}
	if goal != ShortestRun && v.Tied(t) {
		s.tie(c.node(&t))
	}
	f.shares = f.shares[:0]
	for s.missing > 0 && s.run() {
		cores := min(s.missing, t.Fit(c.machines[s.best.machine].size))
		f.shares = append(f.shares, Share{s.best.machine, cores})
		if s.missing -= cores; s.missing > 0 {
			s.tree.set(s.best.machine, closedBranch())
		}
	}
	if len(f.shares) > 1 || s.missing > 0 {
		for _, share := range f.shares {
			f.publish(share.Machine)
		}
	}
	if s.missing > 0 {
		return Forecast{}, false
	}
	run := f.predict(&t, f.shares)
	return Forecast{f.shares, run.start, run.finish}, true
}

// bestByScan serves a task with a run time for each machine, by which no tree can rank them.
func (f *forecast) bestByScan(t *workloads.Task, goal Goal) (best Forecast, ok bool) {
	n, least := f.cluster.node(t), engine.Horizon
	for id, m := range f.cluster.machines {
		if f.outlooks[id].speed == 0 || !m.size.Covers(t.Need) {
			continue
		}
		if s := f.predictLinked(t, n, m); !ok || goal.of(s) < least {
			f.shares = append(f.shares[:0], Share{m.id, t.Need.Cores})
			best, least, ok = Forecast{f.shares, s.start, s.finish}, goal.of(s), true
		}
	}
	return best, ok
}

func (g Goal) of(s span) engine.Time {
	return [...]engine.Time{EarliestStart: s.start, ShortestRun: s.finish - s.start, EarliestFinish: s.finish}[g]
}

type forecast struct {
	cluster  *Cluster
	outlooks []outlook
	trees    [2]*outlookTree // by number, by speed
	shares   []Share
}

func (c *Cluster) forecast() *forecast {
	x := &c.index
	if c.syncIndex(); x.forecast == nil {
		x.inUse, x.forecast = true, &forecast{cluster: c, outlooks: make([]outlook, len(c.machines))}
		for i, m := range c.machines {
			x.forecast.outlooks[i].rebuild(m)
		}
	}
	return x.forecast
}

// mostSurprises has a machine's outlook rebuilt for certain.
const mostSurprises = math.MaxInt32

func (m *machine) surprise() { m.surprises = min(m.surprises, mostSurprises-1) + 1 }

func (f *forecast) update(m *machine) {
	if int(m.id) >= len(f.outlooks) {
		f.outlooks = append(f.outlooks, make([]outlook, len(f.cluster.machines)-len(f.outlooks))...)
		f.trees = [2]*outlookTree{}
	}
	o := &f.outlooks[m.id]
	now := f.cluster.engine.Now()
	switch {
	case m.surprises > 0 && int(m.surprises) >= (len(m.running)+int(m.queued))/8:
		o.rebuild(m)
		for _, tree := range f.trees {
			if tree != nil {
				tree.learnt = nil
			}
		}
	case len(o.ends) > 0 && o.ends[0].at <= now:
		o.moveTo(now)
	default:
		return
	}
	f.publish(m.id)
}

func (f *forecast) predict(t *workloads.Task, on []Share) (s span) {
	now, takes := f.cluster.engine.Now(), engine.Time(0)
	for _, share := range on {
		o := &f.outlooks[share.Machine]
		if o.speed == 0 {
			return span{engine.Horizon, engine.Horizon}
		}
		if t.Linked {
			return f.predictLinked(t, f.cluster.node(t), f.cluster.machines[share.Machine])
		}
		s.start, takes = max(s.start, o.start(now+o.delay, share.need(t))), max(takes, duration(t.Length, o.speed))
	}
	s.finish = s.start.Add(takes)
	return s
}

func (f *forecast) predictLinked(t *workloads.Task, n *node, m *machine) span {
	o := &f.outlooks[m.id]
	start := o.start(max(f.cluster.dataDue(n, m.id), f.cluster.engine.Now()+o.delay), t.Need)
	return span{start, start.Add(duration(n.lengthOn(t, m), o.speed))}
}

func (f *forecast) book(t *workloads.Task, on []Share) span {
	s := f.predict(t, on)
	if s.start == engine.Horizon {
		return span{} // a paused machine's outlook is rebuilt when it resumes
	}
	for _, share := range on {
		f.outlooks[share.Machine].book(s, share.need(t))
		f.publish(share.Machine)
	}
	return s
}

func (f *forecast) publish(id MachineID) {
	for _, tree := range f.trees {
		if tree != nil {
			tree.set(id, f.leaf(id))
		}
	}
}
