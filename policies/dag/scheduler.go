package dag

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/google/btree"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

type planner func(context.Context, *problem, *rand.Rand) (plan, error)

// A scheduler carries plans out. It keeps to their machines and to the order on each, and starts every task as soon as
// that allows. So the run equals the plan unless contention, noise or a change to a machine gets in the way.
type scheduler struct {
	Options
	planner planner
	random  *rand.Rand

	lanes    []*lane   // by machine
	bookings []booking // by task
	held     []cluster.TaskID
	touched  []cluster.MachineID

	placed   int         // tasks so far
	live     int         // of those, the ones that have not ended
	drift    int         // how many have started or ended at another time than planned, since the plan last caught up
	turnover int         // machines that have come or failed since all was last planned
	width    int         // machines in the last plan
	planned  engine.Time // the end of the plans, as they were made
}

type lane struct {
	calendar
	queue  *btree.BTreeG[turn]
	idle   workloads.Cores     // a time-shared machine would take more, and slow them all
	size   workloads.Resources // a leased machine's number may come again, with another
	usable bool                // when a plan was last made
}

type booking struct {
	turn
	state    state
	machine  cluster.MachineID
	need     workloads.Resources
	assigned engine.Time
	children []cluster.TaskID // that were planned to follow it. One that has been dropped may since have become another task
	number   int32            // in the problem, while it is in one
}

type state uint8

const (
	unknown state = iota
	held          // no machine can take it yet, or one of its ancestors
	inProblem
	queued
	running
)

// A turn orders all tasks so that parents come first, which is why keeping to it on each machine cannot deadlock.
type turn struct {
	start, finish engine.Time
	sequence      int
	task          cluster.TaskID
}

func (a turn) compare(b turn) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.finish, b.finish), a.sequence-b.sequence)
}

func newScheduler(o Options, p planner) *scheduler { return &scheduler{Options: o, planner: p} }

// Report gives the makespan that was planned.
func (s *scheduler) Report() (map[string]float64, map[string][][2]float64) {
	return map[string]float64{"makespan_planned_s": s.planned.Seconds()}, nil
}

func (s *scheduler) Schedule(v *cluster.View) {
	if s.random == nil {
		s.random = v.Stream("plans")
	}
	lost := s.hear(v)
	fresh := s.gather(v)
	// Planning anew, and catching up, take a pass over the plan. So they wait until a fair part of the machines, or of the plan, has changed.
	if s.turnover > 0 && 8*s.turnover >= s.width {
		s.turnover, fresh = 0, slices.Concat(v.Interrupted(), s.catchUp(v, true), fresh)
	} else if fresh = slices.Concat(s.strand(v, lost), fresh); len(fresh) > 0 && s.drift > s.live/8 {
		fresh = append(s.catchUp(v, false), fresh...)
	}
	if err := s.plan(v, fresh); err != nil {
		v.Fail(err)
		return
	}
	for _, m := range s.touched {
		s.proceed(v, m)
	}
	s.touched = s.touched[:0]
}

// hear notes what has happened, and lists the machines that take no more tasks.
func (s *scheduler) hear(v *cluster.View) (lost []cluster.MachineID) {
	for len(s.lanes) < v.Machines() {
		s.lanes = append(s.lanes, new(lane))
	}
	for _, id := range v.Finished() {
		b := &s.bookings[id]
		if s.lanes[b.machine].idle += b.need.Cores; v.Now() < b.finish {
			s.drift++
		}
		b.state, s.live, s.touched = unknown, s.live-1, append(s.touched, b.machine)
	}
	for _, id := range v.Interrupted() {
		b := &s.bookings[id]
		s.lanes[b.machine].idle += b.need.Cores
		b.state, s.live = held, s.live-1
	}
	s.forget(v.Dropped())
	for _, id := range v.Supplied() {
		s.touched = append(s.touched, s.bookings[id].machine)
	}
	if len(v.Interrupted()) > 0 {
		s.turnover++
	}
	for _, m := range v.Changed() {
		l := s.lanes[m]
		if l.queue != nil {
			s.touched, s.drift = append(s.touched, m), s.drift+l.queue.Len()
		}
		if v.Size(m).Cores == 0 {
			l.usable, lost = false, append(lost, m)
		} else if !l.usable && opens(v, m) != never && s.live > 0 {
			s.turnover++
		}
	}
	return lost
}

