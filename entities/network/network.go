// Package network moves data over links. One flow model serves all traffic: a flow waits for its path's latency,
// and then either runs at the speed of its slowest link or, with contention, shares each link max-min fairly.
package network

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Network is the links and flows of one simulation.
type Network struct {
	engine     *engine.Engine
	contention bool
	spare      []*flow
	sharing    sharing
}

// New returns a network with no links. Without contention, flows do not slow one another.
func New(e *engine.Engine, contention bool) *Network {
	n := &Network{engine: e, contention: contention}
	// Rates only matter once time moves on, so they are worked out once, after all else in the instant.
	n.sharing.timer = e.NewTimer(engine.Settling, n.sharing.share)
	return n
}

// A link carries data in one direction. It belongs to the first network that uses it.
type link struct {
	bandwidth float64 // bytes a second, above 0

	crossings []crossing
	filling
}

// A crossing is a flow on a link, and which step of its path that is.
type crossing struct {
	*flow
	step int
}

type flow struct {
	network *Network
	timer   engine.Timer
	path    []*link
	places  []int // in each link's crossings, while it is on them
	done    func()
	use     uint32 // tells a Flow from those that had this memory before

	left    float64 // bytes
	rate    float64
	updated engine.Time
	doubted bool // the next sharing sets its rate
}

// A Flow is a transfer under way.
type Flow struct {
	flow *flow
	use  uint32
}

// unhindered is how long data takes with its path to itself, latency aside.
func unhindered(size workloads.Bytes, path []*link) engine.Time {
	var slowest float64
	for _, l := range path {
		slowest = max(slowest, float64(size)/l.bandwidth)
	}
	return engine.Seconds(slowest)
}

// send starts a transfer, after a wait, over a path on which no link recurs.
func (n *Network) send(size workloads.Bytes, path []*link, wait engine.Time, done func()) Flow {
	var f *flow
	if last := len(n.spare) - 1; last >= 0 {
		f, n.spare = n.spare[last], n.spare[:last]
	} else {
		f = &flow{network: n}
		f.timer = n.engine.NewTimer(engine.Completion, f.fire)
	}
	f.path, f.done, f.left, f.rate = append(f.path[:0], path...), done, 0, 0
	if n.contention && len(path) > 0 {
		f.left = float64(size)
	} else {
		wait = wait.Add(unhindered(size, path))
	}
	f.timer.Set(n.engine.Now().Add(wait))
	return Flow{f, f.use}
}

// Cancel stops a transfer without calling its done. It does nothing to one that has ended.
func (h Flow) Cancel() {
	if f := h.flow; f != nil && f.use == h.use {
		f.timer.Cancel()
		f.end()
	}
}

func (f *flow) fire() {
	if f.left > 0 && len(f.places) == 0 {
		f.join()
		return
	}
	done := f.done
	f.end()
	done()
}

func (f *flow) join() {
	f.updated = f.network.engine.Now()
	for step, l := range f.path {
		f.places, l.crossings = append(f.places, len(l.crossings)), append(l.crossings, crossing{f, step})
	}
	f.network.sharing.disturb(f.path, f.updated)
	f.network.sharing.doubt(f)
}

func (f *flow) end() {
	n := f.network
	for step, place := range f.places {
		l := f.path[step]
		last := l.crossings[len(l.crossings)-1]
		l.crossings[place], last.places[last.step] = last, place
		l.crossings = l.crossings[:len(l.crossings)-1]
	}
	if len(f.places) > 0 {
		n.sharing.disturb(f.path, n.engine.Now())
	}
	f.places, f.done, n.spare = f.places[:0], nil, append(n.spare, f)
	f.use++
}

func (f *flow) setRate(rate float64) {
	if rate == f.rate {
		return
	}
	now := f.network.engine.Now()
	f.left = max(0, f.left-f.rate*(now-f.updated).Seconds())
	f.rate, f.updated = rate, now
	f.timer.Set(now.Add(engine.Seconds(f.left / rate)))
}
