package cluster

import (
	"slices"

	"github.com/virga/virga/workloads"
)

// A Reallocation hands the machines out afresh, in order of importance, as a preemptive scheduler does. A task gets in
// if it fits beside the more important tasks that have got in. A running task keeps its place if it can.
//
// Until Commit, the View shows the room as it would be, and the scheduler must give no command.
type Reallocation struct {
	view    *View
	ranking Ranking
	// undecided has the running tasks that the ranking has given, with the least important first. A task leaves its end
	// when it is decided whether the task stays.
	undecided []undecidedTask
	// The first so many of those have been counted as gone, to make room.
	lifted int
	// isClosed says that all the other running tasks stay, so that the ranking is not asked again.
	isClosed  bool
	displaced []TaskID
	// planned has the tasks that are to be started, each of which holds its room for the time being.
	// former has the plan before the present one, to which keep may have to go back.
	planned, former []plannedTask
	// free is what the open machines have left in all.
	free pooledRoom
}

// A Ranking is a scheduler's order of importance. It must not change during a Reallocation, which asks only for as many
// running tasks as it may have to displace.
type Ranking interface {
	// Before reports whether a task, running or waiting, is more important than another.
	Before(a, b TaskID) bool
	// TakeLast gives the least important running task that it has not given yet. A task that it never gives stays.
	TakeLast() (id TaskID, ok bool)
}

type undecidedTask struct {
	id TaskID
	// sum is what this task and the less important ones hold.
	sum pooledRoom
}

type plannedTask struct {
	id     TaskID
	shares []Share
	// devices has those on all its machines, in the order of the shares.
	devices []int32
}

// Reallocate begins a reallocation.
func (v *View) Reallocate(ranking Ranking) *Reallocation {
	r := &v.reallocation
	*r = Reallocation{
		view: v, ranking: ranking, free: v.cluster.executor.index.pooledRoom(),
		undecided: r.undecided[:0], displaced: r.displaced[:0], planned: r.planned[:0], former: r.former,
	}
	return r
}

func (r *Reallocation) needOf(id TaskID) pooledRoom {
	return pooledRoom{r.view.tasks().at(id).Need.Cores, r.view.GPUNeed(id).GPUs}
}

// Offer lets a waiting task in if it fits, and reports whether it did. The waiting tasks must be offered in order of
// importance.
func (r *Reallocation) Offer(id TaskID) bool {
	if r.view.waitingTask("offered", id) == nil {
		return false
	}
	r.decideAllBefore(id)
	return r.admit(id)
}

// MightHaveRoom is false if no one machine has some cores and memory for a waiting task, or for any less important one.
// It lets a scheduler pass over many tasks at once, and must be called in the same order as Offer.
func (r *Reallocation) MightHaveRoom(id TaskID, need workloads.Resources) bool {
	r.decideAllBefore(id)
	switch {
	case !r.isClosed:
		return true
	case r.mostRoom().cores < need.Cores:
		return false
	case r.lifted < len(r.undecided):
		return true
	}
	for range r.view.WithRoom(need) {
		return true
	}
	return false
}

func (r *Reallocation) decideAllBefore(id TaskID) {
	for len(r.undecided) > 0 && r.ranking.Before(r.undecided[len(r.undecided)-1].id, id) {
		r.decideNext()
	}
}

// admit plans a task, and lifts the least important running tasks until it fits. All the undecided tasks must be less
// important than this one.
func (r *Reallocation) admit(id TaskID) bool {
	need := r.needOf(id)
	for !r.mostRoom().covers(need) {
		if !r.takeOneBehind(id) {
			return false
		}
	}
	for !r.free.covers(need) || !r.plan(id) {
		if r.lifted == len(r.undecided) && !r.takeOneBehind(id) {
			return false
		}
		r.lift(r.undecided[r.lifted].id)
		r.lifted++
	}
	return true
}

// heldByFirst is what the first so many undecided tasks hold.
func (r *Reallocation) heldByFirst(count int) pooledRoom {
	if count == 0 {
		return pooledRoom{}
	}
	return r.undecided[count-1].sum
}

// mostRoom is what would be free if all the undecided tasks were lifted.
func (r *Reallocation) mostRoom() pooledRoom {
	return r.free.plus(r.heldByFirst(len(r.undecided)), +1).plus(r.heldByFirst(r.lifted), -1)
}

// takeOneBehind adds the next running task to the undecided ones, if it is less important than the given task.
func (r *Reallocation) takeOneBehind(id TaskID) bool {
	if r.isClosed {
		return false
	}
	last, ok := r.ranking.TakeLast()
	if tasks := r.view.tasks(); ok && !(tasks.has(last) && tasks.at(last).isPreemptible()) {
		r.view.refuse("ranked task %d, which is not running, in a reallocation", last)
		ok = false
	}
	if !ok || r.ranking.Before(last, id) {
		r.isClosed = true
		return false
	}
	r.undecided = append(r.undecided, undecidedTask{last, r.heldByFirst(len(r.undecided)).plus(r.needOf(last), +1)})
	return true
}

// decideNext lets the most important undecided task stay, or moves it, or displaces it.
func (r *Reallocation) decideNext() {
	last := len(r.undecided) - 1
	id := r.undecided[last].id
	r.undecided = r.undecided[:last]
	r.isClosed = true
	if last >= r.lifted {
		return
	}
	r.lifted = last
	if !r.keep(id) {
		r.displaced = append(r.displaced, id)
		r.admit(id)
	}
}

