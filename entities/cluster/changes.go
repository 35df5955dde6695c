package cluster

import "fmt"

// This file holds the calls by which the outside changes machines and hosts during a run.
// They do nothing once the run has ended. A machine or a host that does not exist fails the run.

// Pause freezes a machine. Its tasks keep their place, and it draws idle power.
func (c *Cluster) Pause(id MachineID) { c.setPaused(id, true) }

// Resume undoes Pause.
func (c *Cluster) Resume(id MachineID) { c.setPaused(id, false) }

func (c *Cluster) setPaused(id MachineID, paused bool) {
	if c.acceptsChangeToMachine(id) {
		m := c.fleet.machines[id]
		m.life.paused = paused
		m.refresh()
	}
}

// Release closes a machine to new tasks. Once it has finished the tasks that it has, it draws no more power
// and gives its resources back to its host.
func (c *Cluster) Release(id MachineID) {
	if c.acceptsChangeToMachine(id) {
		c.provisioner.release(c.fleet.machines[id])
	}
}

// SetSpeed makes a machine run at a share of its rated speed, above 0 and at most 1, from now on.
func (c *Cluster) SetSpeed(id MachineID, share float64) {
	if c.acceptsChangeToMachine(id) && c.acceptsSpeed(share) {
		m := c.fleet.machines[id]
		m.life.speed = share
		m.refresh()
	}
}

// SetHostSpeed is SetSpeed for a host. No VM on it runs faster than its cores, and together they share its total.
func (c *Cluster) SetHostSpeed(host int, share float64) {
	if !c.acceptsChangeToHost(host) {
		return
	}
	if !c.fleet.hasVMs {
		c.SetSpeed(MachineID(host), share)
		return
	}
	if c.acceptsSpeed(share) {
		h := &c.fleet.hosts[host]
		h.speed = share
		h.applySpeed(&c.executor, (*machine).refresh)
	}
}

// FailHost takes a host down until RepairHost. It draws no power, its tasks go back to the scheduler,
// and its VMs and migrations stop.
func (c *Cluster) FailHost(number int) {
	if c.acceptsChangeToHost(number) {
		c.failures.holdDown(number)
	}
}

// RepairHost brings a host that is down back, awake. VMs that have stayed on it boot again.
func (c *Cluster) RepairHost(number int) {
	if c.acceptsChangeToHost(number) {
		c.failures.bringBack(number)
	}
}

// Migrate starts to move a VM to the first of the hosts, other than its own, that has room.
// It reports false, and counts a refusal, if none has, or if the VM is not up or is moving already.
// A number among the hosts that names none counts as a host without room.
func (c *Cluster) Migrate(id MachineID, hosts ...int) bool {
	return c.acceptsChangeToMachine(id) && c.migrator.migrate(c.fleet.machines[id], hosts)
}

func (c *Cluster) acceptsChangeToMachine(id MachineID) bool {
	return c.acceptsChangeTo("machine", int(id), len(c.fleet.machines))
}

func (c *Cluster) acceptsChangeToHost(number int) bool {
	return c.acceptsChangeTo("host", number, c.fleet.hostCount())
}

// acceptsChangeTo is runControl.acceptsChange for one of so many machines or hosts. It fails the run if the number
// names none of them.
func (c *Cluster) acceptsChangeTo(kind string, number, count int) bool {
	switch {
	case !c.run.acceptsChange():
	case count == 0:
		c.run.fail(fmt.Errorf("%s %d cannot be changed, because the cluster has no %ss", kind, number, kind))
	case number < 0 || number >= count:
		c.run.fail(fmt.Errorf("%s %d does not exist; give a number from 0 to %d", kind, number, count-1))
	default:
		return true
	}
	return false
}

func (c *Cluster) acceptsSpeed(share float64) bool {
	if !(share > 0 && share <= 1) {
		c.run.fail(fmt.Errorf("a speed must be above 0 and at most 1, not %v", share))
	}
	return c.run.err == nil
}
