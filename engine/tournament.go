package engine

import (
	"slices"

	"github.com/virga/virga/engine/segtree"
)

// A tournament is a segment tree with a leaf for every timer, in which each node holds the first event below it.
// Unlike in a heap, the path of an update is known beforehand. So its loads do not wait for each other,
// and the processor predicts its branches.
type tournament struct {
	nodes  segtree.Tree[event]
	root   *event  // is among the nodes
	leaves []event // are among the nodes, by timer
	timers int
	size   int // the number of events

	// vacant is the timer that fired last, or noTimer. Its old event stays in the nodes above it until that matters.
	// Usually its action sets it again, which then takes one pass up the tree instead of two.
	vacant int32
}

const noTimer = -1

func joinEvents(a, b *event) event { return earlier(*a, *b) }

func newTournament() (t tournament) {
	t.resize(16)
	return t
}

func (t *tournament) addTimer() {
	t.timers++
	if t.timers > len(t.leaves) {
		t.resize(2 * len(t.nodes))
	}
}

func (t *tournament) resize(nodes int) {
	t.nodes = slices.Repeat([]event{noEvent()}, nodes)
	copy(t.nodes.Items(), t.leaves)
	t.root = &t.nodes[segtree.Root]
	t.leaves = t.nodes.Items()
	t.rebuild()
}

// rebuild computes every inner node from the leaves.
func (t *tournament) rebuild() {
	t.nodes.Build(joinEvents)
	t.vacant = noTimer
}

func (t *tournament) holds(timer int32) bool { return t.leaves[timer].at != noEvent().at }

// peek returns the first event, or noEvent.
func (t *tournament) peek() event {
	if t.vacant != noTimer {
		t.fillVacancy()
	}
	return *t.root
}

// fillVacancy is kept out of line, so that peek is small enough to be inlined.
//
//go:noinline
func (t *tournament) fillVacancy() {
	leaf := len(t.leaves) + int(t.vacant)
	t.vacant = noTimer
	climb(t.nodes, leaf, noEvent())
}

// pop removes the first event, which is that of the given timer. It must follow peek.
func (t *tournament) pop(timer int32) {
	t.vacant = timer
	t.leaves[timer] = noEvent()
	t.size--
}

// set adds an event, in place of any other event of the same timer.
func (t *tournament) set(e event) {
	timer := e.timer()
	if timer == t.vacant {
		t.size++
		t.vacant = noTimer
		climb(t.nodes, len(t.leaves)+int(timer), e)
		return
	}
	if !t.holds(timer) {
		t.size++
	}
	if len(t.leaves) > largeQueue {
		t.change(timer, e)
		return
	}
	// In a tree that is cached, the whole path costs less than a branch that ends the climb at a random height.
	climb(t.nodes, len(t.leaves)+int(timer), e)
}

// remove takes out the event of a timer that has one.
func (t *tournament) remove(timer int32) {
	t.size--
	t.change(timer, noEvent())
}

// change overwrites a leaf, and climbs until it meets a node that stays the same.
// It may leave a stale event on the vacant timer's path, which is renewed later.
func (t *tournament) change(timer int32, e event) {
	nodes := t.nodes
	// No two events have the same rank, so the ranks alone tell whether a node changes.
	for i := uint(len(t.leaves)) + uint(timer); nodes[i].rank != e.rank; i /= 2 {
		nodes[i] = e
		if i == segtree.Root {
			return
		}
		e = earlier(e, nodes[i^1])
	}
}
