package engine

import "unsafe"

// In a large simulation every event touches data that has left the caches, and waiting for it is most of the cost.
// What this file does changes no result.

// largeQueue is about how many events, with what they touch, fit in the processor's own caches.
const largeQueue = 2048

// Prefetch starts to bring a value into the cache, and does not wait for it.
func Prefetch[T any](p *T) { prefetch(unsafe.Pointer(p), (unsafe.Sizeof(*p)+63)/64) }

// Soon gives the Numbers of four timers that are likely to fire within the next few events, so that a large model
// can prefetch their data. Where there are fewer, the rest are above every timer's Number.
func (e *Engine) Soon() (timers [4]int32) {
	for i := range timers {
		timers[i] = e.future.heap[root+1+i].timer()
	}
	return timers
}

// Number counts the timers that the engine made before this one.
func (t Timer) Number() int32 { return t.id }

// warm fetches the actions that may fire soon, and the closure of the one that is next.
func (e *Engine) warm() {
	for _, timer := range e.Soon() {
		Prefetch(&e.actions[timer])
		Prefetch(&e.future.place[timer])
		Prefetch(&e.instant.place[timer])
	}
	prefetch(*(*unsafe.Pointer)(unsafe.Pointer(&e.actions[e.future.peek().timer()])), 1)
}
