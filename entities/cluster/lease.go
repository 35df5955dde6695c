package cluster

import (
	"cmp"
	"errors"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// leases are VMs that each run one task, and are then released. Their slots are reused, so memory follows the live ones.
type leases struct {
	open  bool      // more may come
	empty *fitIndex // the hosts with nothing on them
	spare []*machine

	work, busy, count, joules float64 // of those whose slots have been reused
}

func emptyHosts(specs []Host) *fitIndex {
	hosts := make([]host, len(specs))
	for i := range specs {
		hosts[i].Host = specs[i]
	}
	return &newGate(hosts, nil, false).fitIndex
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

// Lease places a VM now, or reports that the placer found no host. The task arrives with it, and starts once it has booted on a
// host that is awake. When that completes the VM is released, and ended is called.
func (c *Cluster) Lease(vm VM, t workloads.Task, ended func()) bool {
	if err := vm.check(); err != nil || vm.Power != nil || !vm.size().Covers(t.Need) {
		c.fail(cmp.Or(err, errors.New("a leased VM must hold its task, and can have no power curve")))
		return false
	}
	m := c.spareMachine()
	m.adopt(vm)
	if m.create(); !m.life.exists() {
		m.life.status, c.leases.spare = released, append(c.leases.spare, m)
		return false
	}
	id, own := c.tasks.add()
	t.Arrival, t.Standing = c.engine.Now(), true
	own.Task, own.stage = t, placed
	c.live++
	c.level.Waiting++
	c.tally.Offered.Add(&t)
	m.enqueue(id, own)
	m.life.draining, m.life.ended = true, ended
	m.refresh()
	return true
}

func (c *Cluster) spareMachine() *machine {
	all := c.leases
	last := len(all.spare) - 1
	if last < 0 {
		h := new(home)
		h.machine = machine{cluster: c, id: MachineID(len(c.machines)), life: new(life), running: h.runs[:0], timer: c.engine.NewTimer(engine.Completion, h.finish)}
		c.machines = append(c.machines, &h.machine)
		return &h.machine
	}
	m := all.spare[last]
	u := c.Usage(m.id)
	if all.work, all.busy, all.joules = all.work+u.Work, all.busy+u.Busy, all.joules+m.energy.joules; u.Lifetime > 0 {
		all.count++
	}
	if c.audit != nil {
		*c.audit.ledger(m) = ledger{}
	}
	all.spare, *m.life = all.spare[:last], life{}
	*m = machine{cluster: c, id: m.id, life: m.life, running: m.running, timer: m.timer}
	return m
}

// EndLeases says that no more will come, so the run ends with the last. An error ends it at once.
func (c *Cluster) EndLeases(err error) {
	if c.leases.open = false; err != nil {
		c.fail(err)
	}
	c.checkOver()
}
