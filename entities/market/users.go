package market

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
)

// An Adviser picks service profiles for users whose preferences it cannot see.
type Adviser interface {
	// Begin is called once. Users and contexts are numbered from 0.
	Begin(menu *Menu, users, contexts int, r *rand.Rand)
	// Advise fills in the Move of each turn, and changes nothing else.
	Advise(turns []Turn)
}

// A Turn is one user at one step.
type Turn struct {
	User, Step       int32
	Context, Profile int32
	Reward           float32 // the user's reaction to that profile, in the context of the step before; 0 at step 0
	Move             Move
}

// Taste says how a user's utility, from -1 to 1, follows from a profile.
type Taste uint8

// The tastes.
const (
	Linear    Taste = iota // a weighted sum of the features, over Scale times the weights' sizes
	Rescaled               // the same, so that the best profile on the menu is worth 1
	Arbitrary              // drawn for each profile
)

// Changes happen to every user before the listed steps, and otherwise by chance before each.
type Changes struct {
	At     []int
	Chance float64
}

// Population describes users. Each has a preference of its own in each context, and begins in the first.
type Population struct {
	Count, Steps, Contexts int
	Period                 engine.Time // between steps
	Menu                   *Menu
	Taste                  Taste
	Weights                [2]float64 // the range that they are drawn from
	Scale                  float64    // at least the menu's radius
	RandomStart            bool       // instead of the centre
	Frank                  bool       // the reward is the utility u itself, not +1 with probability (1 + u) / 2 and otherwise -1

	// The adviser sees a change of context, but not that the preference in the present context is drawn anew.
	ContextChanges, PreferenceChanges Changes

	// Observe, if set, is told of each user's profile after each step.
	Observe func(user int, p Profile, context int, utility float64)
}

// Users is one running population.
type Users struct {
	Population
	adviser                 Adviser
	engine                  *engine.Engine
	timer                   engine.Timer
	done                    func(error)
	tastes, feedback, whims *rand.Rand

	turns     []Turn
	people    []person
	utilities []float32 // by user, context and profile
	result    Satisfaction
}

type person struct {
	context, profile int32
	since            int32   // steps since its last change, or -1
	utility, ceiling float32 // of its last profile, and of the best
	total, final     float64 // reward
}

// Satisfaction sums up how the users fared.
type Satisfaction struct {
	Rewards, Ceilings []float64 // the mean by step; a ceiling is the utility of the best profile
	Totals, Finals    []float64 // the mean reward by user: over all steps, and over the last FinalSteps
	OnBest            float64   // the share that ended on their best profile

	Before    float64   // the mean utility at the step before a change
	After     []float64 // the same, by steps since one
	Witnesses []float64 // how many changes each of those is the mean of
}

// FinalSteps is how many steps count as the end.
const FinalSteps = 100

// NewUsers sets a population going on an engine. It calls done after the last step, or with the error that ends it.
func NewUsers(e *engine.Engine, p Population, adviser Adviser, done func(error)) (*Users, error) {
	if min(p.Count, p.Steps, p.Contexts) < 1 || p.Menu == nil || p.Period <= 0 || !(p.Scale > 0) {
		return nil, errors.New("users need a count, steps, contexts, a period, a menu and a scale")
	}
	u := &Users{
		Population: p, adviser: adviser, engine: e, done: done, tastes: e.Stream("users/tastes"), feedback: e.Stream("users/feedback"), whims: e.Stream("users/changes"),
		turns: make([]Turn, p.Count), people: make([]person, p.Count), utilities: make([]float32, p.Count*p.Contexts*len(p.Menu.Profiles)),
	}
	starts := e.Stream("users/start")
	for i := range u.people {
		for context := range p.Contexts {
			u.draw(u.utilitiesOf(i, int32(context)))
		}
		own := &u.people[i]
		if *own = (person{profile: int32(len(p.Menu.Profiles) / 2), since: -1, ceiling: slices.Max(u.utilitiesOf(i, 0))}); p.RandomStart {
			own.profile = starts.Int32N(int32(len(p.Menu.Profiles)))
		}
	}
	adviser.Begin(p.Menu, p.Count, p.Contexts, e.Stream("service"))
	u.timer = e.NewTimer(engine.Service, u.step)
	u.timer.Set(e.Now())
	return u, nil
}

func (u *Users) utilitiesOf(user int, context int32) []float32 {
	n := len(u.Menu.Profiles)
	return u.utilities[(user*u.Contexts+int(context))*n:][:n]
}

