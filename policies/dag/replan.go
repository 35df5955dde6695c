package dag

import (
	"slices"

	"github.com/virga/virga/entities/cluster"
)

// strand takes out of the plan, parents first, the tasks that were cut short or whose machine has gone, and all that depend on them.
// The time that those had booked elsewhere stays taken until the plan catches up.
func (s *scheduler) strand(v *cluster.View, lost []cluster.MachineID) (stranded []cluster.TaskID) {
	take := func(id cluster.TaskID) {
		if b := &s.bookings[id]; b.state == queued {
			s.lanes[b.machine].queue.Delete(b.turn)
			b.state, s.live, s.drift = held, s.live-1, s.drift+1
			stranded, s.touched = append(stranded, id), append(s.touched, b.machine)
		}
	}
	stranded = slices.DeleteFunc(slices.Clone(v.Interrupted()), func(id cluster.TaskID) bool { return s.bookings[id].state != held })
	for _, m := range lost {
		l := s.lanes[m]
		for l.queue != nil && l.queue.Len() > 0 {
			first, _ := l.queue.Min()
			take(first.task)
		}
	}
	for i := 0; i < len(stranded); i++ {
		for _, child := range s.bookings[stranded[i]].children {
			take(child)
		}
	}
	slices.SortFunc(stranded, func(a, b cluster.TaskID) int { return s.bookings[a].compare(s.bookings[b].turn) })
	return stranded
}

// catchUp moves what is left of the plan to where the run has got to, keeping its machines and its order.
// It takes out, and gives back, the tasks whose machine has gone and all that depend on them, or else all that have not started.
func (s *scheduler) catchUp(v *cluster.View, all bool) (stranded []cluster.TaskID) {
	if s.drift = 0; all {
		s.planned = v.Now()
	}
	for m, l := range s.lanes {
		if l.queue != nil {
			l.queue.Clear(true)
			v.Expect(cluster.MachineID(m), 0)
			size := v.Size(cluster.MachineID(m))
			l.clear(v.Now(), size)
			l.usable = l.usable && size.Cores > 0
		}
	}
	var turns []turn
	for i := range s.bookings {
		if b := &s.bookings[i]; b.state == queued {
			turns = append(turns, b.turn)
		} else if b.state == running && b.finish > v.Now() {
			s.lanes[b.machine].book(v.Now(), b.finish, b.need)
			s.planned = max(s.planned, b.finish)
		}
	}
	slices.SortFunc(turns, turn.compare)
	for _, next := range turns {
		b, t := &s.bookings[next.task], v.Task(next.task)
		l, on := s.lanes[b.machine], machine{id: b.machine, address: v.Address(b.machine)}
		ready, takes := max(v.Now(), l.lastStart()), timeOn(v, &t, v.Runtimes(t), b.machine)
		for in := range v.Inputs(next.task) {
			if !in.Done && s.bookings[in.Parent].state == held {
				takes = never
			} else {
				data := s.input(v, in, b.assigned)
				ready = max(ready, data.arrives(&on))
			}
		}
		if takes == never || all {
			b.state, s.live, stranded = held, s.live-1, append(stranded, next.task)
			continue
		}
		start := l.earliest(ready, takes, b.need)
		s.enqueue(next.task, start, start.Add(takes))
	}
	return stranded
}
