package dispatch

import (
	"github.com/google/btree"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// QueueOptions configures the schedulers that use estimates of the tasks' lengths.
type QueueOptions struct {
	TrueLengths bool `key:"true_lengths" doc:"whether the scheduler knows each task's true length, and not just its estimate"`
}

// assumedLength returns the length that the scheduler believes a task to have.
func (o QueueOptions) assumedLength(task *workloads.Task) float64 {
	if o.TrueLengths {
		return task.Length
	}
	return task.Estimate
}

// leastLength is the least length that a task is assumed to have on any machine. It may have its own run time on each.
func (o QueueOptions) leastLength(v *cluster.View, task *workloads.Task) float64 {
	length := o.assumedLength(task)
	for machine, seconds := range v.Runtimes(*task) {
		length = min(length, seconds*v.MIPS(cluster.MachineID(machine)))
	}
	return length
}

// SJF, shortest job first, starts the task with the shortest estimate first, without preemption.
// If that task does not fit, it holds up the rest.
func SJF(options QueueOptions) cluster.Scheduler {
	length := func(v *cluster.View, id cluster.TaskID) float64 {
		task := v.Task(id)
		return options.assumedLength(&task)
	}
	return &ordered{key: length, queue: newKeyedQueue()}
}

// EDF, earliest deadline first, starts the task with the earliest deadline first, without preemption.
// If that task does not fit, it holds up the rest. Tasks that have no deadline come last.
func EDF() cluster.Scheduler {
	deadline := func(v *cluster.View, id cluster.TaskID) float64 { return float64(v.Deadline(id)) }
	return &ordered{key: deadline, queue: newKeyedQueue()}
}

// ordered is a scheduler that starts the task with the lowest key first.
type ordered struct {
	key      func(*cluster.View, cluster.TaskID) float64
	queue    *keyedQueue
	arrivals int // the number of tasks that have arrived
}

func (p *ordered) Schedule(v *cluster.View) {
	for _, id := range v.Arrived() {
		p.arrivals++
		p.queue.ReplaceOrInsert(keyedTask{key: p.key(v, id), order: p.arrivals, id: id})
	}
	startInOrder(v, p.queue)
}

// A keyedTask is an entry of a keyedQueue.
type keyedTask struct {
	key   float64
	order int // The lower order goes first among equal keys.
	id    cluster.TaskID
}

func (a keyedTask) less(b keyedTask) bool {
	return a.key < b.key || a.key == b.key && a.order < b.order
}

// A keyedQueue keeps tasks sorted, with the lowest key first.
type keyedQueue = btree.BTreeG[keyedTask]

func newKeyedQueue() *keyedQueue { return btree.NewG(btreeDegree, keyedTask.less) }

// startInOrder starts tasks from the front of a queue, until it meets a task that must wait.
func startInOrder(v *cluster.View, queue *keyedQueue) {
	for {
		first, ok := queue.Min()
		if !ok || !startOrReject(v, first.id) {
			return
		}
		queue.DeleteMin()
	}
}