func (u *Users) draw(utilities []float32) {
	between := func(low, high float64) float64 { return low + (high-low)*u.tastes.Float64() }
	x, y := between(u.Weights[0], u.Weights[1]), between(u.Weights[0], u.Weights[1])
	for i, p := range u.Menu.Profiles {
		if utilities[i] = float32((x*float64(p[0]) + y*float64(p[1])) / max(u.Scale*(math.Abs(x)+math.Abs(y)), 1e-300)); u.Taste == Arbitrary {
			utilities[i] = float32(between(-1, 1))
		}
	}
	if best := slices.Max(utilities); u.Taste == Rescaled && best > 0 {
		for i := range utilities {
			utilities[i] /= best
		}
	}
}

func (u *Users) change(step int) {
	befalls := func(c *Changes) func() bool {
		listed := slices.Contains(c.At, step)
		return func() bool { return listed || c.Chance > 0 && u.whims.Float64() < c.Chance }
	}
	moves, turns := befalls(&u.ContextChanges), befalls(&u.PreferenceChanges)
	for i := range u.people {
		own, moved, turned := &u.people[i], u.Contexts > 1 && moves(), turns()
		if moved {
			own.context = (own.context + 1 + u.whims.Int32N(int32(u.Contexts-1))) % int32(u.Contexts)
		}
		if turned {
			u.draw(u.utilitiesOf(i, own.context))
		}
		if moved || turned {
			own.since, own.ceiling = 0, slices.Max(u.utilitiesOf(i, own.context))
			u.result.Before += float64(own.utility)
		}
	}
}

func (u *Users) step() {
	s := &u.result
	step := len(s.Rewards)
	if step > 0 {
		u.change(step)
	}
	for i := range u.turns {
		t, own := &u.turns[i], &u.people[i]
		t.User, t.Step, t.Context, t.Profile = int32(i), int32(step), own.context, own.profile
	}
	u.adviser.Advise(u.turns)
	s.After, s.Witnesses = append(s.After, 0), append(s.Witnesses, 0)
	var rewards, ceilings float64
	for i := range u.turns {
		t, own := &u.turns[i], &u.people[i]
		if int(t.Move) >= u.Menu.Moves {
			u.done(&cluster.PolicyError{Slot: "service", Problem: fmt.Sprintf("gave user %d move %d, which is not allowed, at step %d", i, t.Move, step)})
			return
		}
		if ahead := i + 8; ahead < len(u.people) { // many users' tastes do not fit in the cache
			engine.Prefetch(&u.utilitiesOf(ahead, u.people[ahead].context)[u.people[ahead].profile])
		}
		own.profile = u.Menu.After(own.profile, t.Move)
		own.utility = u.utilitiesOf(i, own.context)[own.profile]
		if u.Observe != nil {
			u.Observe(i, u.Menu.Profiles[own.profile], int(own.context), float64(own.utility))
		}
		if t.Reward = own.utility; !u.Frank {
			t.Reward = float32(math.Copysign(1, float64(own.utility)+1-2*u.feedback.Float64()))
		}
		rewards, ceilings, own.total = rewards+float64(t.Reward), ceilings+float64(own.ceiling), own.total+float64(t.Reward)
		if step >= u.Steps-FinalSteps {
			own.final += float64(t.Reward)
		}
		if own.since >= 0 {
			s.After[own.since] += float64(own.utility)
			s.Witnesses[own.since]++
			own.since++
		}
	}
	s.Rewards, s.Ceilings = append(s.Rewards, rewards/float64(u.Count)), append(s.Ceilings, ceilings/float64(u.Count))
	if step+1 < u.Steps {
		u.timer.Set(u.engine.Now().Add(u.Period))
	} else {
		u.done(nil)
	}
}

// Close sums up the run, after its last step. It may be called once.
func (u *Users) Close() Satisfaction {
	s := u.result
	for _, own := range u.people {
		s.Totals, s.Finals = append(s.Totals, own.total/float64(u.Steps)), append(s.Finals, own.final/float64(min(u.Steps, FinalSteps)))
		if own.utility == own.ceiling {
			s.OnBest++
		}
	}
	s.OnBest /= float64(u.Count)
	seen := slices.Index(s.Witnesses, 0) // no change comes before step 1, so the last is 0
	s.After, s.Witnesses = s.After[:seen], s.Witnesses[:seen]
	for lag, n := range s.Witnesses {
		s.After[lag] /= n
	}
	if seen > 0 {
		s.Before /= s.Witnesses[0]
	}
	return s
}
