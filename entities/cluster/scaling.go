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
	Busy    float64 // how many VMs' worth of cores were in use, on average, since the last call
	Waiting int     // tasks, in the whole cluster
}

type pool struct {
	Pool
	vms  []*machine
	seen float64 // VMs' worth of busy cores x ns, at the last call
}

func (c *Cluster) startScaling(policy Autoscaler, pools []Pool) {
	c.scalingPeriod = min(policy.Period(), mostPatience)
	for _, p := range pools {
		c.pools = append(c.pools, pool{Pool: p, vms: c.machines[p.First:][:p.Max:p.Max]})
	}
	c.every(policy.Period(), "autoscaler", engine.Autoscaling, func() {
		for i := range c.pools {
			p := &c.pools[i]
			state := p.survey(policy.Period())
			state.Number, state.Now, state.Waiting = i, c.engine.Now(), int(c.level.Waiting)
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
			}
		}
	}
	state.Busy, p.seen = (busy-p.seen)/float64(period), busy
	return state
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
