package cluster

import "github.com/virga/virga/engine"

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

// patience is how long tasks may all stand still before a repair or an autoscaler is no longer expected to help them.
const patience = 365 * engine.Day

// stuck reports whether tasks are left, and nothing but chores that will not move them.
func (c *Cluster) stuck() bool {
	if c.source == nil || c.endless || c.engine.Pending() > c.chores {
		return false
	}
	return c.outages == nil && c.pools == nil || c.engine.Now()-max(c.tally.Makespan, c.tally.Offered.Last, c.recovery.last) > patience
}
