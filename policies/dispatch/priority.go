package dispatch

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/google/btree"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// PriorityOptions are those of Priority.
type PriorityOptions struct {
	Preempt   bool `key:"preempt" doc:"stop tasks of lower priority to make room"`
	Protected int  `key:"protected" min:"-32768" max:"32767" doc:"tasks of this priority or more are never stopped, as in Borg's production band"`
}

// Priority starts the highest priority first, in order of arrival within each. A task that does not fit stops the lowest
// and latest ones that make room for it; if none do, it holds up its own priority only. Without preemption it holds up all the rest.
func Priority(o PriorityOptions) cluster.Scheduler {
	return &priority{PriorityOptions: o, queue: btree.NewG(16, keyed.less), running: btree.NewG(16, keyed.less), futile: map[int16]int{}}
}

type priority struct {
	PriorityOptions
	queue   *btree.BTreeG[keyed] // highest first
	running *btree.BTreeG[keyed] // lowest, and then latest, first
	tickets []ticket             // by task
	count   int

	futile map[int16]int // by priority: the order of the task for which no preemption would do, until one that it cannot stop ends
	freed  []workloads.Resources
	seen   machineSet
}

type ticket struct {
	waiting, running keyed
	shares           []cluster.Share
}

func (p *priority) stops(priority, victim int16) bool {
	return victim < priority && int(victim) < p.Protected
}

func (p *priority) Schedule(v *cluster.View) {
	if len(v.Changed()) > 0 {
		clear(p.futile)
	}
	for id := range ended(v) {
		p.forget(v, id)
	}
	for _, id := range v.Arrived() {
		p.tickets, p.count = reach(p.tickets, int(id)), p.count+1
		p.tickets[id].waiting = keyed{-float64(v.Task(id).Priority), p.count, id}
		p.queue.ReplaceOrInsert(p.tickets[id].waiting)
	}
	for next, ok := p.queue.Min(); ok; {
		if p.start(v, next) {
			p.queue.Delete(next)
		} else if next.order = math.MaxInt; !p.Preempt {
			return
		}
		ok = false
		p.queue.AscendGreaterOrEqual(next, func(k keyed) bool {
			next, ok = k, true
			return false
		})
	}
}

func (p *priority) forget(v *cluster.View, id cluster.TaskID) {
	p.running.Delete(p.tickets[id].running)
	own := v.Task(id).Priority
	maps.DeleteFunc(p.futile, func(priority int16, _ int) bool { return !p.stops(priority, own) })
}

func (p *priority) start(v *cluster.View, k keyed) bool {
	shares, ok := v.Place(k.id)
	if t := v.Task(k.id); !ok && p.Preempt && p.futile[t.Priority] != k.order {
		for _, victim := range p.victims(v, &t) {
			p.forget(v, victim)
			v.Preempt(victim)
			p.queue.ReplaceOrInsert(p.tickets[victim].waiting)
		}
		if shares, ok = v.Place(k.id); !ok {
			p.futile[t.Priority] = k.order
		}
	}
	if !ok {
		return giveUp(v, k.id)
	}
	j := &p.tickets[k.id]
	p.count++
	j.running, j.shares = keyed{-k.key, -p.count, k.id}, append(j.shares[:0], shares...)
	p.running.ReplaceOrInsert(j.running)
	v.Start(k.id, shares...)
	return true
}

// victims counts running tasks as gone, least important first, until the task would fit, and then spares all that it can.
func (p *priority) victims(v *cluster.View, t *workloads.Task) (victims []cluster.TaskID) {
	for _, m := range p.seen.members {
		p.freed[m] = workloads.Resources{}
	}
	p.seen.clear()
	p.freed = reach(p.freed, v.Machines()-1)
	fits := coresThatFit(v, t)
	count := func(id cluster.TaskID, change func(a, b workloads.Resources) workloads.Resources) {
		other := v.Task(id)
		for _, share := range p.tickets[id].shares {
			if m := share.Machine; v.Open(m) {
				fits -= t.Fit(v.Room(m).Plus(p.freed[m]).Min(v.Size(m)))
				p.freed[m] = change(p.freed[m], other.Part(cmp.Or(share.Cores, other.Need.Cores)))
				fits += t.Fit(v.Room(m).Plus(p.freed[m]).Min(v.Size(m)))
				p.seen.add(m)
			}
		}
	}
	p.running.Ascend(func(r keyed) bool {
		if !p.stops(t.Priority, int16(r.key)) {
			return false
		}
		count(r.id, workloads.Resources.Plus)
		victims = append(victims, r.id)
		return fits < t.Need.Cores
	})
	if fits < t.Need.Cores {
		return nil
	}
	slices.Reverse(victims)
	return slices.DeleteFunc(victims, func(id cluster.TaskID) bool {
		if count(id, workloads.Resources.Minus); fits >= t.Need.Cores {
			return true
		}
		count(id, workloads.Resources.Plus)
		return false
	})
}
