package model

import (
	"cmp"
	"context"
	"errors"

	"github.com/virga/virga/engine"
)

// A player drives an engine that has no cluster to do so.
type player struct {
	engine   *engine.Engine
	until    engine.Time // 0 if there is no set end
	drains   bool        // events go on after done
	progress func()
	over     bool
	err      error
}

func (p *player) done(err error) { p.over, p.err = true, cmp.Or(p.err, err) }

func (p *player) play(ctx context.Context) error {
	for p.err == nil && (p.drains || !p.over) && p.engine.Step(cmp.Or(p.until, engine.Horizon)) {
		if p.err = cmp.Or(p.err, ctx.Err()); p.progress != nil {
			p.progress()
		}
	}
	switch {
	case p.err != nil || p.over && !p.drains:
	case p.until > 0:
		p.engine.RunUntil(p.until)
	case p.engine.Pending() > 0:
		return errors.New("the run would go past the limit of 146 years of simulated time; check the times in the scenario")
	}
	return p.err
}
