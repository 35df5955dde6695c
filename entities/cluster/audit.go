package cluster

import (
	"fmt"
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster/internal/fit"
	"github.com/virga/virga/workloads"
)

// An audit keeps its own accounts, from the tasks' side, and compares them with those of the machines and meters.
// It reads every component of the cluster, and changes none. A mismatch fails the run.
type audit struct {
	cluster    *Cluster
	hosts      []Host
	accounts   []machineAccount // by machine
	locations  [][]location     // by machine, from the earliest that still matters to the present one
	endedTasks int
	taskJoules float64
}

// A machineAccount is the audit's own record of a machine.
type machineAccount struct {
	held      workloads.Resources
	work      float64 // MI of the runs that have ended
	tolerance float64 // the most MI that the rounding of those runs to nanoseconds can explain

	// mayOverload says that the next task to begin is exempt from the machine's capacity.
	mayOverload bool
	// coresBeyond is by how much the running tasks have exceeded the cores since the progress clock read loadNotedAt.
	coresBeyond     workloads.Cores
	loadNotedAt     engine.Time
	workBeyondCores float64 // MI
}

func (a *audit) fail(format string, args ...any) {
	run := &a.cluster.run
	problem := fmt.Sprintf(format, args...)
	run.fail(fmt.Errorf("audit failed at %v: %s; this is a fault in Virga, please report it", run.now(), problem))
}

// nearlyEqual allows for an absolute tolerance, and for the relative error of a long sum.
func nearlyEqual(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance+1e-7*max(a, b) }

func (a *audit) accountOf(m *machine) *machineAccount {
	a.accounts = extendTo(a.accounts, len(a.cluster.fleet.machines))
	return &a.accounts[m.id]
}

// takes checks that a machine is up and has the resources that a task takes.
func (a *audit) takes(m *machine, need workloads.Resources) {
	account := a.accountOf(m)
	account.held = account.held.Plus(need)
	cores := account.held.Cores
	if m.sharing == TimeShared {
		cores = need.Cores
	}
	overloads := cores > m.size.Cores || account.held.Memory > m.size.Memory
	if overloads && !account.mayOverload || m.life.status != up || m.life.paused {
		a.fail("capacity: machine %d is not up, or its tasks hold %v of its %v", m.id, account.held, m.size)
	}
}

// givesBack checks that a machine's held and free resources add up to its size.
func (a *audit) givesBack(m *machine, need workloads.Resources) {
	account := a.accountOf(m)
	account.held = account.held.Minus(need)
	if account.held.Plus(m.free) != m.size {
		a.fail("capacity: machine %d has %v held and %v free, but %v in all", m.id, account.held, m.free, m.size)
	}
}

// begins checks that a task's host is awake, that the task keeps to its rules, and that it can have its input data.
func (a *audit) begins(m *machine, id TaskID, t *task) {
	a.accountOf(m).mayOverload = a.cluster.scheduling.replays
	a.noteLoad(m)
	a.checkRules(m, id, t)
	if m.life.sleeper.dormant() {
		a.fail("capacity: a task began on machine %d, whose host is not awake", m.id)
	}
	if t.Linked {
		a.checkInputs(m, t)
	}
}

// vmsWithIncoming lists the VMs that a host has, and those that are migrating to it.
func (h *host) vmsWithIncoming() []*machine {
	vms := slices.Clone(h.vms)
	for _, migration := range h.moves {
		if migration.to == h {
			vms = append(vms, migration.vm)
		}
	}
	return vms
}

// admitted checks that a host had room for a VM by the given rules. It may be called on nil.
func (a *audit) admitted(m *machine, h *host, rules *admissionIndex) {
	if a == nil {
		return
	}
	byDemand := rules.byDemand(h.id)
	coresAreFastEnough := byDemand || m.mips <= h.MIPS+1.0/milli
	if m.size.Cores > h.Cores || !coresAreFastEnough {
		a.fail("capacity: VM %d has more or faster cores than host %d", m.id, h.id)
	}
	var total fit.Amount
	vms := append(without(h.vmsWithIncoming(), m), m)
	a.checkHostGPUs(h, vms)
	for _, vm := range vms {
		need := vm.life.spec.reservation()
		if byDemand {
			need.CPU = milliMIPS(vm.uncappedMIPS())
		}
		if rules.ignoresMemory {
			need.Memory = 0
		}
		total = total.Plus(need)
	}
	if h.down || !h.reservable().Covers(total) {
		a.fail("capacity: host %d is down, or its VMs reserve more than it allows", h.id)
	}
}

// recountReservations checks what hosts have counted for their VMs. It may be called on nil.
func (a *audit) recountReservations(hosts ...*host) {
	if a == nil {
		return
	}
	for _, h := range hosts {
		var reserved fit.Amount
		var uncapped int64
		for _, m := range h.vmsWithIncoming() {
			reserved = reserved.Plus(m.life.spec.reservation())
			uncapped += m.life.countedUncapped
		}
		if reserved != h.reserved || uncapped != h.uncapped {
			a.fail("capacity: host %d has lost count of its VMs", h.id)
		}
		a.checkHostLoad(h)
	}
}

func (a *audit) checkHostLoad(h *host) {
	var used float64
	for _, vm := range h.vms {
		used += vm.used
	}
	if h.copyLoad != nil {
		used += h.copyLoad.used
	}
	if withinCapacity := used <= h.capacity()*(1+1e-9); !withinCapacity {
		a.fail("capacity: the VMs on host %d use %v of its %v MIPS", h.id, used, h.capacity())
	}
}

