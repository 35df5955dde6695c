package cluster

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/workloads"
)

// A Network says how the machines are joined.
type Network struct {
	Tree       network.Tree // must have no hosts yet
	Contention bool
	// Tolerance is the relative error that Contention may make in sharing a link, to save time. It is 0 by default.
	Tolerance float64
	// SendFilesOnce sends each of a workflow's SharedFiles only once to a machine, however many tasks read it there.
	SendFilesOnce bool
}

// A fabric is the network of a cluster. It is built only once workflows, images or migrations need it.
type fabric struct {
	engine    *engine.Engine
	config    Network
	hostSpecs []Host
	fleet     *fleet
	audit     *audit // nil unless the run is audited

	connectsMachines bool // tasks may send each other data, so each machine needs a port

	tree      network.Tree
	flows     *network.Network // nil until the fabric is built
	hostPorts []network.Port

	// These lists are by machine. A VM that has left its host keeps its last port, from which its data is still sent.
	ports     []network.Port
	addresses []network.Address
}

// build makes the network and the hosts' ports, unless that has been done.
func (f *fabric) build() {
	if f.flows != nil {
		return
	}
	f.tree = f.config.Tree
	if f.config.Contention {
		f.flows = network.NewApproximate(f.engine, f.config.Tolerance)
	} else {
		f.flows = network.New(f.engine, false)
	}
	for i := range f.hostSpecs {
		bandwidth := f.hostSpecs[i].Bandwidth
		f.hostPorts = append(f.hostPorts, f.tree.AddHost(bandwidth, bandwidth))
	}
}

// connect gives a machine a port at the place where it now is, if tasks may send each other data.
func (f *fabric) connect(m *machine) {
	if !f.connectsMachines {
		return
	}
	var port network.Port
	switch bandwidth := m.life.spec.Bandwidth; {
	case m.host != nil:
		port = f.hostPorts[m.host.id].Guest(bandwidth)
	case f.fleet.hasVMs:
		port = f.tree.AddHost(bandwidth, bandwidth)
	default:
		port = f.hostPorts[m.id]
	}
	f.ports = extendTo(f.ports, len(f.fleet.machines))
	f.addresses = extendTo(f.addresses, len(f.fleet.machines))
	f.ports[m.id] = port
	f.addresses[m.id] = f.tree.Address(port)
	if f.audit != nil {
		f.audit.noteLocation(m, f.addresses[m.id])
	}
}

// transferTime is how long data would take from one machine to another, if nothing hindered it.
func (f *fabric) transferTime(data workloads.Bytes, from, to MachineID) engine.Time {
	if from == to {
		return 0
	}
	return f.addresses[from].Transfer(data, &f.addresses[to])
}

// send starts to move data from one machine to another.
func (f *fabric) send(data workloads.Bytes, from, to MachineID, arrived func()) network.Flow {
	return f.tree.Send(f.flows, data, f.ports[from], f.ports[to], arrived)
}
