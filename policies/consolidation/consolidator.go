// Package consolidation moves VMs off hosts that are overloaded, and empties those that are least used, so that they can sleep.
//
// The scheme is that of Beloglazov and Buyya, "Optimal online deterministic algorithms and adaptive heuristics for energy and
// performance efficient dynamic consolidation of virtual machines in cloud data centers" (2012): a Detector finds the overloaded
// hosts, a selection picks the VMs that leave them, and a placer finds those a target.
package consolidation

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/placement"
)

// Options are what all detectors have in common.
type Options struct {
	Period      engine.Time `key:"period" min:"0.001" doc:"between rounds; each adds a value to every VM's history"`
	Selection   string      `key:"selection" oneof:"least-time least-utilization random correlation" doc:"which VM leaves an overloaded host first"`
	Destination string      `key:"destination" oneof:"power-aware placement" doc:"what finds a VM its new host: the least rise in power, or the scenario's placement policy"`
	Spread      bool        `key:"spread" doc:"count against a target the power that the round's earlier moves add to it"`
	placement.PowerOptions
}

// Defaults are the paper's, except that waking a host has its cost.
func Defaults() Options {
	return Options{5 * engine.Minute, "least-time", "power-aware", false, placement.PowerOptions{WakeCost: true}}
}

// Random reports whether the selection is.
func (o Options) Random() bool { return o.Selection == "random" }

// A Detector says how far a host is from being overloaded. Loads are shares of the host's MIPS.
type Detector interface {
	// History is how many rounds it looks back, the present one included; 0 is none.
	History() int
	// Headroom is the steady load that could be added, and is below 0 if the host is overloaded. The history is of the VMs
	// that the host has now, oldest first, from the first round in which they had any load. It may be overwritten.
	Headroom(load float64, history []float64) float64
}

// New makes a consolidator of any detector.
func New(o Options, d Detector) cluster.Consolidator {
	c := &consolidator{Options: o, detector: d, depth: d.History()}
	if o.Selection == "correlation" {
		c.depth = max(c.depth, usualHistory)
	}
	if c.wish.Accept, c.wish.Spread = c.accepts, o.Spread; o.Destination != "placement" {
		c.wish.Placer = placement.PowerAware(o.PowerOptions)
	}
	c.sum, c.scratch = make([]float64, c.depth), make([]float64, c.depth)
	return c
}

type consolidator struct {
	Options
	detector Detector
	random   *rand.Rand

	depth   int
	history []float64 // MIPS, by VM and then by round, oldest first
	hosts   []hostNotes

	plan         *cluster.Plan
	wish         cluster.Wish
	vm           cluster.MachineID // that is looking for a host
	demand       float64           // its own
	least        float64           // headroom, in MIPS, that it takes
	sum, scratch []float64
}

// hostNotes are what one round knows about a host.
type hostNotes struct {
	load     float64 // before any move
	settled  bool    // it is not to be emptied
	known    bool    // the rest is up to date
	history  []float64
	headroom float64 // MIPS
}

func (c *consolidator) Period() engine.Time { return c.Options.Period }

func (c *consolidator) Consolidate(p *cluster.Plan) {
	if c.plan = p; c.hosts == nil {
		c.hosts, c.random = make([]hostNotes, len(p.Hosts())), p.Stream("selection")
	}
	c.record()
	c.relieve()
	c.empty()
}

func (c *consolidator) historyOf(vm cluster.MachineID) []float64 {
	return c.history[int(vm)*c.depth:][:c.depth]
}

func (c *consolidator) record() {
	for i, h := range c.plan.Hosts() {
		c.hosts[i] = hostNotes{load: h.Demand / h.MIPS, settled: len(h.VMs) == 0, history: c.hosts[i].history}
		for _, vm := range h.VMs {
			if missing := (int(vm)+1)*c.depth - len(c.history); missing > 0 {
				c.history = append(c.history, make([]float64, missing)...)
			}
			if own := c.historyOf(vm); c.depth > 0 {
				own[copy(own, own[1:])] = c.plan.VM(vm).Demand
			}
		}
	}
}

// headroom asks the detector in shares of a host, and answers in MIPS.
func (c *consolidator) headroom(demand float64, history []float64, mips float64) float64 {
	for history = history[c.depth-c.detector.History():]; len(history) > 0 && history[0] < 1e-6; {
		history = history[1:]
	}
	return c.detector.Headroom(demand/mips, floats.ScaleTo(c.scratch[:len(history)], 1/mips, history)) * mips
}

