package dispatch

import (
	"github.com/google/btree"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// QueueOptions are those of the schedulers that go by estimates.
type QueueOptions struct {
	TrueLengths bool `key:"true_lengths" doc:"know each task's true length instead of its estimate"`
}

func (o QueueOptions) length(t *workloads.Task) float64 {
	if o.TrueLengths {
		return t.Length
	}
	return t.Estimate
}

// SJF starts the task with the shortest estimate first, without preemption. If that one does not fit,
// it holds up the rest.
func SJF(options QueueOptions) cluster.Scheduler {
	p := newOrdered()
	p.key = func(v *cluster.View, id cluster.TaskID) float64 { return options.length(new(v.Task(id))) }
	return &p
}

// EDF starts the task with the earliest deadline first, likewise. Those that have none come last.
func EDF() cluster.Scheduler {
	p := newOrdered()
	p.key = func(v *cluster.View, id cluster.TaskID) float64 { return float64(v.Deadline(id)) }
	return &p
}

// ordered is one queue, in the order of a key.
type ordered struct {
	key      func(*cluster.View, cluster.TaskID) float64
	queue    *btree.BTreeG[keyed]
	arrivals int
}

func newOrdered() ordered { return ordered{queue: btree.NewG(16, keyed.less)} }

// A keyed task is ordered by its key, and then by arrival.
type keyed struct {
	key   float64
	order int
	id    cluster.TaskID
}

func (a keyed) less(b keyed) bool { return a.key < b.key || a.key == b.key && a.order < b.order }

func (p *ordered) Schedule(v *cluster.View) {
	for _, id := range v.Arrived() {
		p.arrivals++
		p.queue.ReplaceOrInsert(keyed{p.key(v, id), p.arrivals, id})
	}
	p.startAll(v)
}

func (p *ordered) startAll(v *cluster.View) {
	for first, ok := p.queue.Min(); ok && startNow(v, first.id); first, ok = p.queue.Min() {
		p.queue.DeleteMin()
	}
}
