package dispatch

import (
	"github.com/google/btree"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// QueueOptions are those of SJF and EASY.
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
	return &sjf{QueueOptions: options, queue: btree.NewG(16, keyed.less)}
}

type sjf struct {
	QueueOptions
	queue    *btree.BTreeG[keyed]
	arrivals int
}

// A keyed task is ordered by its key, and then by arrival.
type keyed struct {
	key   float64
	order int
	id    cluster.TaskID
}

func (a keyed) less(b keyed) bool { return a.key < b.key || a.key == b.key && a.order < b.order }

func (p *sjf) Schedule(v *cluster.View) {
	for _, id := range v.Arrived() {
		t := v.Task(id)
		p.arrivals++
		p.queue.ReplaceOrInsert(keyed{p.length(&t), p.arrivals, id})
	}
	for first, ok := p.queue.Min(); ok && startNow(v, first.id); first, ok = p.queue.Min() {
		p.queue.DeleteMin()
	}
}
