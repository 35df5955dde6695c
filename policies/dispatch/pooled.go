package dispatch

import (
	"maps"
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// openCores sums some cores of each machine over those that are open.
type openCores struct {
	cores   workloads.Cores
	counted []workloads.Cores // by machine
}

func (o *openCores) set(v *cluster.View, m cluster.MachineID, cores workloads.Cores) {
	if o.counted = reach(o.counted, int(m)); !v.Open(m) {
		cores = 0
	}
	o.cores, o.counted[m] = o.cores+cores-o.counted[m], cores
}

// pooled is all the machines that are open, taken as one.
type pooled struct {
	openCores
	slowest float64         // MIPS
	speeds  []float64       // by machine; 0 unless it is open
	alike   map[float64]int // open machines, by speed
}

func (p *pooled) setSpeed(m cluster.MachineID, mips float64) {
	if p.speeds = reach(p.speeds, int(m)); p.alike == nil {
		p.alike = map[float64]int{}
	}
	old := p.speeds[m]
	if p.speeds[m] = mips; mips > 0 {
		p.alike[mips]++
	}
	if p.alike[old]--; p.alike[old] <= 0 {
		delete(p.alike, old)
	}
	if p.alike[p.slowest] == 0 && len(p.alike) > 0 {
		p.slowest = slices.Min(slices.Collect(maps.Keys(p.alike)))
	} else if mips > 0 {
		p.slowest = min(p.slowest, mips)
	}
}

// follow counts the new and the changed machines by what offers says that each has.
func (p *pooled) follow(v *cluster.View, offers func(cluster.MachineID) workloads.Cores) {
	count := func(m cluster.MachineID) {
		if p.set(v, m, offers(m)); v.Open(m) {
			p.setSpeed(m, v.MIPS(m))
		} else {
			p.setSpeed(m, 0)
		}
	}
	for len(p.counted) < v.Machines() {
		count(cluster.MachineID(len(p.counted)))
	}
	for _, m := range v.Changed() {
		count(m)
	}
}

// takes is how long a length would run on the slowest.
func (p *pooled) takes(length float64) engine.Time {
	return max(1, engine.Seconds(length/math.Max(p.slowest, 1e-3)))
}
