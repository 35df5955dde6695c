package cluster

import (
	"slices"

	"github.com/virga/virga/workloads"
)

// placementRules keeps the history of each live task, and says which machines its rules allow.
// A task that spans machines is bound by no rule.
type placementRules struct {
	historyOf func(*workloads.Task) History
	// enforced is false for a Replayer.
	enforced bool

	byTask []ruledTask
	// productionRoom is, by machine, what production tasks may still take. It is nil if no host limits them.
	productionRoom []workloads.Resources
	// apartJobs lists, by machine, the job of each task on it that must be apart.
	apartJobs [][]int64
}

type ruledTask struct {
	History
	need workloads.Resources
	// isBound says that some rule applies to the task.
	isBound bool
	// While isCounted is true, the task is counted on the machine.
	isCounted bool
	countedOn MachineID
}

func newPlacementRules(config *Config, enforced bool) *placementRules {
	r := &placementRules{historyOf: config.History, enforced: enforced}
	for i, host := range config.Hosts {
		if host.Production == (workloads.Resources{}) {
			continue
		}
		if r.productionRoom == nil {
			r.productionRoom = make([]workloads.Resources, len(config.Hosts))
			for j := range r.productionRoom {
				r.productionRoom[j] = config.Hosts[j].size()
			}
		}
		r.productionRoom[i] = host.Production
	}
	return r
}

// noteArrival looks a task's history up. It does so now because a streamed trace has it at hand only now.
func (r *placementRules) noteArrival(id TaskID, t *task) {
	r.byTask = extendTo(r.byTask, int(id)+1)
	history := r.historyOf(&t.Task)
	hasRule := history.Apart || history.Production && r.productionRoom != nil
	r.byTask[id] = ruledTask{History: history, need: t.Need, isBound: hasRule && r.enforced && !t.Spans}
}

// binds reports whether some rule applies to a task that has arrived. It may be called on nil.
func (r *placementRules) binds(id TaskID) bool {
	return r != nil && int(id) < len(r.byTask) && r.byTask[id].isBound
}

// allows may be called on nil.
func (r *placementRules) allows(id TaskID, on MachineID) bool {
	return !r.binds(id) || r.allowsTask(&r.byTask[id], on)
}

func (r *placementRules) allowsTask(t *ruledTask, on MachineID) bool {
	if t.Production && r.productionRoom != nil && !r.productionRoom[on].Covers(t.need) {
		return false
	}
	return !t.Apart || int(on) >= len(r.apartJobs) || !slices.Contains(r.apartJobs[on], t.Job)
}

// take counts a task on the machine whose resources it has begun to hold. It may be called again for the same attempt.
func (r *placementRules) take(id TaskID, t *task, on MachineID) {
	if t.stage == gangPart || !r.binds(id) || r.byTask[id].isCounted {
		return
	}
	ruled := &r.byTask[id]
	ruled.isCounted = true
	ruled.countedOn = on
	if ruled.Production && r.productionRoom != nil {
		r.productionRoom[on] = r.productionRoom[on].Minus(ruled.need)
	}
	if ruled.Apart {
		r.apartJobs = extendTo(r.apartJobs, int(on)+1)
		r.apartJobs[on] = append(r.apartJobs[on], ruled.Job)
	}
}

// release undoes take, when a task lets go of its machine.
func (r *placementRules) release(id TaskID) {
	ruled := &r.byTask[id]
	if !ruled.isCounted {
		return
	}
	ruled.isCounted = false
	on := ruled.countedOn
	if ruled.Production && r.productionRoom != nil {
		r.productionRoom[on] = r.productionRoom[on].Plus(ruled.need)
	}
	if ruled.Apart {
		r.apartJobs[on] = without(r.apartJobs[on], ruled.Job)
	}
}

// classOf gives the class of a task that has arrived and does not span machines.
func (r *placementRules) classOf(id TaskID) taskClass {
	t := &r.byTask[id]
	class := taskClass{need: t.need}
	if t.isBound {
		class.production = t.Production
		class.apart = t.Apart
	}
	if class.apart {
		class.apartJob = t.Job
	}
	return class
}
