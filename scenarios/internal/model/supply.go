package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/workloads"
)

// supply is what is for sale to so many bidders. A resource that makes VMs, and has no capacity, has all that the hosts do.
func (b *bazaar) supply(on *site, bidders int) market.Supply {
	s := market.Supply{Resources: b.Resources}
	for r, name := range b.Resources {
		units, given := b.Capacity[name]
		if each, perBidder := b.CapacityPerBidder[name]; perBidder {
			units = each * float64(bidders)
		} else if !given {
			units = hostUnits(on.Hosts, b.hosting(on), r)
		}
		s.Capacity, s.UnitCost = append(s.Capacity, workloads.QuantityOf(min(units, workloads.MaxQuantity))), append(s.UnitCost, b.UnitCost[name])
	}
	return s
}

func hostUnits(hosts []cluster.Host, h *market.Hosting, resource int) (units float64) {
	for _, host := range hosts {
		most := math.Inf(1)
		if each := h.Cores[resource]; each > 0 {
			most = host.Cores.Float() * host.MIPS * max(1, host.Overcommit) / (each * h.MIPS)
		}
		if each := h.Memory[resource]; each > 0 && host.Memory > 0 {
			most = min(most, float64(host.Memory)/each)
		}
		units += most
	}
	return units
}

// hosting lacks only its cluster. A VM's cores are as fast as the slowest host's, unless the scenario says.
func (b *bazaar) hosting(on *site) *market.Hosting {
	slowest := slices.MinFunc(on.Hosts, func(a, b cluster.Host) int { return cmp.Compare(a.MIPS, b.MIPS) })
	h := &market.Hosting{MIPS: cmp.Or(float64(b.VM.MIPS), slowest.MIPS), Boot: b.VM.Boot, Utilization: cmp.Or(b.VM.Utilization, 1)}
	if b.schedules {
		h.Utilization = 0
	}
	for _, name := range b.Resources {
		h.Cores, h.Memory = append(h.Cores, float64(b.VM.Cores[name])), append(h.Memory, float64(b.VM.Memory[name]))
	}
	return h
}

// auction is all of a run's bidders in one, up to a limit.
func (b *bazaar) auction(run Run, on *site, users *crowd, most int) *market.Auction {
	a := &market.Auction{Supply: b.supply(on, 0)}
	for bid := range b.bidders(run, on, users, &a.Supply, most) {
		if a.Bids = append(a.Bids, bid); len(a.Bids) == most {
			break
		}
	}
	a.Supply = b.supply(on, len(a.Bids))
	return a
}

// size is the number of bidders in the first replication's one auction.
func (b *bazaar) size() (n int) {
	if b.file == nil && b.Bidders > 0 {
		return b.Bidders
	}
	run := Run{Seed: b.Seed()}
	on := b.platform(run)
	for range b.bidders(run, on, nil, new(b.supply(on, 0)), 0) {
		n++
	}
	return n
}

// lesson gives a learner an auction of at most so many bidders, in which capacity is as scarce as in the runs.
func (b *bazaar) lesson(run Run, users *crowd, bidders int) *market.Auction {
	on, most := b.platform(run), 1_000_000
	if b.file == nil && b.Bidders > 0 {
		most = bidders
	}
	a := b.auction(run, on, users, most)
	if b.Period > 0 {
		a = a.Equivalent(a.Bids)
	} else {
		for r, capacity := range b.supply(on, b.crowd).Capacity {
			a.Capacity[r] = workloads.QuantityOf(min(capacity.Float()*float64(len(a.Bids))/float64(max(1, b.crowd)), workloads.MaxQuantity))
		}
	}
	return sample(a, bidders, run.Seed, "market/lesson")
}

// sample gives an auction among some of the bidders, in their order.
func sample(a *market.Auction, bidders int, seed uint64, stream string) *market.Auction {
	picks := engine.Stream(seed, stream).Perm(len(a.Bids))[:min(bidders, len(a.Bids))]
	slices.Sort(picks)
	var bids []workloads.Bid
	for _, i := range picks {
		bids = append(bids, a.Bids[i])
	}
	return a.Among(bids)
}
