package cluster

import (
	"slices"

	"github.com/virga/virga/engine"
)

// A chore is a timer for something that recurs whether or not there is work, and so must not keep a run alive by itself.
type chore struct {
	cluster *Cluster
	timer   engine.Timer
}

func (c *Cluster) newChore(phase engine.Phase, action func()) chore {
	return chore{c, c.engine.NewTimer(phase, func() {
		if c.chores--; c.stuck() {
			c.over = true
		} else {
			action()
		}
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

// How long all tasks may stand still before an autoscaler, and before a repair, is no longer expected to help them.
const (
	patience     = engine.Day
	mostPatience = 365 * engine.Day
)

// stuck reports whether tasks or leases are left, and nothing is going on that will move them.
func (c *Cluster) stuck() bool {
	if l := c.leases; l != nil && l.open || c.source == nil && (l == nil || l.live == 0) || c.endless || c.upcoming != noTask {
		return false
	}
	quiet, still := c.engine.Pending() == c.chores, c.engine.Now()-max(c.tally.Makespan, c.tally.Offered.Last, c.recovery.last)
	switch {
	case still > mostPatience && slices.ContainsFunc(c.machines, func(m *machine) bool { return m.due != notDue }):
		c.recovery.last = c.engine.Now()
		return false
	case still > mostPatience:
		return true
	case c.outages != nil && c.outages.repairs > 0:
		return false
	}
	return quiet && (c.pools == nil || still > max(patience, 10*c.scalingPeriod))
}
