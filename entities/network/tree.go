package network

import "github.com/virga/virga/engine"

// A Tree joins hosts through racks and a core. A host and a rack each have a link up and another down;
// the core is one link, which all traffic between racks crosses.
type Tree struct {
	RackSize      int     // consecutive hosts; with 0, all are in one rack
	RackBandwidth float64 // bytes a second; 0 is no limit
	CoreBandwidth float64 // likewise
	Latency       engine.Time

	hosts, racks []*duplex
	core         *Link
}

type duplex struct{ up, down Link }

// AddHost gives the tree its next host, and returns that host's number.
func (t *Tree) AddHost(up, down float64) int {
	if t.RackSize > 0 && len(t.hosts)%t.RackSize == 0 {
		t.racks = append(t.racks, &duplex{Link{Bandwidth: t.RackBandwidth}, Link{Bandwidth: t.RackBandwidth}})
	}
	if t.core == nil {
		t.core = &Link{Bandwidth: t.CoreBandwidth}
	}
	t.hosts = append(t.hosts, &duplex{Link{Bandwidth: up, Latency: t.Latency}, Link{Bandwidth: down}})
	return len(t.hosts) - 1
}

// AppendPath appends the links from one host to another, which are none if they are the same.
func (t *Tree) AppendPath(path []*Link, from, to int) []*Link {
	if from == to {
		return path
	}
	path = append(path, &t.hosts[from].up)
	if t.RackSize > 0 && from/t.RackSize != to/t.RackSize {
		for _, l := range [...]*Link{&t.racks[from/t.RackSize].up, t.core, &t.racks[to/t.RackSize].down} {
			if l.Bandwidth > 0 {
				path = append(path, l)
			}
		}
	}
	return append(path, &t.hosts[to].down)
}
