package cluster

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Supply describes what powers a machine: its host or, if it has none, the machine itself.
type Supply struct {
	Host int // machines on one host have the same number

	// These follow a straight line from idle to peak, and are 0 with no power curve.
	IdleWatts   float64
	JoulesPerMI float64
	SharedIdle  bool // the idle power is the host's, and not that of this machine alone

	Sleep    *Sleep      // nil if it never does
	Asleep   bool        // or shutting down, with nothing to wake for
	AwakeAt  engine.Time // if it were wanted now
	SleepsAt engine.Time // when it begins to shut down, if it is awake with no task; otherwise 0
}

// Supply describes that of a machine that has been placed.
func (v *View) Supply(id MachineID) Supply {
	c, m := v.cluster, v.cluster.machines[id]
	s := m.life.sleeper
	supply := Supply{Host: int(id), AwakeAt: s.awakeAt(v.Now())}
	if m.host != nil {
		supply.Host = m.host.id
	}
	if e := m.meter; e != nil && e.power != nil {
		supply.IdleWatts, supply.JoulesPerMI = e.power[0], (e.power[len(e.power)-1]-e.power[0])/e.capacity
		supply.SharedIdle = c.virtual && !m.ownsMeter()
	}
	if s != nil {
		if supply.Sleep, supply.Asleep = &s.Sleep, s.dormant() && s.users == 0; !s.dormant() && s.users == 0 {
			supply.SleepsAt = s.until
		}
	}
	return supply
}

// Level is the state of the whole cluster.
func (v *View) Level() Level { return v.cluster.level }

// Price is that of a kWh over time, or nil.
func (v *View) Price() *workloads.Signal { return v.cluster.gauges.price }

// Carbon is the grams of CO2 for a kWh over time, or nil.
func (v *View) Carbon() *workloads.Signal { return v.cluster.gauges.carbon }
