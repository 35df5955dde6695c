package model

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/workloads"
)

// needs yields the tasks that can bid.
func (b *bazaar) needs(run Run, on *site) iter.Seq2[*workloads.Task, need] {
	return func(yield func(*workloads.Task, need) bool) {
		for t := range b.workload(run, on).All {
			source := b.sources[t.Source]
			if n := needOf(t, source.scale().MIPS); (source.trace == nil || b.recipe.knows(n)) && !yield(t, n) {
				return
			}
		}
	}
}

func (b *bazaar) tasksBid() bool { return b.file == nil && b.sources != nil && !b.schedules }

// sampled reports whether bidders are drawn from the workload at random.
func (b *bazaar) sampled() bool { return b.tasksBid() && b.Bidders > 0 }

// bidders yields a run's in order of arrival. Where any number could be made, it is count.
func (b *bazaar) bidders(run Run, on *site, users *crowd, s *market.Supply, count int) iter.Seq[workloads.Bid] {
	var bids iter.Seq[workloads.Bid]
	switch {
	case b.file != nil && b.file.HasPatience:
		return slices.Values(b.fileRows(run))
	case b.file != nil:
		bids = slices.Values(b.fileRows(run))
	case users != nil:
		bids = b.usersBids(run, users, s)
	case b.tasksBid() && !b.sampled():
		bids = b.tasksBids(run, on, s)
	default:
		bids = b.drawnBids(run, on, s, count)
	}
	return func(yield func(workloads.Bid) bool) {
		patience, number := draws{run.Seed, "market/"}.of("patience", b.Patience.Or(0)), 0
		for bid := range bids {
			if bid.Patience, number = engine.Seconds(patience(number)), number+1; !yield(bid) {
				return
			}
		}
	}
}

// usersBids has each user bid, by chance, for the profile that it has after each step.
func (b *bazaar) usersBids(run Run, users *crowd, s *market.Supply) iter.Seq[workloads.Bid] {
	return func(yield func(workloads.Bid) bool) {
		makeBid, r := b.recipe.maker(run.Seed, s), engine.Stream(run.Seed, "users/bidding")
		duration := draws{run.Seed, "market/"}.of("duration", b.Duration.Or(users.Period.Seconds()))
		for chance := cmp.Or(b.spec.Users.BidChance, 1); users.step(); {
			for _, n := range users.chosen {
				if r.Float64() >= chance {
					continue
				}
				bid := makeBid(n)
				if bid.Arrival, bid.Duration = users.player.engine.Now(), engine.Seconds(duration(int(bid.ID))); !yield(bid) {
					return
				}
			}
		}
	}
}

// tasksBids has each task bid as it arrives, for its run time.
func (b *bazaar) tasksBids(run Run, on *site, s *market.Supply) iter.Seq[workloads.Bid] {
	return func(yield func(workloads.Bid) bool) {
		makeBid := b.recipe.maker(run.Seed, s)
		for t, n := range b.needs(run, on) {
			bid := makeBid(n)
			if bid.Arrival, bid.Duration = t.Arrival, engine.Seconds(n[len(n)-1]); len(b.sources) == 1 {
				bid.ID = t.ID
			}
			if !yield(bid) {
				return
			}
		}
	}
}

func (b *bazaar) drawnBids(run Run, on *site, s *market.Supply, count int) iter.Seq[workloads.Bid] {
	return func(yield func(workloads.Bid) bool) {
		makeBid, draw := b.recipe.maker(run.Seed, s), b.sampler(run, on)
		for left := count; left > 0 && yield(makeBid(draw())); left-- {
		}
	}
}

// fileRows gives a run's part of the file. If that is not the first, time 0 is its first arrival.
func (b *bazaar) fileRows(run Run) []workloads.Bid {
	part := b.rows
	if run.training {
		part = b.learners
	}
	rows := slices.Clone(b.file.All[part[0]:part[1]])
	for i := len(rows) - 1; i >= 0 && part[0] > 0; i-- {
		rows[i].Arrival -= rows[0].Arrival
	}
	return rows
}

// sampler draws tasks with replacement. Unless a part is kept for learners, they have every second task, and runs the others.
func (b *bazaar) sampler(run Run, on *site) func() need {
	if !b.tasksBid() {
		return func() need { return need{} }
	}
	var all [2][]need
	for _, n := range b.needs(run, on) {
		half := len(all[0]) - len(all[1])
		all[half] = append(all[half], n)
	}
	pool := all[0]
	if b.Divided() || len(all[1]) == 0 {
		pool = slices.Concat(all[0], all[1], make([]need, max(0, 1-len(all[0]))))
	} else if run.training {
		pool = all[1]
	}
	r := engine.Stream(run.Seed, "market/sample")
	return func() need { return pool[r.IntN(len(pool))] }
}

func (b *bazaar) nameOf(bid *workloads.Bid) string {
	switch {
	case b.file != nil:
		return b.file.Names[bid.ID]
	case b.tasksBid() && len(b.sources) == 1 && !b.sampled():
		return b.sources[0].taskName(bid.ID)
	}
	return strconv.Itoa(int(bid.ID))
}
