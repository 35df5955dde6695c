package scenarios

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/policies/external"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// settleFolders writes into the tree where its programs start, since a stored copy of it lies elsewhere.
func settleFolders(value any, folder string) {
	if t, ok := value.(document.Table); ok {
		if use, _ := document.Get(t, "use").(string); document.Same(use, "external") && document.Get(t, "folder") == nil {
			t["folder"] = folder
		}
		for _, member := range t {
			settleFolders(member, folder)
		}
	} else if list, ok := value.([]any); ok {
		for _, member := range list {
			settleFolders(member, folder)
		}
	}
}

// noteProgram lists a policy's command, and gives the policy the digest of its inputs.
func (p *planner) noteProgram(choice *spec.Choice, o external.Options) error {
	if command := fmt.Sprintf("%q", o.Command); !slices.Contains(p.programs, command) {
		p.programs = append(p.programs, command)
	}
	var digests []string
	for _, path := range o.Inputs {
		digest, err := p.inputs.Digest(path)
		if digests = append(digests, digest); err != nil {
			return document.At("inputs", err)
		}
	}
	choice.ModelSHA256 = study.Digest(digests)
	return nil
}

// volatile reports whether something that no digest covers decides a line-up's runs.
func (l lineUp) volatile() bool {
	for _, choice := range l {
		if o, ok := choice.Options.(external.Options); ok && o.Inputs == nil {
			return true
		}
	}
	return false
}

// An ExecError says that a scenario starts programs, and was loaded without Options.AllowExec.
type ExecError struct{ commands []string }

func (e *ExecError) Error() string {
	return "the scenario starts " + strings.Join(e.commands, " and ") + "; if you trust that, add --allow-exec"
}

func (s *Scenario) mayRun() error {
	if s.programs != nil && !s.allowExec {
		return &ExecError{s.programs}
	}
	return nil
}

// Serve lets another process step copies of an environment over the scenario, until the input ends. Episodes are those that
// learners train on, and every other slot has its first policy.
func (s *Scenario) Serve(ctx context.Context, environment string, settings map[string]any, copies int, input io.Reader, output io.Writer) error {
	name, err := external.SlotOf(environment)
	if err != nil {
		return err
	}
	g, err := s.planner.sharedGround()
	if err != nil {
		return err
	}
	slot, first := policies.Slot(name), s.simulations[s.plan.Runs[0].ID]
	if !slices.Contains(g.model.Slots(), slot) || !slices.Contains(first.model.Slots(), slot) {
		return fmt.Errorf("the environment %s is for the slot %s, and this scenario has only %v", environment, slot, g.model.Slots())
	}
	team := lineUp{}
	for _, other := range g.model.Slots() {
		choice, ok := first.run.Policies[other]
		if _, isProgram := choice.Options.(external.Options); other != slot && isProgram && s.mayRun() != nil {
			return s.mayRun()
		} else if !ok || choice.Training != "" {
			choice = spec.Default(s.planner.registry, other)
		}
		team[other] = choice
	}
	if g.model.Overlaps(first.model) {
		s.log.Warn().Msg("the episodes are of the very tasks that policies are evaluated on; for a fair test, " + first.model.FairTraining())
	}
	server := external.Server{Environment: environment, Settings: settings, Copies: copies, Setting: g.model.Setting(slot, g.model.Seed())}
	server.Episode = func(ctx context.Context, seed uint64, number int, policy any) (map[string]float64, bool, error) {
		return g.model.Episode(ctx, team, slot, policy, seed, number)
	}
	return server.Serve(ctx, input, output)
}
