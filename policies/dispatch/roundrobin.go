package dispatch

import (
	"github.com/virga/virga/entities/cluster"
)

// RoundRobin queues task i on machine i mod M or, if that cannot hold it, on the next that can.
// A task that spans machines takes as many from there on as it needs.
func RoundRobin() cluster.Scheduler { return new(roundRobin) }

type roundRobin struct {
	unmapped
	turn   int
	shares []cluster.Share
}

func (p *roundRobin) Schedule(v *cluster.View) { p.offer(v, p.enqueue) }

func (p *roundRobin) enqueue(v *cluster.View, id cluster.TaskID) bool {
	t, machines := v.Task(id), v.Machines()
	missing := t.Need.Cores
	p.shares = p.shares[:0]
	for m, tried := p.turn, 0; tried < machines; tried++ {
		if cores := min(missing, t.Fit(v.Size(cluster.MachineID(m)))); cores > 0 {
			p.shares = append(p.shares, cluster.Share{Machine: cluster.MachineID(m), Cores: cores})
			if missing -= cores; missing == 0 {
				v.Enqueue(id, p.shares...)
				if p.turn++; p.turn == machines {
					p.turn = 0
				}
				return true
			}
		}
		if m++; m == machines {
			m = 0
		}
	}
	return false
}
