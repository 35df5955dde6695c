package hgt

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/search"
)

// A pool is some whole hosts, with their share of the batch in hand.
type pool struct {
	search.Problem
	hosts     [][]cluster.MachineID
	machines  []cluster.MachineID
	mips      float64
	share     float64 // of the batch's MI
	algorithm search.Algorithm
	random    *rand.Rand
}

// formPools gives each host, largest first, to the pool that has the least so far. The pools come out much alike.
func (s *scheduler) formPools(v *cluster.View) {
	if !s.stale {
		return
	}
	for s.stale = false; len(s.pools) < s.Pools; {
		s.pools = append(s.pools, &pool{algorithm: s.Algorithm(), random: v.Stream(fmt.Sprint("pool ", len(s.pools)))})
	}
	if s.random == nil {
		s.random = v.Stream("agents")
	}
	for _, p := range s.pools {
		p.hosts, p.machines, p.mips = nil, nil, 0
	}
	mips := func(host []cluster.MachineID) (sum float64) {
		for _, m := range host {
			sum += v.MIPS(m) * v.Size(m).Cores.Float()
		}
		return sum
	}
	hosts := search.ByHost(v)
	slices.SortStableFunc(hosts, func(a, b []cluster.MachineID) int { return cmp.Compare(mips(b), mips(a)) })
	for _, host := range hosts {
		p := slices.MinFunc(s.pools, func(a, b *pool) int { return cmp.Compare(a.mips, b.mips) })
		p.hosts, p.machines, p.mips = append(p.hosts, host), append(p.machines, host...), p.mips+mips(host)
	}
}

// deal gives the pools the shares of the work that level their backlogs, so a pool that drains faster wins more.
// Tasks go longest first to the pool that has had the least of its share, which gives each its part of the long ones;
// but a pool is passed over if it could only finish the task after all the others so far, and another could do better.
// One with a run time for each machine, or data to fetch, goes where it would finish first. It returns the load of all the pools together, and the tasks that no pool can hold.
func (s *scheduler) deal(v *cluster.View, tasks []cluster.TaskID) (b search.Load, rest []cluster.TaskID) {
	slices.SortStableFunc(tasks, func(a, b cluster.TaskID) int { return cmp.Compare(v.Task(b).Length, v.Task(a).Length) })
	lane := search.LaneFor(v, tasks)
	for _, p := range s.pools {
		p.Begin(v, p.machines, lane)
	}
	open := slices.DeleteFunc(slices.Clone(s.pools), func(p *pool) bool { return p.Load().Capacity == 0 })
	var work float64
	for _, id := range tasks {
		work += v.Task(id).Length
	}
	var loads []search.Load
	for _, p := range open {
		loads = append(loads, p.Load())
	}
	for i, share := range shares(loads, work) {
		open[i].share = share
	}
	var end float64
	for _, id := range tasks {
		length, tied := v.Task(id).Length, v.Tied(v.Task(id))
		slices.SortStableFunc(open, func(a, b *pool) int {
			return cmp.Compare((a.Load().Work+length/2)/a.share, (b.Load().Work+length/2)/b.share)
		})
		var winner *pool
		best := search.Quote{End: math.Inf(1)}
		for i := 0; i < len(open) && (best.End > end || tied); i++ {
			if q := open[i].Quote(v, id); q.End < best.End {
				winner, best = open[i], q
			}
		}
		if winner == nil || !winner.Add(v, id) {
			rest = append(rest, id)
			continue
		}
		winner.Pencil(best)
		end = max(end, best.End)
	}
	for _, p := range open {
		l := p.Load()
		b.Work, b.Queued, b.Capacity, b.PeakWatts = b.Work+l.Work, b.Queued+l.Queued, b.Capacity+l.Capacity, b.PeakWatts+l.PeakWatts
		b.Busy, b.Awake = max(b.Busy, l.Busy), b.Awake+l.Awake
	}
	return b, rest
}

// shares pours work into pools, as water into vessels of different depths. Every share is above 0.
func shares(pools []search.Load, work float64) (all []float64) {
	backlog := func(l search.Load) float64 { return l.Queued / l.Capacity }
	var capacity, level float64
	for _, l := range slices.SortedFunc(slices.Values(pools), func(a, b search.Load) int { return cmp.Compare(backlog(a), backlog(b)) }) {
		if capacity > 0 && level <= backlog(l) {
			break
		}
		work, capacity = work+l.Queued, capacity+l.Capacity
		level = work / capacity
	}
	for _, l := range pools {
		all = append(all, max(1e-9, level-backlog(l))*l.Capacity)
	}
	return all
}
