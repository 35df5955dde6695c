package cluster

import "fmt"

// vmPlacement puts VMs on hosts, and keeps count of the room that the hosts have left.
type vmPlacement struct {
	run    *runControl
	fleet  *fleet
	fabric *fabric
	view   *View  // for what a Request shows beside the hosts
	audit  *audit // nil unless the run is audited
	placer Placer // nil takes the first host that fits
	onRoom func() // tells all that waits for a host that room may have appeared

	forNewVMs   *admissionIndex // nil unless hosts carry VMs
	forMigrants *admissionIndex // nil until a VM may move
	ifEmpty     *admissionIndex // of the hosts with nothing on them; nil until it is needed
}

// couldHost reports whether some host would take a VM if it had no other.
func (p *vmPlacement) couldHost(vm *VM) bool {
	if p.ifEmpty == nil {
		emptyHosts := make([]host, len(p.fleet.hosts))
		for i := range emptyHosts {
			emptyHosts[i].Host = p.fleet.hosts[i].Host
		}
		p.ifEmpty = newAdmissionIndex(emptyHosts, nil, false)
	}
	return p.ifEmpty.hasRoom(p.fleet, vm, 0)
}

// touch notes that a host's room may have changed.
func (p *vmPlacement) touch(h *host) {
	p.forNewVMs.touch(h.id)
	p.forMigrants.touch(h.id)
}

// reserve has a host count a VM against its room.
func (p *vmPlacement) reserve(h *host, m *machine) {
	h.reserved = h.reserved.Plus(m.life.spec.reservation())
	h.reservedGPUs += m.life.spec.GPUs.count()
	h.uncapped += m.life.countedUncapped
	p.touch(h)
}

// unreserve undoes reserve.
func (p *vmPlacement) unreserve(h *host, m *machine) {
	h.reserved = h.reserved.Minus(m.life.spec.reservation())
	h.reservedGPUs -= m.life.spec.GPUs.count()
	h.uncapped -= m.life.countedUncapped
	p.touch(h)
}

// followUncapped updates what a placed VM's host, and any target of its migration, count for its present load.
func (p *vmPlacement) followUncapped(m *machine) {
	l := m.life
	change := milliMIPS(m.uncappedMIPS()) - l.countedUncapped
	if change == 0 {
		return
	}
	l.countedUncapped += change
	m.host.uncapped += change
	p.touch(m.host)
	if l.target != nil {
		l.target.uncapped += change
		p.touch(l.target)
	}
	if change < 0 && m.host.Admission == ByDemand {
		p.onRoom()
	}
}

// request asks for a host for a VM, among the hosts that an index would admit it to.
func (p *vmPlacement) request(index *admissionIndex, m *machine) Request {
	r := index.request(p.fleet, &m.life.spec, m.life.countedUncapped)
	r.vm = m
	r.view = p.view
	return r
}

// place asks the placer for a host for a VM, and puts the VM there. It reports false if there is none.
func (p *vmPlacement) place(m *machine) bool {
	m.life.countedUncapped = milliMIPS(m.uncappedMIPS())
	request := p.request(p.forNewVMs, m)
	number, ok := request.ask(p.placer, p.run)
	if !ok {
		return false
	}
	h := &p.fleet.hosts[number]
	p.reserve(h, m)
	p.attach(m, h)
	p.audit.admitted(m, h, p.forNewVMs)
	return true
}

// hasRoomFor reports whether some host could take a VM that place has just failed to place.
func (p *vmPlacement) hasRoomFor(m *machine) bool {
	return p.forNewVMs.hasRoom(p.fleet, &m.life.spec, m.life.countedUncapped)
}

// attach puts a VM that is standing still on a host, which has already reserved room for it.
func (p *vmPlacement) attach(m *machine, h *host) {
	m.host = h
	m.life.sleeper = h.sleeper
	m.life.placed = true
	h.vms = append(h.vms, m)
	p.touch(h) // A placer's scores may depend on which VMs the host has.
	switch {
	case m.life.spec.Power == nil:
		m.meter = h.meter
	case h.sleeper != nil:
		p.run.fail(fmt.Errorf("VM %d has a power curve, and its host sleeps; move the curve to the host", m.id))
	case h.meter != nil:
		p.run.fail(fmt.Errorf("VM %d and its host both have a power curve; keep one", m.id))
	}
	p.fabric.connect(m)
}

// remove takes a VM that is standing still off its host.
func (p *vmPlacement) remove(m *machine) {
	l := m.life
	if l.keepsHostAwake {
		l.sleeper.removeUser()
	}
	p.unreserve(m.host, m)
	m.host.vms = without(m.host.vms, m)
	l.placed = false
	l.keepsHostAwake = false
	l.sleeper = nil
	p.onRoom()
}

// setTarget has a host keep room for a VM that is to move, in place of any other host.
// With nil, or with the VM's own host, no host keeps room.
func (p *vmPlacement) setTarget(m *machine, to *host) {
	l := m.life
	if l.target != nil {
		p.unreserve(l.target, m)
		l.target = nil
	}
	if to != nil && to != m.host {
		l.target = to
		p.reserve(to, m)
	}
}
