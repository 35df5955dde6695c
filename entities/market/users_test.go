package market_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/market"
)

type adviser func(*market.Turn)

func (adviser) Begin(*market.Menu, int, int, *rand.Rand) {}

func (a adviser) Advise(turns []market.Turn) {
	for i := range turns {
		a(&turns[i])
	}
}

func serve(p market.Population, a adviser) (s market.Satisfaction, err error) {
	e := engine.New(1)
	p.Period, p.Scale, p.Contexts = engine.Second, 5, max(1, p.Contexts)
	users, _ := market.NewUsers(e, p, a, func(ended error) { err = ended })
	if e.Run(); err != nil {
		return s, err
	}
	return users.Close(), nil
}

func TestMenus(t *testing.T) {
	large, small, square := market.NewMenu(5, false, true), market.NewMenu(3, false, true), market.NewMenu(2, true, false)
	if len(large.Profiles) != 81 || len(small.Profiles) != 29 || len(square.Profiles) != 25 || large.Profiles[40] != (market.Profile{}) || square.Moves != 4 {
		t.Error(len(large.Profiles), len(small.Profiles), square)
	}
}

func TestRewardsFollowTheUtility(t *testing.T) {
	// With equal weights, each step along one feature is worth a tenth, until the menu ends.
	p := market.Population{Count: 20_000, Steps: 5, Menu: market.NewMenu(3, false, true), Weights: [2]float64{0.7, 0.7}}
	for frank, tolerance := range map[bool]float64{true: 1e-7, false: 0.025} {
		p.Frank = frank
		s, _ := serve(p, func(t *market.Turn) { t.Move = market.MoreOfFirst })
		for step, want := range []float64{0.1, 0.2, 0.3, 0.3, 0.3} {
			if math.Abs(s.Rewards[step]-want) > tolerance || math.Abs(s.Ceilings[step]-0.4) > 1e-7 || s.OnBest != 0 {
				t.Fatal(frank, s.Rewards, s.Ceilings, s.OnBest)
			}
		}
	}
}

func TestAnAdviserSeesAChangeOfContextButNotOfPreference(t *testing.T) {
	var contexts []int32
	var rewards []float32
	s, _ := serve(market.Population{
		Count: 1, Steps: 7, Contexts: 2, Menu: market.NewMenu(1, false, true), Weights: [2]float64{-1, 1}, Frank: true,
		ContextChanges: market.Changes{At: []int{2, 3}}, PreferenceChanges: market.Changes{At: []int{5}},
	}, func(t *market.Turn) {
		contexts, rewards, t.Move = append(contexts, t.Context), append(rewards, t.Reward), market.MoreOfFirst
	})
	r := rewards[1:] // by the step that earned it
	if fmt.Sprint(contexts) != "[0 0 1 0 0 0 0]" || r[0] != r[1] || r[2] == r[1] || r[3] != r[1] || r[4] != r[1] || r[5] == r[4] {
		t.Error(contexts, rewards)
	}
	if fmt.Sprint(s.Witnesses) != "[3 2]" || math.Abs(s.Before-float64(r[1]+r[2]+r[4])/3) > 1e-7 || math.Abs(s.After[1]-float64(r[4]+r[5])/2) > 1e-7 {
		t.Errorf("%+v", s)
	}
}

func TestAMoveThatIsNotAllowedIsRefused(t *testing.T) {
	_, err := serve(market.Population{Count: 1, Steps: 2, Menu: market.NewMenu(1, false, false)}, func(t *market.Turn) { t.Move = market.Stay })
	if err == nil || !strings.Contains(err.Error(), "service policy gave user 0 move 4") {
		t.Error(err)
	}
}
