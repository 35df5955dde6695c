package dispatch

import (
	"cmp"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A profile is the free cores from now on, as stretches in order of time.
type profile []stretch

type stretch struct {
	from  engine.Time
	cores workloads.Cores
}

func (p *profile) forgetBefore(now engine.Time) {
	for len(*p) > 1 && (*p)[1].from <= now {
		*p = (*p)[1:]
	}
	(*p)[0].from = now
}

// book takes cores at the earliest time at which they are free for long enough, or gives engine.Horizon.
func (p *profile) book(cores workloads.Cores, takes, notBefore engine.Time) engine.Time {
	all := *p
	first, _ := slices.BinarySearchFunc(all, notBefore, func(s stretch, t engine.Time) int { return cmp.Compare(s.from, t) })
	next := first
	for ; first < len(all) && next < len(all) && (next == first || all[next].from < all[first].from.Add(takes)); next++ {
		if all[next].cores < cores {
			first = next + 1
		}
	}
	if first == len(all) {
		return engine.Horizon
	}
	if end := all[first].from.Add(takes); next == len(all) || all[next].from > end {
		all = slices.Insert(all, next, stretch{end, all[next-1].cores})
	}
	for i := first; i < next; i++ {
		all[i].cores -= cores
	}
	*p = all
	return all[first].from
}
