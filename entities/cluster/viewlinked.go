package cluster

import (
	"iter"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/network"
	"github.com/virga/virga/workloads"
)

// Announced lists the new tasks that wait for others. A scheduler that ignores them finds each in Arrived once its
// parents have completed. A task is listed only when all its ancestors have arrived, and after them.
func (v *View) Announced() []TaskID { return v.announced }

// Supplied lists the tasks given to Assign that have since become Ready. They are not listed in Arrived again.
func (v *View) Supplied() []TaskID { return v.supplied }

// Dropped lists the tasks that have ended without running: those given to Reject, and all that depended on them.
func (v *View) Dropped() []TaskID { return v.dropped }

// Assign says where a waiting or announced task is to run, so that each parent's data can set out as soon as it exists.
// The task stays with the scheduler, and may be assigned again.
func (v *View) Assign(id TaskID, to MachineID) {
	t := v.heldTask("assigned", id)
	if t != nil && v.fits("assigned", id, t, Share{Machine: to}, v.Size) && t.Linked {
		v.cluster.direct(v.cluster.node(&t.Task), to)
	}
}

// Ready reports whether a task is waiting, with none of its data on the way.
func (v *View) Ready(id TaskID) bool {
	t := v.cluster.tasks.at(id)
	return t.stage == waiting && (!t.Linked || v.cluster.node(&t.Task).inFlight == 0)
}

// An Input is what a task needs from one of its parents.
type Input struct {
	Data workloads.Bytes

	Parent TaskID // unless it is Done

	Done    bool
	Machine MachineID   // where it ran, if it is Done
	Finish  engine.Time // likewise
}

// Inputs yields those of a waiting or announced task.
func (v *View) Inputs(id TaskID) iter.Seq[Input] {
	return func(yield func(Input) bool) {
		if t := v.cluster.tasks.at(id); t.Linked {
			n := v.cluster.node(&t.Task)
			for _, d := range n.parents() {
				if p := n.relative(d.Parent); !yield(Input{d.Data, p.id, p.progress == done, p.machine, p.finish}) {
					return
				}
			}
		}
	}
}

// Runtimes gives a live task's seconds on each machine at its rated speed, or nil if it goes by its length.
func (v *View) Runtimes(t workloads.Task) []float64 {
	if !t.Linked {
		return nil
	}
	return v.cluster.node(&t).runtimes()
}

// Tied reports whether a waiting task's forecast depends on more than its need and its length:
// it has a run time for each machine, or data to fetch.
func (v *View) Tied(t workloads.Task) bool { return t.Linked && v.cluster.node(&t).tied() }

func (n *node) tied() bool {
	return n.runtimes() != nil || slices.ContainsFunc(n.parents(), func(d workloads.Dependency) bool { return d.Data > 0 })
}

// Occupancy is how long a waiting task would hold a machine if it were started there now and nothing competed:
// the time for its data to arrive and its host to wake, and then its run.
func (v *View) Occupancy(t workloads.Task, on MachineID) engine.Time {
	c, m, start := v.cluster, v.cluster.machines[on], v.Now()
	if c.sleeps {
		start = m.life.sleeper.awakeAt(start)
	}
	if t.Linked {
		n := c.node(&t)
		start, t.Length = max(start, c.dataDue(n, on)), n.lengthOn(&t, m)
	}
	return (start - v.Now()).Add(v.Duration(t.Length, on))
}

// Address says how far a machine that has been placed is from the others. Without workflows, nothing is.
func (v *View) Address(id MachineID) (a network.Address) {
	if f := v.cluster.fabric; f != nil && int(id) < len(f.addresses) {
		a = f.addresses[id]
	}
	return a
}
