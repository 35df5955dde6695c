package dispatch

import (
	"math"
	"math/bits"
	"slices"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// tooMany is more cores than there are anywhere.
const tooMany workloads.Cores = math.MaxInt64 / 2

// bounds are the least that any of some tasks asks for. If those would not let a task start, none of them can.
type bounds struct {
	need   workloads.Resources // of those that run on one machine
	width  workloads.Cores     // of those that span
	length float64
}

func noBounds() bounds {
	return bounds{workloads.Resources{Cores: tooMany, Memory: math.MaxInt64}, tooMany, math.MaxFloat64}
}

// A backlog is a queue under a tree of bounds, so that a search passes over whole stretches of it.
// Tasks leave gaps when they go, which are closed whenever the end is reached.
type backlog struct {
	tasks     []cluster.TaskID
	tree      []bounds // the root is at 1, and the second half holds the tasks
	head, len int
}

const gap cluster.TaskID = -1

func (q *backlog) leaves() int           { return len(q.tree) / 2 }
func (q *backlog) first() cluster.TaskID { return q.tasks[q.head] }

func (q *backlog) add(id cluster.TaskID, t *workloads.Task, length float64) {
	if len(q.tasks) == q.leaves() {
		q.compact()
	}
	b := noBounds()
	if b.length = length; t.Spans {
		b.width = t.Need.Cores
	} else {
		b.need = t.Need
	}
	q.set(len(q.tasks), b)
	q.tasks = append(q.tasks, id)
	q.len++
}

func (q *backlog) remove(at int) {
	q.set(at, noBounds())
	q.tasks[at] = gap
	q.len--
	for q.head < len(q.tasks) && q.tasks[q.head] == gap {
		q.head++
	}
}

func (q *backlog) set(at int, b bounds) {
	node := q.leaves() + at
	q.tree[node] = b
	for node /= 2; node > 0 && q.join(node); node /= 2 {
	}
}

func (q *backlog) join(node int) (changed bool) {
	a, b := &q.tree[2*node], &q.tree[2*node+1]
	joined := bounds{a.need.Min(b.need), min(a.width, b.width), min(a.length, b.length)}
	changed, q.tree[node] = joined != q.tree[node], joined
	return changed
}

func (q *backlog) compact() {
	old, leaves := q.tree[q.leaves():], max(64, 2<<bits.Len(uint(q.len)))
	q.tree = slices.Repeat([]bounds{noBounds()}, 2*leaves)
	kept := q.tasks[:0]
	for at, id := range q.tasks {
		if id != gap {
			q.tree[leaves+len(kept)], kept = old[at], append(kept, id)
		}
	}
	q.tasks, q.head = kept, 0
	for node := leaves - 1; node > 0; node-- {
		q.join(node)
	}
}

// next moves at to the next task whose bounds are promising, and reports whether there is one.
func (q *backlog) next(at *int, promising func(*bounds) bool) bool {
	if !promising(&q.tree[1]) {
		return false
	}
	for node := q.leaves() + *at; ; {
		if node++; node&(node-1) == 0 {
			return false
		}
		node >>= bits.TrailingZeros(uint(node))
		for ; promising(&q.tree[node]); node *= 2 {
			if node >= q.leaves() {
				*at = node - q.leaves()
				return true
			}
		}
	}
}
