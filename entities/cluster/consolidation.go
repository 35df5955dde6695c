package cluster

import (
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Consolidator decides which VMs migrate, and where to.
type Consolidator interface {
	// Period is the time between calls of Consolidate. The first is at time 0.
	Period() engine.Time
	// Consolidate plans moves, which all start when it returns.
	Consolidate(p *Plan)
}

// A Plan shows the hosts as they will be once the moves under way, and those planned so far, have ended.
// It is valid during one call of Consolidate.
type Plan struct {
	cluster *Cluster
	hosts   []HostPlan
	steps   []planStep
	closed  []int
	before  []float64 // by host, its demand as the call began
	added   func(host int) float64

	request      Request
	rules, wants func(host int) bool
	accepts      func(host int) bool
	vm           *machine
}

type planStep struct {
	vm   *machine
	from *host // where it was bound for before
}

// A HostPlan is one host in a Plan.
type HostPlan struct {
	MIPS   float64     // of all its cores, at its highest frequency
	Demand float64     // of its VMs, in MIPS
	VMs    []MachineID // in order of arrival; valid until the next move
	Awake  bool        // and not down
}

// A VMPlan is one VM in a Plan.
type VMPlan struct {
	MIPS, Demand float64 // of all its cores, and what it wants of that
	Memory       workloads.Bytes
	Movable      bool // it is up, and neither migrating nor released
}

func (c *Cluster) startConsolidating(policy Consolidator) {
	p := &Plan{cluster: c, hosts: make([]HostPlan, len(c.hosts)), before: make([]float64, len(c.hosts))}
	p.added = func(host int) float64 {
		if h, curve := &p.hosts[host], c.hosts[host].Power; h.Demand > p.before[host] && curve != nil {
			return curve.At(h.Demand/h.MIPS) - curve.At(p.before[host]/h.MIPS)
		}
		return 0
	}
	p.accepts = func(host int) bool {
		return host != p.vm.boundFor().id && host != p.vm.host.id && (!p.request.occupied || len(p.hosts[host].VMs) > 0) &&
			(p.rules == nil || p.rules(host)) && (p.wants == nil || p.wants(host))
	}
	c.migrantsGate()
	c.every(policy.Period(), "consolidation", engine.Consolidation, func() {
		p.survey()
		policy.Consolidate(p)
		p.carryOut()
	})
}

func (m *machine) boundFor() *host {
	if to := m.life.target; to != nil {
		return to
	}
	return m.host
}

func (p *Plan) survey() {
	for i := range p.hosts {
		h, plan := &p.cluster.hosts[i], &p.hosts[i]
		*plan = HostPlan{MIPS: h.totalMIPS() * h.speed, VMs: plan.VMs[:0], Awake: !h.down && !h.sleeper.dormant()}
		for _, m := range h.vms {
			if m.life.move == nil {
				plan.VMs = append(plan.VMs, m.id)
			}
		}
		for _, v := range h.moves {
			if v.to == h {
				plan.VMs = append(plan.VMs, v.vm.id)
			}
		}
		p.sum(plan)
		p.before[i] = plan.Demand
	}
}

func (p *Plan) sum(h *HostPlan) {
	var demand int64
	for _, id := range h.VMs {
		demand += p.cluster.machines[id].life.appetite
	}
	h.Demand = float64(demand) / milli
}

func (p *Plan) carryOut() {
	c := p.cluster
	for _, host := range p.closed {
		c.migrants.close(host, false)
	}
	for _, step := range p.steps {
		if l := step.vm.life; l.target != nil && l.move == nil {
			c.startMove(step.vm)
		}
	}
	p.steps, p.closed = p.steps[:0], p.closed[:0]
}

// Now is the current time.
func (p *Plan) Now() engine.Time { return p.cluster.engine.Now() }

// Stream gives a random stream of the run's seed, from its start.
func (p *Plan) Stream(name string) *rand.Rand {
	return p.cluster.engine.Stream("consolidation/" + name)
}

// Hosts lists them by number. The caller must not change them.
func (p *Plan) Hosts() []HostPlan { return p.hosts }

// VM describes one that some host lists.
func (p *Plan) VM(id MachineID) VMPlan {
	m := p.cluster.machines[id]
	return VMPlan{m.life.spec.totalMIPS(), float64(m.life.appetite) / milli, m.life.spec.Memory, m.movable()}
}

// Close keeps a host from taking VMs for the rest of this call.
func (p *Plan) Close(host int) {
	p.cluster.migrants.close(host, true)
	p.closed = append(p.closed, host)
}

// A Wish narrows the search for a target.
type Wish struct {
	Placer   Placer              // nil is the cluster's own
	Occupied bool                // only a host that has VMs
	Spread   bool                // LeastPower also counts what the moves planned so far add to a host's power
	Accept   func(host int) bool // nil takes any with room
}

// Target finds another host with room for a VM. One that a VM is leaving gets its room back only when that has left.
func (p *Plan) Target(id MachineID, wish Wish) (host int, ok bool) {
	c := p.cluster
	if !p.ask(id, wish) {
		return 0, false
	} else if wish.Placer == nil {
		wish.Placer = c.placer
	}
	return c.askPlacer(wish.Placer, &p.request)
}

func (p *Plan) ask(id MachineID, wish Wish) (movable bool) {
	c := p.cluster
	if uint(id) >= uint(len(c.machines)) || !c.machines[id].movable() {
		return false
	}
	p.vm = c.machines[id]
	p.request = c.migrants.request(c, &p.vm.life.spec, p.vm.life.appetite)
	p.rules, p.wants, p.request.accept, p.request.occupied = p.request.accept, wish.Accept, p.accepts, wish.Occupied
	if wish.Spread {
		p.request.surcharge = p.added
	}
	return true
}

// Move plans to move a VM to a host with room, instead of any planned before. An illegal one ends the run with a PolicyError.
func (p *Plan) Move(id MachineID, host int) {
	c := p.cluster
	if !p.ask(id, Wish{}) || !p.request.Fits(host) {
		c.refuse("consolidation", "moved VM %d to host %d, but that is its own, or lacks the room, or the VM cannot move,", id, host)
		return
	}
	p.steps = append(p.steps, planStep{p.vm, p.vm.boundFor()})
	p.shift(p.vm, &c.hosts[host])
	c.audit.admitted(p.vm, p.vm.life.target, c.migrants)
}

// Undo takes back the last so many moves.
func (p *Plan) Undo(moves int) {
	for ; moves > 0 && len(p.steps) > 0; moves-- {
		last := p.steps[len(p.steps)-1]
		p.steps = p.steps[:len(p.steps)-1]
		p.shift(last.vm, last.from)
	}
}

func (p *Plan) shift(m *machine, to *host) {
	before, after := &p.hosts[m.boundFor().id], &p.hosts[to.id]
	i := slices.Index(before.VMs, m.id)
	before.VMs, after.VMs = slices.Delete(before.VMs, i, i+1), append(after.VMs, m.id)
	p.sum(before)
	p.sum(after)
	p.cluster.aim(m, to)
}
