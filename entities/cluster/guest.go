package cluster

import (
	"github.com/virga/virga/engine"
)

// A Guest is a VM that runs no tasks. Its owner says when it is busy, and keeps it for as long as it likes.
// It is placed, metered and moved like any other VM, but it is lost for good when its host fails.
type Guest struct {
	leasing *leasing
	machine *machine // nil once the guest has left
	owner   GuestOwner
	load    float64
	// toldPace is the pace that the owner knows of.
	toldPace float64
	isLost   bool
	hasNews  bool
}

// A GuestOwner hears what happens to a guest. It is called in the same instant, from an event of its own.
type GuestOwner interface {
	// PaceChanged says that Pace has changed while the guest was busy.
	PaceChanged()
	// Lost says that the guest has gone with its host.
	Lost()
}

// AddGuest places a guest, which is busy at first. It gives nil if the placer found no host.
// It needs Config.Leases, as the other methods about guests do.
func (c *Cluster) AddGuest(hardware Hardware, owner GuestOwner) *Guest {
	if !c.run.acceptsChange() {
		return nil
	}
	g := &Guest{leasing: &c.leases, owner: owner, load: 1}
	vm := VM{Hardware: hardware}
	vm.Utilization = func() (float64, engine.Time, bool) { return g.load, engine.Horizon, true }
	if !c.leases.add(Lease{VM: vm, Term: engine.Horizon, Began: func() {}, Ended: func() {}}, g) {
		return nil
	}
	g.toldPace = g.Pace()
	return g
}

// HasRoomForGuest reports whether some host could take a guest now, if the given guests were to leave.
func (c *Cluster) HasRoomForGuest(hardware Hardware, leaving ...*Guest) bool {
	for _, g := range leaving {
		c.placement.unreserve(g.machine.host, g.machine)
	}
	hasRoom := c.placement.forNewVMs.hasRoom(&c.fleet, &VM{Hardware: hardware}, milliMIPS(hardware.totalMIPS()))
	for _, g := range leaving {
		c.placement.reserve(g.machine.host, g.machine)
	}
	return hasRoom
}

// Hosts yields the hardware of each host that can carry VMs, for use with range.
func (c *Cluster) Hosts(yield func(Hardware) bool) {
	for i := range c.fleet.hosts {
		if !yield(c.fleet.hosts[i].Hardware) {
			return
		}
	}
}

// Host is the number of the guest's host. The guest must not have left.
func (g *Guest) Host() int { return g.machine.host.id }

// Pace is the share of its rated speed at which a busy guest runs. It is below 1 on a host that is overloaded or
// slowed, and 0 while the host wakes up.
func (g *Guest) Pace() float64 {
	m := g.machine
	if m == nil || g.load == 0 {
		return 0
	}
	return m.used / m.uncappedMIPS()
}

// SetBusy makes the guest use all of its cores, or none. The owner then reads the new Pace itself.
func (g *Guest) SetBusy(isBusy bool) {
	m := g.machine
	if m == nil || !g.leasing.run.acceptsChange() {
		return
	}
	g.load = 0
	if isBusy {
		g.load = 1
	}
	m.life.service.nextPiece()
	g.toldPace = g.Pace()
}

// Remove gives the guest's resources back to its host at once.
func (g *Guest) Remove() {
	g.isLost = false // The owner has no more interest in it.
	if g.machine != nil && g.leasing.run.acceptsChange() {
		g.leave()
	}
}

func (g *Guest) leave() {
	m := g.machine
	g.machine = nil
	g.leasing.provisioner.release(m)
}

// lose removes a guest whose host has failed.
func (g *Guest) lose() {
	g.isLost = true
	g.leave()
	g.leasing.guestNews.add(g)
}

// followPace is called after each change to the guest's machine. It does nothing on a nil guest.
func (g *Guest) followPace() {
	if g != nil && g.machine != nil && g.Pace() != g.toldPace {
		g.leasing.guestNews.add(g)
	}
}

// guestNews tells the owners of guests what has happened, once the cluster is in a state that they may change.
type guestNews struct {
	run    *runControl
	timer  *engine.Timer // nil until there is news
	guests []*Guest
}

func (n *guestNews) add(g *Guest) {
	if g.hasNews {
		return
	}
	if n.timer == nil {
		n.timer = new(n.run.engine.NewTimer(engine.Completion, n.tell))
	}
	g.hasNews = true
	n.guests = append(n.guests, g)
	n.timer.Set(n.run.now())
}

func (n *guestNews) tell() {
	// An owner's answer may add to the list.
	for i := 0; i < len(n.guests); i++ {
		g := n.guests[i]
		g.hasNews = false
		if g.isLost {
			g.owner.Lost()
		} else if g.machine != nil && g.Pace() != g.toldPace {
			g.toldPace = g.Pace()
			g.owner.PaceChanged()
		}
	}
	n.guests = n.guests[:0]
}

// guest gives the guest that a machine is, or nil.
func (m *machine) guest() *Guest {
	if m.life.lease == nil {
		return nil
	}
	return m.life.lease.guest
}
