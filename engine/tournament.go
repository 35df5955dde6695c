package engine

import (
	"math/bits"
	"slices"
)

// A tournament is a tree with a leaf for every timer, in which each node holds the first event below it. Unlike a heap's,
// the path of an update is known beforehand, so its loads do not wait for each other and its branches are foreseen.
type tournament struct {
	nodes  []event // the root is at 1, and the second half holds the timers
	timers int
	size   int

	// The last timer to fire stays in the nodes above it until that matters. Usually its action sets it again, in one pass instead of two.
	vacant int32
}

const noTimer = -1

func newTournament() tournament {
	return tournament{nodes: slices.Repeat([]event{noEvent()}, 16), vacant: noTimer}
}

func (t *tournament) leaves() []event { return t.nodes[len(t.nodes)/2:] }

func (t *tournament) addTimer() {
	if t.timers++; t.timers > len(t.nodes)/2 {
		old := t.leaves()
		t.nodes = slices.Repeat([]event{noEvent()}, 2*len(t.nodes))
		copy(t.leaves(), old)
		t.rebuild()
	}
}

func (t *tournament) rebuild() {
	for i := len(t.nodes)/2 - 1; i > 0; i-- {
		t.nodes[i] = earlier(t.nodes[2*i], t.nodes[2*i+1])
	}
	t.vacant = noTimer
}

func earlier(a, b event) event {
	_, borrow := bits.Sub64(b.rank, a.rank, 0)
	_, borrow = bits.Sub64(uint64(b.at), uint64(a.at), borrow)
	mask := -borrow
	return event{a.at ^ (a.at^b.at)&Time(mask), a.rank ^ (a.rank^b.rank)&mask}
}

func (t *tournament) holds(timer int32) bool { return t.leaves()[timer].at != noEvent().at }

// peek returns the first event, or noEvent.
func (t *tournament) peek() event {
	if t.vacant != noTimer {
		t.fill()
	}
	return t.nodes[1]
}

// pop follows peek.
func (t *tournament) pop() {
	t.vacant = t.nodes[1].timer()
	t.leaves()[t.vacant] = noEvent()
	t.size--
}

func (t *tournament) fill() { t.replay(t.vacant, noEvent()) }

// replay goes all the way up from the vacant timer.
func (t *tournament) replay(timer int32, e event) {
	nodes := t.nodes
	for i := uint(len(nodes)/2) + uint(timer); i > 1; i /= 2 {
		nodes[i] = e
		e = earlier(e, nodes[i^1])
	}
	nodes[1], t.vacant = e, noTimer
}

func (t *tournament) set(e event) {
	timer := e.timer()
	if timer == t.vacant {
		t.size++
		t.replay(timer, e)
		return
	} else if !t.holds(timer) {
		t.size++
	}
	t.change(timer, e)
}

func (t *tournament) remove(timer int32) {
	t.size--
	t.change(timer, noEvent())
}

// change stops where the winner stays the same. It may leave a stale one on the vacant timer's path, which replay renews.
func (t *tournament) change(timer int32, e event) {
	nodes := t.nodes
	for i := uint(len(nodes)/2) + uint(timer); i > 0 && nodes[i] != e; i /= 2 {
		nodes[i] = e
		e = earlier(e, nodes[i^1])
	}
}
