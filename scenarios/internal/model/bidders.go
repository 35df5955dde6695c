package model

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// A bazaar is the part of a model that holds auctions. Its bidders are the rows of a file, or else are made by a
// recipe: of the workload's tasks if there is one.
type bazaar struct {
	*Model
	*spec.Market
	file           *trace.Bids
	rows, learners [2]int // of the file: those that runs have, and those that are kept for training
	recipe         *recipe
	optima         optima
	crowd          int // if it is trained on: how many bidders share the capacity in the auction that the learner is for
}

func (m *Model) prepareMarket(replications int, inputs *Inputs) (*bazaar, error) {
	b, w := &bazaar{Model: m, Market: m.spec.Market}, &m.spec.Workload
	var err error
	if m.schedules {
		if err = m.prepareSources(replications, inputs); err != nil {
			return nil, document.At("workload", err)
		}
	}
	if b.Bids != "" {
		return b, document.At("market", b.readFile(inputs))
	}
	tasks := w.Given() && !m.schedules
	if b.recipe, err = newRecipe(b.Market, tasks, tasks && w.Traced(), m.spec.Users != nil); err != nil || !tasks {
		return b, document.At("market", err)
	}
	if w.Loaded() && len(m.spec.Hosts) == 0 {
		return nil, document.Errorf("workload", "load is a share of hosts, and there are none; set the pace with interarrival or speedup")
	} else if len(b.recipe.reads) == 0 && b.Period == 0 {
		return nil, document.Errorf("market", `takes nothing from the workload; say what, like traced = { %s = "task.cores" }`, b.Resources[0])
	}
	if b.recipe.readsMemory() {
		w.ReadMemory()
	}
	if err = m.prepareSources(replications, inputs); err == nil {
		err = b.checkTasks(inputs)
	}
	return b, document.At("workload", err)
}

func (b *bazaar) readFile(inputs *Inputs) (err error) {
	if b.file, err = inputs.Bids(b.Bids, b.Resources, b.Period > 0); err != nil {
		return document.At("bids", err)
	}
	if b.Bidders > 0 || b.spec.Workload.Given() && !b.schedules {
		inputs.Warn("market.bids takes the place of market.bidders and of the workload")
	}
	n := len(b.file.All)
	b.rows, b.learners = [2]int{0, n}, [2]int{0, n}
	if part := b.Market.Train.Range; part != nil {
		if b.learners = [2]int{int(part.Low * float64(n)), int(part.High * float64(n))}; part.Low == 0 {
			b.rows[0] = b.learners[1]
		} else {
			b.rows[1] = b.learners[0]
		}
		if b.rows[0] == b.rows[1] || b.learners[0] == b.learners[1] {
			return document.Errorf("train", "leaves none of the %s for training, or none for the auction; move it", study.Count(n, "bid"))
		}
	}
	return nil
}

func (b *bazaar) checkTasks(inputs *Inputs) error {
	if b.linked() {
		return errors.New("the tasks of a workflow cannot be bidders; give independent ones")
	} else if b.Period == 0 && b.expectedTasks() > workloads.MaxBidders {
		return fmt.Errorf("one auction can draw on at most %d tasks; give a window", workloads.MaxBidders)
	} else if !b.spec.Workload.Traced() {
		return nil
	}
	run, usable := Run{Seed: b.Seed()}, 0
	on := b.platform(run)
	for t := range b.needs(run, on) {
		if usable++; t.Need.Memory > 0 && b.VM != nil && b.VM.Memory == nil && on.Hosts[0].Memory > 0 && usable < 1000 {
			inputs.Warn("the tasks' memory is not for sale, so hosts may be given more than they have; name it, like market.unit_cost.memory = 0")
		}
	}
	if all := b.workload(run, on).Demand().Tasks; usable < min(all, 2) {
		return fmt.Errorf("the trace does not record %v, which the market's rules are of; change them", b.recipe)
	} else if usable < all {
		inputs.Warn("%s of %s have no %v, and do not bid", study.Figure(float64(all-usable)), study.Count(all, "task"), b.recipe)
	}
	return nil
}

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

// bidders yields a run's in order of arrival, with their names. Where any number could be made, it is count.
func (b *bazaar) bidders(run Run, on *site, users *crowd, s *market.Supply, count int) iter.Seq[workloads.Bid] {
	return func(yield func(workloads.Bid) bool) {
		patience, number := draws{run.Seed, "market/"}.of("patience", b.Patience.Or(0)), 0
		send := func(bid workloads.Bid) bool {
			if b.file == nil || !b.file.HasPatience {
				bid.Patience = engine.Seconds(patience(number))
			}
			number++
			return yield(bid)
		}
		if b.file != nil {
			for _, bid := range b.fileRows(run) {
				if !send(bid) {
					return
				}
			}
			return
		}
		makeBid := b.recipe.maker(run.Seed, s)
		if users != nil {
			r, duration := engine.Stream(run.Seed, "users/bidding"), draws{run.Seed, "market/"}.of("duration", b.Duration.Or(users.Interval.Seconds()))
			for chance := cmp.Or(b.spec.Users.Bidding, 1); users.step(); {
				for _, n := range users.chosen {
					if r.Float64() >= chance {
						continue
					}
					bid := makeBid(n)
					if bid.Arrival, bid.Duration = users.player.engine.Now(), engine.Seconds(duration(number)); !send(bid) {
						return
					}
				}
			}
			return
		} else if !b.tasksBid() || b.sampled() {
			for draw := b.sampler(run, on); number < count && send(makeBid(draw())); {
			}
			return
		}
		for t, n := range b.needs(run, on) {
			bid := makeBid(n)
			if bid.Arrival, bid.Duration = t.Arrival, engine.Seconds(n[len(n)-1]); len(b.sources) == 1 {
				bid.ID = t.ID
			}
			if !send(bid) {
				return
			}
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

func (b *bazaar) varies() bool {
	return b.Patience.Random && (b.file == nil || !b.file.HasPatience) || b.file == nil && (b.recipe.varies() || b.sampled()) || b.spec.Users != nil || tasks{b.Model}.varies()
}

func (b *bazaar) describe(run Run) (lines []string) {
	who := study.Count(b.Bidders, "synthetic bidder")
	switch {
	case b.file != nil:
		who = study.Count(len(b.fileRows(run)), "bid") + " from a file"
	case b.sampled():
		who = study.Count(b.Bidders, "bidder") + " drawn from those tasks, with synthetic bids"
	case b.spec.Users != nil:
		who = newClientele(b.spec.Users).describe(run)[0]
	case b.tasksBid():
		who = "those tasks, with synthetic bids"
	}
	when := "one auction"
	if b.Period > 0 {
		when = fmt.Sprint("an auction every ", b.Period)
	}
	if run.training && b.file == nil && b.Bidders > 0 {
		return append(b.describePlatformAndTasks(run), "other bidders like the "+who)
	}
	if b.schedules {
		who += "; the tasks run on the winners' VMs"
	}
	return append(tasks{b.Model}.describe(run), fmt.Sprintf("%s of %s, among %s", when, study.List(b.Resources), who))
}
