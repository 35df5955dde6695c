package engine

import "slices"

// A queue is a four-way heap for the few events of one instant. It knows where each timer's event is.
// Package container/heap would box every event, and call through an interface for every comparison.
type queue struct {
	first event   // is a copy of the first event, or noEvent
	heap  []event // every slot from end on holds noEvent
	end   int
	size  int     // the number of events
	place []int32 // by timer, the index of its event in the heap, or 0 if it has none

	// After a pop, the root stays vacant until that matters. Usually the event's action sets a new event,
	// which takes the root's place in one pass down the heap instead of two.
	vacant bool
}

// root is the index of the first event. With the root at 3, each node's four children begin at a multiple of four.
const root = 3

func firstChild(i int) int { return 4 * (i - 2) }
func parent(i int) int     { return i/4 + 2 }

func newQueue() queue {
	return queue{first: noEvent(), heap: slices.Repeat([]event{noEvent()}, 8), end: root}
}

func (q *queue) addTimer()              { q.place = append(q.place, 0) }
func (q *queue) holds(timer int32) bool { return q.place[timer] != 0 }

func (q *queue) findFirst() {
	if q.vacant {
		q.first = q.heap[q.firstOfFour(root+1)]
	} else {
		q.first = q.heap[root]
	}
}

// isEmpty reports whether the heap has no slot in use, not even a vacant one.
func (q *queue) isEmpty() bool { return q.end == root }

// popIfAlone removes the first event if it is the only one, and reports whether it did. It can be inlined.
func (q *queue) popIfAlone() bool {
	if q.end > root+1 {
		return false
	}
	q.place[q.first.timer()] = 0
	q.size = 0
	q.end = root
	q.first = noEvent()
	q.heap[root] = noEvent()
	return true
}

// popOneOfSeveral removes the first event where popIfAlone does not.
func (q *queue) popOneOfSeveral() {
	q.fillVacancy()
	q.place[q.first.timer()] = 0
	q.size--
	q.vacant = true
	q.findFirst()
}

// set adds an event, in place of any other event of the same timer.
func (q *queue) set(e event) {
	if q.isEmpty() {
		q.setAlone(e)
	} else {
		q.setAmongOthers(e)
	}
}

func (q *queue) setAlone(e event) {
	q.size = 1
	q.end++
	q.first = e
	q.put(root, e)
}

func (q *queue) setAmongOthers(e event) {
	switch {
	case q.holds(e.timer()):
		q.fillVacancy()
		q.replace(int(q.place[e.timer()]), e)
	case q.vacant:
		q.size++
		q.vacant = false
		q.siftDown(root, e)
	default:
		q.size++
		q.end++
		if q.end+4 > len(q.heap) { // firstOfFour may read beyond the last event.
			q.heap = append(q.heap, noEvent())
		}
		q.siftUp(q.end-1, e)
	}
	q.first = q.heap[root]
}

// remove takes out the event of a timer that has one.
func (q *queue) remove(timer int32) {
	q.fillVacancy()
	i := int(q.place[timer])
	q.place[timer] = 0
	q.size--
	q.closeGap(i)
	q.first = q.heap[root]
}

func (q *queue) fillVacancy() {
	if q.vacant {
		q.vacant = false
		q.closeGap(root)
	}
}

// closeGap moves the last event into the unused slot i.
func (q *queue) closeGap(i int) {
	q.end--
	last := q.heap[q.end]
	q.heap[q.end] = noEvent()
	if i < q.end {
		q.replace(i, last)
	}
}

// replace overwrites slot i with an event, and restores the order of the heap.
func (q *queue) replace(i int, e event) {
	if i > root && e.before(q.heap[parent(i)]) == 1 {
		q.siftUp(i, e)
	} else {
		q.siftDown(i, e)
	}
}

func (q *queue) siftUp(i int, e event) {
	for ; i > root && e.before(q.heap[parent(i)]) == 1; i = parent(i) {
		q.put(i, q.heap[parent(i)])
	}
	q.put(i, e)
}

func (q *queue) siftDown(i int, e event) {
	for children := firstChild(i); children < q.end; children = firstChild(i) {
		first := q.firstOfFour(children)
		if e.before(q.heap[first]) == 1 {
			break
		}
		q.put(i, q.heap[first])
		i = first
	}
	q.put(i, e)
}

// firstOfFour gives the index of the earliest of the four events from an index on. It has no branch.
func (q *queue) firstOfFour(from int) int {
	four := (*[4]event)(q.heap[from:])
	left := four[1].before(four[0])      // the earlier of slots 0 and 1
	right := 2 + four[3].before(four[2]) // the earlier of slots 2 and 3
	// The mask is all ones if right is the earlier. Indexing with &3 spares the bounds checks.
	mask := -four[right&3].before(four[left&3])
	return from + left + (right-left)&mask
}

func (q *queue) put(i int, e event) {
	q.heap[i] = e
	q.place[e.timer()] = int32(i)
}
