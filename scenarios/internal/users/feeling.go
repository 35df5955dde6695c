package users

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/extend"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/study"
)

// Penalties say how much the outcome of a bid lowers the next reward that the adviser sees from its user.
type Penalties struct {
	// Price is the penalty for each unit of money that a winner pays for its term.
	Price float64 `key:"price" min:"0" max:"1e6"`
	// Loss is the penalty for a bid that is lost or rejected.
	Loss float64 `key:"loss" min:"0" max:"1e6"`
	// Delay is the penalty for each hour from a bid until its term begins, or until it is lost or rejected.
	Delay float64 `key:"delay" min:"0" max:"1e6"`
}

// FeelMarket reports whether the outcomes of bids change the users' rewards.
func (p *Part) FeelMarket() bool { return p.keys.Penalty != Penalties{} }

// FeelingBidders are the users of one run, if they feel the market. A step then depends on the rounds before it,
// so the users take their steps on the run's own clock, and the market cannot read their bids ahead.
type FeelingBidders struct {
	penalties Penalties
	engine    *engine.Engine
	stream    *bidderStream
	// unread holds the bids that users have made, and that the market has yet to read.
	unread []userBid
	// userOfBid has the bids that have been read and have no outcome yet. Bids are numbered from 0 as they are read.
	userOfBid    map[int32]int
	bidsRead     int32
	totalPenalty float64
}

type userBid struct {
	user       int
	at         engine.Time
	attributes [4]float64
}

// StartFeeling sets the users' steps going. It calls afterStep when they have made the bids of a step.
func (p *Part) StartFeeling(r *run.Run, afterStep func(last bool)) (*FeelingBidders, error) {
	adviser, err := extend.PolicyOf[market.Adviser](&r.Run, policies.ServiceSlot)
	if err != nil {
		return nil, err
	}
	f := &FeelingBidders{
		penalties: p.keys.Penalty,
		engine:    r.Engine,
		stream:    p.newBidderStream(r.Engine),
		userOfBid: map[int32]int{},
	}
	population := p.population
	population.Observe = f.stream.noteChoice
	population.AfterStep = func(last bool) {
		for user, attributes := range f.stream.biddersOfStep {
			f.unread = append(f.unread, userBid{user: user, at: f.engine.Now(), attributes: attributes})
		}
		afterStep(last)
	}
	f.stream.users, err = market.NewUsers(r.Engine, population, adviser, r.Fail)
	return f, err
}

// HasUnread reports whether Bidders has a bid to yield.
func (f *FeelingBidders) HasUnread() bool { return len(f.unread) > 0 }

// Bidders yields the time and the attributes of each bid. It ends for good if it is resumed when there is none unread.
func (f *FeelingBidders) Bidders(yield func(engine.Time, [4]float64) bool) {
	for f.HasUnread() {
		bid := f.unread[0]
		f.unread = f.unread[1:]
		f.userOfBid[f.bidsRead] = bid.user
		f.bidsRead++
		if !yield(bid.at, bid.attributes) {
			return
		}
	}
}

// Served tells a user that the term of its bid begins now, and what it pays for the whole term.
func (f *FeelingBidders) Served(bid int32, arrival engine.Time, payment float64) {
	f.penalize(bid, arrival, f.penalties.Price*payment)
}

// Refused tells a user that its bid is lost or rejected.
func (f *FeelingBidders) Refused(bid int32, arrival engine.Time) {
	f.penalize(bid, arrival, f.penalties.Loss)
}

func (f *FeelingBidders) penalize(bid int32, arrival engine.Time, outcomePenalty float64) {
	hoursWaited := float64(f.engine.Now()-arrival) / float64(engine.Hour)
	penalty := outcomePenalty + f.penalties.Delay*hoursWaited
	f.stream.users.Penalize(f.userOfBid[bid], penalty)
	f.totalPenalty += penalty
	delete(f.userOfBid, bid)
}

// Finish adds the users' own figures.
func (f *FeelingBidders) Finish(record *study.Record) error {
	users := f.stream.users
	addSatisfaction(record, users.Close())
	record.Metrics["penalty_mean"] = f.totalPenalty / (float64(users.Count) * float64(users.Steps))
	return nil
}
