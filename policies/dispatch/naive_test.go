package dispatch

import (
	"cmp"
	"maps"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// These schedulers follow the definitions word for word, scan everything, and use none of the view's indexes.

func scan(v *cluster.View, t workloads.Task, allowed func([]cluster.Share) bool) []cluster.Share {
	var divided []cluster.Share
	missing := t.Need.Cores
	for m := range cluster.MachineID(v.Machines()) {
		if whole := []cluster.Share{{Machine: m, Cores: t.Need.Cores}}; v.Room(m).Covers(t.Need) {
			if allowed(whole) {
				return whole
			} else if t.Spans {
				return nil
			}
		}
		if cores := min(missing, t.Fit(v.Room(m))); cores > 0 {
			divided, missing = append(divided, cluster.Share{Machine: m, Cores: cores}), missing-cores
		}
	}
	if t.Spans && missing == 0 && allowed(divided) {
		return divided
	}
	return nil
}

type naiveQueue struct {
	shortestFirst, backfill bool

	queue   []cluster.TaskID
	running map[cluster.TaskID]expectedRun
}

func (p *naiveQueue) Schedule(v *cluster.View) {
	if p.running == nil {
		p.running = map[cluster.TaskID]expectedRun{}
	}
	for _, id := range v.Finished() {
		delete(p.running, id)
	}
	if p.queue = append(p.queue, v.Arrived()...); p.shortestFirst {
		slices.SortStableFunc(p.queue, func(a, b cluster.TaskID) int { return cmp.Compare(v.Task(a).Estimate, v.Task(b).Estimate) })
	}
	run := func(id cluster.TaskID, shares []cluster.Share) (r expectedRun) {
		for _, s := range shares {
			r = expectedRun{max(r.end, v.Now()+v.Duration(v.Task(id).Estimate, s.Machine)), shares}
		}
		return r
	}
	start := func(id cluster.TaskID, allowed func([]cluster.Share) bool) bool {
		shares := scan(v, v.Task(id), allowed)
		if shares != nil {
			p.running[id] = run(id, shares)
			v.Start(id, shares...)
		}
		return shares != nil
	}
	for len(p.queue) > 0 && start(p.queue[0], func([]cluster.Share) bool { return true }) {
		p.queue = p.queue[1:]
	}
	if len(p.queue) == 0 || !p.backfill {
		return
	}
	first, promised := v.Task(p.queue[0]), engine.Horizon
	for _, r := range p.running {
		if fitsAt(v, first, r.end, p.running) {
			promised = min(promised, r.end)
		}
	}
	p.queue = append(p.queue[:1], slices.DeleteFunc(p.queue[1:], func(id cluster.TaskID) bool {
		return start(id, func(shares []cluster.Share) bool {
			with := maps.Clone(p.running)
			with[id] = run(id, shares)
			return fitsAt(v, first, promised, with)
		})
	})...)
}

func fitsAt(v *cluster.View, t workloads.Task, at engine.Time, running map[cluster.TaskID]expectedRun) bool {
	held := make([]workloads.Resources, v.Machines())
	for id, r := range running {
		for _, s := range r.shares {
			if other := v.Task(id); r.end > at {
				held[s.Machine] = held[s.Machine].Plus(other.Part(s.Cores))
			}
		}
	}
	var cores workloads.Cores
	for m := range held {
		cores += t.Fit(v.Size(cluster.MachineID(m)).Minus(held[m]))
	}
	return cores >= t.Need.Cores
}

type booking struct {
	start, end engine.Time
	need       workloads.Resources
}

type naiveMapper struct {
	goal cluster.Goal
	sign engine.Time // 0 takes tasks in order, 1 is Min-Min and -1 Max-Min

	bookings [][]booking
}

func (p *naiveMapper) predict(v *cluster.View, t workloads.Task, m cluster.MachineID) booking {
	start := v.Now()
	for _, b := range p.bookings[m] {
		start = max(start, b.start)
	}
	for {
		free, next := v.Size(m), engine.Horizon
		for _, b := range p.bookings[m] {
			if b.end > start {
				free, next = free.Minus(b.need), min(next, b.end)
			}
		}
		if free.Covers(t.Need) {
			return booking{start, start + v.Duration(t.Length, m), t.Need}
		}
		start = next
	}
}

func (p *naiveMapper) best(v *cluster.View, t workloads.Task) (machine cluster.MachineID, best booking) {
	least := engine.Horizon
	for m := range cluster.MachineID(v.Machines()) {
		if !v.Size(m).Covers(t.Need) {
			continue
		}
		b := p.predict(v, t, m)
		if value := [...]engine.Time{cluster.EarliestStart: b.start, cluster.ShortestRun: b.end - b.start, cluster.EarliestFinish: b.end}[p.goal]; value < least {
			least, machine, best = value, m, b
		}
	}
	return machine, best
}

func (p *naiveMapper) Schedule(v *cluster.View) {
	p.bookings = reach(p.bookings, v.Machines())
	for batch := slices.Clone(v.Arrived()); len(batch) > 0; {
		id := slices.MinFunc(batch, func(a, b cluster.TaskID) int {
			_, first := p.best(v, v.Task(a))
			_, second := p.best(v, v.Task(b))
			return cmp.Compare(p.sign*first.end, p.sign*second.end)
		})
		m, b := p.best(v, v.Task(id))
		p.bookings[m] = append(p.bookings[m], b)
		v.Enqueue(id, cluster.Share{Machine: m})
		batch = slices.DeleteFunc(batch, func(other cluster.TaskID) bool { return other == id })
	}
}
