package cluster

import (
	"slices"

	"github.com/virga/virga/engine"
)

// A Frequency is one level at which a host's cores can run.
type Frequency struct {
	Speed float64 // as a share of the rated
	Power Power   // from idle to all that the host can do at this level; nil if it has no curve
}

// A Governor picks the frequency of each host that has several, whenever its load changes.
type Governor interface {
	// Level gives an index into the load's Levels.
	Level(load HostLoad) int
}

// A HostLoad is what a host is asked for, in shares of what it can do at its rated speed.
type HostLoad struct {
	Host    int
	Levels  []Frequency // slowest first; not to be changed
	Demand  float64     // of all its cores
	Busiest float64     // of one core. A task wants all of one, or all of its VM's
}

// governing is the part of a cluster that only hosts with frequencies need.
type governing struct {
	policy  Governor
	levels  [][]Frequency // by host
	due     []int
	isDue   []bool
	settles engine.Timer
}

func (c *Cluster) startGoverning(policy Governor, hosts []Host) {
	g := &governing{policy: policy, isDue: make([]bool, len(hosts))}
	g.settles = c.engine.NewTimer(engine.Settling, func() {
		for i := 0; i < len(g.due); i++ {
			c.govern(g.due[i])
			g.isDue[g.due[i]] = false
		}
		g.due = g.due[:0]
		g.settles.Cancel()
	})
	for i := range hosts {
		g.levels = append(g.levels, hosts[i].Frequencies)
	}
	c.governing, c.attentive = g, true
	for host, levels := range g.levels {
		if levels != nil {
			c.govern(host)
		}
	}
}

func (c *Cluster) governSoon(host int) {
	if g := c.governing; g != nil && g.levels[host] != nil && !g.isDue[host] {
		if g.isDue[host], g.due = true, append(g.due, host); !g.settles.IsSet() {
			g.settles.Set(c.engine.Now())
		}
	}
}

func (c *Cluster) govern(number int) {
	machines, meter, sleeper := c.onHost(number)
	hardware := c.hardwareOf(number)
	load := HostLoad{Host: number, Levels: c.governing.levels[number]}
	for _, m := range machines {
		if wants := m.appetite(); wants > 0 && m.speed > 0 {
			perCore := m.mips
			if s := m.life.service; s != nil {
				perCore *= s.share
			}
			load.Demand, load.Busiest = load.Demand+wants/hardware.totalMIPS(), max(load.Busiest, perCore/hardware.MIPS)
		}
	}
	if c.virtual {
		load.Demand += float64(c.hosts[number].copies) / milli / hardware.totalMIPS()
	}
	level := c.askGovernor(load)
	if meter != nil && level.Power != nil {
		meter.power, meter.capacity, meter.most = level.Power, hardware.totalMIPS()*level.Speed, max(meter.most, slices.Max(level.Power))
		if !sleeper.dormant() && !c.isDown(number) && (c.virtual || machines[0].life.exists()) {
			c.switchMeter(meter, level.Power.At(meter.used/meter.capacity))
		}
	}
	// Nothing depends on an idle host's speed but forecasts, so it shows them the one that a task would get.
	if load.Demand == 0 {
		level = c.askGovernor(HostLoad{number, load.Levels, 1, 1})
	}
	if c.virtual && c.hosts[number].frequency != level.Speed {
		c.hosts[number].frequency = level.Speed
		c.retime(&c.hosts[number], (*machine).hurry)
	} else if !c.virtual && machines[0].life.frequency != level.Speed {
		machines[0].life.frequency = level.Speed
		machines[0].hurry()
	}
}

// hurry puts a new frequency into effect without troubling the scheduler.
func (m *machine) hurry() {
	m.setSpeed()
	m.settle()
}

func (c *Cluster) askGovernor(load HostLoad) Frequency {
	level := c.governing.policy.Level(load)
	if level < 0 || level >= len(load.Levels) {
		c.refuse("governor", "chose level %d for host %d, which has %d,", level, load.Host, len(load.Levels))
		level = 0
	}
	return load.Levels[level]
}

func (c *Cluster) hardwareOf(host int) *Hardware {
	if c.virtual {
		return &c.hosts[host].Hardware
	}
	return &c.machines[host].life.spec.Hardware
}
