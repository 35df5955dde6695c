package cluster

import (
	"fmt"
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// An audit keeps books of its own, from the tasks' side, and compares them with those of the machines and meters.
type audit struct {
	cluster *Cluster
	books   []ledger // by machine
	ended   int
	joules  float64 // attributed to tasks
}

type ledger struct {
	held  workloads.Resources
	work  float64 // MI of the runs that have ended
	slack float64 // the most that rounding those runs to nanoseconds can explain
}

func (a *audit) require(holds bool, format string, args ...any) {
	if !holds {
		a.cluster.Fail(fmt.Errorf("audit failed at %v: %s; this is a fault in Virga, please report it", a.cluster.engine.Now(), fmt.Sprintf(format, args...)))
	}
}

func near(a, b, slack float64) bool { return math.Abs(a-b) <= slack+1e-7*max(a, b) }

func (a *audit) ledger(m *machine) *ledger {
	a.books = append(a.books, make([]ledger, len(a.cluster.machines)-len(a.books))...)
	return &a.books[m.id]
}

func (a *audit) takes(m *machine, need workloads.Resources) {
	l := a.ledger(m)
	l.held = l.held.Plus(need)
	cores := l.held.Cores
	if m.sharing == TimeShared {
		cores = need.Cores
	}
	if cores > m.size.Cores || l.held.Memory > m.size.Memory || m.life.status != up || m.life.paused {
		a.require(false, "capacity: machine %d is not up, or its tasks hold %v of its %v", m.id, l.held, m.size)
	}
}

func (a *audit) gives(m *machine, need workloads.Resources) {
	l := a.ledger(m)
	if l.held = l.held.Minus(need); l.held.Plus(m.free) != m.size {
		a.require(false, "capacity: machine %d has %v held and %v free, but %v in all", m.id, l.held, m.free, m.size)
	}
}

// begins checks that a task's parents have completed, and that their data has had the time to travel.
func (a *audit) begins(m *machine, t *task) {
	if m.life.sleeper.dormant() {
		a.require(false, "capacity: a task began on machine %d, whose host is not awake", m.id)
	}
	if !t.Linked {
		return
	}
	c := a.cluster
	n := c.node(&t.Task)
	for _, d := range n.parents() {
		// Each change of a flow's rate rounds its time.
		// A VM that has changed hosts may have been nearer when the data set out.
		if p := n.relative(d.Parent); p.progress != done || c.migrants == nil && c.outages == nil && c.pools == nil && c.engine.Now()+engine.Microsecond < p.finish.Add(c.fabric.transfer(d.Data, p.machine, m.id)) {
			a.require(false, "dependencies: task %d started before it could have had the data of all its parents", t.ID)
		}
	}
}

// guests lists the VMs that a host has, or that are on their way to it.
func (h *host) guests() []*machine {
	all := slices.Clone(h.vms)
	for _, v := range h.moves {
		if v.to == h {
			all = append(all, v.vm)
		}
	}
	return all
}

// admitted checks that a host had room for a VM by a gate's rules.
func (a *audit) admitted(m *machine, h *host, rules *gate) {
	if a == nil {
		return
	}
	var sum amount
	for _, guest := range append(slices.DeleteFunc(h.guests(), func(other *machine) bool { return other == m }), m) {
		need := guest.life.spec.reservation()
		if rules.byDemand(h.id) {
			need.cpu = milliMIPS(guest.appetite())
		}
		if sum.cpu += need.cpu; !rules.ignoresMemory {
			sum.memory += need.memory
		}
	}
	a.require(m.size.Cores <= h.Cores && (m.mips <= h.MIPS+1.0/milli || rules.byDemand(h.id)), "capacity: VM %d has more or faster cores than host %d", m.id, h.id)
	a.require(!h.down && h.reservable().covers(sum), "capacity: host %d is down, or its VMs reserve more than it allows", h.id)
}

// promises recounts what hosts have set aside.
func (a *audit) promises(hosts ...*host) {
	if a == nil {
		return
	}
	for _, h := range hosts {
		left, appetite := h.reserved, h.appetite
		for _, m := range h.guests() {
			need := m.life.spec.reservation()
			left, appetite = amount{left.cpu - need.cpu, left.memory - need.memory}, appetite-m.life.appetite
		}
		a.require(left == amount{} && appetite == 0, "capacity: host %d has lost count of its VMs", h.id)
		a.withinCapacity(h)
	}
}

func (a *audit) withinCapacity(h *host) {
	var used float64
	for _, vm := range h.vms {
		used += vm.used
	}
	if h.copier != nil {
		used += h.copier.used
	}
	a.require(used <= h.capacity()*(1+1e-9), "capacity: the VMs on host %d use %v of its %v MIPS", h.id, used, h.capacity())
}

func (a *audit) runStops(m *machine, t *task, done engine.Time) {
	l := a.ledger(m)
	l.work += t.Need.Cores.Float() * done.Seconds() * m.mips
	l.slack += 2e-9 * m.mips * float64(m.size.Cores+t.Need.Cores) / float64(workloads.Core)
}

func (a *audit) runEnds(m *machine, t *task, r run) {
	l := a.ledger(m)
	l.work += t.Work()
	l.slack += 1e-9 * m.mips * float64(m.size.Cores+t.Need.Cores) / float64(workloads.Core)
	if m.updated-r.start < m.alone(t.Length)-1 {
		a.require(false, "work: a task of %v MI took only %v on machine %d", t.Length, m.updated-r.start, m.id)
	}
	if len(m.running) == 0 {
		a.workAddsUp(m)
	}
	if m.host != nil {
		a.withinCapacity(m.host)
	}
}

// workAddsUp compares the integral of the MIPS that a machine delivered with the work that its tasks have had.
func (a *audit) workAddsUp(m *machine) {
	l := a.ledger(m)
	had, slack := l.work, l.slack
	for _, r := range m.running {
		t := a.cluster.tasks.at(r.task)
		had += t.Need.Cores.Float() * (m.alone(t.Length) - (r.mark - m.progress)).Seconds() * m.mips
		slack += 2e-9 * m.mips * t.Need.Cores.Float()
	}
	if !near(m.work*1e-9, had, slack) {
		a.require(false, "work: machine %d delivered %v MI, but its tasks had %v", m.id, m.work*1e-9, had)
	}
}

func (a *audit) taskEnds(t *task, o *Outcome) {
	a.ended++
	a.joules += o.Joules
	if t.stage == ended || o.State == Completed && (o.Start < o.Ready || o.Ready < t.Arrival || o.Finish < o.Start) {
		a.require(false, "tasks: task %d ended twice, or its times are out of order", t.ID)
	}
}

func (a *audit) machineAddsUp(m *machine) {
	if s := m.life.service; s != nil {
		a.require(m.work <= s.asked*(1+1e-7), "work: VM %d got more than it wanted", m.id)
	} else {
		a.workAddsUp(m)
	}
}

func (a *audit) runIsOver(r *Result, sums *usageSums) {
	c := a.cluster
	late := r.Reasons[Unfinished.String()+": "+tooLate]
	a.require(c.live == 0 && a.ended == r.Offered.Tasks+late, "tasks: %d arrived, but %d ended", r.Offered.Tasks, a.ended-late)
	attributed, tasks := sums.joules+r.MigrationJoules, a.joules+sums.serviceJoules+r.MigrationJoules
	for _, m := range c.machines {
		a.machineAddsUp(m)
	}
	for i := range c.hosts {
		a.promises(&c.hosts[i])
	}
	if c.gauges.price != nil || c.gauges.carbon != nil {
		a.require(near(c.gauges.sum.Watts, r.Joules, 1e-3), "energy: %v J were drawn, but %v J were priced", r.Joules, c.gauges.sum.Watts)
	}
	c.eachMeter(func(e *meter) {
		a.require(e.joules >= 0 && e.joules <= e.most*r.End.Seconds()*(1+1e-9), "energy: %v J is beyond its power curve", e.joules)
	})
	a.require(near(attributed+r.IdleJoules, r.Joules, 0) && near(tasks+r.IdleJoules, r.Joules, 0),
		"energy: %v J were drawn, %v J of them idle, but machines got %v J and tasks %v J", r.Joules, r.IdleJoules, attributed, tasks)
	a.require(r.MakespanBound.Seconds() <= r.Makespan.Seconds()*(1+1e-7)+1e-9*float64(a.ended), "work: the makespan %v is below its bound %v", r.Makespan, r.MakespanBound)
}
