package dispatch

import (
	"math"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// pooled is all the machines that are open, taken as one.
type pooled struct {
	cores   workloads.Cores
	slowest float64 // MIPS
	counted []workloads.Cores
}

// follow counts the new and the changed machines by what offers says that each has.
func (p *pooled) follow(v *cluster.View, offers func(cluster.MachineID) workloads.Cores) {
	count := func(m cluster.MachineID) {
		p.cores -= p.counted[m]
		if p.counted[m] = 0; v.Open(m) {
			p.counted[m] = offers(m)
			if p.cores += p.counted[m]; p.slowest == 0 || v.MIPS(m) < p.slowest {
				p.slowest = v.MIPS(m)
			}
		}
	}
	for len(p.counted) < v.Machines() {
		p.counted = append(p.counted, 0)
		count(cluster.MachineID(len(p.counted) - 1))
	}
	for _, m := range v.Changed() {
		count(m)
	}
}

// takes is how long a length would run on the slowest.
func (p *pooled) takes(length float64) engine.Time {
	return max(1, engine.Seconds(length/math.Max(p.slowest, 1e-3)))
}
