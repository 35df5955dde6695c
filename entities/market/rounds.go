package market

import (
	"context"
	"errors"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// Config describes auctions that are held in rounds. Bids and unit costs are for an hour.
type Config struct {
	Supply
	Period    engine.Time
	Bids      func() (b workloads.Bid, ok bool) // in order of arrival
	Mechanism Mechanism
	Provider  Provider // nil if the capacity is all that limits a sale

	// Observe is told how each bidder ended, and Held of each round. Either may be nil. What they get is valid until they return.
	Observe func(*Departure)
	Held    func(*Auction, Outcome)
	// Done is called once, when no bidder is waiting or yet to come, or with the error that ends the market.
	Done func(error)
}

// A Provider gives winners their resources.
type Provider interface {
	// Ever and Now report whether it could serve a bundle with nothing else sold, and as things stand.
	Ever(b *workloads.Bid) bool
	Now(b *workloads.Bid) bool
	// Limit lowers what is for sale to what it has left, and Watch has a function called whenever that may have grown.
	Limit(capacity []workloads.Quantity)
	Watch(func())
	// Provide serves a winner, and calls ended when the resources are free again; or it reports that it cannot.
	Provide(b *workloads.Bid, ended func()) bool
}

// A Fate is how a bidder ended.
type Fate uint8

// Every bidder ends in one of these.
const (
	Won        Fate = iota
	Lost            // in every round that its patience lasted for
	Rejected        // its bid is not above its cost, or its bundle could never be served
	Unfinished      // the run reached its set end first
)

func (f Fate) String() string { return [...]string{"won", "lost", "rejected", "unfinished"}[f] }

// A Departure says how one bidder ended.
type Departure struct {
	Bid     *workloads.Bid
	Fate    Fate
	At      engine.Time
	Payment float64 // for an hour
}

// A Market sells, in each round, the capacity that is then free. Rounds fall on multiples of the period,
// and one in which nothing differs from a round without winners is not held.
type Market struct {
	config Config
	engine *engine.Engine
	ctx    context.Context
	timer  engine.Timer

	free     []workloads.Quantity
	waiting  []workloads.Bid
	upcoming *workloads.Bid
	last     engine.Time // round
	auction  Auction
	history  *history

	sold    []float64 // unit-seconds, by resource
	updated engine.Time

	// Unplaced counts the wins that the provider could not serve. Such a bidder pays nothing, and goes on waiting.
	Unplaced int
}

// New opens a market on an engine.
func New(ctx context.Context, e *engine.Engine, config Config) (*Market, error) {
	if config.Period <= 0 || config.Bids == nil || config.Mechanism == nil || config.Done == nil {
		return nil, errors.New("a market needs a period, bids, a mechanism and someone to tell when it is done")
	}
	m := &Market{config: config, engine: e, ctx: ctx, free: slices.Clone(config.Capacity), last: -1, sold: make([]float64, len(config.Capacity))}
	m.timer, m.history = e.NewTimer(engine.Auction, m.hold), newHistory(config.Mechanism)
	if config.Provider != nil {
		config.Provider.Watch(m.reconsider)
	}
	m.readAhead()
	m.plan(false)
	return m, nil
}

func (m *Market) readAhead() {
	if b, ok := m.config.Bids(); ok {
		m.upcoming = &b
	} else {
		m.upcoming = nil
	}
}

// roundFrom gives the first round that is yet to be held, at or after a time.
func (m *Market) roundFrom(at engine.Time) engine.Time {
	at = max(at, m.last+1, m.engine.Now())
	return at.Add((m.config.Period - at%m.config.Period) % m.config.Period)
}

func lastCall(b *workloads.Bid) engine.Time { return b.Arrival.Add(b.Patience) }

// plan sets the next round that could differ from the last.
func (m *Market) plan(changed bool) {
	if m.upcoming == nil && len(m.waiting) == 0 {
		m.config.Done(nil)
		return
	}
	next := engine.Horizon
	if m.upcoming != nil {
		next = m.upcoming.Arrival
	}
	for i := range m.waiting {
		if next = min(next, lastCall(&m.waiting[i])-m.config.Period+1); changed {
			next = 0
		}
	}
	m.timer.Set(m.roundFrom(next))
}

// reconsider has the next round held, since there may be more to sell.
func (m *Market) reconsider() {
	if len(m.waiting) > 0 {
		m.timer.Set(m.roundFrom(0))
	}
}

func (m *Market) hold() {
	m.last = m.engine.Now()
	err := m.admit()
	if err == nil {
		err = m.history.teach(m.ctx, m.config.Supply)
	}
	before := len(m.waiting)
	if err == nil {
		err = m.sell()
	}
	if err != nil {
		m.config.Done(err)
		return
	}
	m.waiting = slices.DeleteFunc(m.waiting, func(b workloads.Bid) bool {
		if b.Bundle != nil && lastCall(&b)-m.last < m.config.Period {
			m.depart(&b, Lost, 0)
		}
		return b.Bundle == nil
	})
	m.plan(len(m.waiting) < before)
}

func (m *Market) admit() error {
	for ; m.upcoming != nil && m.upcoming.Arrival <= m.last; m.readAhead() {
		b, provider := m.upcoming, m.config.Provider
		if len(m.waiting) == workloads.MaxBidders {
			return errors.New("more than 10,000,000 bidders would wait at once; spread the arrivals, or lower the patience")
		} else if m.config.Eligible(b) && (provider == nil || provider.Ever(b)) {
			m.waiting = append(m.waiting, *b)
		} else {
			m.depart(b, Rejected, 0)
		}
	}
	return nil
}

// sell holds an auction among those who could be served now. Winners are served in order of arrival, and not of their bids.
func (m *Market) sell() error {
	a, provider := &m.auction, m.config.Provider
	a.Supply, a.Bids = m.config.Supply, a.Bids[:0]
	if a.Capacity = slices.Clone(m.free); provider != nil {
		provider.Limit(a.Capacity)
	}
	var positions []int
	for i := range m.waiting {
		if b := &m.waiting[i]; Covers(a.Capacity, b.Bundle) && (provider == nil || provider.Now(b)) {
			a.Bids, positions = append(a.Bids, *b), append(positions, i)
		}
	}
	if positions == nil {
		return nil
	}
	outcome, err := Hold(m.ctx, m.config.Mechanism, a)
	if err != nil {
		return err
	} else if m.config.Held != nil {
		m.config.Held(a, outcome)
	}
	for i, position := range positions {
		switch b := &m.waiting[position]; {
		case !outcome.Won[i]:
		case !m.serve(b):
			m.Unplaced++
		case outcome.Payments == nil:
			m.depart(b, Won, 0)
		default:
			m.depart(b, Won, outcome.Payments[i])
		}
	}
	return nil
}

func (m *Market) serve(b *workloads.Bid) bool {
	bundle := b.Bundle
	ended := func() {
		m.account()
		for r, q := range bundle {
			m.free[r] += q
		}
		m.reconsider()
	}
	if m.config.Provider == nil {
		m.engine.At(m.last.Add(b.Duration), engine.Completion, ended)
	} else if !m.config.Provider.Provide(b, ended) {
		return false
	}
	m.account()
	return Take(m.free, bundle)
}

// depart marks the bid as gone, by taking its bundle.
func (m *Market) depart(b *workloads.Bid, fate Fate, payment float64) {
	if m.config.Observe != nil {
		m.config.Observe(&Departure{b, fate, m.engine.Now(), payment})
	}
	m.history.add(b)
	b.Bundle = nil
}

func (m *Market) account() {
	for r, free := range m.free {
		m.sold[r] += (m.config.Capacity[r] - free).Float() * (m.engine.Now() - m.updated).Seconds()
	}
	m.updated = m.engine.Now()
}

// Waiting is the number of bidders who have been admitted, and have not left.
func (m *Market) Waiting() int { return len(m.waiting) }

// Close ends the bidders that have arrived and are still waiting, and gives the mean share of each resource that was sold.
func (m *Market) Close() (utilization []float64) {
	for i := range m.waiting {
		m.depart(&m.waiting[i], Unfinished, 0)
	}
	for m.waiting = nil; m.upcoming != nil && m.upcoming.Arrival <= m.engine.Now(); m.readAhead() {
		m.depart(m.upcoming, Unfinished, 0)
	}
	m.account()
	for r, sold := range m.sold {
		if sold > 0 {
			sold /= m.config.Capacity[r].Float() * m.updated.Seconds()
		}
		utilization = append(utilization, sold)
	}
	return utilization
}
