package cluster

import (
	"github.com/virga/virga/engine"
)

// A chore is a timer for something that recurs whether or not there is work, and so must not keep a run alive by itself.
type chore struct {
	cluster *Cluster
	timer   engine.Timer
}

func (c *Cluster) newChore(phase engine.Phase, action func()) chore {
	c.watched = true
	return chore{c, c.engine.NewTimer(phase, func() {
		c.chores--
		action()
	})}
}

// after sets a chore that is not set.
func (h chore) after(delay engine.Time) {
	if at := h.cluster.engine.Now().Add(delay); at < engine.Horizon {
		h.cluster.chores++
		h.timer.Set(at)
	}
}

func (h chore) cancel() {
	if h.timer.IsSet() {
		h.cluster.chores--
		h.timer.Cancel()
	}
}

// every runs an action now, and then at each multiple of a policy's period.
func (c *Cluster) every(period engine.Time, slot string, phase engine.Phase, action func()) {
	if period <= 0 {
		c.refuse(slot, "has a period of %v, which is not above 0,", period)
		return
	}
	var timer chore
	timer = c.newChore(phase, func() {
		action()
		timer.after(period)
	})
	timer.after(0)
}

// How long all tasks may stand still before chores, and before anything at all, are no longer expected to help them.
const (
	patience     = engine.Day
	mostPatience = 365 * engine.Day
)

// hope notes a time at which the run has moved on, or will.
func (c *Cluster) hope(at engine.Time) { c.hoped = max(c.hoped, at) }

// patientUntil is when the tasks or leases that are left count as stuck, unless something moves them first.
func (c *Cluster) patientUntil() engine.Time {
	if l := c.leases; c.upcoming != noTask || c.endless || l != nil && l.open || c.source == nil && (l == nil || l.live == 0) {
		return engine.Horizon
	}
	since, o := max(c.tally.Makespan, c.tally.Offered.Last, c.hoped), c.outages
	switch {
	case c.engine.Pending() > c.chores+c.dozing || o != nil && o.repairs > 0:
		since = since.Add(mostPatience)
	case c.pools != nil || o != nil && len(o.homeless) > 0 && (c.services > 0 || c.migrants != nil):
		since = since.Add(max(patience, 10*c.scalingPeriod))
	default:
		since = 0
	}
	return max(since, c.engine.Now())
}

// stepAmongChores ends a run that is stuck, before the clock moves on to a chore that could not help it.
func (c *Cluster) stepAmongChores(until engine.Time) bool {
	for {
		limit := c.patientUntil()
		if stepped := c.engine.Step(min(until, limit)); stepped || limit >= until {
			return stepped
		}
		for _, m := range c.machines {
			c.hope(m.due) // a task may run for years
		}
		if c.patientUntil() == limit {
			c.over = true
			return false
		}
	}
}
