package experiment

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/policies/external"
	"github.com/virga/virga/scenarios/internal/spec"
)

// An Environment is one of those that agents can be trained in, with so many simulations side by side.
type Environment struct {
	Name     string
	Settings map[string]any
	Copies   int
}

// Serve lets another process step copies of an environment over a scenario file, until the input ends. Episodes are those that
// learners train on, and every other slot has its first policy.
func Serve(ctx context.Context, path string, options Options, e Environment, input io.Reader, output io.Writer) error {
	name, err := external.SlotOf(e.Name)
	if err != nil {
		return err
	}
	p := newPlanner(options)
	p.serving = true
	s, err := p.load(path)
	if err != nil {
		return err
	}
	g, err := p.sharedGround()
	if err != nil {
		return err
	}
	slot, first := policies.Slot(name), s.simulations[s.plan.Runs[0].ID]
	if !slices.Contains(g.model.Slots(), slot) || !slices.Contains(first.model.Slots(), slot) {
		return fmt.Errorf("the environment %s is for the slot %s, and this scenario has only %v", e.Name, slot, g.model.Slots())
	}
	team := lineUp{}
	for _, other := range g.model.Slots() {
		choice, ok := first.run.Policies[other]
		if _, isProgram := choice.Options.(external.Options); other != slot && isProgram && s.mayRun() != nil {
			return s.mayRun()
		} else if !ok || choice.Training != "" {
			choice = spec.Default(p.registry, other)
		}
		team[other] = choice
	}
	if g.model.Overlaps(first.model) {
		s.log.Warn().Msg("the episodes are of the very tasks that policies are evaluated on; for a fair test, " + first.model.FairTraining())
	}
	server := external.Server{Environment: e.Name, Settings: e.Settings, Copies: e.Copies, Setting: g.model.Setting(slot, g.model.Seed())}
	server.Episode = func(ctx context.Context, seed uint64, number int, policy any) (map[string]float64, bool, error) {
		return g.model.Episode(ctx, team, slot, policy, seed, number)
	}
	return server.Serve(ctx, input, output)
}
