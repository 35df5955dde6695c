package cluster

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// This file lets an owner run several clusters as one, as package federation does.

// StartJointly is Start for one of several clusters that end together, and have no set end. The cluster needs
// Config.Submissions, and goes on until End is called. Its owner must notice, with MayGoOn, if its tasks are stuck.
func (c *Cluster) StartJointly(done func()) { c.run.start(0, done) }

// MayGoOn reports whether tasks that are standing still are worth waiting for, when only background events are left.
// The next of those is at the given time.
func (c *Cluster) MayGoOn(next engine.Time) bool {
	r := &c.endRule
	hasBackgroundEvents := c.run.engine.Pending() > c.run.engine.Foreground()
	if hasBackgroundEvents && r.isWorthWaitingUntil(next) {
		return true
	}
	return c.scheduling.held > 0 && c.run.acceptsChange() && r.giveUpAllMachines()
}

// End ends the run now. The cluster then draws no more power.
func (c *Cluster) End() {
	if c.run.acceptsChange() {
		c.run.end()
	}
}

// CouldHold reports whether the machines, present or to come, are large enough for a task.
func (c *Cluster) CouldHold(task *workloads.Task) bool {
	if shape := c.fleet.gpus.shapeFor(*task); shape != nil {
		return c.fleet.gpus.current(shape).shortage == ""
	}
	return c.fleet.sizes.HoldsOnOne(task.Need) || task.Spans && c.fleet.sizes.Shortage(task) == ""
}

// Level is the state of the whole cluster now.
func (c *Cluster) Level() Level { return c.metering.level }
