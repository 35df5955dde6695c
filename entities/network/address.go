package network

import (
	"math"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// An Address holds everything that decides how long a transfer takes between two ports, if the transfer has its path
// to itself. It names a host or a rack only where being on the same host or in the same rack makes a transfer faster.
// Ports that are equally far from all other ports therefore have equal addresses.
type Address struct {
	// These are the lowest bandwidths that data meets on its way out to a port at each distance.
	toSameHost, toSameRack, toOtherRack float64

	// host and rack are set to the constant irrelevant where sharing them makes no transfer faster.
	host, rack int
	latency    engine.Time
}

// irrelevant stands for the host or the rack of an Address that does not name one.
const irrelevant = -1

// infiniteIfZero turns a bandwidth of 0, which means that there is no limit, into a number that can be compared.
func infiniteIfZero(bandwidth float64) float64 {
	if bandwidth == 0 {
		return math.Inf(1)
	}
	return bandwidth
}

// Address gives the address of a port. The port's links must be as fast up as down.
func (t *Tree) Address(p Port) Address {
	hostBandwidth := infiniteIfZero(t.hosts[p.host].up.bandwidth)
	portBandwidth := hostBandwidth
	if p.guest != nil {
		portBandwidth = infiniteIfZero(p.guest.up.bandwidth)
	}
	rackBandwidth := math.Inf(1)
	if t.RackSize > 0 {
		rackBandwidth = min(infiniteIfZero(t.RackBandwidth), infiniteIfZero(t.CoreBandwidth))
	}

	a := Address{
		toSameHost:  portBandwidth,
		toSameRack:  min(portBandwidth, hostBandwidth),
		toOtherRack: min(portBandwidth, hostBandwidth, rackBandwidth),
		host:        irrelevant,
		rack:        irrelevant,
		latency:     t.Latency,
	}
	if a.toOtherRack < a.toSameHost && p.guest != nil {
		a.host = p.host
	}
	if a.toOtherRack < a.toSameRack {
		a.rack = p.host / t.RackSize
	}
	return a
}

// Bandwidth gives the bandwidth of the path to another port. It may be infinite.
func (a *Address) Bandwidth(to *Address) float64 {
	own, other := a.toOtherRack, to.toOtherRack
	if a.Beside(to) {
		own, other = a.toSameHost, to.toSameHost
	} else if a.rack == to.rack && a.rack != irrelevant {
		own, other = a.toSameRack, to.toSameRack
	}
	// This comparison is several times as fast as min, which must allow for NaN.
	if other < own {
		return other
	}
	return own
}

// Transfer gives the time that data takes to reach another port. A size of 0 takes no time, not even the latency.
func (a *Address) Transfer(size workloads.Bytes, to *Address) engine.Time {
	if size == 0 {
		return 0
	}
	return a.latency.Add(engine.Seconds(float64(size) / a.Bandwidth(to)))
}

// Beside reports whether another port is on the same host, and transfers to it are faster for that reason.
func (a *Address) Beside(other *Address) bool { return a.host == other.host && a.host != irrelevant }

// Host gives the number of the port's host, and reports whether transfers within that host are faster.
func (a *Address) Host() (host int, matters bool) { return a.host, a.host != irrelevant }

// Leave gives the least time that data takes to reach any port that is not Beside this port.
func (a *Address) Leave(size workloads.Bytes) engine.Time {
	onAnotherHost := *a
	onAnotherHost.host = irrelevant
	return a.Transfer(size, &onAnotherHost)
}

// MeanTransfer gives the seconds that each byte takes, and the seconds of latency that each transfer takes. Both are
// means over all pairs of different ports.
func MeanTransfer(ports []Address) (perByte, perTransfer float64) {
	if len(ports) < 2 {
		return 0, 0
	}
	kinds, kindOf := Kinds(ports)
	counts := make([]float64, len(kinds))
	for _, kind := range kindOf {
		counts[kind]++
	}
	var totalPerByte float64
	for i := range kinds {
		pairsWithinKind := counts[i] * (counts[i] - 1) / 2
		totalPerByte += pairsWithinKind / kinds[i].Bandwidth(&kinds[i])
		for j := range i {
			totalPerByte += counts[i] * counts[j] / kinds[i].Bandwidth(&kinds[j])
		}
	}
	pairs := float64(len(ports)) * float64(len(ports)-1) / 2
	return totalPerByte / pairs, ports[0].latency.Seconds()
}

// Kinds gives the distinct addresses in the order in which they first occur, and each port's index among them.
func Kinds(ports []Address) (kinds []Address, kindOf []int) {
	indexOf := map[Address]int{}
	// Ports in one place mostly have one address, so the last kind that was found there usually spares the map.
	lastKindAt := make([]int, len(ports))
	kindOf = make([]int, len(ports))
	for port, address := range ports {
		kind := &lastKindAt[(max(address.host, address.rack)-irrelevant)%len(ports)]
		if *kind >= len(kinds) || kinds[*kind] != address {
			var seen bool
			if *kind, seen = indexOf[address]; !seen {
				*kind = len(kinds)
				indexOf[address] = *kind
				kinds = append(kinds, address)
			}
		}
		kindOf[port] = *kind
	}
	return kinds, kindOf
}
