package cluster

import "github.com/virga/virga/engine"

// A Reading says what a run has come to so far. After Finish, its figures equal those of the same names in the Result.
type Reading struct {
	Now   engine.Time
	Level Level
	// Integral sums the Level over the seconds so far.
	Integral Level

	Tasks                      [states]int // that have ended, by State
	Joules, EnergyCost, Carbon float64
	Migrations, VMsRejected    int
}

// Read takes a Reading. It needs Config.Reader.
// A policy may call it while it decides, since it changes nothing, not even the rounding of a result.
func (c *Cluster) Read() Reading {
	// Among several clusters, the clock may have moved on since this one's last event. A copy makes up for that time.
	g := c.metering
	if now := c.run.now(); now > g.integratedTo {
		g.integrate(g.integratedTo, now)
	}
	r := Reading{
		Now:         c.run.now(),
		Level:       g.level,
		Integral:    g.integral,
		Tasks:       c.tasks.counts,
		Joules:      g.integral.Watts,
		EnergyCost:  g.energyCost,
		Carbon:      g.carbonGrams,
		Migrations:  c.migrator.completed,
		VMsRejected: c.provisioner.refusals,
	}
	if c.run.finished {
		// The meters are up to date only now. Their sum differs from the integral by rounding.
		r.Joules = 0
		for e := range c.fleet.meters {
			r.Joules += e.joules
		}
		if gpus := c.fleet.gpus; gpus != nil {
			r.Joules += gpus.meter.joules
		}
	}
	return r
}

// Machine describes a machine as it is now. Like Read, it changes nothing.
// A machine that does not exist is not up, and has no size and no host.
func (c *Cluster) Machine(id MachineID) MachineState {
	if !c.fleet.has(id) {
		return MachineState{ID: id, Host: -1}
	}
	return c.fleet.describe(c.fleet.machines[id])
}
