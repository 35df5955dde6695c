package cluster

import (
	"cmp"
	"slices"

	"github.com/google/btree"
)

// A quotaLedger counts tasks against the quotas. Under a TenantScheduler a task counts while it is placed.
// Under any other it counts from when the scheduler is shown it, and the ledger withholds the tasks that lack room.
type quotaLedger struct {
	tenancy    *Tenancy
	scheduling *scheduling
	fleet      *fleet
	withholds  bool

	byTenant [][]int
	accounts []quotaAccount // by quota
	byTask   []quotaTask
	offered  int64
	// freed lists the quotas that have gained room, and have withheld tasks.
	freed []int
}

type quotaAccount struct {
	*Quota
	used int64
	// withheld has the tasks that wait for this quota, the oldest first. It is nil until there has been one.
	withheld *btree.BTreeG[withheldTask]
}

type withheldTask struct {
	order int64
	id    TaskID
}

func (a withheldTask) less(b withheldTask) bool { return a.order < b.order }

type quotaTask struct {
	quotas    []int
	demand    quotaDemand
	isCounted bool
	// waitsFor is the quota that withholds the task, or nil. Its order is then its place among the offered tasks.
	waitsFor *quotaAccount
	order    int64
}

func newQuotaLedger(tenancy *Tenancy, s *scheduling, f *fleet) *quotaLedger {
	l := &quotaLedger{
		tenancy: tenancy, scheduling: s, fleet: f, withholds: !s.hearsEveryEnd, byTenant: tenancy.quotasByTenant(),
	}
	for i := range tenancy.Quotas {
		l.accounts = append(l.accounts, quotaAccount{Quota: &tenancy.Quotas[i]})
	}
	return l
}

func (l *quotaLedger) noteArrival(id TaskID, t *task) {
	l.byTask = extendTo(l.byTask, int(id)+1)
	l.byTask[id] = quotaTask{demand: quotaDemandOf(&t.Task, l.fleet.gpuNeedOf(id).GPUs)}
	if !t.Standing {
		l.byTask[id].quotas = l.byTenant[l.tenancy.UserOf(&t.Task)]
	}
}

// excessOf says which quota a task exceeds all by itself, or is empty if it exceeds none. It may be called on nil.
func (l *quotaLedger) excessOf(id TaskID) string {
	if l == nil {
		return ""
	}
	t := &l.byTask[id]
	for _, position := range t.quotas {
		if quota := l.accounts[position].Quota; t.demand[quota.Of] > quota.Most {
			what := [...]string{"cores", "memory", "GPUs", "running tasks"}[quota.Of]
			return "it alone exceeds the quota of " + what + " for " + quota.Owner
		}
	}
	return ""
}

func (a *quotaAccount) hasRoomFor(t *quotaTask) bool { return t.demand[a.Of] <= a.Most-a.used }

// allow reports whether a waiting task may start. It may be called on nil.
func (l *quotaLedger) allow(id TaskID) bool {
	if l == nil || l.byTask[id].isCounted {
		return true
	}
	t := &l.byTask[id]
	for _, position := range t.quotas {
		if !l.accounts[position].hasRoomFor(t) {
			return false
		}
	}
	return t.waitsFor == nil
}

// count may be called again for a task that is counted already.
func (l *quotaLedger) count(id TaskID) {
	t := &l.byTask[id]
	if t.isCounted {
		return
	}
	t.isCounted = true
	for _, position := range t.quotas {
		account := &l.accounts[position]
		account.used += t.demand[account.Of]
	}
}

// release undoes count, or forgets a withheld task.
func (l *quotaLedger) release(id TaskID) {
	t := &l.byTask[id]
	if t.waitsFor != nil {
		t.waitsFor.withheld.Delete(withheldTask{order: t.order})
		t.waitsFor = nil
	}
	for _, position := range t.quotas {
		account := &l.accounts[position]
		if t.isCounted {
			account.used -= t.demand[account.Of]
		}
		if account.withheld != nil && account.withheld.Len() > 0 {
			l.freed = append(l.freed, position)
		}
	}
	t.isCounted = false
}

// noteStop is told of a task that has lost its place, and is waiting again. It may be called on nil.
func (l *quotaLedger) noteStop(id TaskID) {
	if l != nil && !l.withholds {
		l.release(id)
	}
}

// beforeDecision follows the scheduler's news. If the ledger withholds tasks, it also rewrites the arrivals.
func (l *quotaLedger) beforeDecision() {
	s := l.scheduling
	for _, id := range s.interrupted {
		l.noteStop(id)
	}
	for _, id := range s.finished {
		l.release(id)
	}
	if !l.withholds {
		return
	}
	released := l.takeReleased()
	s.arrived = slices.DeleteFunc(s.arrived, func(id TaskID) bool {
		if l.byTask[id].isCounted {
			return false
		}
		l.offered++
		l.byTask[id].order = l.offered
		return !l.offer(id)
	})
	s.arrived = slices.Insert(s.arrived, 0, released...)
}

// takeReleased counts the withheld tasks for which there is now room, and gives them in order of arrival.
func (l *quotaLedger) takeReleased() (released []TaskID) {
	for _, position := range l.freed {
		account := &l.accounts[position]
		for {
			first, ok := account.withheld.Min()
			if !ok || !account.hasRoomFor(&l.byTask[first.id]) {
				break
			}
			account.withheld.DeleteMin()
			if l.offer(first.id) {
				released = append(released, first.id)
			}
		}
	}
	l.freed = l.freed[:0]
	slices.SortFunc(released, func(a, b TaskID) int { return cmp.Compare(l.byTask[a].order, l.byTask[b].order) })
	return released
}

// offer counts a task and reports true, or else withholds it at the first quota that is in its way.
func (l *quotaLedger) offer(id TaskID) bool {
	t := &l.byTask[id]
	t.waitsFor = nil
	for _, position := range t.quotas {
		if account := &l.accounts[position]; account.isInTheWayOf(t) {
			l.withhold(id, account)
			return false
		}
	}
	l.count(id)
	return true
}

// isInTheWayOf lets no task pass an older one, since small tasks could otherwise keep a large one out for ever.
func (a *quotaAccount) isInTheWayOf(t *quotaTask) bool {
	if a.withheld != nil && t.demand[a.Of] > 0 {
		if first, ok := a.withheld.Min(); ok && first.order < t.order {
			return true
		}
	}
	return !a.hasRoomFor(t)
}

func (l *quotaLedger) withhold(id TaskID, account *quotaAccount) {
	const degree = 16
	if account.withheld == nil {
		account.withheld = btree.NewG(degree, withheldTask.less)
	}
	l.byTask[id].waitsFor = account
	account.withheld.ReplaceOrInsert(withheldTask{order: l.byTask[id].order, id: id})
}

// noteDrop is told of a task that ends without completing. It may be called on nil.
// The scheduler may have rejected it in this very call, so another call is needed for the tasks that it kept out.
func (l *quotaLedger) noteDrop(id TaskID) {
	if l == nil {
		return
	}
	l.release(id)
	if len(l.freed) > 0 {
		l.scheduling.requestDecision()
	}
}
