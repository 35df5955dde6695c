package cluster

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/workloads"
)

// A Network says how the machines are joined.
type Network struct {
	Tree       network.Tree // with no hosts yet
	Contention bool
}

// A fabric is the network of a cluster, with a port for each machine that has been placed.
type fabric struct {
	tree      network.Tree
	flows     *network.Network
	hosts     []network.Port
	ports     []network.Port
	addresses []network.Address
}

func newFabric(e *engine.Engine, config Network, hosts []Host) *fabric {
	f := &fabric{tree: config.Tree, flows: network.New(e, config.Contention)}
	for _, h := range hosts {
		f.hosts = append(f.hosts, f.tree.AddHost(h.Bandwidth, h.Bandwidth))
	}
	return f
}

// connect gives a machine a port where it now is, if tasks may send each other data.
func (m *machine) connect() {
	f := m.cluster.fabric
	if m.cluster.workflows.find == nil {
		return
	}
	var port network.Port
	switch bandwidth := m.life.spec.Bandwidth; {
	case m.host != nil:
		port = f.hosts[m.host.id].Guest(bandwidth)
	case m.cluster.virtual:
		port = f.tree.AddHost(bandwidth, bandwidth)
	default:
		port = f.hosts[m.id]
	}
	missing := len(m.cluster.machines) - len(f.ports)
	f.ports, f.addresses = append(f.ports, make([]network.Port, missing)...), append(f.addresses, make([]network.Address, missing)...)
	f.ports[m.id], f.addresses[m.id] = port, f.tree.Address(port)
}

func (f *fabric) transfer(data workloads.Bytes, from, to MachineID) engine.Time {
	if from == to {
		return 0
	}
	return f.addresses[from].Transfer(data, &f.addresses[to])
}

// A delivery is the way of a task's data to its machine. Each parent's sets out when that parent has completed
// and the machine is known.
type delivery struct {
	machine  MachineID
	inFlight int32
	due      engine.Time // when all that has set out arrives, if nothing hinders it
	flows    []network.Flow
}

const noMachine MachineID = -1

func (d *delivery) cancel() {
	for _, flow := range d.flows {
		flow.Cancel()
	}
	d.flows, d.inFlight, d.due = nil, 0, 0
}

// direct sends a task's data to a machine, and no longer to any other.
func (c *Cluster) direct(n *node, to MachineID) {
	if n.machine == to {
		return
	}
	n.cancel()
	n.machine = to
	for _, d := range n.parents() {
		if n.relative(d.Parent).progress == done {
			c.send(d, n)
		}
	}
}

func (c *Cluster) send(d workloads.Dependency, n *node) {
	f, from := c.fabric, n.relative(d.Parent).machine
	if takes := f.transfer(d.Data, from, n.machine); takes > 0 {
		n.inFlight++
		n.due = max(n.due, c.engine.Now().Add(takes))
		n.flows = append(n.flows, f.tree.Send(f.flows, d.Data, f.ports[from], f.ports[n.machine], func() { c.deliver(n) }))
	}
}

func (c *Cluster) deliver(n *node) {
	if n.inFlight--; n.inFlight > 0 || n.unfinished > 0 {
		return
	}
	m, t := c.machines[n.machine], c.tasks.at(n.id)
	if t.stage == waiting {
		c.view.supplied = append(c.view.supplied, n.id)
		c.notify()
		return
	}
	if t.stage = placed; n.due != c.engine.Now() {
		m.surprise()
	}
	m.resume()
}

// dataDue is when a ready task would have its data on a machine, if nothing hindered it.
func (c *Cluster) dataDue(n *node, on MachineID) engine.Time {
	now := c.engine.Now()
	if n.machine == on {
		return max(now, n.due)
	}
	var takes engine.Time
	for _, d := range n.parents() {
		if parent := n.relative(d.Parent); parent.progress == done {
			takes = max(takes, c.fabric.transfer(d.Data, parent.machine, on))
		}
	}
	return now.Add(takes)
}

// lengthOn is a task's MI on a machine.
func (n *node) lengthOn(t *workloads.Task, m *machine) float64 {
	if seconds := n.runtimes(); seconds != nil {
		return seconds[m.id] * m.mips
	}
	return t.Length
}

// bind settles a task's machine for good.
func (c *Cluster) bind(t *task, m *machine) {
	n := c.node(&t.Task)
	if t.Length = n.lengthOn(&t.Task, m); t.retried && n.runtimes() != nil {
		t.Length *= c.recovery.pasts[t].left
	}
	if c.direct(n, m.id); n.inFlight > 0 {
		t.stage = fetching
	}
}
