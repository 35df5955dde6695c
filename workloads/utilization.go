package workloads

import (
	"math"
	"math/rand/v2"

	"github.com/virga/virga/engine"
)

// A Utilization gives, call by call, the share of its VM's MIPS that a service wants, and for how long.
// When there is no more, the VM leaves. It serves one VM in one run.
type Utilization func() (share float64, lasts engine.Time, ok bool)

// Steady is a utilization that never changes or ends.
func Steady(share float64) Utilization {
	return func() (float64, engine.Time, bool) { return share, engine.Horizon, true }
}

// A Wander makes utilizations that stray from a mean and return to it: a first-order autoregression, cut off at 0 and 1.
type Wander struct {
	Mean, Deviation float64
	Correlation     float64 // between one step and the next, from 0 to below 1
	Step            engine.Time

	// With a Period, the mean follows a cosine that is lowest at time 0 and Ratio times that at its peak.
	Period engine.Time
	Ratio  float64
}

// Utilization gives an endless one for a VM that starts at the given time.
func (w Wander) Utilization(r *rand.Rand, start engine.Time) Utilization {
	if w.Deviation == 0 && w.Period == 0 {
		return Steady(min(w.Mean, 1))
	}
	stray, fresh := r.NormFloat64(), math.Sqrt(1-w.Correlation*w.Correlation)
	return func() (float64, engine.Time, bool) {
		mean := w.Mean
		if w.Period > 0 {
			mean *= 1 - (w.Ratio-1)/(w.Ratio+1)*math.Cos(2*math.Pi*float64((start+w.Step/2)%w.Period)/float64(w.Period))
		}
		share := max(0, min(mean+w.Deviation*stray, 1))
		start, stray = start.Add(w.Step), w.Correlation*stray+fresh*r.NormFloat64()
		return share, w.Step, true
	}
}

// UntilIdle ends a utilization once it has been 0 for the given time, unless it rises at that very moment.
func (u Utilization) UntilIdle(patience engine.Time) Utilization {
	left := patience
	return func() (float64, engine.Time, bool) {
		share, lasts, ok := u()
		if share > 0 {
			left = patience
			return share, lasts, ok
		}
		if lasts > left { // it ends within this piece
			lasts, u = left, func() (float64, engine.Time, bool) { return 0, 0, false }
		}
		left -= lasts
		return 0, lasts, ok && lasts > 0
	}
}
