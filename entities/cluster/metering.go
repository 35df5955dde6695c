package cluster

import (
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

const joulesPerKWh = 3.6e6

// metering keeps the cluster's Level, and integrates it over time for the figures that span hosts.
type metering struct {
	engine        *engine.Engine
	price, carbon *workloads.Signal // either may be nil
	level         Level

	timeline   *Timeline // nil unless Config.Timeline is set
	integrates bool      // some figure needs the fields below

	integral     Level // over seconds
	energyCost   float64
	carbonGrams  float64
	integratedTo engine.Time
}

func (g *metering) startTimeline() {
	g.timeline = &Timeline{Step: engine.Microsecond}
	g.engine.OnAdvance(g.timeline.follow(&g.level))
}

// startIntegrating is called by each feature whose figures need the integral. A plain cluster saves that cost.
func (g *metering) startIntegrating() {
	if !g.integrates {
		g.integrates = true
		g.integratedTo = g.engine.Now()
		g.engine.OnAdvance(g.integrate)
	}
}

// integrate accounts for an interval during which the level has held.
func (g *metering) integrate(from, to engine.Time) {
	g.integratedTo = to
	g.integral.add(&g.level, (to - from).Seconds())
	if g.price != nil {
		g.energyCost += g.level.Watts * g.price.Integral(from, to) / joulesPerKWh
	}
	if g.carbon != nil {
		g.carbonGrams += g.level.Watts * g.carbon.Integral(from, to) / joulesPerKWh
	}
}

// newMeter gives a meter that draws idle power from now on, or nil for hardware with no power curve.
func (g *metering) newMeter(h *Hardware) *meter {
	if h.Power == nil {
		return nil
	}
	idle := h.Power[0]
	g.level.Watts += idle
	return &meter{
		power: h.Power, capacity: h.totalMIPS(), peakWatts: slices.Max(h.Power), watts: idle, updated: g.engine.Now(),
	}
}

// setWatts changes the power of a meter that is up to date.
func (g *metering) setWatts(e *meter, watts float64) {
	g.level.Watts += watts - e.watts
	e.watts = watts
}

// switchTo makes a meter, if there is one, draw so many watts from now on.
func (g *metering) switchTo(e *meter, watts float64) {
	if e != nil {
		e.advance(g.engine.Now())
		g.setWatts(e, watts)
	}
}

// switchToIdle makes a meter, if there is one, draw its idle power from now on.
func (g *metering) switchToIdle(e *meter) {
	if e != nil {
		g.switchTo(e, e.power[0])
	}
}

// report needs the result's End.
func (g *metering) report(r *Result, f *fleet) {
	r.EnergyCost = g.energyCost
	r.Carbon = g.carbonGrams
	for e := range f.meters {
		e.advance(r.End)
		r.Metered = true
		r.Joules += e.joules
		r.IdleJoules += e.idleJoules
	}
	if g.timeline != nil {
		g.timeline.closeStep(r.End)
		r.Timeline = g.timeline
	}

	seconds := r.End.Seconds()
	r.Availability = 1
	if g.integral.Down > 0 {
		r.Availability -= g.integral.Down / seconds / float64(f.hostCount())
	}
	if g.integral.VMs > 0 {
		r.MeanVMs = g.integral.VMs / seconds
	}
	if g.integral.Active > 0 {
		r.UnmetTime = g.integral.Short / g.integral.Active
		r.ActiveHosts = g.integral.Active / seconds
	}
}

// recount keeps a count of the things for which some condition holds. counted says whether this thing is in the count.
func recount[N int | float64](count *N, counted *bool, holds bool) {
	if holds && !*counted {
		*count++
	} else if *counted && !holds {
		*count--
	}
	*counted = holds
}
