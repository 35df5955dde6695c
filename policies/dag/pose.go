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
	machines, speeds := s.usable(v)
	p := &problem{machines: machines, now: v.Now(), append: !s.Insertion}
	tasks := s.admit(v, fresh, p.machines)
	s.width = len(p.machines)
	if len(tasks)*len(p.machines) > mostTimes {
		return nil, nil, fmt.Errorf("a plan of %d tasks on %d machines is past the limit of %d pairs; use mct, or fewer machines", len(tasks), len(p.machines), mostTimes)
	}
	slices.SortFunc(tasks, func(i, j cluster.TaskID) int {
		a, b := v.Task(i), v.Task(j)
		return cmp.Or(cmp.Compare(a.Arrival, b.Arrival), cmp.Compare(a.Source, b.Source), cmp.Compare(a.ID, b.ID))
	})
	for number, id := range tasks {
		b := &s.bookings[id]
		b.number, b.children = int32(number), b.children[:0]
	}
	p.times, p.outside = make([]engine.Time, 0, len(tasks)*len(p.machines)), make([][]input, len(tasks))
	bySpeed := make([]engine.Time, speeds)
	var dependencies []workloads.Dependency
	for number, id := range tasks {
		t := v.Task(id)
		p.needs = append(p.needs, t.Need)
		runtimes := v.Runtimes(t)
		for i := range bySpeed {
			bySpeed[i] = -1
		}
		for k := range p.machines {
			m := &p.machines[k]
			if !m.size.Covers(t.Need) {
				p.times = append(p.times, never)
				continue
			}
			if runtimes != nil || bySpeed[m.speed] < 0 {
				bySpeed[m.speed] = timeOn(v, &t, runtimes, m.id)
			}
			p.times = append(p.times, bySpeed[m.speed])
		}
		for in := range v.Inputs(id) {
			if !in.Done {
				s.bookings[in.Parent].children = append(s.bookings[in.Parent].children, id)
			}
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

// usable lists the machines that take tasks and are not paused, and counts their different speeds.
func (s *scheduler) usable(v *cluster.View) (machines []machine, speeds int) {
	numbers := map[float64]int{}
	machines = make([]machine, 0, s.width)
	for i, l := range s.lanes {
		id := cluster.MachineID(i)
		size, from := v.Size(id), opens(v, id)
		returns := !l.usable
		if l.usable = from != never; !l.usable {
			continue
		}
		if l.queue == nil {
			l.queue = btree.NewG(16, func(a, b turn) bool { return a.compare(b) < 0 })
		}
		if l.size != size {
			l.size, l.idle = size, size.Cores
			l.clear(v.Now(), size)
		} else if returns && l.queue.Len() == 0 {
			s.reopen(v, id)
		}
		l.forgetBefore(v.Now())
		speed, seen := numbers[v.Speed(id)]
		if !seen {
			speed, numbers[v.Speed(id)] = len(numbers), len(numbers)
		}
		machines = append(machines, machine{id: id, address: v.Address(id), size: size, speed: speed, opens: from, booked: &l.calendar})
	}
	return machines, len(numbers)
}

// reopen forgets all that was booked on a machine before it went, but for what still runs there.
func (s *scheduler) reopen(v *cluster.View, id cluster.MachineID) {
	l := s.lanes[id]
	l.clear(v.Now(), l.size)
	for i := 0; l.idle < l.size.Cores && i < len(s.bookings); i++ {
		if b := &s.bookings[i]; b.state == running && b.machine == id && b.finish > v.Now() {
			l.book(v.Now(), b.finish, b.need)
		}
	}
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