func (s *scheduler) booking(id cluster.TaskID) *booking {
	if int(id) >= len(s.bookings) {
		s.bookings = append(s.bookings, make([]booking, int(id)+1-len(s.bookings))...)
	}
	return &s.bookings[id]
}

func (s *scheduler) forget(dropped []cluster.TaskID) {
	for _, id := range dropped {
		b := s.booking(id)
		if b.state == queued {
			s.lanes[b.machine].queue.Delete(b.turn)
			s.live, s.touched = s.live-1, append(s.touched, b.machine)
		}
		b.state = unknown
	}
	if len(dropped) > 0 {
		s.held = slices.DeleteFunc(s.held, func(id cluster.TaskID) bool { return s.bookings[id].state != held })
	}
}

// gather lists the tasks to be planned, parents first, and holds them meanwhile.
func (s *scheduler) gather(v *cluster.View) (fresh []cluster.TaskID) {
	if len(v.Changed()) > 0 {
		fresh, s.held = s.held, nil
	}
	for _, id := range slices.Concat(v.Arrived(), v.Announced()) {
		switch b := s.booking(id); b.state {
		case unknown:
			b.state, fresh = held, append(fresh, id)
		case queued:
			s.touched = append(s.touched, b.machine)
		}
	}
	return fresh
}

func (s *scheduler) plan(v *cluster.View, fresh []cluster.TaskID) error {
	if len(fresh) == 0 {
		return nil
	}
	p, tasks, err := s.pose(v, fresh)
	if err != nil || len(tasks) == 0 {
		return err
	}
	made, err := s.planner(v.Context(), p, s.random)
	if err != nil {
		return err
	}
	if made.end == never {
		return errors.New("the plan would go past the limit of 146 years of simulated time; check the lengths, data and speeds")
	}
	slices.SortStableFunc(made.order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(made.slots[a].start, made.slots[b].start), cmp.Compare(made.slots[a].finish, made.slots[b].finish))
	})
	for _, task := range made.order {
		id, at := tasks[task], made.slots[task]
		b := &s.bookings[id]
		b.machine, b.need, b.assigned = p.machines[at.machine].id, p.needs[task], v.Now()
		v.Assign(id, b.machine)
		s.enqueue(id, at.start, at.finish)
		s.live++
	}
	s.planned = max(s.planned, made.end)
	return nil
}

func (s *scheduler) enqueue(id cluster.TaskID, start, finish engine.Time) {
	b := &s.bookings[id]
	s.placed++
	b.turn, b.state = turn{start, finish, s.placed, id}, queued
	l := s.lanes[b.machine]
	l.book(start, finish, b.need)
	l.queue.ReplaceOrInsert(b.turn)
	s.touched = append(s.touched, b.machine)
}

func (s *scheduler) proceed(v *cluster.View, m cluster.MachineID) {
	l := s.lanes[m]
	for next, ok := l.queue.Min(); ok; next, ok = l.queue.Min() {
		b := &s.bookings[next.task]
		if !v.Ready(next.task) || l.idle < b.need.Cores || !v.Room(m).Covers(b.need) {
			v.Expect(m, next.start)
			return
		}
		if l.queue.DeleteMin(); b.start != v.Now() {
			s.drift++
			b.finish = v.Now().Add(b.finish - b.start)
		}
		b.state, l.idle = running, l.idle-b.need.Cores
		v.Start(next.task, cluster.Share{Machine: m})
	}
	v.Expect(m, 0)
}
