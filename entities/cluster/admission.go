package cluster

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Admission says what a host counts against its MIPS when it is asked to take a VM.
type Admission uint8

const (
	// ByRating counts all that each VM could use.
	ByRating Admission = iota
	// ByDemand counts what each wants now. A core that later proves too slow caps the VM.
	ByDemand
)

const milli = 1000

// milliMIPS makes reservations whole numbers, so that they add up without drift.
func milliMIPS(mips float64) int64 { return int64(min(math.Floor(mips*milli+1e-6), 1<<61)) }

func (h *Hardware) limits() amount { return amount{int64(h.Cores), milliMIPS(h.MIPS)} }

func (vm *VM) reservation() amount { return amount{milliMIPS(vm.totalMIPS()), int64(vm.Memory)} }

func (vm *VM) fit() fit { return fit{vm.reservation(), vm.limits()} }

func (h *Host) reservable() amount {
	return amount{milliMIPS(h.totalMIPS() * cmp.Or(h.Overcommit, 1)), int64(h.size().Memory)}
}

// A gate is an index of the hosts' room under one set of rules: that for new VMs, or that for VMs which migrate.
type gate struct {
	fitIndex
	hosts         []host
	admission     *Admission // nil leaves it to each host
	ignoresMemory bool
	some, all     bool // of the hosts go by demand

	stale   []int
	isStale []bool
	closed  []bool // by a consolidator, for one round
}

func newGate(hosts []host, admission *Admission, ignoresMemory bool) *gate {
	g := &gate{hosts: hosts, admission: admission, ignoresMemory: ignoresMemory, all: true, isStale: make([]bool, len(hosts)), closed: make([]bool, len(hosts))}
	for i := range hosts {
		g.some, g.all = g.some || g.byDemand(i), g.all && g.byDemand(i)
	}
	g.fitIndex = fitIndex{bins: len(hosts), free: newMaxTree(len(hosts), g.room), limits: newMaxTree(len(hosts), func(i int) amount { return hosts[i].limits() })}
	return g
}

func (g *gate) byDemand(host int) bool {
	return *cmp.Or(g.admission, &g.hosts[host].Admission) == ByDemand
}

func (g *gate) room(host int) amount {
	h := &g.hosts[host]
	if h.down || g.closed[host] {
		return nothing()
	}
	room, taken := h.reservable(), h.reserved
	if g.byDemand(host) {
		taken.cpu = max(h.appetite, min(taken.cpu, 1)) // so that a host with idle VMs does not look empty
	}
	if g.ignoresMemory {
		return amount{room.cpu - taken.cpu, int64(unlimited)}
	}
	return amount{room.cpu - taken.cpu, room.memory - taken.memory}
}

func (g *gate) touch(host int) {
	if g != nil && !g.isStale[host] {
		g.isStale[host], g.stale = true, append(g.stale, host)
	}
}

func (g *gate) close(host int, closed bool) {
	g.closed[host] = closed
	g.touch(host)
}

// request asks for a host for a VM that wants so many thousandths of a MIPS now.
func (g *gate) request(c *Cluster, vm *VM, appetite int64) Request {
	for _, host := range g.stale {
		g.isStale[host] = false
		g.set(host, g.room(host))
	}
	g.stale = g.stale[:0]
	r := Request{cluster: c, index: &g.fitIndex, fit: vm.fit(), unit: milli}
	if rated := r.fit; g.some {
		r.fit.need.cpu, r.fit.limit.memory = appetite, int64(float64(appetite)/vm.Cores.Float())
		if !g.all {
			r.accept = func(host int) bool { return g.byDemand(host) || g.fits(host, rated) }
		}
	}
	return r
}

// hasRoom asks for a VM that wants nothing yet.
func (g *gate) hasRoom(c *Cluster, vm *VM) bool {
	request := g.request(c, vm, 0)
	_, ok := request.FirstFit()
	return ok
}

// couldHost reports whether some host would take a VM if it had no other.
func (c *Cluster) couldHost(vm *VM) bool {
	if c.empty == nil {
		hosts := make([]host, len(c.hosts))
		for i := range hosts {
			hosts[i].Host = c.hosts[i].Host
		}
		c.empty = newGate(hosts, nil, false)
	}
	return c.empty.hasRoom(c, vm)
}

// roomAppears tells all that waits for a host.
func (c *Cluster) roomAppears() {
	if o := c.outages; o != nil && len(o.homeless) > 0 && !o.rehouse.IsSet() {
		o.rehouse.Set(c.engine.Now())
	}
	if l := c.leases; l != nil && l.watch != nil {
		l.watch()
	}
}

func (c *Cluster) addHosts(hosts []Host) {
	c.hosts = make([]host, len(hosts))
	for i, h := range hosts {
		c.hosts[i] = host{Host: h, id: i, meter: c.newMeter(&h.Hardware), speed: 1, frequency: 1, share: 1, tight: h.Overcommit > 1 || h.Admission == ByDemand}
		c.hosts[i].sleeper = c.newSleeper(i, h.Sleep, c.hosts[i].meter)
	}
	if len(hosts) == 0 {
		c.hosts = nil
	} else if c.arrivals = newGate(c.hosts, nil, false); slices.ContainsFunc(c.hosts, func(h host) bool { return h.tight }) {
		c.attentive, c.tight = true, true
		c.startGauges()
	}
}

func (c *Cluster) touchHost(h *host) {
	c.arrivals.touch(h.id)
	c.migrants.touch(h.id)
}

// count adds a VM to what a host has promised or, with -1, takes it off.
func (c *Cluster) count(h *host, m *machine, sign int64) {
	need := m.life.spec.reservation()
	h.reserved = amount{h.reserved.cpu + sign*need.cpu, h.reserved.memory + sign*need.memory}
	h.appetite += sign * m.life.appetite
	c.touchHost(h)
}

func (c *Cluster) placeVM(m *machine) bool {
	m.life.appetite = milliMIPS(m.appetite())
	request := c.arrivals.request(c, &m.life.spec, m.life.appetite)
	host, ok := c.askPlacer(c.placer, &request)
	if ok {
		c.count(&c.hosts[host], m, 1)
		m.settleOn(&c.hosts[host])
		c.audit.admitted(m, m.host, c.arrivals)
	}
	return ok
}

// settleOn makes a host, which already counts the VM, its own. The VM must be standing still.
func (m *machine) settleOn(h *host) {
	l := m.life
	m.host, l.sleeper, l.placed, h.vms = h, h.sleeper, true, append(h.vms, m)
	switch {
	case l.spec.Power == nil:
		m.meter = h.meter
	case h.sleeper != nil:
		m.cluster.Fail(fmt.Errorf("VM %d has a power curve, and its host sleeps; move the curve to the host", m.id))
	case h.meter != nil:
		m.cluster.Fail(fmt.Errorf("VM %d and its host both have a power curve; keep one", m.id))
	}
	m.connect()
}

// unplaceVM takes a VM that is standing still off its host.
func (c *Cluster) unplaceVM(m *machine) {
	h, l := m.host, m.life
	if l.used {
		l.sleeper.letGo()
	}
	c.count(h, m, -1)
	i := slices.Index(h.vms, m)
	h.vms, l.placed, l.used, l.sleeper = slices.Delete(h.vms, i, i+1), false, false, nil
	c.roomAppears()
}
