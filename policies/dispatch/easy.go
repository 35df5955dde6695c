package dispatch

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// EASY is FCFS with backfilling. When the first task does not fit, it is promised the earliest time at which,
// by the estimates, it will. Later tasks then start, in order, if they fit now and either end by that time
// or leave enough for the first.
//
// A task that could not start is not tried again until a machine that it could use gains room,
// so a pass does not scan the queue.
func EASY(options QueueOptions) cluster.Scheduler {
	return &easy{QueueOptions: options, promise: promise{running: newRunning()}}
}

type easy struct {
	QueueOptions
	backlog backlog
	promise promise

	opened machineSet // have gained room since the last pass
	barred machineSet // had room for a task that the promise kept out

	known   int     // machines
	fastest float64 // MIPS
}

func (p *easy) Schedule(v *cluster.View) {
	p.hear(v)
	for p.backlog.len > 0 && p.startFirst(v, p.backlog.first()) {
		p.backlog.remove(p.backlog.head)
	}
	fresh := v.Arrived()
	for ; p.backlog.len == 0 && len(fresh) > 0; fresh = fresh[1:] {
		if !p.startFirst(v, fresh[0]) {
			p.hold(v, fresh[0])
		}
	}
	if p.backlog.len > 0 {
		p.backfill(v, fresh)
	}
	p.opened.clear()
}

func (p *easy) hear(v *cluster.View) {
	for id := range ended(v) {
		for _, share := range p.promise.finished(v, id) {
			p.opened.add(share.Machine)
		}
	}
	for _, m := range v.Changed() {
		p.opened.add(m)
		p.promise.stands = false
	}
	for ; p.known < v.Machines(); p.known++ {
		m := cluster.MachineID(p.known)
		p.fastest = max(p.fastest, v.MIPS(m))
		p.promise.timeShared = p.promise.timeShared || v.Sharing(m) == cluster.TimeShared
	}
}

func (p *easy) startFirst(v *cluster.View, id cluster.TaskID) bool {
	shares, ok := v.Place(id)
	if !ok && !giveUp(v, id) {
		return false
	}
	if p.promise.stands = false; ok {
		t := v.Task(id)
		p.promise.start(v, id, shares, p.expectedEnd(v, &t, shares))
	}
	return true
}

func (p *easy) hold(v *cluster.View, id cluster.TaskID) {
	t := v.Task(id)
	length := p.length(&t)
	for m, seconds := range v.Runtimes(t) {
		length = min(length, seconds*v.MIPS(cluster.MachineID(m)))
	}
	p.backlog.add(id, &t, length)
}

func (p *easy) expectedEnd(v *cluster.View, t *workloads.Task, shares []cluster.Share) (end engine.Time) {
	expected := *t
	expected.Length = p.length(t)
	for _, share := range shares {
		end = max(end, v.Now().Add(v.Occupancy(expected, share.Machine)))
	}
	return end
}

func (p *easy) backfill(v *cluster.View, fresh []cluster.TaskID) {
	if !p.promise.stands || p.promise.time <= v.Now() {
		p.promise.make(v, p.backlog.first())
		for _, m := range p.barred.members {
			p.opened.add(m)
		}
		p.barred.clear()
	}
	promising := func(b *bounds) bool { return p.mightSpan(v, b) || p.mightFit(v, b) }
	for at := p.backlog.head; p.backlog.next(&at, promising); {
		if p.goAhead(v, p.backlog.tasks[at]) {
			p.backlog.remove(at)
		}
	}
	for _, id := range fresh {
		if !p.goAhead(v, id) {
			p.hold(v, id)
		}
	}
}

// mightSpan reports whether some spanning task within the bounds could start.
func (p *easy) mightSpan(v *cluster.View, b *bounds) bool {
	return b.width != tooMany && b.width <= v.WholeCores() &&
		(b.width <= p.promise.leftover || v.Now().Add(engine.Seconds(b.length/p.fastest)) <= p.promise.time)
}

// mightFit reports whether some other task within the bounds could start on a machine that has gained room.
func (p *easy) mightFit(v *cluster.View, b *bounds) bool {
	if b.need.Cores == tooMany {
		return false
	}
	for _, m := range p.opened.members {
		if !v.Room(m).Covers(b.need) {
			continue
		}
		if v.Now().Add(v.Duration(b.length, m)) <= p.promise.time || p.promise.loss(v, m, b.need) <= p.promise.spare {
			return true
		}
		p.barred.add(m)
	}
	return false
}

// goAhead starts a task out of turn, if the promise allows it.
func (p *easy) goAhead(v *cluster.View, id cluster.TaskID) bool {
	shares, ok := v.Place(id)
	if !ok {
		return false
	}
	t := v.Task(id)
	allowed := func() bool { return p.promise.allows(v, &t, shares, p.expectedEnd(v, &t, shares)) }
	if ok = allowed(); !ok && !t.Spans {
		shares = []cluster.Share{{Cores: t.Need.Cores}}
		for shares[0].Machine = range v.WithRoom(t.Need) {
			if ok = allowed(); ok {
				break
			}
			p.barred.add(shares[0].Machine)
		}
	}
	if ok {
		p.promise.start(v, id, shares, p.expectedEnd(v, &t, shares))
	}
	return ok
}

// A machineSet is cleared in the time that it took to fill.
type machineSet struct {
	members []cluster.MachineID
	has     []bool
}

func (s *machineSet) add(m cluster.MachineID) {
	if s.has = reach(s.has, int(m)); !s.has[m] {
		s.has[m], s.members = true, append(s.members, m)
	}
}

func (s *machineSet) clear() {
	for _, m := range s.members {
		s.has[m] = false
	}
	s.members = s.members[:0]
}

// reach extends a slice, if need be, to have the given index.
func reach[T any](s []T, index int) []T {
	if index < len(s) {
		return s
	}
	return append(s, make([]T, index+1-len(s))...)
}