// keep puts a lifted task back in its place. If planned tasks are in its way, they must all find other room.
func (r *Reallocation) keep(id TaskID) bool {
	if !r.free.covers(r.needOf(id)) {
		return false
	}
	if r.placeIsFree(id) {
		r.putBack(id)
		return true
	}
	r.planned, r.former = r.former[:0], r.planned
	r.occupyAll(r.former, -1)
	r.putBack(id)
	if !slices.ContainsFunc(r.former, func(p plannedTask) bool { return !r.plan(p.id) }) {
		return true
	}
	r.occupyAll(r.planned, -1)
	r.lift(id)
	r.planned, r.former = r.former, r.planned
	r.occupyAll(r.planned, +1)
	return false
}

func (r *Reallocation) placeIsFree(running TaskID) bool {
	c := r.view.cluster
	for id, m := range c.executor.holdings(running) {
		if !m.room().Covers(c.tasks.at(id).Need) || id == running && !r.view.Allows(id, m.id) {
			return false
		}
		if gpus := c.fleet.gpus; gpus.shapeAt(id) != nil {
			if entry := &gpus.byTask[id]; !gpus.machines[m.id].haveFree(entry.devices, entry.share()) {
				return false
			}
		}
	}
	return true
}

// lift counts a running task as gone.
func (r *Reallocation) lift(running TaskID) {
	c := r.view.cluster
	for id, m := range c.executor.holdings(running) {
		m.free = m.free.Plus(c.tasks.at(id).Need)
		if c.fleet.gpus.shapeAt(id) != nil {
			c.fleet.gpus.letGo(id)
		}
		r.countInRules(id, m, -1)
		c.executor.index.touch(m)
	}
	r.free = r.free.plus(r.needOf(running), +1)
}

// putBack undoes lift.
func (r *Reallocation) putBack(running TaskID) {
	c := r.view.cluster
	for id, m := range c.executor.holdings(running) {
		m.free = m.free.Minus(c.tasks.at(id).Need)
		if c.fleet.gpus.shapeAt(id) != nil {
			c.fleet.gpus.hold(id, m.id)
		}
		r.countInRules(id, m, +1)
		c.executor.index.touch(m)
	}
	r.free = r.free.plus(r.needOf(running), -1)
}

// countInRules has the rules of the tasks' histories count a task on a machine or, with the sign -1, no longer.
func (r *Reallocation) countInRules(id TaskID, m *machine, sign int) {
	switch rules, t := r.view.cluster.executor.rules, r.view.tasks().at(id); {
	case t.stage == gangPart || !rules.binds(id):
	case sign > 0:
		rules.take(id, t, m.id)
	default:
		rules.release(id)
	}
}

// plan has a task hold the room that Place finds for it, and reports whether there is any.
func (r *Reallocation) plan(id TaskID) bool {
	shares, ok := r.view.Place(id)
	if !ok {
		return false
	}
	// Reslicing, unlike append, keeps the buffers that an earlier plan left in the new element.
	r.planned = slices.Grow(r.planned, 1)[:len(r.planned)+1]
	p := &r.planned[len(r.planned)-1]
	*p = plannedTask{id: id, shares: append(p.shares[:0], shares...), devices: p.devices[:0]}
	for _, share := range p.shares {
		if need := r.view.ShareOfGPUs(id, share); need > 0 {
			gpus := r.view.cluster.fleet.gpus
			p.devices = gpus.chooseDevices(p.devices, &gpus.byTask[id], need, share.Machine)
		}
	}
	r.occupy(p, +1)
	return true
}

// occupy takes the room of a planned task or, with the sign -1, gives it back.
func (r *Reallocation) occupy(p *plannedTask, sign int) {
	c, devices := r.view.cluster, p.devices
	for _, share := range p.shares {
		m, need := c.fleet.machines[share.Machine], share.need(&c.tasks.at(p.id).Task)
		if sign > 0 {
			m.free = m.free.Minus(need)
		} else {
			m.free = m.free.Plus(need)
		}
		if gpus := r.view.ShareOfGPUs(p.id, share); gpus > 0 {
			count := max(1, gpus/workloads.GPU)
			c.fleet.gpus.machines[m.id].add(devices[:count], -workloads.GPUs(sign)*min(gpus, workloads.GPU))
			devices = devices[count:]
		}
		if len(p.shares) == 1 {
			r.countInRules(p.id, m, sign)
		}
		c.executor.index.touch(m)
	}
	r.free = r.free.plus(r.needOf(p.id), -sign)
}

func (r *Reallocation) occupyAll(all []plannedTask, sign int) {
	for i := range all {
		r.occupy(&all[i], sign)
	}
}

// Commit suspends the running tasks that have lost their places, and starts the tasks that have got in. It calls
// suspended and then started for each. A task that moves to another place is given to both.
func (r *Reallocation) Commit(suspended, started func(TaskID)) {
	v := r.view
	for len(r.undecided) > 0 {
		r.decideNext()
	}
	r.occupyAll(r.planned, -1)
	for _, id := range r.displaced {
		r.putBack(id)
	}
	for _, id := range r.displaced {
		v.Suspend(id)
		suspended(id)
	}
	for i := range r.planned {
		if p := &r.planned[i]; r.start(p) {
			started(p.id)
		}
	}
}

// start reports false if a task must go on waiting after all. The plan does not count the machines' own queues.
func (r *Reallocation) start(p *plannedTask) bool {
	v := r.view
	if v.GPUNeed(p.id).GPUs.IsFraction() {
		picked := pickedDevice{isPicked: true, machine: p.shares[0].Machine, device: p.devices[0]}
		v.cluster.fleet.gpus.byTask[p.id].picked = picked
	}
	lacksRoom := func(share Share) bool { return v.FitsNow(p.id, share.Machine) < share.Cores }
	if !v.Allows(p.id, p.shares[0].Machine) || slices.ContainsFunc(p.shares, lacksRoom) {
		return false
	}
	v.Start(p.id, p.shares...)
	return true
}
