package dispatch

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/google/btree"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// A skipQueue holds the waiting tasks of a scheduler that passes over those that do not fit. It is divided by kind, and
// one task that does not fit rules out all the later ones of its kind that ask for at least as much. So it is not
// scanned, even if no two tasks have the same shape.
type skipQueue struct {
	byKind map[shape]*kindQueue
	kinds  []*kindQueue
	byTask []*queuedTask
	// heads has the kinds that have a task left to offer, in the order of those tasks.
	heads *btree.BTreeG[*kindQueue]
	// weights shape the trees, and have no effect on the schedule.
	weights rand.PCG
	length  int
}

type kindQueue struct {
	kind shape
	root *demandNode
	// These are the next task to be offered, and the demands that have been refused in this round of offers.
	next    *demandNode
	refused []demand
}

type queuedTask struct {
	demandNode
	queue *kindQueue // nil unless the task is in the queue
}

func newSkipQueue() skipQueue {
	isEarlier := func(a, b *kindQueue) bool { return a.next.precedence.before(b.next.precedence) }
	return skipQueue{byKind: map[shape]*kindQueue{}, heads: btree.NewG(btreeDegree, isEarlier)}
}

// split divides a shape into its kind and its demand. A task that may be divided among machines is also measured by
// what each of its cores or devices needs.
func (s shape) split() (kind shape, d demand) {
	d = demand{gpus: int64(s.gpus.GPUs), cores: int64(s.need.Cores), memory: int64(s.need.Memory)}
	s.gpus.Slowdown = 0
	switch {
	case s.gpus.Gang == workloads.Consolidated:
		// A larger gang may be cut into smaller pieces, and so fit where this one does not.
		return s, d
	case s.gpus.Gang == workloads.Pooled:
		devices := int64(s.gpus.GPUs / workloads.GPU)
		d.cores /= devices
		d.partMemory = (d.memory + devices - 1) / devices
	case s.spans:
		cores := max(1, int64(s.need.Cores/workloads.Core))
		d.partMemory = (d.memory + cores - 1) / cores
	}
	// The tasks of a kind have about equally many cores. Otherwise one with few cores and another with little memory
	// would keep a subtree from being ruled out.
	s.need = workloads.Resources{Cores: roundedDown(d.cores)}
	s.gpus.GPUs = min(s.gpus.GPUs, 1)
	return s, d
}

// roundedDown keeps the first three bits of a number of cores.
func roundedDown(cores int64) workloads.Cores {
	dropped := max(0, bits.Len64(uint64(cores))-3)
	return workloads.Cores(cores >> dropped << dropped)
}

func (q *skipQueue) has(id cluster.TaskID) bool {
	return int(id) < len(q.byTask) && q.byTask[id] != nil && q.byTask[id].queue != nil
}

func (q *skipQueue) add(v *cluster.View, id cluster.TaskID, p precedence) {
	q.addWithLength(v, id, p, 0)
}

func (q *skipQueue) addWithLength(v *cluster.View, id cluster.TaskID, p precedence, length int64) {
	kind, demand := shapeOf(v, id).split()
	demand.length = length
	queue := q.byKind[kind]
	if queue == nil {
		queue = &kindQueue{kind: kind}
		q.byKind[kind] = queue
		q.kinds = append(q.kinds, queue)
	}
	q.byTask = extendTo(q.byTask, int(id))
	if q.byTask[id] == nil {
		q.byTask[id] = new(queuedTask)
	}
	task := q.byTask[id]
	*task = queuedTask{demandNode{demand: demand, precedence: p, weight: q.weights.Uint64(), id: id}, queue}
	queue.root = queue.root.with(&task.demandNode)
	q.length++
}

func (q *skipQueue) remove(id cluster.TaskID) {
	task := q.byTask[id]
	task.queue.root = task.queue.root.without(&task.demandNode)
	task.queue = nil
	q.length--
}

// move gives a task in the queue another precedence.
func (q *skipQueue) move(id cluster.TaskID, p precedence) {
	task := q.byTask[id]
	rest := task.queue.root.without(&task.demandNode)
	task.precedence = p
	task.queue.root = rest.with(&task.demandNode)
}

// A roomTest reports whether one machine might have some room for a task, or for any later one.
type roomTest func(cluster.TaskID, workloads.Resources) bool

// lacksRoom reports whether even the kind's fewest cores have no room beside so much memory.
func (k *kindQueue) lacksRoom(mightHaveRoom roomTest, memory int64) bool {
	if k.kind.spans || k.kind.gpus.Gang != workloads.OneMachine {
		return false
	}
	need := workloads.Resources{Cores: workloads.Cores(k.root.least.cores), Memory: workloads.Bytes(memory)}
	return !mightHaveRoom(k.next.id, need)
}

// refuseNext rules out the tasks that ask for as much as the next one or, if it can, all those with as much memory.
func (k *kindQueue) refuseNext(mightHaveRoom roomTest) {
	refused := k.next.demand
	if refused.cores > k.root.least.cores && k.lacksRoom(mightHaveRoom, refused.memory) {
		refused = demand{memory: refused.memory}
	}
	k.refuse(refused)
}

// refuse rules out the tasks that ask for at least so much, for the rest of this round of offers.
func (k *kindQueue) refuse(refused demand) {
	k.refused = slices.DeleteFunc(k.refused, func(d demand) bool { return d.covers(refused) })
	k.refused = append(k.refused, refused)
}

// offer calls take for the tasks in order, but for none that is ruled out. Take reports whether it has dealt with the
// task, and may then have removed it. It may change the queue in no other way.
func (q *skipQueue) offer(v *cluster.View, mightHaveRoom roomTest, take func(cluster.TaskID) bool) {
	q.beginOffers()
	for queue, ok := q.heads.DeleteMin(); ok; queue, ok = q.heads.DeleteMin() {
		task := queue.next
		// A task that can never fit is still offered, so that it is rejected.
		if queue.lacksRoom(mightHaveRoom, queue.root.least.memory) && !v.Hopeless(task.id) {
			continue
		}
		if !take(task.id) {
			queue.refuseNext(mightHaveRoom)
		}
		q.advance(queue, task.precedence)
	}
}

// beginOffers puts the first task of each kind among the heads.
func (q *skipQueue) beginOffers() {
	q.forgetEmptyKinds()
	for _, queue := range q.kinds {
		queue.refused = queue.refused[:0]
		q.advance(queue, precedence{key: math.Inf(-1)})
	}
}

func (q *skipQueue) advance(queue *kindQueue, after precedence) {
	queue.next = queue.root.firstAfter(after, queue.refused)
	if queue.next != nil {
		q.heads.ReplaceOrInsert(queue)
	}
}

// forgetEmptyKinds leaves a few kinds alone, since they would soon be made again.
func (q *skipQueue) forgetEmptyKinds() {
	const mostKept = 16
	if len(q.kinds) <= mostKept {
		return
	}
	q.kinds = slices.DeleteFunc(q.kinds, func(queue *kindQueue) bool {
		if queue.root == nil {
			delete(q.byKind, queue.kind)
		}
		return queue.root == nil
	})
}
