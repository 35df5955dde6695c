package model

import (
	"errors"
	"fmt"

	"github.com/virga/virga/scenarios/internal/study"
)

// StandFor tells a model that learners train on which one they are for, so that its one auction is as scarce. That may be nil.
// It must come before any other use.
func (m *Model) StandFor(live *Model) {
	b, ok := m.subject.(*bazaar)
	if !ok || b.Period > 0 {
		return
	}
	if live == nil || b.Bidders != live.spec.Market.Bidders { // the scenario asks for another crowd in training
		live = m
	}
	b.crowd = live.subject.(*bazaar).size()
}

// keys tells a part of the file's bids apart, however the file spells them.
func (b *bazaar) keys(part [2]int) (keys []string) {
	for _, bid := range b.file.All[part[0]:part[1]] {
		keys = append(keys, fmt.Sprint(b.file.Names[bid.ID], bid.Bundle, bid.Price, bid.Arrival))
	}
	return keys
}

func (b *bazaar) digest(part [2]int) string { return "rows-" + study.Digest(b.keys(part)) }

// KeepsOff refuses a model whose learners would see bids that the other prices. Two files may have a few alike by chance.
func (m *Model) KeepsOff(evaluated *Model) error {
	const problem = "would be trained on the bids that it prices, which would let a false bid pay; "
	own, ok := m.subject.(*bazaar)
	other, both := evaluated.subject.(*bazaar)
	switch {
	case !ok || !both:
	case own.file == nil && other.file == nil && !own.recipe.varies() && m.Overlaps(evaluated):
		return errors.New(problem + evaluated.FairTraining())
	case own.file != nil && other.file != nil:
		seen, shared := map[string]bool{}, 0
		for _, key := range own.keys(own.learners) {
			seen[key] = true
		}
		priced := other.keys(other.rows)
		for _, key := range priced {
			if seen[key] {
				shared++
			}
		}
		if shared > min(len(seen), len(priced))/20 {
			return errors.New(problem + `keep some rows for it with market.train = [0, 0.5], or give it past bids with [training] "market.bids" = "past.csv"`)
		}
	}
	return nil
}
