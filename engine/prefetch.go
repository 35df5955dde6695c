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
		timers[i] = e.future.nodes[4+i].timer()
	}
	return timers
}

// Number counts the timers that the engine made before this one.
func (t Timer) Number() int32 { return t.id }

// warm fetches the actions that may fire soon, and the far part of their paths.
func (e *Engine) warm() {
	for _, timer := range e.Soon() {
		if int(timer) >= len(e.actions) {
			continue
		}
		Prefetch(&e.actions[timer])
		Prefetch(&e.instant.place[timer])
		for node := len(e.future.nodes)/2 + int(timer); node > 4*largeQueue; node /= 2 {
			Prefetch(&e.future.nodes[node])
		}
	}
}
