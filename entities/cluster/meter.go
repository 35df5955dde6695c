package cluster

import "github.com/virga/virga/engine"

// A meter integrates the power curve of a host or a VM. At each instant it divides all the power among
// the tasks in proportion to the MIPS that they use. With no task running, the energy is idle energy.
type meter struct {
	power     Power
	capacity  float64 // MIPS
	peakWatts float64 // the most that it could ever draw
	used      float64 // MIPS
	users     int     // machines with some MIPS in use
	watts     float64
	updated   engine.Time

	joules, idleJoules float64
	perMIPS            float64 // the joules charged to one MIPS that has been in use since the meter was last idle
}

func (e *meter) advance(now engine.Time) {
	if now == e.updated {
		return
	}
	joules := e.watts * float64(now-e.updated) * 1e-9
	e.updated = now
	e.joules += joules
	if e.users == 0 {
		e.idleJoules += joules
	} else {
		e.perMIPS += joules / e.used
	}
}

// An energyAccount is what a machine has been charged by its meter.
type energyAccount struct {
	lastReading float64 // of the meter's perMIPS
	joules      float64
	perCore     float64 // the joules of a millionth of a core that has been busy since the machine was last empty
}

// ownsMeter reports whether the machine has a meter of its own that has been switched on at some time.
func (m *machine) ownsMeter() bool { return m.life.spec.Power != nil && m.meter.power != nil }

// chargeEnergy charges the machine for its use of the meter so far. It must precede every change to busy or used.
func (m *machine) chargeEnergy() {
	if m.meter != nil {
		m.readMeter()
	}
}

func (m *machine) readMeter() {
	m.meter.advance(m.updated)
	if rise := m.meter.perMIPS - m.energy.lastReading; m.used > 0 && rise != 0 {
		m.energy.joules += m.used * rise
		m.energy.perCore += m.used * rise / float64(m.busy)
	}
	m.energy.lastReading = m.meter.perMIPS
}

// drawPowerFor tells the meter that the machine now uses the given MIPS instead of m.used.
func (m *machine) drawPowerFor(used float64) {
	e := m.meter
	if e.updated != m.updated || e.perMIPS != m.energy.lastReading {
		m.readMeter()
	}
	if m.used == 0 {
		e.users++
	} else if used == 0 {
		e.users--
	}
	// The first two cases start afresh, which keeps rounding errors from building up.
	switch {
	case e.users == 0:
		e.used = 0
		e.perMIPS = 0
		m.energy.lastReading = 0
	case e.users == 1 && used > 0:
		e.used = used
	default:
		e.used += used - m.used
	}
	m.exec.metering.setWatts(e, e.power.At(e.used/e.capacity))
}

// joulesOf is the energy of a running task, up to the last call of chargeEnergy.
func (m *machine) joulesOf(r runningTask, t *task) float64 {
	return (m.energy.perCore - r.joulesPerCore) * float64(t.Need.Cores)
}
