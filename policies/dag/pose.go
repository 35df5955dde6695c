package dag

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/google/btree"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// mostTimes keeps a problem's tables within the memory of an ordinary computer.
const mostTimes = 100_000_000

// pose makes a problem of those tasks that can be planned now, and lists them in its order: that of their submission.
func (s *scheduler) pose(v *cluster.View, fresh []cluster.TaskID) (*problem, []cluster.TaskID, error) {
	p := &problem{machines: s.usable(v), now: v.Now(), append: !s.Insertion}
	tasks := s.admit(v, fresh, p.machines)
	if len(tasks)*len(p.machines) > mostTimes {
		return nil, nil, fmt.Errorf("a plan of %d tasks on %d machines is past the limit of %d pairs; use mct, or fewer machines", len(tasks), len(p.machines), mostTimes)
	}
	slices.SortFunc(tasks, func(i, j cluster.TaskID) int {
		a, b := v.Task(i), v.Task(j)
		return cmp.Or(cmp.Compare(a.Arrival, b.Arrival), cmp.Compare(a.Source, b.Source), cmp.Compare(a.ID, b.ID))
	})
	for number, id := range tasks {
		s.bookings[id].number = int32(number)
	}
	p.times, p.outside = make([]engine.Time, 0, len(tasks)*len(p.machines)), make([][]input, len(tasks))
	var dependencies []workloads.Dependency
	for number, id := range tasks {
		t := v.Task(id)
		p.needs = append(p.needs, t.Need)
		runtimes := v.Runtimes(t)
		for _, m := range p.machines {
			p.times = append(p.times, timeOn(v, &t, runtimes, m.id))
		}
		for in := range v.Inputs(id) {
			if !in.Done && s.bookings[in.Parent].state == inProblem {
				dependencies = append(dependencies, workloads.Dependency{Parent: s.bookings[in.Parent].number, Child: int32(number), Data: in.Data})
			} else {
				p.outside[number] = append(p.outside[number], s.input(v, in, v.Now()))
			}
		}
	}
	p.Graph, _ = workloads.NewGraph(len(tasks), dependencies) // they are part of a graph with no cycle
	p.measure()
	return p, tasks, nil
}

func timeOn(v *cluster.View, t *workloads.Task, runtimes []float64, m cluster.MachineID) engine.Time {
	length := t.Length
	if !v.Size(m).Covers(t.Need) {
		return never
	} else if runtimes != nil {
		length = runtimes[m] * v.MIPS(m)
	}
	return min(v.Duration(length, m), never-1)
}

// input describes the data of a parent that has completed or has been planned, for a task that gets its machine at the given time.
func (s *scheduler) input(v *cluster.View, in cluster.Input, assigned engine.Time) input {
	if !in.Done {
		parent := &s.bookings[in.Parent]
		in.Machine, in.Finish = parent.machine, max(parent.finish, v.Now())
	}
	return input{in.Data, max(in.Finish, assigned), in.Machine, v.Address(in.Machine)}
}

// opens is when a machine could first start a task.
func opens(v *cluster.View, id cluster.MachineID) engine.Time {
	switch {
	case v.Size(id).Cores == 0:
		return never
	case v.Room(id).Cores == 0:
		return v.Forecast(workloads.Task{Need: workloads.Resources{Cores: 1}}, cluster.Share{Machine: id}).Start
	}
	return v.Supply(id).AwakeAt
}

// usable lists the machines that take tasks and are not paused.
func (s *scheduler) usable(v *cluster.View) (machines []machine) {
	for i, l := range s.lanes {
		id := cluster.MachineID(i)
		size, from := v.Size(id), opens(v, id)
		if l.queue != nil && !l.usable && s.live == 0 {
			l.clear(v.Now(), size) // it may have had no size when the plan last caught up
		}
		if l.usable = from != never; !l.usable {
			continue
		}
		if l.queue == nil {
			l.queue = btree.NewG(16, func(a, b turn) bool { return a.compare(b) < 0 })
		}
		if l.size != size {
			l.size, l.idle = size, size.Cores
			l.clear(v.Now(), size)
		}
		l.forgetBefore(v.Now())
		machines = append(machines, machine{id, v.Address(id), size.Cores.Float(), from, &l.calendar})
	}
	return machines
}

// admit picks the tasks that some machine can hold, and whose parents are all planned. The others wait for a machine
// to change, unless none ever could do. A plan puts a task on one machine, so one that must span several is rejected.
func (s *scheduler) admit(v *cluster.View, fresh []cluster.TaskID, machines []machine) (tasks []cluster.TaskID) {
	for _, id := range fresh {
		if s.bookings[id].state != held {
			continue // dropped with an ancestor
		}
		t := v.Task(id)
		possible := slices.ContainsFunc(machines, func(m machine) bool { return v.Size(m.id).Covers(t.Need) })
		if !possible && !v.FitsOnOne(t.Need) {
			known := len(v.Dropped())
			v.Reject(id)
			s.forget(v.Dropped()[known:])
			continue
		}
		for in := range v.Inputs(id) {
			possible = possible && (in.Done || s.bookings[in.Parent].state != held)
		}
		if possible {
			s.bookings[id].state, tasks = inProblem, append(tasks, id)
		} else {
			s.held = append(s.held, id)
		}
	}
	return tasks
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
