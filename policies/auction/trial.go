package auction

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies/internal/learn"
	"github.com/virga/virga/workloads"
)

// Sampling says how a learner's bidders are divided into small auctions.
type Sampling struct {
	TrainingBidders int `key:"training_bidders" min:"4" max:"1000000" doc:"bidders to learn from"`
	Sets            int `key:"sets" min:"2" max:"1000" doc:"auctions that they are dealt into; fewer if there are fewer bidders"`
	Validation      int `key:"validation" min:"1" doc:"how many of those only judge the candidates"`
}

// Check wants something left to train on.
func (s *Sampling) Check() error {
	if s.Validation >= s.Sets || s.TrainingBidders < 2*s.Sets {
		return errors.New("needs fewer validation sets than sets, and at least two training_bidders for each set")
	}
	return nil
}

// deal sorts the bidders by G-VMPAC-II's score and deals them in turn, so that every set has the same mix.
func (s Sampling) deal(pool *market.Auction) (train, validate []*market.Auction) {
	order := make([]ranked, len(pool.Bids))
	for i := range order {
		order[i] = ranked{vmpac{}.score(&pool.Supply, &pool.Bids[i]), i}
	}
	slices.SortFunc(order, ranked.compare)
	size := min(500, s.TrainingBidders/s.Sets) // below which a short pool is not divided, if that leaves two sets
	hands := make([][]workloads.Bid, max(2, min(s.Sets, (len(order)+size/2)/size)))
	for position, next := range order {
		hands[position%len(hands)] = append(hands[position%len(hands)], pool.Bids[next.bidder])
	}
	for _, hand := range hands {
		train = append(train, pool.Among(hand))
	}
	kept := len(train) - max(1, s.Validation*len(train)/s.Sets)
	return train[:kept], train[kept:]
}

// A trial judges candidate rules by how often they agree with the optimum on the validation sets.
type trial struct {
	ctx      context.Context
	method   Method
	step     func(done float64) error
	train    []*market.Auction
	validate []*market.Auction
	optima   [][]bool // of those
	unproven int

	best   candidate
	errors map[string]map[float64]float64 // the least, by parameter and its value
}

type candidate struct {
	tensors  learn.Tensors
	rule     rule
	settings []setting
	err      float64
}

type setting struct {
	name  string
	value float64
}

var errNothingToLearn = errors.New("no score could be learnt")

func study(ctx context.Context, m Method, pool *market.Auction, step func(float64) error) (*trial, error) {
	if len(pool.Bids) < 4 {
		return nil, fmt.Errorf("%w from %d bids; give it more", errNothingToLearn, len(pool.Bids))
	}
	t := &trial{ctx: ctx, method: m, step: step, errors: map[string]map[float64]float64{}}
	t.train, t.validate = m.learner().deal(m.learner().raise(pool))
	for _, a := range t.validate {
		o, err := t.solve(labels, a)
		if err != nil {
			return nil, err
		}
		t.optima = append(t.optima, o.Won)
	}
	if err := m.fit(t); err != nil {
		return nil, err
	} else if t.best.rule == nil {
		return nil, fmt.Errorf("%w: the training auctions need winners and losers, and higher bids must win more often; check the capacity and the costs", errNothingToLearn)
	}
	return t, nil
}

// What a learner wants of an exact solution.
const (
	labels = false
	prices = true
)

func (t *trial) solve(charges bool, a *market.Auction) (market.Outcome, error) {
	o, err := exact{VCGOptions{ExactOptions: DefaultExact()}, charges}.Clear(t.ctx, a)
	if o.Gap+o.PaymentGap > 0 {
		t.unproven++
	}
	return o, err
}

// eachSet solves the training sets in turn.
func (t *trial) eachSet(charges bool, fit func(*market.Auction, market.Outcome) error) error {
	for i, a := range t.train {
		o, err := t.solve(charges, a)
		if err == nil {
			err = fit(a, o)
		}
		if err = cmp.Or(err, t.step(float64(i+1)/float64(len(t.train)))); err != nil {
			return err
		}
	}
	return nil
}

// offer judges a candidate as a model would hold it. One that is not a rule is passed over.
func (t *trial) offer(tensors learn.Tensors, settings ...setting) {
	r, ok := t.method.restore(tensors, len(t.validate[0].Resources))
	if !ok || !tensors.Finite() {
		return
	}
	c := candidate{tensors, r, settings, 0}
	for i, a := range t.validate {
		c.err += (1 - market.Agreement(admit(a, rank(r, a), false, nil), t.optima[i])) / float64(len(t.validate))
	}
	if t.best.rule == nil || c.err < t.best.err {
		t.best = c
	}
	for _, p := range settings {
		if t.errors[p.name] == nil {
			t.errors[p.name] = map[float64]float64{}
		}
		if least, seen := t.errors[p.name][p.value]; !seen || c.err < least {
			t.errors[p.name][p.value] = c.err
		}
	}
}

// winners is the mean number in the optimum of a validation set.
func (t *trial) winners() (n int) {
	for _, won := range slices.Concat(t.optima...) {
		if won {
			n++
		}
	}
	return n / len(t.optima)
}

func (t *trial) curves() map[string][][2]float64 {
	curves := map[string][][2]float64{}
	for name, byValue := range t.errors {
		for _, value := range slices.Sorted(maps.Keys(byValue)) {
			curves["validation "+name] = append(curves["validation "+name], [2]float64{value, byValue[value]})
		}
	}
	return curves
}
