package cluster

import (
	"errors"
	"math"
	"slices"

	"github.com/virga/virga/engine"
)

// A Lease is a VM for a time. It is a service if it has a utilization, and otherwise takes the scheduler's tasks.
type Lease struct {
	VM
	// Term counts from when the VM first runs. The VM is then released, and so finishes the tasks that it has.
	Term engine.Time
	// Began is called when the term begins, and Ended when the VM's resources are free again.
	Began, Ended func()
}

// CouldHost reports whether some host is large enough for a VM. It needs Config.Leases.
func (c *Cluster) CouldHost(vm VM) bool { return c.placement.couldHost(&vm) }

// HasRoom reports whether some host could take a VM now. It needs Config.Leases.
func (c *Cluster) HasRoom(vm VM) bool { return c.placement.forNewVMs.hasRoom(&c.fleet, &vm, 0) }

// WatchRoom has a function called whenever HasRoom may have become true for some VM. It needs Config.Leases.
func (c *Cluster) WatchRoom(watch func()) { c.leases.watchRoom = watch }

// Vacant is the MIPS and the bytes that the working hosts can still promise. Either may be infinite.
// It needs Config.Leases.
func (c *Cluster) Vacant() (mips, memory float64) {
	for i := range c.fleet.hosts {
		h := &c.fleet.hosts[i]
		if h.down {
			continue
		}
		room := c.placement.forNewVMs.room(i)
		mips += float64(max(0, room.CPU)) / milli
		memory += float64(max(0, room.Memory))
		if h.Admission == ByDemand {
			mips = math.Inf(1)
		}
	}
	return mips, memory
}

// Lease places a VM now, or reports that the placer found no host. It needs Config.Leases.
// The VM may get the number of a leased VM that has ended, so a scheduler can see a number again.
func (c *Cluster) Lease(lease Lease) bool { return c.run.acceptsChange() && c.leases.add(lease, nil) }

// EndLeases says that no more leases will come, so the run ends with the last. An error ends the run at once.
func (c *Cluster) EndLeases(err error) {
	acceptsChange := c.run.acceptsChange()
	if err != nil {
		c.run.fail(err)
	}
	if acceptsChange {
		c.leases.close()
	}
}

// leasing manages the VMs that come and go without limit. Their slots are reused, so memory follows the live VMs.
type leasing struct {
	run          *runControl
	endRule      *endRule
	fleet        *fleet
	provisioner  *provisioner
	scheduling   *scheduling
	dependencies *dependencies
	audit        *audit // nil unless the run is audited

	open      bool // more leases may come
	live      int
	watchRoom func()      // may be nil
	spare     []spareSlot // in order of release
	pastUsage usageSums   // of the VMs whose slots have been reused
	guestNews guestNews
}

type spareSlot struct {
	machine *machine
	freedAt engine.Time // 0 if it never had a host
}

// A leaseState is a lease that has been granted.
type leaseState struct {
	Lease
	leasing *leasing
	machine *machine
	guest   *Guest // nil unless the VM is one
	started bool   // its term has begun
}

// start lets tasks wait for as long as a VM could yet come that holds them, which might be as large as a host.
func (s *leasing) start() {
	for i := range s.fleet.hosts {
		s.fleet.sizes.Add(s.fleet.hosts[i].size())
	}
	s.open = true
	s.guestNews.run = s.run
	s.fleet.awaited.anyMayCome = true
}

func (s *leasing) noteRoom() {
	if s.watchRoom != nil {
		s.watchRoom()
	}
}

// add carries out Cluster.Lease. The guest is nil unless the lease is that of a guest.
func (s *leasing) add(lease Lease, guest *Guest) bool {
	if err := lease.check(); err != nil {
		s.run.fail(err)
		return false
	}
	if lease.Power != nil || lease.Term < 0 {
		s.run.fail(errors.New("a leased VM needs a term of 0 or more, and can have no power curve"))
		return false
	}
	m := s.takeSlot()
	m.life.lease = &leaseState{Lease: lease, leasing: s, machine: m, guest: guest}
	s.provisioner.configure(m, lease.VM)
	if !s.provisioner.launch(m) {
		m.life.status = released
		s.provisioner.withdraw(m)
		m.exec.touch(m)
		s.spare = slices.Insert(s.spare, 0, spareSlot{machine: m})
		return false
	}
	if guest != nil {
		guest.machine = m
	}
	s.live++
	return true
}

// start begins the term.
func (l *leaseState) start() {
	s := l.leasing
	l.started = true
	s.run.engine.At(s.run.now(), engine.Completion, l.Began)
	if end := s.run.now().Add(l.Term); end < engine.Horizon {
		s.endRule.noteProgress(end)
		m := l.machine
		s.run.engine.At(end, engine.Completion, func() { s.provisioner.release(m) })
	}
}

// end frees the slot of a VM that has been retired.
func (l *leaseState) end() {
	s := l.leasing
	s.spare = append(s.spare, spareSlot{machine: l.machine, freedAt: s.run.now()})
	s.live--
	s.endRule.noteProgress(s.run.now())
	l.Ended()
	s.endRule.endIfDone()
}

// isReusable reports whether the scheduler has heard that a slot was freed, and no workflow can still have data there.
func (s *leasing) isReusable(slot spareSlot) bool {
	if s.dependencies.anyOpenSince(slot.freedAt) {
		return false
	}
	return s.scheduling.policy == nil || slot.freedAt < s.run.now()
}

// takeSlot gives a blank machine.
func (s *leasing) takeSlot() *machine {
	if len(s.spare) == 0 || !s.isReusable(s.spare[0]) {
		return s.newSlot()
	}
	m := s.spare[0].machine
	s.spare = s.spare[1:]
	s.pastUsage.add(m, s.fleet)
	if s.audit != nil {
		s.audit.closeAccount(m)
	}
	*m.life = lifecycle{service: m.life.service} // A service keeps its timer for the next service.
	*m = machine{
		exec: m.exec, id: m.id, life: m.life, running: m.running, timer: m.timer, stale: m.stale,
		due: notDue, stretch: 1,
	}
	m.invalidateForecast()
	return m
}

func (s *leasing) newSlot() *machine {
	block := new(machineBlock)
	block.timer = s.run.engine.NewTimer(engine.Completion, block.finish)
	return s.provisioner.register(block, new(lifecycle))
}

// close carries out Cluster.EndLeases.
func (s *leasing) close() {
	if s.open {
		for i := range s.fleet.hosts {
			s.fleet.sizes.Remove(s.fleet.hosts[i].size())
		}
	}
	s.open = false
	s.fleet.awaited.anyMayCome = false
	s.endRule.noteProgress(s.run.now())

	// Tasks that the scheduler holds may have become hopeless. It looks at them again when a machine changes,
	// so there must be some machine.
	if len(s.fleet.machines) == 0 {
		m := s.newSlot()
		m.life.status = released
		m.life.withdrawn = true
		s.fleet.gpus.addMachine(m)
		m.exec.touch(m)
	}
	s.scheduling.noteChanged(0)
	s.scheduling.requestDecision()
	s.endRule.endIfDone()
}
