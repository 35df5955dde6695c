package model

import (
	"maps"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/study"
)

// A crowd is the users of one run, as a source of bidders. Like a workload it can be read ahead, since nothing in the market changes them.
type crowd struct {
	clientele
	adviser market.Adviser
	player  player
	users   *market.Users
	chosen  []need // by user, at the last step
}

// newCrowd gives nil if the bidders are no users.
func (b *bazaar) newCrowd(run Run, env study.Env) (*crowd, error) {
	if b.spec.Users == nil {
		return nil, nil
	}
	adviser, err := run.build(policies.ServiceSlot, env.Models)
	if err != nil {
		return nil, err
	}
	c := &crowd{clientele: newClientele(b.spec.Users), adviser: adviser.(market.Adviser), player: player{engine: engine.New(run.Seed)}}
	c.chosen = make([]need, c.Count)
	c.Observe = func(user int, p market.Profile, context int, utility float64) {
		least := float64(b.spec.Users.Radius + 1)
		c.chosen[user] = need{float64(p[0]) + least, float64(p[1]) + least, float64(context + 1), 1 + utility}
	}
	c.users, err = market.NewUsers(c.player.engine, c.Population, c.adviser, c.player.done)
	return c, err
}

func (c *crowd) step() bool {
	return !c.player.over && c.player.engine.Step(engine.Horizon) && c.player.err == nil
}

// record takes the users to their last step, even if the market has not read so far.
func (c *crowd) record(into *study.Record) error {
	for c.step() {
	}
	if c.player.err != nil {
		return c.player.err
	}
	own := satisfactionRecord(c.users.Close())
	maps.Copy(into.Metrics, own.Metrics)
	maps.Copy(into.Curves, own.Curves)
	maps.Copy(into.Notes, own.Notes)
	addReport(into, c.adviser)
	return nil
}
