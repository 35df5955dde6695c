package cluster

import (
	"cmp"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

type span struct{ start, finish engine.Time }

// An outlook predicts when a task that joins a machine's queue would start. It looks at the moment at which
// the last queued task starts: nothing can start earlier, and from then on resources only come free.
type outlook struct {
	opens engine.Time
	free  workloads.Resources // at that moment
	ends  []ending            // of the tasks running then, earliest first
	delay engine.Time         // that its host, which is asleep, would need to wake
	speed float64             // 0 if the machine takes no tasks, or is paused
}

type ending struct {
	at    engine.Time
	frees workloads.Resources
}

func (o *outlook) start(now engine.Time, need workloads.Resources) engine.Time {
	at, free := max(now, o.opens), o.free
	for i := 0; !free.Covers(need); i++ {
		if i == len(o.ends) {
			return engine.Horizon
		}
		at, free = max(at, o.ends[i].at), free.Plus(o.ends[i].frees)
	}
	return at
}

func (o *outlook) moveTo(at engine.Time) {
	o.opens = max(o.opens, at)
	n := 0
	for ; n < len(o.ends) && o.ends[n].at <= o.opens; n++ {
		o.free = o.free.Plus(o.ends[n].frees)
	}
	if n == len(o.ends) {
		o.ends = o.ends[:0]
	} else {
		o.ends = o.ends[n:]
	}
}

func (o *outlook) book(s span, need workloads.Resources) {
	o.moveTo(s.start)
	o.delay = 0
	o.free = o.free.Minus(need)
	i, _ := slices.BinarySearchFunc(o.ends, s.finish+1, func(e ending, at engine.Time) int { return cmp.Compare(e.at, at) })
	o.ends = slices.Insert(o.ends, i, ending{s.finish, need})
}

// rebuild starts again from the machine's real state. It takes a time-shared machine's tasks one after another,
// which gives the time at which its cores would be idle.
func (o *outlook) rebuild(m *machine) {
	c, l := m.cluster, m.life
	now := c.engine.Now()
	*o = outlook{opens: now, free: m.size, ends: o.ends[:0]}
	if m.surprises = 0; !l.accepts() || l.paused {
		return
	}
	if o.speed = m.coreSpeed(); l.status == booting {
		o.opens = max(l.upAt, m.cluster.engine.Now())
	}
	if s := l.sleeper; s.dormant() && s.state == asleep {
		o.delay = s.Up
	} else {
		o.opens = max(o.opens, s.awakeAt(now))
	}
	book := func(t *task, takes engine.Time, queued bool) {
		var gang span
		if t.stage == part {
			gang = c.gangs.all[t.ID].booked
		}
		start := o.start(now, t.Need)
		if queued {
			start = max(start, gang.start)
		}
		if queued && t.stage == fetching {
			start = max(start, c.node(&t.Task).due)
		}
		o.book(span{start, max(start.Add(takes), gang.finish)}, t.Need)
	}
	progress := float64(now-m.updated) / m.stretch
	runs := slices.Clone(m.running)
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.mark, b.mark) })
	for _, r := range runs {
		book(c.tasks.at(r.task), engine.Round(max(0, float64(r.mark-m.progress)-progress)*(m.mips/o.speed)), false)
	}
	for _, id := range l.reserved {
		t := c.tasks.at(id)
		var late engine.Time
		if t.stage == fetching {
			late = c.node(&t.Task).due - o.opens
		} else if t.stage == part {
			late = c.allAwakeAt(c.gangs.all[t.ID].shares) - o.opens
		}
		book(t, max(0, late).Add(duration(t.Length, o.speed)), false)
	}
	for id, n := m.head, m.queued; n > 0; n-- {
		t := c.tasks.at(id)
		book(t, duration(t.Length, o.speed), true)
		id = t.next
	}
}
