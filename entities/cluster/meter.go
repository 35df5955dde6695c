package cluster

import (
	"slices"

	"github.com/virga/virga/engine"
)

// A meter integrates the power curve of a host or a VM. At each instant it divides all the power among
// the tasks in proportion to the MIPS that they use; with no task running, the energy is idle energy.
type meter struct {
	power    Power
	capacity float64 // MIPS
	most     float64 // watts
	used     float64
	users    int // machines with some MIPS in use
	watts    float64
	updated  engine.Time

	joules, idleJoules float64
	perMIPS            float64 // what one MIPS, in use since the meter was last idle, has been charged
}

func (c *Cluster) newMeter(h *Hardware) *meter {
	if h.Power == nil {
		return nil
	}
	c.level.Watts += h.Power[0]
	return &meter{power: h.Power, capacity: h.totalMIPS(), most: slices.Max(h.Power), watts: h.Power[0], updated: c.engine.Now()}
}

func (e *meter) advance(now engine.Time) {
	if now == e.updated {
		return
	}
	joules := e.watts * float64(now-e.updated) * 1e-9
	e.updated = now
	if e.joules += joules; e.users == 0 {
		e.idleJoules += joules
	} else {
		e.perMIPS += joules / e.used
	}
}

// An attribution is a machine's account with its meter.
type attribution struct {
	seen    float64 // the meter's perMIPS when last read
	joules  float64
	perCore float64 // what a millionth of a core, asked for since the machine was last empty, has been charged
}

// attribute charges the machine for its use of the meter so far. It must precede every change to busy or used.
func (m *machine) attribute() {
	if m.meter == nil {
		return
	}
	m.meter.advance(m.updated)
	if rise := m.meter.perMIPS - m.energy.seen; rise != 0 && m.used > 0 {
		m.energy.joules += m.used * rise
		m.energy.perCore += m.used * rise / float64(m.busy)
	}
	m.energy.seen = m.meter.perMIPS
}

// draw tells the meter that the machine now uses the given MIPS instead of m.used.
func (m *machine) draw(used float64) {
	m.attribute()
	e := m.meter
	if m.used == 0 {
		e.users++
	} else if used == 0 {
		e.users--
	}
	switch {
	case e.users == 0: // starting afresh keeps rounding errors from building up
		e.used, e.perMIPS, m.energy.seen = 0, 0, 0
	case e.users == 1 && used > 0:
		e.used = used
	default:
		e.used += used - m.used
	}
	m.cluster.setWatts(e, e.power.At(e.used/e.capacity))
}

// switchMeter makes a meter, if there is one, draw so much from now on.
func (c *Cluster) switchMeter(e *meter, watts float64) {
	if e != nil {
		e.advance(c.engine.Now())
		c.setWatts(e, watts)
	}
}

func (c *Cluster) setWatts(e *meter, watts float64) {
	c.level.Watts += watts - e.watts
	e.watts = watts
}

func (m *machine) joulesOf(r run, t *task) float64 {
	return (m.energy.perCore - r.joules) * float64(t.Need.Cores)
}
