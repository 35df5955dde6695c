package cluster

import (
	"fmt"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A workflow is the state of a workloads.Workflow, from the arrival of its first task to the end of its last.
type workflow struct {
	*workloads.Workflow
	first      taskKey
	arrival    engine.Time
	nodes      []node
	open       int // tasks that have not ended
	incomplete int
}

// A node is what a Linked task has no room for. It outlives the task, since its children need to know where it ran.
type node struct {
	workflow *workflow
	number   int32
	id       TaskID // while the task is live
	progress progress

	unannounced, unfinished int32 // of its parents
	ready, finish           engine.Time
	soonest                 engine.Time // no schedule could finish it earlier
	delivery
}

type progress uint8

const (
	absent progress = iota
	early           // it has arrived before some ancestor, so no scheduler knows of it
	announced
	done
	lost // it will never complete
)

type taskKey struct {
	source uint16
	id     int32
}

// workflows is the part of a cluster that only Linked tasks use.
type workflows struct {
	find  workloads.Finder
	open  map[taskKey]*workflow
	nodes map[taskKey]*node // of the live tasks
}

func (c *Cluster) node(t *workloads.Task) *node { return c.workflows.nodes[taskKey{t.Source, t.ID}] }

func (n *node) parents() []workloads.Dependency  { return n.workflow.Parents(n.number) }
func (n *node) children() []workloads.Dependency { return n.workflow.Children(n.number) }
func (n *node) relative(number int32) *node      { return &n.workflow.nodes[number] }

func (n *node) runtimes() []float64 {
	if n == nil {
		return nil
	}
	return n.workflow.RuntimesOf(n.number)
}

func newWorkflow(of *workloads.Workflow, first taskKey, arrival engine.Time) *workflow {
	w := &workflow{of, first, arrival, make([]node, of.Tasks()), of.Tasks(), of.Tasks()}
	for i := range int32(len(w.nodes)) {
		parents := int32(len(of.Parents(i)))
		w.nodes[i] = node{workflow: w, number: i, id: noTask, unannounced: parents, unfinished: parents, delivery: delivery{machine: noMachine}}
	}
	return w
}

// link gives an arriving task its node.
func (c *Cluster) link(id TaskID, t *task) *node {
	all := &c.workflows
	of, firstID := all.find(&t.Task)
	first := taskKey{t.Source, firstID}
	if all.open[first] == nil {
		all.open[first] = newWorkflow(of, first, t.Arrival)
	}
	n := &all.open[first].nodes[t.ID-firstID]
	n.id, n.ready, all.nodes[taskKey{t.Source, t.ID}] = id, t.Arrival, n
	return n
}

const orphaned = "a task that it depends on did not complete"

func (c *Cluster) arriveLinked(id TaskID, t *task) {
	n := c.link(id, t)
	if n.unfinished > 0 {
		t.stage = blocked
		c.level.Waiting--
	}
	switch reason := c.sizes.shortage(&t.Task); {
	case n.runtimes() != nil && len(n.runtimes()) != len(c.machines):
		c.Fail(fmt.Errorf("task %d has run times for %d machines, but there are %d", t.ID, len(n.runtimes()), len(c.machines)))
	case n.progress == lost:
		c.endUnstarted(t, Failed, orphaned)
		c.tasks.recycle(id)
	case reason != "":
		c.turnAway(id, t, reason)
		c.abandonDescendants(n)
	default:
		c.tally.admit(t.Arrival, c.leastWork(t, n), 0)
		if n.progress = early; n.unannounced == 0 {
			c.announce(n)
		}
	}
}

// leastWork is the fewest MI that a task can take.
func (c *Cluster) leastWork(t *task, n *node) float64 {
	length := t.Length
	for k, seconds := range n.runtimes() {
		if on := seconds * c.machines[k].mips; k == 0 || on < length {
			length = on
		}
	}
	return length * c.noiseOf(t) * t.Need.Cores.Float()
}

// announce tells the scheduler of a task whose ancestors have all arrived, and of those that only lacked this one.
func (c *Cluster) announce(first *node) {
	for pending := []*node{first}; len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if n.progress = announced; n.unfinished == 0 {
			c.offer(n)
		} else {
			c.view.announced = append(c.view.announced, n.id)
		}
		for _, d := range n.children() {
			child := n.relative(d.Child)
			if child.unannounced--; child.unannounced == 0 && child.progress == early {
				pending = append(pending, child)
			}
		}
	}
}

// offer gives the scheduler a task whose parents have all completed.
func (c *Cluster) offer(n *node) {
	c.tasks.at(n.id).stage = waiting
	if c.waiting++; n.machine == noMachine {
		c.view.arrived = append(c.view.arrived, n.id)
	} else if n.inFlight == 0 {
		c.view.supplied = append(c.view.supplied, n.id)
	}
}

// unlink adds to the outcome of a task that is ending, and lets go of its node.
func (c *Cluster) unlink(t *task, o *Outcome) {
	n := c.node(&t.Task)
	if n == nil { // it never arrived
		o.Ready = engine.Horizon
		return
	}
	delete(c.workflows.nodes, taskKey{t.Source, t.ID})
	w := n.workflow
	if w.open--; w.open == 0 {
		delete(c.workflows.open, w.first)
	}
	if o.Ready, n.id, n.progress = n.ready, noTask, lost; n.unfinished > 0 {
		o.Ready = engine.Horizon
	}
	if n.cancel(); o.State == Completed {
		w.incomplete--
		o.EndsWorkflow, o.WorkflowArrival = w.incomplete == 0, w.arrival
		c.releaseChildren(t, n)
	}
}

func (c *Cluster) releaseChildren(t *task, n *node) {
	least := t.Length / c.tally.fastest
	if n.runtimes() != nil {
		least = slices.Min(n.runtimes()) * c.noiseOf(t)
	}
	n.progress, n.finish, n.soonest = done, c.engine.Now(), max(n.soonest, t.Arrival).Add(engine.Seconds(least))
	c.tally.latest = max(c.tally.latest, n.soonest.Seconds())
	for _, d := range n.children() {
		child := n.relative(d.Child)
		if child.unfinished--; child.progress == lost {
			continue
		}
		if child.soonest = max(child.soonest, n.soonest); child.machine != noMachine {
			c.send(d, child)
		}
		if child.unfinished == 0 && child.progress == announced {
			child.ready = n.finish
			c.level.Waiting++
			c.offer(child)
		}
	}
}

// abandonDescendants fails all that depends on a task which will not complete. Those yet to arrive fail when they do.
func (c *Cluster) abandonDescendants(first *node) {
	for pending := []*node{first}; len(pending) > 0; pending = pending[1:] {
		for _, d := range pending[0].children() {
			n := first.relative(d.Child)
			if n.progress == lost {
				continue
			}
			if id := n.id; id != noTask {
				c.endUnstarted(c.tasks.at(id), Failed, orphaned)
				c.view.dropped = append(c.view.dropped, id)
			}
			n.progress, pending = lost, append(pending, n)
		}
	}
}
