package dag

import (
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A calendar is what a machine has free over time.
type calendar struct {
	steps  []step // each lasts until the next, and the last has all free
	starts []step // of the tasks, with their needs. Only one that takes no time looks here, to slip in ahead

	// These let a task that is too long for every gap skip them.
	lastFull engine.Time // from then on, some core is always free
	widest   engine.Time // no stretch with a free core, between since and lastFull, is longer
	since    engine.Time
}

type step struct {
	at   engine.Time
	free workloads.Resources
}

func (c *calendar) clear(now engine.Time, size workloads.Resources) {
	*c = calendar{steps: append(c.steps[:0], step{now, size}), starts: c.starts[:0], lastFull: now}
}

func (c *calendar) copyFrom(other *calendar) {
	steps, starts := append(c.steps[:0], other.steps...), append(c.starts[:0], other.starts...)
	*c = *other
	c.steps, c.starts = steps, starts
}

func (c *calendar) forgetBefore(now engine.Time) {
	c.steps, c.starts = c.steps[after(c.steps, now)-1:], c.starts[after(c.starts, now-1):]
}

// after gives the position of the first step later than a time. That is usually at or near the end.
func after(steps []step, at engine.Time) int {
	low, high := 0, len(steps)
	if high == 0 || steps[high-1].at <= at {
		return high
	}
	for low < high {
		if middle := int(uint(low+high) / 2); steps[middle].at <= at {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// lastStart is when the last task starts, or 0.
func (c *calendar) lastStart() engine.Time {
	if len(c.starts) == 0 {
		return 0
	}
	return c.starts[len(c.starts)-1].at
}

// idleBefore is how long nothing has changed on the machine before a time.
func (c *calendar) idleBefore(at engine.Time) engine.Time {
	return at - c.steps[after(c.steps, at)-1].at
}

// earliest gives the first time, from ready on, at which need stays free for as long as a task takes.
func (c *calendar) earliest(ready, takes engine.Time, need workloads.Resources) engine.Time {
	if takes > c.widest && ready >= c.since {
		ready = max(ready, c.lastFull)
	}
	start := c.scan(ready, takes, need)
	if takes == 0 {
		for _, other := range c.starts[after(c.starts, ready-1):] {
			if other.at >= start || other.free.Covers(need) {
				return min(start, other.at)
			}
		}
	}
	return start
}

func (c *calendar) scan(ready, takes engine.Time, need workloads.Resources) engine.Time {
	start, opened, widest := ready, ready, engine.Time(0)
	for i := after(c.steps, ready); i < len(c.steps); i++ {
		s, end := &c.steps[i-1], c.steps[i].at
		if s.free.Covers(need) {
			if start+takes <= end {
				return start
			}
			continue
		}
		if start = end; s.free.Cores <= 0 {
			widest, opened = max(widest, s.at-opened), end
		}
	}
	if ready < c.lastFull {
		c.widest, c.since = widest, ready
	}
	return start
}

// book takes need for a time. A task that takes none leaves a step of no width, so that no other runs across it.
func (c *calendar) book(from, to engine.Time, need workloads.Resources) {
	first := c.split(from)
	if from == to {
		if free := c.steps[first].free; free.Covers(need) {
			c.steps = slices.Insert(c.steps, first, step{from, free.Minus(need)})
			c.noteIfFull(first)
		}
		return
	}
	c.starts = slices.Insert(c.starts, after(c.starts, from), step{from, need})
	c.split(to)
	end := first
	for ; c.steps[end].at < to; end++ {
		c.steps[end].free = c.steps[end].free.Minus(need)
		c.noteIfFull(end)
	}
	c.merge(end)
	c.merge(first)
}

func (c *calendar) noteIfFull(i int) {
	if end := c.steps[i+1].at; c.steps[i].free.Cores <= 0 && end > c.lastFull {
		c.widest, c.lastFull = max(c.widest, c.steps[i].at-c.lastFull), end
	}
}

// split makes a step begin at a time, and gives its position.
func (c *calendar) split(at engine.Time) int {
	i := after(c.steps, at)
	if c.steps[i-1].at == at {
		return i - 1
	}
	c.steps = slices.Insert(c.steps, i, step{at, c.steps[i-1].free})
	return i
}

func (c *calendar) merge(i int) {
	if i > 0 && c.steps[i].free == c.steps[i-1].free {
		c.steps = slices.Delete(c.steps, i, i+1)
	}
}
