package cluster

import (
	"unsafe"

	"github.com/virga/virga/engine"
)

// In a large cluster, waiting for memory is most of the cost of an event. What this file does changes no result.

// A home keeps together all that an event on one machine touches.
type home struct {
	machine
	runs     [4]run // until more tasks run at once
	ownMeter meter
}

// manyMachines is about how many homes fit in the processor's own caches.
const manyMachines = 2000

// A warmer fetches the data of machines whose events are near: first the machine, then the task that it will finish.
type warmer struct {
	homes []home // their timers have consecutive numbers
	seen  [4]int32
}

// warm fetches what the completion that a machine is about to handle will need, and what the next ones will.
func (c *Cluster) warm(m *machine) {
	if m.queued > 0 {
		engine.Prefetch(c.tasks.at(m.head))
	}
	if c.large != nil {
		c.large.warm(c)
	}
}

func (w *warmer) warm(c *Cluster) {
	first := w.homes[0].timer.Number()
	for i, timer := range c.engine.Soon() {
		id := int(uint32(timer - first))
		if id >= len(w.homes) {
			continue
		}
		h := &w.homes[id]
		if timer == w.seen[i] {
			if len(h.running) > 0 {
				engine.Prefetch(c.tasks.at(h.running[0].task))
			}
			continue
		}
		w.seen[i] = timer
		engine.Prefetch(h)
		engine.Prefetch(&c.machines[id])
		if idle := c.index.idle; idle != nil {
			for node := idle.free.leaves() + id; node > manyMachines; node /= 2 {
				engine.Prefetch(&idle.free[node])
			}
		}
	}
}

// makeLarge is make for a slice that is used at random. A large one asks for huge pages,
// which take fewer faults to fill and fewer look-ups to reach.
func makeLarge[T any](n int) []T {
	const hugePage = 2 << 20
	s := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(*new(T)); size >= 2*hugePage {
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size)
		useHugePages(bytes[-uintptr(unsafe.Pointer(&s[0]))%hugePage:])
	}
	return s
}

// appendLarge is append for a list that may reach millions. Each page that is touched costs a fault, so it moves seldom.
func appendLarge[T any](s []T, value T) []T {
	if len(s) == cap(s) {
		s = append(makeLarge[T](max(64, 8*len(s)))[:0], s...)
	}
	return append(s, value)
}
