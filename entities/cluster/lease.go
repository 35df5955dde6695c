package cluster

import (
	"cmp"
	"errors"
	"slices"

	"github.com/virga/virga/engine"
)

// A Lease is a VM for a time. It is a service if it has a utilization, and otherwise takes the scheduler's tasks.
type Lease struct {
	VM
	// Term counts from when the VM first runs. It is then released, and so finishes the tasks that it has.
	Term engine.Time
	// Began and Ended are called then, and when its resources are free again.
	Began, Ended func()
}

// leases is the part of a cluster whose VMs come and go without limit. Their slots are reused, so memory follows the live ones.
type leases struct {
	open  bool // more may come
	live  int
	empty *fitIndex  // the hosts with nothing on them
	spare []*machine // in order of release

	past usageSums // of those whose slots have been reused
}

// startLeasing lets tasks wait for as long as a VM could yet come that holds them.
func (c *Cluster) startLeasing() {
	empty := make([]host, len(c.hosts))
	for i := range c.hosts {
		empty[i].Host = c.hosts[i].Host
		c.sizes.add(c.hosts[i].size(), 1)
	}
	c.leases, c.tally.unbounded = &leases{open: true, empty: &newGate(empty, nil, false).fitIndex}, true
}

// CouldHost reports whether some host is large enough for a VM. It needs Config.Leases, as all in this file do.
func (c *Cluster) CouldHost(vm VM) bool {
	_, ok := c.leases.empty.first(0, vm.fit())
	return ok
}

// HasRoom reports whether some host could take a VM now.
func (c *Cluster) HasRoom(vm VM) bool {
	request := c.arrivals.request(c, &vm, 0)
	_, ok := request.FirstFit()
	return ok
}

// Lease places a VM now, or reports that the placer found no host. A scheduler may see the number of one that has ended again.
func (c *Cluster) Lease(lease Lease) bool {
	if err := lease.check(); err != nil || lease.Power != nil || lease.Term < 0 {
		c.Fail(cmp.Or(err, errors.New("a leased VM needs a term of 0 or more, and can have no power curve")))
		return false
	}
	m := c.spareMachine()
	m.life.lease = &lease
	if m.adopt(lease.VM); !m.launch() {
		m.life.status = released
		m.forsake()
		c.index.touch(m)
		c.leases.spare = slices.Insert(c.leases.spare, 0, m)
		return false
	}
	c.leases.live++
	return true
}

func (m *machine) beginLease() {
	e, l := m.cluster.engine, m.life
	l.begun = true
	e.At(e.Now(), engine.Completion, l.lease.Began)
	if end := e.Now().Add(l.lease.Term); end < engine.Horizon {
		e.At(end, engine.Completion, func() { m.cluster.Release(m.id) })
	}
}

func (m *machine) endLease() {
	c := m.cluster
	m.life.from, c.leases.spare, c.leases.live = c.engine.Now(), append(c.leases.spare, m), c.leases.live-1
	c.recovery.last = c.engine.Now()
	m.life.lease.Ended()
	c.checkOver()
}

// forgotten reports whether the scheduler has heard of a lease's end, and no workflow can still have data there.
func (m *machine) forgotten() bool {
	c, ended := m.cluster, m.life.from
	for _, w := range c.workflows.open {
		if w.arrival <= ended {
			return false
		}
	}
	return c.scheduler == nil || ended < c.engine.Now()
}

func (c *Cluster) spareMachine() *machine {
	all := c.leases
	if len(all.spare) == 0 || !all.spare[0].forgotten() {
		h := new(home)
		h.machine = machine{cluster: c, id: MachineID(len(c.machines)), life: new(life), running: h.runs[:0], timer: c.engine.NewTimer(engine.Completion, h.finish)}
		c.machines = append(c.machines, &h.machine)
		return &h.machine
	}
	m := all.spare[0]
	if all.past.add(m); c.audit != nil {
		c.audit.machineAddsUp(m)
		*c.audit.ledger(m) = ledger{}
	}
	all.spare, *m.life = all.spare[1:], life{service: m.life.service}
	*m = machine{cluster: c, id: m.id, life: m.life, running: m.running, timer: m.timer}
	return m
}

// EndLeases says that no more will come, so the run ends with the last. An error ends it at once.
func (c *Cluster) EndLeases(err error) {
	for i := 0; c.leases.open && i < len(c.hosts); i++ {
		c.sizes.add(c.hosts[i].size(), -1)
	}
	if c.leases.open, c.recovery.last = false, c.engine.Now(); err != nil {
		c.Fail(err)
	}
	if len(c.machines) > 0 {
		c.tell(0) // tasks that it holds may have become hopeless
	}
	c.notify()
	c.checkOver()
}
