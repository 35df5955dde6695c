package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/rs/zerolog"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/policies/external"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// programs are the policy processes of one run.
type programs struct {
	model   *Model
	ctx     context.Context
	fail    context.CancelCauseFunc
	log     zerolog.Logger
	started []func() error // each closes one
}

// hosting lets a simulation start policy processes, and ends them with it. A process's fault is then the run's error.
func (m *Model) hosting(ctx context.Context, run Run, log zerolog.Logger, simulate func(context.Context, Run) error) (err error) {
	p := &programs{model: m, log: log}
	p.ctx, p.fail = context.WithCancelCause(ctx)
	defer func() {
		if err != nil {
			p.fail(err)
		}
		for _, close := range p.started {
			err = cmp.Or(close(), err)
		}
		p.fail(nil)
	}()
	run.programs = p
	return simulate(p.ctx, run)
}

// Setting says where a policy in a slot would decide.
func (m *Model) Setting(slot policies.Slot, seed uint64) external.Setting {
	in := external.Setting{Slot: string(slot), Seed: seed, Width: m.mostMachines(), Decode: document.Decode}
	if slot == policies.UploadSlot {
		in.Width = m.peersInRounds()
	}
	return in
}

func (p *programs) start(choice spec.Choice, options external.Options, seed uint64) (any, error) {
	in := p.model.Setting(choice.Slot, seed)
	in.Log = func(line string) { p.log.Info().Msg(choice.Label + ": " + line) }
	process, err := external.Start(p.ctx, p.fail, options, in)
	if err != nil {
		return nil, err
	}
	p.started = append(p.started, func() error {
		if err := process.Close(); err != nil {
			return fmt.Errorf("the %s policy %q %w", choice.Slot, choice.Label, err)
		}
		return nil
	})
	return process.Policy, p.ctx.Err()
}

// Episode simulates one for an agent, whose policy takes the place of the line-up's in its slot. It has one trial, or one user.
func (m *Model) Episode(ctx context.Context, lineUp map[policies.Slot]spec.Choice, slot policies.Slot, policy any, seed uint64, number int) (metrics map[string]float64, truncated bool, err error) {
	lineUp = maps.Clone(lineUp)
	lineUp[slot] = spec.Choice{Label: "agent", Policy: policies.Policy{Slot: slot, New: func(any, []byte) (any, error) { return policy, nil }}}
	subject := m.subject
	switch s := subject.(type) {
	case trials:
		s.Swarm = new(*s.Swarm)
		s.Trials, subject = 1, s
	case *bazaar:
		if slot == policies.ServiceSlot { // nothing in the market changes them
			users := newClientele(m.spec.Users)
			users.Count = 1
			subject, truncated = users, true
		}
	case clientele:
		s.Count = 1
		subject, truncated = s, true
	}
	run := Run{Replication: number, Seed: seed | episodeBit, Policies: lineUp, training: true}
	err = m.hosting(ctx, run, zerolog.Nop(), func(ctx context.Context, run Run) error {
		record, err := subject.simulate(ctx, run, study.Env{Progress: func(float64) {}})
		metrics = record.Metrics
		return err
	})
	return metrics, truncated || m.spec.Until > 0, err
}
