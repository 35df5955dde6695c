package dispatch

import (
	"math"
	"slices"

	"github.com/virga/virga/entities/cluster"
)

// DRFOptions configures DRF.
type DRFOptions struct {
	Between  string `key:"between" oneof:"users accounts" doc:"who shares the cluster: the users, or the accounts that they belong to"`
	Weighted bool   `key:"weighted" doc:"whether a dominant share is divided by the part of the cluster that the tenant's shares entitle it to"`
}

// DRF is Dominant Resource Fairness (Ghodsi et al., NSDI 2011). A tenant's dominant share is the largest fraction that
// it holds of the cores, the memory or the GPUs. Each tenant offers its oldest waiting task. Of the offers that fit,
// that of the tenant with the lowest share starts, and ties go to the older task. Nothing is preempted or reserved.
//
// A call of Schedule tries one task of each tenant that has some waiting.
func DRF(options DRFOptions) cluster.Scheduler { return &drf{DRFOptions: options} }

type drf struct {
	DRFOptions
	capacity capacity
	users    []drfUser // by tenant
	// waiting lists the users who have waiting tasks.
	waiting  []*drfUser
	tasks    []drfTask // by task
	arrivals int
	calls    int
	turns    turns[*drfUser]
}

// A drfTenant is one of those who share the cluster: a user, or an account with all its users.
type drfTenant struct {
	held   allocation
	weight float64
	// blockedIn is the last call of Schedule in which the tenant's offer did not fit.
	blockedIn int
}

// A drfUser has a queue of its own even if accounts share the cluster, so that a user who is over a quota holds up no
// other.
type drfUser struct {
	tenant *drfTenant
	queue  []cluster.TaskID
}

type drfTask struct {
	tenant *drfTenant
	order  int
}

// KeepsToQuotas marks the scheduler as a cluster.TenantScheduler.
func (*drf) KeepsToQuotas() {}

func (p *drf) Schedule(v *cluster.View) {
	p.calls++
	p.noteChanges(v)
	p.turns = p.turns[:0]
	for _, user := range p.waiting {
		p.turns = append(p.turns, p.turnOf(user))
	}
	p.turns.arrange()
	for len(p.turns) > 0 {
		first := p.turns[0]
		user := first.queue
		// A turn is out of date if another user of the same account has just started a task.
		isOutOfDate := p.turnOf(user).key != first.key
		if isOutOfDate || p.serve(v, user) && len(user.queue) > 0 {
			p.turns.replaceFirst(p.turnOf(user))
		} else {
			p.turns.dropFirst()
		}
	}
	p.waiting = slices.DeleteFunc(p.waiting, func(user *drfUser) bool { return len(user.queue) == 0 })
}

func (p *drf) noteChanges(v *cluster.View) {
	if p.users == nil {
		p.listUsers(v.Tenants())
	}
	p.capacity.update(v)
	for id := range endedTasks(v) {
		tenant := p.tasks[id].tenant
		tenant.held = tenant.held.minus(allocationOfTask(v, id))
	}
	for _, id := range v.Arrived() {
		user := &p.users[v.Tenant(id)]
		if len(user.queue) == 0 {
			p.waiting = append(p.waiting, user)
		}
		user.queue = append(user.queue, id)
		p.arrivals++
		p.tasks = extendTo(p.tasks, int(id))
		p.tasks[id] = drfTask{tenant: user.tenant, order: p.arrivals}
	}
}

func (p *drf) listUsers(all []cluster.Tenant) {
	tenants := make([]drfTenant, len(all))
	p.users = make([]drfUser, len(all))
	for id, entitled := range cluster.Entitlements(all) {
		tenants[id].weight = 1
		if p.Weighted {
			tenants[id].weight = entitled
		}
		p.users[id].tenant = &tenants[id]
		if account := all[id].Account; p.Between == "accounts" && account != cluster.RootAccount {
			p.users[id].tenant = &tenants[account]
		}
	}
}

func (p *drf) turnOf(user *drfUser) turn[*drfUser] {
	next := turn[*drfUser]{key: math.Inf(1), order: p.tasks[user.queue[0]].order, queue: user}
	if tenant := user.tenant; tenant.weight > 0 {
		// Without the rounding to single precision, a share of 0.3 over 0.6 might not tie with 0.2 over 0.4.
		next.key = float64(float32(tenant.held.dominantShare(p.capacity.total) / tenant.weight))
	}
	return next
}

// serve starts a user's oldest task if it fits, and rejects it if it never will. It reports whether it did either.
func (p *drf) serve(v *cluster.View, user *drfUser) bool {
	id, tenant := user.queue[0], user.tenant
	if tenant.blockedIn == p.calls || !v.WithinQuota(id) {
		return false
	}
	if shares, fits := v.Place(id); fits {
		v.Start(id, shares...)
		tenant.held = tenant.held.plus(allocationOfTask(v, id))
	} else if !rejectIfHopeless(v, id) {
		tenant.blockedIn = p.calls
		return false
	}
	user.queue = user.queue[1:]
	return true
}
