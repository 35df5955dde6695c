package model

import (
	"errors"
	"fmt"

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
