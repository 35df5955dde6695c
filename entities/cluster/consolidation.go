package cluster

import (
	"math/rand/v2"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Consolidator decides which VMs migrate, and where to.
type Consolidator interface {
	// Period is the time between calls of Consolidate. The first call is at time 0.
	Period() engine.Time
	// Consolidate plans moves, which all start when it returns.
	Consolidate(p *Plan)
}

// A Plan shows the hosts as they will be once the moves under way, and those planned so far, have ended.
// It is valid during one call of Consolidate.
type Plan struct {
	migrator     *migrator
	fleet        *fleet
	hosts        []HostPlan
	demandBefore []float64 // by host, its demand as the call began
	steps        []planStep
	closed       []int // hosts

	// These fields describe the search for a target that is under way.
	vm      *machine
	request Request
	admits  func(host int) bool // by the rules of admission; nil admits any host with room
	wished  func(host int) bool // by Wish.Accept; may be nil

	// Two methods are bound once and kept here, since binding them for each search would allocate.
	boundAccepts    func(host int) bool
	boundAddedWatts func(host int) float64
}

// A planStep is a planned move, with what is needed to undo it.
type planStep struct {
	vm                  *machine
	previousDestination *host
}

// A HostPlan is one host in a Plan.
type HostPlan struct {
	MIPS   float64     // of all its cores, at its highest frequency
	Demand float64     // of its VMs, in MIPS
	VMs    []MachineID // in order of arrival; valid until the next move
	Awake  bool        // it is neither asleep nor down
}

// A VMPlan is one VM in a Plan or a Request.
type VMPlan struct {
	MIPS, Demand float64 // the MIPS of all its cores, and how many of those it wants
	Memory       workloads.Bytes
	GPUs         int  // whole devices of its host
	Movable      bool // it is up, and neither migrating nor released
	Cores        workloads.Cores
}

func startConsolidating(policy Consolidator, g *migrator) {
	hosts := len(g.fleet.hosts)
	p := &Plan{migrator: g, fleet: g.fleet, hosts: make([]HostPlan, hosts), demandBefore: make([]float64, hosts)}
	p.boundAccepts = p.accepts
	p.boundAddedWatts = p.addedWatts
	g.run.every(policy.Period(), "consolidation", engine.Consolidation, func() {
		p.survey()
		g.run.watches.consolidation.Start()
		policy.Consolidate(p)
		g.run.watches.consolidation.Stop()
		p.carryOut()
	})
}

// destination is the host on which a VM will be once its planned or running move has ended.
func (m *machine) destination() *host {
	if to := m.life.target; to != nil {
		return to
	}
	return m.host
}

// survey begins the plan from the state of the hosts.
func (p *Plan) survey() {
	for i := range p.hosts {
		h, plan := &p.fleet.hosts[i], &p.hosts[i]
		*plan = HostPlan{MIPS: h.totalMIPS() * h.speed, VMs: plan.VMs[:0], Awake: !h.down && !h.sleeper.dormant()}
		for _, m := range h.vms {
			if m.life.move == nil {
				plan.VMs = append(plan.VMs, m.id)
			}
		}
		for _, migration := range h.moves {
			if migration.to == h {
				plan.VMs = append(plan.VMs, migration.vm.id)
			}
		}
		p.sumDemand(plan)
		p.demandBefore[i] = plan.Demand
	}
}

func (p *Plan) sumDemand(h *HostPlan) {
	var demand int64
	for _, id := range h.VMs {
		demand += p.fleet.machines[id].life.countedUncapped
	}
	h.Demand = float64(demand) / milli
}

func (p *Plan) carryOut() {
	for _, host := range p.closed {
		p.migrator.placement.forMigrants.setClosed(host, false)
	}
	for _, step := range p.steps {
		if l := step.vm.life; l.target != nil && l.move == nil {
			p.migrator.startMove(step.vm)
		}
	}
	p.steps = p.steps[:0]
	p.closed = p.closed[:0]
}

// Now is the current time.
func (p *Plan) Now() engine.Time { return p.migrator.run.now() }

// Stream gives a random stream of the run's seed, from its start.
func (p *Plan) Stream(name string) *rand.Rand {
	return p.migrator.run.engine.Stream("consolidation/" + name)
}

// Hosts lists the hosts by number. The caller must not change them.
func (p *Plan) Hosts() []HostPlan { return p.hosts }

// VM describes a VM that some host lists.
func (p *Plan) VM(id MachineID) VMPlan { return p.fleet.machines[id].describeVM() }

// Host describes a host more fully than Hosts does. Its Guests and its Demand are those of the plan too.
func (p *Plan) Host(host int) HostState {
	state := p.fleet.stateOf(host)
	state.Guests = len(p.hosts[host].VMs)
	state.Demand = p.hosts[host].Demand
	return state
}

// Price gives the price of a kWh over time, or nil.
func (p *Plan) Price() *workloads.Signal { return p.migrator.placement.view.Price() }

// Carbon gives the grams of CO2 for a kWh over time, or nil.
func (p *Plan) Carbon() *workloads.Signal { return p.migrator.placement.view.Carbon() }

// Close keeps a host from taking VMs for the rest of this call.
// A host that does not exist ends the run with a PolicyError.
func (p *Plan) Close(host int) {
	if host < 0 || host >= len(p.hosts) {
		p.migrator.run.refuse("consolidation", "closed host %d, which does not exist,", host)
		return
	}
	p.migrator.placement.forMigrants.setClosed(host, true)
	p.closed = append(p.closed, host)
}

// A Wish narrows the search for a target.
type Wish struct {
	Placer   Placer              // nil is the cluster's own
	Occupied bool                // only a host that has VMs will do
	Spread   bool                // LeastPower also counts what the moves planned so far add to a host's power
	Accept   func(host int) bool // nil takes any host with room
}

// Target finds another host with room for a VM. A host gets back the room of a departing VM only when that has left.
func (p *Plan) Target(id MachineID, wish Wish) (host int, ok bool) {
	if !p.beginSearch(id, wish) {
		return 0, false
	}
	if wish.Placer == nil {
		return p.request.ask(p.migrator.placement.placer, p.migrator.run)
	}
	// A placer that the consolidator brings is part of it, so its time stays the consolidator's.
	return p.request.askTimed(wish.Placer, p.migrator.run, nil)
}

// Targets lists, in rising order, all the hosts among which Target would choose. It does not use the wish's Placer.
func (p *Plan) Targets(id MachineID, wish Wish) (hosts []int) {
	if !p.beginSearch(id, wish) {
		return nil
	}
	for host := range p.hosts {
		isPassedOver := wish.Occupied && len(p.hosts[host].VMs) == 0 // This test is much cheaper than Fits.
		if !isPassedOver && p.request.Fits(host) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// beginSearch prepares the request for a VM's target. It reports false if there is no such VM, or it cannot move.
func (p *Plan) beginSearch(id MachineID, wish Wish) bool {
	if !p.fleet.has(id) || !p.fleet.machines[id].isMovable() {
		return false
	}
	p.vm = p.fleet.machines[id]
	p.request = p.migrator.request(p.vm)
	p.admits = p.request.accept
	p.wished = wish.Accept
	p.request.accept = p.boundAccepts
	p.request.onlyOccupied = wish.Occupied
	if wish.Spread {
		p.request.surcharge = p.boundAddedWatts
	}
	return true
}

// accepts reports whether a host with room may be the target in the search that is under way.
func (p *Plan) accepts(host int) bool {
	if host == p.vm.destination().id || host == p.vm.host.id {
		return false
	}
	if p.request.onlyOccupied && len(p.hosts[host].VMs) == 0 {
		return false
	}
	return (p.admits == nil || p.admits(host)) && (p.wished == nil || p.wished(host))
}

// addedWatts is what the moves planned so far add to a host's power.
func (p *Plan) addedWatts(host int) float64 {
	h, curve := &p.hosts[host], p.fleet.hosts[host].Power
	if h.Demand > p.demandBefore[host] && curve != nil {
		return curve.At(h.Demand/h.MIPS) - curve.At(p.demandBefore[host]/h.MIPS)
	}
	return 0
}

// Move plans to move a VM to a host with room, instead of any move planned for it before.
// An illegal move ends the run with a PolicyError.
func (p *Plan) Move(id MachineID, host int) {
	g := p.migrator
	if !p.beginSearch(id, Wish{}) || !p.request.Fits(host) {
		const problem = "moved VM %d to host %d, but that is its own, or lacks the room, or the VM cannot move,"
		g.run.refuse("consolidation", problem, id, host)
		return
	}
	p.steps = append(p.steps, planStep{vm: p.vm, previousDestination: p.vm.destination()})
	p.setDestination(p.vm, &p.fleet.hosts[host])
	g.audit.admitted(p.vm, p.vm.life.target, g.placement.forMigrants)
}

// Undo takes back the last so many moves.
func (p *Plan) Undo(moves int) {
	for range min(moves, len(p.steps)) {
		last := p.steps[len(p.steps)-1]
		p.steps = p.steps[:len(p.steps)-1]
		p.setDestination(last.vm, last.previousDestination)
	}
}

func (p *Plan) setDestination(m *machine, to *host) {
	before, after := &p.hosts[m.destination().id], &p.hosts[to.id]
	before.VMs = without(before.VMs, m.id)
	after.VMs = append(after.VMs, m.id)
	p.sumDemand(before)
	p.sumDemand(after)
	p.migrator.placement.setTarget(m, to)
}