func (c *consolidator) notes(host int) *hostNotes {
	n := &c.hosts[host]
	if !n.known {
		h := &c.plan.Hosts()[host]
		n.history = append(n.history[:0], make([]float64, c.depth)...)
		for _, vm := range h.VMs {
			floats.Add(n.history, c.historyOf(vm))
		}
		n.known, n.headroom = true, c.headroom(h.Demand, n.history, h.MIPS)
	}
	return n
}

// accepts reports whether a host would not be overloaded with the VM. Most fail the first, cheap test.
func (c *consolidator) accepts(host int) bool {
	h := &c.plan.Hosts()[host]
	if len(h.VMs) == 0 {
		return true // it can do no better elsewhere
	}
	n := c.notes(host)
	return n.headroom >= c.least && (c.depth == 0 || c.headroom(h.Demand+c.demand, floats.AddTo(c.sum, n.history, c.historyOf(c.vm)), h.MIPS) >= 0)
}

// move plans a VM's way off a host, if there is one.
func (c *consolidator) move(vm cluster.MachineID, from int) (to int, ok bool) {
	c.vm, c.demand = vm, c.plan.VM(vm).Demand
	if c.least = c.demand; c.depth > 0 {
		// A detector that looks ahead may expect less of the VM than it wants now.
		mips := c.plan.Hosts()[from].MIPS
		c.least = min(c.least, mips*c.detector.Headroom(0, c.noHistory())-c.headroom(c.demand, c.historyOf(vm), mips))
	}
	if to, ok = c.plan.Target(vm, c.wish); ok {
		c.plan.Move(vm, to)
		c.hosts[from].known, c.hosts[to].known = false, false
	}
	return to, ok
}

func (c *consolidator) noHistory() []float64 {
	clear(c.scratch)
	return c.scratch[:c.detector.History()]
}

type leaver struct {
	vm     cluster.MachineID
	from   int
	demand float64
}

func largestFirst(a, b leaver) int { return cmp.Compare(b.demand, a.demand) }

// relieve takes VMs off each overloaded host until it no longer is. One that finds no target stays.
func (c *consolidator) relieve() {
	var leaving []leaver
	for i, h := range c.plan.Hosts() {
		if len(h.VMs) == 0 || c.notes(i).headroom >= 0 {
			continue
		}
		c.plan.Close(i)
		c.hosts[i].settled = true
		movable := slices.DeleteFunc(slices.Clone(h.VMs), func(vm cluster.MachineID) bool { return !c.plan.VM(vm).Movable })
		copy(c.sum, c.hosts[i].history)
		// The last VM would only take the overload with it.
		for left := len(h.VMs); len(movable) > 0 && (left > 1 || h.Demand > h.MIPS) && c.headroom(h.Demand, c.sum, h.MIPS) < 0; left-- {
			k := c.pick(movable)
			vm := leaver{movable[k], i, c.plan.VM(movable[k]).Demand}
			floats.Sub(c.sum, c.historyOf(vm.vm))
			leaving, movable, h.Demand = append(leaving, vm), slices.Delete(movable, k, k+1), h.Demand-vm.demand
		}
	}
	slices.SortStableFunc(leaving, largestFirst)
	c.wish.Occupied = false
	for _, l := range leaving {
		c.move(l.vm, l.from)
	}
}

// empty tries each host in turn, the least used first, and moves all its VMs to other hosts in use, or none.
func (c *consolidator) empty() {
	var sources, targets []int
	var leaving []leaver
	for i := range c.hosts {
		if !c.hosts[i].settled {
			sources = append(sources, i)
		} else if len(c.plan.Hosts()[i].VMs) > 0 {
			c.plan.Close(i) // it is overloaded, or only just waking
		}
	}
	slices.SortStableFunc(sources, func(a, b int) int { return cmp.Compare(c.hosts[a].load, c.hosts[b].load) })
	c.wish.Occupied = true
	for _, from := range sources {
		if c.hosts[from].settled {
			continue
		}
		c.plan.Close(from)
		leaving, targets = leaving[:0], targets[:0]
		for _, vm := range c.plan.Hosts()[from].VMs {
			leaving = append(leaving, leaver{vm, from, c.plan.VM(vm).Demand})
		}
		slices.SortStableFunc(leaving, largestFirst)
		for _, l := range leaving {
			to, ok := c.move(l.vm, from)
			if !ok {
				c.plan.Undo(len(targets))
				break
			}
			targets = append(targets, to)
		}
		for _, to := range targets {
			c.hosts[to].known, c.hosts[to].settled = false, c.hosts[to].settled || len(targets) == len(leaving)
		}
	}
}
