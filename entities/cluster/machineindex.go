package cluster

import (
	"math"

	"github.com/google/btree"

	"github.com/virga/virga/workloads"
)

// A machineIndex answers a scheduler's questions without a scan. Each part is built at the first question
// that needs it and brought up to date at later ones, so a policy pays only for what it asks.
type machineIndex struct {
	inUse bool
	stale []*machine

	idle       *fitIndex         // the idle cores and free memory of open machines
	whole      []workloads.Cores // by machine, the whole cores that a spanning task could take
	allWhole   workloads.Cores
	timeShared bool
	crowding   *btree.BTreeG[ranked] // open time-shared machines, by cores asked for over cores
	crowdKeys  []int64
	forecast   *forecast

	request Request
}

func (x *machineIndex) touch(m *machine) {
	if x.inUse && !m.stale {
		m.stale = true
		x.stale = append(x.stale, m)
	}
}

func (c *Cluster) syncIndex() {
	x := &c.index
	for _, m := range x.stale {
		m.stale = false
		if x.idle != nil && int(m.id) >= x.idle.free.leaves() {
			x.idle, x.crowding = nil, nil // outgrown
		}
		if x.idle != nil {
			x.idle.bins = len(c.machines)
			x.idle.set(int(m.id), m.idle())
			x.note(m)
		}
		if x.forecast != nil {
			x.forecast.update(m)
		}
	}
	x.stale = x.stale[:0]
}

func (m *machine) idle() amount {
	if !m.open {
		return nothing()
	}
	return amountOf(m.free)
}

func amountOf(r workloads.Resources) amount { return amount{int64(r.Cores), int64(r.Memory)} }

func (x *machineIndex) note(m *machine) {
	x.timeShared = x.timeShared || m.sharing == TimeShared
	if x.whole != nil {
		x.noteWhole(m)
	}
	if x.crowding != nil {
		x.noteCrowding(m)
	}
}

func (x *machineIndex) noteWhole(m *machine) {
	var whole workloads.Cores
	if m.open {
		whole = m.room().Cores.Whole()
	}
	x.allWhole += whole - x.whole[m.id]
	x.whole[m.id] = whole
}

func (x *machineIndex) noteCrowding(m *machine) {
	x.crowding.Delete(ranked{x.crowdKeys[m.id], int(m.id)})
	if m.open && m.sharing == TimeShared {
		// The bits of floats that are not negative are in the order of their values.
		x.crowdKeys[m.id] = int64(math.Float64bits(float64(m.size.Cores-m.free.Cores) / float64(m.size.Cores)))
		x.crowding.ReplaceOrInsert(ranked{x.crowdKeys[m.id], int(m.id)})
	}
}

// idleIndex gives the up-to-date index of idle cores.
func (c *Cluster) idleIndex() *fitIndex {
	x := &c.index
	if c.syncIndex(); x.idle == nil {
		x.inUse, x.whole = true, nil
		x.idle = &fitIndex{bins: len(c.machines), free: newMaxTree(len(c.machines), func(i int) amount { return c.machines[i].idle() })}
		for _, m := range c.machines {
			x.note(m)
		}
	}
	return x.idle
}

// wholeCores is how many whole cores a spanning task could take now, memory aside. It follows idleIndex.
func (c *Cluster) wholeCores() workloads.Cores {
	x := &c.index
	if x.whole == nil {
		x.whole, x.allWhole = make([]workloads.Cores, x.idle.free.leaves()), 0
		for _, m := range c.machines {
			x.noteWhole(m)
		}
	}
	return x.allWhole
}

// eachCrowded visits, least crowded first, the time-shared machines that could start need but lack the idle cores.
// It follows idleIndex.
func (c *Cluster) eachCrowded(need workloads.Resources, visit func(MachineID) bool) {
	x := &c.index
	if !x.timeShared || x.idle.free[1].memory < int64(need.Memory) {
		return
	}
	if x.crowding == nil {
		x.crowding, x.crowdKeys = btree.NewG(16, ranked.less), make([]int64, x.idle.free.leaves())
		for _, m := range c.machines {
			x.noteCrowding(m)
		}
	}
	x.crowding.Ascend(func(r ranked) bool {
		m := c.machines[r.bin]
		return m.free.Covers(need) || !m.room().Covers(need) || visit(m.id)
	})
}
