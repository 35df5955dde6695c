package cluster

import "slices"

// A host carries VMs. When they demand more MIPS than it has, each gets the same share of its demand.
type host struct {
	Host
	id      int
	meter   *meter
	sleeper *sleeper
	vms     []*machine
	image   imageState
	speed   float64 // share of the rated
	demand  float64 // MIPS
	share   float64
	tight   bool // its VMs could demand more than it has; until then their demand is not followed
}

func (h *host) capacity() float64 { return h.totalMIPS() * h.speed }

// ask takes a VM's new demand and gives the share of it that is met. If that changes, so does the pace of the others.
func (h *host) ask(m *machine) float64 {
	if !h.tight {
		return 1
	}
	demand := m.demand()
	h.demand += demand - m.life.demand
	m.life.demand = demand
	if h.share == 1 && !h.short() {
		return 1
	}
	h.divide(m)
	return h.share
}

// short allows for the rounding in a sum that should equal the capacity.
func (h *host) short() bool { return h.demand > h.capacity()*(1+1e-12) }

// divide shares the capacity out anew, and sets the pace of every busy VM but the given one.
func (h *host) divide(except *machine) {
	h.demand = 0
	for _, m := range h.vms {
		h.demand += m.life.demand
	}
	share := 1.0
	if h.short() {
		share = h.capacity() / h.demand
	}
	if share == h.share {
		return
	}
	h.share = share
	for _, m := range h.vms {
		if m != except && m.life.demand > 0 {
			m.pace(share)
			m.cluster.index.touch(m)
		}
	}
}

// tighten starts to follow the VMs' demand.
func (h *host) tighten() {
	h.tight = true
	for _, m := range h.vms {
		m.life.demand = m.demand()
	}
	h.divide(nil)
}

func (h *host) remove(m *machine) {
	i := slices.Index(h.vms, m)
	h.vms = slices.Delete(h.vms, i, i+1)
}
