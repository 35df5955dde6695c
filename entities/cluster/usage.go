package cluster

import "github.com/virga/virga/engine"

// Usage sums up one machine's part in a run.
type Usage struct {
	Hardware
	Host     int // -1 for a VM that has none
	Lifetime engine.Time
	Billed   engine.Time // the lifetime, with each period from a launch to a release rounded up by VM.Billing
	Work     float64     // MI
	Busy     float64     // the share of its cores in use over its lifetime
	GPUBusy  float64     // the share of its GPUs that was allocated over its lifetime
	Joules   float64     // all that its own curve drew, or its tasks' share of what its host's did
}

// Usage describes a machine after the run. During the run, all but its Work and its Joules are up to date.
// A machine that does not exist has no usage and no host.
func (c *Cluster) Usage(id MachineID) Usage {
	if !c.fleet.has(id) {
		return Usage{Host: -1}
	}
	return c.fleet.usageOf(c.fleet.machines[id])
}

func (f *fleet) usageOf(m *machine) Usage {
	l := m.life
	now := m.exec.engine.Now()
	lived, billed := l.presentPeriod(now)
	u := Usage{
		Hardware: l.spec.Hardware,
		Host:     -1,
		Lifetime: l.lived + lived,
		Billed:   l.billed.Add(billed),
		Work:     m.work * 1e-9,
		Joules:   m.energy.joules,
	}
	busyTime := m.busyTime
	if m.used != 0 {
		busyTime += m.busyTimeIn(now - m.updated)
	}
	if u.Lifetime > 0 {
		u.Busy = busyTime / float64(m.size.Cores) / float64(u.Lifetime)
		u.GPUBusy = f.gpus.fullTimeOf(m) / float64(u.Lifetime)
	}
	if m.ownsMeter() {
		u.Joules = m.meter.joules + l.gpuJoules
	}
	if !f.hasVMs {
		u.Host = int(m.id)
	} else if m.host != nil {
		u.Host = m.host.id
	}
	return u
}

// usageSums adds up the usage of some machines.
type usageSums struct {
	possibleWork      float64 // MI that they could have done in their lifetimes
	taskWork          float64 // MI
	wantedServiceWork float64 // MI
	serviceWork       float64 // MI

	busyShares float64
	existed    int // machines that existed for any time
	refused    int // VMs that got no host
	declined   int // those of them for which some host had room

	joules        float64 // charged to them all
	serviceJoules float64 // charged to the services among them
}

func (s *usageSums) add(m *machine, f *fleet) {
	u := f.usageOf(m)
	s.possibleWork += u.totalMIPS() * u.Lifetime.Seconds()
	s.busyShares += u.Busy
	s.joules += m.energy.joules
	if u.Lifetime > 0 {
		s.existed++
	}
	if m.life.status == refused {
		s.refused++
	}
	if m.life.declined {
		s.declined++
	}
	service := m.life.service
	if service == nil {
		s.taskWork += u.Work
		return
	}
	service.advance()
	s.wantedServiceWork += service.wantedWork * 1e-9
	s.serviceWork += u.Work
	s.serviceJoules += m.energy.joules
}

// report needs the result's End, the MI that VMs have lost by migrating, and the part of that which tasks lost.
func (s *usageSums) report(r *Result, f *fleet, lostToMigration, lostByTasks float64) shareBases {
	r.TaskWork = s.taskWork
	r.VMsRejected = s.refused
	r.VMsDeclined = s.declined

	possibleWork := s.possibleWork
	if f.hosts != nil {
		possibleWork = 0
		for i := range f.hosts {
			possibleWork += f.hosts[i].totalMIPS() * r.End.Seconds()
		}
	}
	if work := s.taskWork + s.serviceWork; work > 0 {
		r.Utilization = work / possibleWork
		r.VMUtilization = s.busyShares / float64(s.existed)
	}
	// A shortfall within the rounding of the sums counts as none.
	if s.wantedServiceWork-s.serviceWork > 1e-9*s.wantedServiceWork {
		r.UnmetDemand = 1 - s.serviceWork/s.wantedServiceWork
	}
	// What a service wanted includes what it lost, but the work of tasks is only what they got.
	demand := s.wantedServiceWork + s.taskWork + lostByTasks
	if lostToMigration > 0 {
		r.Degradation = lostToMigration / demand
	}
	bases := shareBases{possibleWork: possibleWork, wantedServiceWork: s.wantedServiceWork, demand: demand}
	if f.hasVMs {
		bases.vms = float64(s.existed)
	}
	return bases
}
