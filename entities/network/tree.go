package network

import (
	"cmp"
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Tree joins hosts through racks and a core. A host, a guest on it and a rack each have a link up and another down;
// the core is one link, which all traffic between racks crosses. Bandwidths are in bytes a second, and 0 is no limit.
type Tree struct {
	RackSize      int // consecutive hosts; with 0, all are in one rack
	RackBandwidth float64
	CoreBandwidth float64
	Latency       engine.Time // of every transfer

	hosts, racks []*duplex
	core         *link
	path         []*link
}

type duplex struct{ up, down link }

func newDuplex(up, down float64) *duplex { return &duplex{link{bandwidth: up}, link{bandwidth: down}} }

// A Port is where transfers begin and end: a host, or a guest on one. The zero value is unusable.
type Port struct {
	host  int
	guest *duplex
}

// AddHost gives the tree its next host.
func (t *Tree) AddHost(up, down float64) Port {
	if t.RackSize > 0 && len(t.hosts)%t.RackSize == 0 {
		t.racks = append(t.racks, newDuplex(t.RackBandwidth, t.RackBandwidth))
	}
	if t.core == nil {
		t.core = &link{bandwidth: t.CoreBandwidth}
	}
	t.hosts = append(t.hosts, newDuplex(up, down))
	return Port{host: len(t.hosts) - 1}
}

// Bandwidths gives those of a port's host.
func (t *Tree) Bandwidths(p Port) (up, down float64) {
	return t.hosts[p.host].up.bandwidth, t.hosts[p.host].down.bandwidth
}

// Guest gives a new port on the same host, behind links of its own.
func (p Port) Guest(bandwidth float64) Port { return Port{p.host, newDuplex(bandwidth, bandwidth)} }

// Send starts a transfer between two different ports, and calls done when the last byte has arrived:
// in the phase of completions, and never before Send returns.
func (t *Tree) Send(n *Network, size workloads.Bytes, from, to Port, done func()) Flow {
	t.path = t.appendPath(t.path[:0], from, to)
	return n.send(size, t.path, t.Latency, done)
}

func (t *Tree) appendPath(path []*link, from, to Port) []*link {
	if from.guest != nil && to.guest != nil {
		path = append(path, &from.guest.up, &to.guest.down)
	}
	if from.host != to.host {
		path = append(path, &t.hosts[from.host].up, &t.hosts[to.host].down)
	}
	if t.RackSize > 0 && from.host/t.RackSize != to.host/t.RackSize {
		path = append(path, &t.racks[from.host/t.RackSize].up, t.core, &t.racks[to.host/t.RackSize].down)
	}
	return slices.DeleteFunc(path, func(l *link) bool { return l.bandwidth == 0 })
}

// An Address is all that decides how long a transfer takes between two ports that have their path to themselves.
// It names a host or a rack only where that matters, so ports that are equally far from all others have equal addresses.
type Address struct {
	inHost, inRack, beyond float64 // the least bandwidth met on the way out to each distance
	host, rack             int
	latency                engine.Time
}

const anywhere = -1

// Address gives that of a port whose links are as fast up as down.
func (t *Tree) Address(p Port) Address {
	limit := func(bandwidth float64) float64 { return cmp.Or(bandwidth, math.Inf(1)) }
	ofHost, ofRack := limit(t.hosts[p.host].up.bandwidth), math.Inf(1)
	a := Address{inHost: ofHost, host: anywhere, rack: anywhere, latency: t.Latency}
	if p.guest != nil {
		a.inHost = limit(p.guest.up.bandwidth)
	}
	if t.RackSize > 0 {
		ofRack = min(limit(t.RackBandwidth), limit(t.CoreBandwidth))
	}
	a.inRack, a.beyond = min(a.inHost, ofHost), min(a.inHost, ofHost, ofRack)
	if a.beyond < a.inHost && p.guest != nil {
		a.host = p.host
	}
	if a.beyond < a.inRack {
		a.rack = p.host / t.RackSize
	}
	return a
}

// Bandwidth is that to another port, and may be infinite.
func (a *Address) Bandwidth(to *Address) float64 {
	own, other := a.beyond, to.beyond
	if a.Beside(to) {
		own, other = a.inHost, to.inHost
	} else if a.rack == to.rack && a.rack != anywhere {
		own, other = a.inRack, to.inRack
	}
	if other < own { // several times as fast as min, which must allow for NaN
		return other
	}
	return own
}

// Transfer is how long data takes to another port. No data takes no time.
func (a *Address) Transfer(size workloads.Bytes, to *Address) engine.Time {
	if size == 0 {
		return 0
	}
	return a.latency.Add(engine.Seconds(float64(size) / a.Bandwidth(to)))
}

// Beside reports whether another port is on the same host, and nearer for that.
func (a *Address) Beside(other *Address) bool { return a.host == other.host && a.host != anywhere }

// Leave is the least time that data takes to any port that is not Beside this one.
func (a *Address) Leave(size workloads.Bytes) engine.Time {
	away := *a
	away.host = anywhere
	return a.Transfer(size, &away)
}

// MeanTransfer gives the seconds of each byte and of each transfer, as means over all pairs of different ports.
func MeanTransfer(ports []Address) (perByte, perTransfer float64) {
	if len(ports) < 2 {
		return 0, 0
	}
	kinds, kindOf := Kinds(ports)
	counts := make([]float64, len(kinds))
	for _, kind := range kindOf {
		counts[kind]++
	}
	for i := range kinds {
		perByte += counts[i] * (counts[i] - 1) / 2 / kinds[i].Bandwidth(&kinds[i])
		for j := range i {
			perByte += counts[i] * counts[j] / kinds[i].Bandwidth(&kinds[j])
		}
	}
	return perByte / (float64(len(ports)) * float64(len(ports)-1) / 2), ports[0].latency.Seconds()
}

// Kinds gives the different addresses in order of first sight, and each port's position among them.
func Kinds(ports []Address) (kinds []Address, kindOf []int) {
	seen := map[Address]int{}
	for _, a := range ports {
		if _, ok := seen[a]; !ok {
			seen[a], kinds = len(kinds), append(kinds, a)
		}
		kindOf = append(kindOf, seen[a])
	}
	return kinds, kindOf
}
