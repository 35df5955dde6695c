package federation

import (
	"math"

	"github.com/virga/virga/workloads"
)

// An Outline has the few figures of a site by which a broker can rule it out, far faster than by a Forecast.
// It knows only cores, so it rules nothing out for the memory or the GPUs of a task.
type Outline struct {
	// SecondsPerMI is that of an average core. It is infinite for a site that has none now.
	SecondsPerMI float64
	// MostCores is the most that a task may ask for, if the site is to have room for it.
	MostCores workloads.Cores

	idleCores workloads.Cores
	// The expected wait for each lacking millionth of a core is waitAtZero - waitPerSecond × now.
	waitAtZero, waitPerSecond float64
}

// LeastWait gives a lower bound, in seconds, on the expected wait of a task of so many cores that came now.
func (o *Outline) LeastWait(cores workloads.Cores, nowSeconds float64) float64 {
	return float64(max(0, cores-o.idleCores)) * max(0, o.waitAtZero-o.waitPerSecond*nowSeconds)
}

// Outlines gives an outline of each site, and a lower bound on the SecondsPerMI of all of them.
// The caller must not change the list.
func (r *Request) Outlines() (bySite []Outline, leastSecondsPerMI float64) {
	f := r.federation
	if f.outlines == nil {
		f.outlines = make([]Outline, len(f.sites))
		f.leastSecondsPerMI = math.Inf(1)
		for number := range f.sites {
			f.updateOutline(number)
		}
	}
	return f.outlines, f.leastSecondsPerMI
}

// updateOutline follows a change in a site's machines or tasks, once some broker has asked for outlines.
func (f *Federation) updateOutline(number int) {
	if f.outlines == nil {
		return
	}
	s := &f.sites[number]
	o := Outline{SecondsPerMI: 1 / s.coreMIPS, idleCores: s.capacity.Cores - s.sent.cores}
	o.MostCores = o.idleCores
	if s.MaxTasks > 0 {
		o.MostCores = workloads.MaxCores * workloads.Cores(min(1, s.MaxTasks-s.sent.tasks))
	}
	if s.sent.cores > 0 && s.capacity.Cores > 0 {
		// The factor keeps rounding from making the bound more than the wait itself.
		perWork := (1 - 1e-9) / s.capacity.MIPS / float64(s.sent.cores)
		o.waitAtZero = (s.backlog.work + s.backlog.rateTimesStart) * perWork
		o.waitPerSecond = s.backlog.rate * perWork
	}
	f.outlines[number] = o
	f.leastSecondsPerMI = min(f.leastSecondsPerMI, o.SecondsPerMI)
}