// workPerNanosecond bounds the MI by which rounding one of a task's times can put a machine's account out.
func workPerNanosecond(m *machine, t *task) float64 {
	return 1e-9 * m.mips * (m.size.Cores + t.Need.Cores).Float()
}

// runStops records the work of a run that has been cut short.
func (a *audit) runStops(m *machine, t *task, done engine.Time) {
	a.noteLoad(m)
	account := a.accountOf(m)
	account.work += t.Need.Cores.Float() * done.Seconds() * m.mips
	account.tolerance += 2 * workPerNanosecond(m, t)
}

// runEnds records the work of a run that is done, and checks that it did not take too little time.
func (a *audit) runEnds(m *machine, t *task, r runningTask) {
	a.noteLoad(m)
	account := a.accountOf(m)
	account.work += t.Work()
	account.tolerance += workPerNanosecond(m, t)
	if took := m.updated - r.start; took < m.alone(t.Length)-engine.Nanosecond {
		a.fail("work: a task of %v MI took only %v on machine %d", t.Length, took, m.id)
	}
	if len(m.running) == 0 {
		a.checkTaskWork(m)
	}
	if m.host != nil {
		a.checkHostLoad(m.host)
	}
}

// checkTaskWork compares the integral of the MIPS that a machine delivered with the work that its tasks have had.
func (a *audit) checkTaskWork(m *machine) {
	a.noteLoad(m)
	account := a.accountOf(m)
	received, tolerance := account.work, account.tolerance
	for _, r := range m.running {
		t := a.cluster.tasks.at(r.task)
		done := m.alone(t.Length) - (r.mark - m.progress)
		received += t.Need.Cores.Float() * done.Seconds() * m.mips
		tolerance += 2e-9 * m.mips * t.Need.Cores.Float()
	}
	if delivered := m.work*1e-9 + account.workBeyondCores; !nearlyEqual(delivered, received, tolerance) {
		a.fail("work: machine %d delivered %v MI, but its tasks had %v", m.id, delivered, received)
	}
}

// checkWork is checkTaskWork for any machine, including a service.
func (a *audit) checkWork(m *machine) {
	s := m.life.service
	if s == nil {
		a.checkTaskWork(m)
		return
	}
	if withinDemand := m.work <= s.wantedWork*(1+1e-7); !withinDemand {
		a.fail("work: VM %d got more than it wanted", m.id)
	}
}

// closeAccount closes the account of a leased VM whose number is about to go to another.
func (a *audit) closeAccount(m *machine) {
	a.checkWork(m)
	*a.accountOf(m) = machineAccount{}
}

// taskEnds counts a task, and checks the order of its times.
func (a *audit) taskEnds(t *task, o *Outcome) {
	a.endedTasks++
	a.taskJoules += o.Joules
	timesAreInOrder := t.Arrival <= o.Ready && o.Ready <= o.Start && o.Start <= o.Finish
	if t.stage == ended || o.State == Completed && !timesAreInOrder {
		a.fail("tasks: task %d ended twice, or its times are out of order", t.ID)
	}
}

// checkTotals checks the totals of the run.
func (a *audit) checkTotals(r *Result, usage *usageSums) {
	c := a.cluster
	neverArrived := r.Reasons[reasonKey(Unfinished, arrivesTooLate)]
	if c.tasks.live != 0 || a.endedTasks != r.Offered.Tasks+neverArrived {
		a.fail("tasks: %d arrived, but %d ended", r.Offered.Tasks, a.endedTasks-neverArrived)
	}
	for _, m := range c.fleet.machines {
		a.checkWork(m)
	}
	for i := range c.fleet.hosts {
		a.recountReservations(&c.fleet.hosts[i])
	}
	a.checkGPUsAtEnd()
	a.checkEnergy(r, usage)
	roundingSeconds := 1e-9 * float64(a.endedTasks)
	if r.MakespanBound.Seconds() > r.Makespan.Seconds()*(1+1e-7)+roundingSeconds {
		a.fail("work: the makespan %v is below its bound %v", r.Makespan, r.MakespanBound)
	}
}

func (a *audit) checkEnergy(r *Result, usage *usageSums) {
	g := &a.cluster.metering
	isPriced := g.price != nil || g.carbon != nil
	if isPriced && !nearlyEqual(g.integral.Watts, r.Joules, 1e-3) {
		a.fail("energy: %v J were drawn, but %v J were priced", r.Joules, g.integral.Watts)
	}
	for e := range a.cluster.fleet.meters {
		if isPossible := e.joules >= 0 && e.joules <= e.peakWatts*r.End.Seconds()*(1+1e-9); !isPossible {
			a.fail("energy: %v J is beyond its power curve", e.joules)
		}
	}
	byMachines := usage.joules + r.MigrationJoules
	byTasks := a.taskJoules + usage.serviceJoules + r.MigrationJoules
	if !nearlyEqual(byMachines+r.IdleJoules, r.Joules, 0) || !nearlyEqual(byTasks+r.IdleJoules, r.Joules, 0) {
		a.fail("energy: %v J were drawn, %v J of them idle, but machines got %v J and tasks %v J",
			r.Joules, r.IdleJoules, byMachines, byTasks)
	}
}
