package cluster

import "github.com/virga/virga/engine"

// Usage sums up one machine's part in a run.
type Usage struct {
	Hardware
	Host     int // -1 for a VM that has none
	Lifetime engine.Time
	Billed   engine.Time // that, with each stint rounded up to its billing period
	Work     float64     // MI
	Busy     float64     // the share of its cores in use over its lifetime
	Joules   float64     // all that its own curve drew, or its tasks' share of what its host's did
}

// Usage describes a machine after the run.
func (c *Cluster) Usage(id MachineID) Usage {
	m := c.machines[id]
	l := m.life
	lived, billed := m.stint()
	u := Usage{Hardware: l.spec.Hardware, Host: -1, Lifetime: l.lived + lived, Billed: l.billed.Add(billed), Work: m.work * 1e-9, Joules: m.energy.joules}
	if u.Lifetime > 0 {
		u.Busy = m.busyTime / float64(m.size.Cores) / float64(u.Lifetime)
	}
	if m.ownsMeter() {
		u.Joules = m.meter.joules
	}
	if !c.virtual {
		u.Host = int(id)
	} else if m.host != nil {
		u.Host = m.host.id
	}
	return u
}

// usageSums are over some machines.
type usageSums struct {
	possible, tasks, asked, served float64 // MI: that they could have done, did for tasks, and wanted and got as services
	busy, lived                    float64 // their shares, and how many existed for any time
	joules, serviceJoules          float64
	refused                        int
}

func (s *usageSums) add(m *machine) {
	u := m.cluster.Usage(m.id)
	if s.possible, s.busy, s.joules = s.possible+u.totalMIPS()*u.Lifetime.Seconds(), s.busy+u.Busy, s.joules+m.energy.joules; u.Lifetime > 0 {
		s.lived++
	}
	if service := m.life.service; service != nil {
		service.account()
		s.asked, s.served, s.serviceJoules = s.asked+service.asked*1e-9, s.served+u.Work, s.serviceJoules+m.energy.joules
	} else {
		s.tasks += u.Work
	}
	if m.life.status == refused {
		s.refused++
	}
}

func (c *Cluster) measureUsage(r *Result) (all usageSums) {
	if c.leases != nil {
		all = c.leases.past
	}
	for _, m := range c.machines {
		all.add(m)
	}
	if c.hosts != nil {
		all.possible = 0
		for i := range c.hosts {
			all.possible += c.hosts[i].totalMIPS() * r.End.Seconds()
		}
	}
	if r.TaskWork, r.VMsRejected = all.tasks, all.refused; all.tasks+all.served > 0 {
		r.Utilization, r.VMUtilization = (all.tasks+all.served)/all.possible, all.busy/all.lived
	}
	if all.asked-all.served > 1e-9*all.asked {
		r.UnmetDemand = 1 - all.served/all.asked
	}
	if lost := c.gauges.sum.Copying; lost > 0 {
		r.Degradation = lost / (all.asked + all.tasks)
	}
	return all
}
