package cluster

import (
	"fmt"
	"math"

	"github.com/virga/virga/workloads"
)

// A Placer picks the host for each VM. Where tasks run directly on hosts, it picks theirs instead,
// whenever the scheduler leaves that choice to View.Place.
type Placer interface {
	// Place returns a host that fits, or false to take none. The request is valid until it returns.
	Place(r *Request) (host int, ok bool)
}

// A Request is a VM or a task in need of a host, with a read-only view of the hosts.
//
// A VM fits a host that has as many cores and as fast, enough free memory, and enough MIPS not yet reserved.
// A task fits one with enough idle cores and free memory.
type Request struct {
	index *fitIndex
	fit   fit
	unit  float64 // of CPU, in the index
}

// Hosts is the number of hosts.
func (r *Request) Hosts() int { return r.index.bins }

// Fits reports whether a host could take the request.
func (r *Request) Fits(host int) bool {
	return host >= 0 && host < r.index.bins && r.index.fits(host, r.fit)
}

// Left gives what a host would have free after taking the request. CPU is MIPS for a VM, and cores for a task.
func (r *Request) Left(host int) (cpu float64, memory workloads.Bytes) {
	free := r.index.free.at(host)
	return float64(free.cpu-r.fit.need.cpu) / r.unit, workloads.Bytes(free.memory - r.fit.need.memory)
}

// FirstFit gives the lowest-numbered host that fits.
func (r *Request) FirstFit() (host int, ok bool) { return r.index.first(0, r.fit) }

// BestFit gives the host that fits with the least CPU left; ties go to the lower number.
func (r *Request) BestFit() (host int, ok bool) { return r.index.firstIn(rising, r.fit) }

// WorstFit gives the host that fits with the most CPU left; ties go to the lower number.
func (r *Request) WorstFit() (host int, ok bool) { return r.index.firstIn(falling, r.fit) }

// A PolicyError reports an illegal answer from a policy.
type PolicyError struct {
	Slot    string // such as "scheduler"
	Problem string
}

func (e *PolicyError) Error() string { return "the " + e.Slot + " policy " + e.Problem }

func (c *Cluster) askPlacer(r *Request) (host int, ok bool) {
	if c.placer == nil {
		return r.FirstFit()
	}
	if host, ok = c.placer.Place(r); ok && !r.Fits(host) {
		c.fail(&PolicyError{"placement", fmt.Sprintf("chose host %d, which does not fit, at %v", host, c.engine.Now())})
		return 0, false
	}
	return host, ok
}

const milli = 1000

// milliMIPS makes reservations whole numbers, so that they add up without drift.
func milliMIPS(mips float64) int64 { return int64(min(math.Floor(mips*milli+1e-6), 1<<61)) }

func (h *Hardware) limits() amount { return amount{int64(h.Cores), milliMIPS(h.MIPS)} }

func (vm *VM) reservation() amount { return amount{milliMIPS(vm.totalMIPS()), int64(vm.Memory)} }

func (h *Host) reservable() amount {
	times := h.Overcommit
	if times == 0 {
		times = 1
	}
	return amount{milliMIPS(h.totalMIPS() * times), int64(h.size().Memory)}
}

func (c *Cluster) addHosts(hosts []Host) {
	for i, h := range hosts {
		c.hosts = append(c.hosts, host{Host: h, id: i, meter: c.newMeter(&h.Hardware), speed: 1, share: 1, tight: h.Overcommit > 1})
		c.hosts[i].sleeper = c.newSleeper(i, h.Sleep, c.hosts[i].meter)
	}
	c.hostRoom = emptyHosts(hosts)
}

func emptyHosts(hosts []Host) *fitIndex {
	return &fitIndex{
		bins:   len(hosts),
		free:   newMaxTree(len(hosts), func(i int) amount { return hosts[i].reservable() }),
		limits: newMaxTree(len(hosts), func(i int) amount { return hosts[i].limits() }),
	}
}

func (c *Cluster) placeVM(m *machine) bool {
	need := m.life.spec.reservation()
	host, ok := c.askPlacer(&Request{c.hostRoom, m.life.spec.fit(), milli})
	if !ok {
		return false
	}
	free := c.hostRoom.free.at(host)
	c.hostRoom.set(host, amount{free.cpu - need.cpu, free.memory - need.memory})
	m.host = &c.hosts[host]
	m.life.sleeper = m.host.sleeper
	m.host.vms = append(m.host.vms, m)
	if c.audit != nil {
		c.audit.reservations(m.host)
	}
	return true
}

func (c *Cluster) unplaceVM(m *machine) {
	need, free := m.life.spec.reservation(), c.hostRoom.free.at(m.host.id)
	c.hostRoom.set(m.host.id, amount{free.cpu + need.cpu, free.memory + need.memory})
	m.host.remove(m)
}
