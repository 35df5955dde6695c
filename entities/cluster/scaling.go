package cluster

import (
	"cmp"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// An Autoscaler decides how many VMs each pool should have.
type Autoscaler interface {
	// Period is the time between calls of Scale for a pool. The first is at time 0.
	Period() engine.Time
	// Scale gives the size that it wants, which is then held within the pool's limits.
	Scale(state PoolState) int
}

// A Pool is Max VMs in a row, from First on, of which an autoscaler keeps at least Min in service.
type Pool struct {
	First    MachineID
	Min, Max int
}

// A PoolState is what an autoscaler sees of a pool.
type PoolState struct {
	Pool
	Number  int
	Now     engine.Time
	Cores   workloads.Cores // of its first VM
	Size    int             // VMs in service, those that boot or are down included
	Booting int
	Down    int
	Busy    float64 // how many VMs' worth of cores were in use, on average, since the last call

	// The tasks that have not started, are not deferred, and could run on its VMs. Counting stops at 100 times Max.
	Waiting int
	Wanted  float64 // how many VMs they would fill, by cores or by memory
	Widest  int     // how many the widest needs at once
}

type pool struct {
	Pool
	vms  []*machine
	seen float64 // VMs' worth of busy cores x ns, at the last call
}

func (c *Cluster) startScaling(policy Autoscaler, pools []Pool) {
	c.scalingPeriod, c.deferred = min(policy.Period(), mostPatience), map[TaskID]engine.Time{}
	for _, p := range pools {
		c.pools = append(c.pools, pool{Pool: p, vms: c.machines[p.First:][:p.Max:p.Max]})
	}
	c.every(policy.Period(), "autoscaler", engine.Autoscaling, func() {
		for i := range c.pools {
			p := &c.pools[i]
			state := p.survey(policy.Period())
			state.Number, state.Now = i, c.engine.Now()
			c.countWaiting(&state, p.vms[0].size)
			if want := max(p.Min, min(policy.Scale(state), p.Max)); want > state.Size {
				p.grow(want - state.Size)
			} else if want < state.Size {
				p.shrink(state.Size - want)
			}
		}
	})
}

func (m *machine) inService() bool {
	return (m.life.exists() || m.life.status == planned) && !m.life.draining
}

func (p *pool) survey(period engine.Time) PoolState {
	state, busy := PoolState{Pool: p.Pool, Cores: p.vms[0].size.Cores}, 0.0
	for _, m := range p.vms {
		m.advance()
		if busy += m.busyTime / float64(m.size.Cores); m.inService() {
			state.Size++
			if m.life.status == booting {
				state.Booting++
			} else if m.life.status == down {
				state.Down++
			}
		}
	}
	state.Busy, p.seen = (busy-p.seen)/float64(period), busy
	return state
}

func (c *Cluster) countWaiting(s *PoolState, size workloads.Resources) {
	for id, left := TaskID(0), int(c.level.Waiting); id < c.tasks.size && left > 0 && s.Waiting < 100*s.Max; id++ {
		t := c.tasks.at(id)
		if t.stage != waiting && (!t.isPlaced() || t.holds) {
			continue
		}
		left--
		if each := t.Fit(size); each > 0 && (t.stage != waiting || c.deferred[id] <= s.Now) && (t.Need.Cores-1)/each < workloads.Cores(s.Max) {
			s.Waiting, s.Widest = s.Waiting+1, max(s.Widest, int((t.Need.Cores-1)/each)+1)
			s.Wanted += max(float64(t.Need.Cores)/float64(size.Cores), float64(t.Need.Memory)/float64(size.Memory))
		}
	}
}

// Defer says that the scheduler means to hold a waiting task until some time, so that no autoscaler starts VMs for it before then.
func (v *View) Defer(id TaskID, until engine.Time) {
	if c := v.cluster; v.waitingTask("deferred", id) != nil && c.deferred != nil {
		c.deferred[id] = until
	}
}

// grow first takes back VMs that are still finishing their tasks, since those need not boot.
func (p *pool) grow(missing int) {
	for _, m := range p.vms {
		if l := m.life; missing > 0 && l.draining && !l.gone {
			l.draining, missing = false, missing-1
			m.refresh()
		}
	}
	for _, m := range p.vms {
		if missing == 0 || m.life.status != standby {
			continue
		} else if !m.launch() {
			return
		}
		m.cluster.tally.ScaleOuts++
		missing--
	}
}

// shrink lets go of those with the least to finish.
func (p *pool) shrink(surplus int) {
	serving := slices.DeleteFunc(slices.Clone(p.vms), func(m *machine) bool { return !m.inService() || m.life.status == planned })
	ready := func(m *machine) int {
		if m.life.status == up {
			return 1
		}
		return 0
	}
	slices.SortFunc(serving, func(a, b *machine) int {
		return cmp.Or(cmp.Compare(a.queued, b.queued), cmp.Compare(b.free.Cores, a.free.Cores), ready(a)-ready(b), cmp.Compare(b.id, a.id))
	})
	for _, m := range serving[:min(surplus, len(serving))] {
		m.life.draining = true
		m.refresh()
	}
}
