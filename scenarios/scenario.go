// Package scenarios loads scenario files, checks them and runs the studies that they describe.
package scenarios

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rs/zerolog"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/model"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// Options adjust a scenario as it is loaded. The zero value changes nothing and logs nothing.
type Options struct {
	Set      []string          // KEY=VALUE, as for --set
	Policies []policies.Policy // besides the built-in ones
	Log      zerolog.Logger    // runs write to it from several goroutines
}

// A Scenario is a study that has been checked, with its inputs read.
type Scenario struct {
	plan        *study.Plan
	simulations map[string]simulation // by run
	log         zerolog.Logger
}

// Load reads a scenario file and the traces that it names. An error names the file, the line or key, and the fix.
func Load(path string, options Options) (*Scenario, error) {
	tree, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	if name, given := document.Lookup(tree, "name"); !given {
		tree[name] = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	s, err := prepare(tree, options, model.NewInputs(options.Log))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func assign(tree document.Table, assignments []string) error {
	for _, assignment := range assignments {
		if err := document.Assign(tree, assignment); err != nil {
			return fmt.Errorf("--set %s: %w", assignment, err)
		}
	}
	return nil
}

func prepare(tree document.Table, options Options, inputs *model.Inputs) (*Scenario, error) {
	if err := assign(tree, options.Set); err != nil {
		return nil, err
	}
	s := &Scenario{plan: &study.Plan{Version: study.FormatVersion}, simulations: map[string]simulation{}, log: options.Log}
	p := planner{Scenario: s, registry: append(policies.Builtin(), options.Policies...), inputs: inputs, shapes: map[string]bool{}}
	var err error
	if p.study, err = spec.ParseStudy(tree); err != nil {
		return nil, err
	}
	if err := p.addAll(tree); err != nil {
		return nil, err
	}
	if err := p.addPublished(); err != nil {
		return nil, document.At("published", err)
	}
	for key, value := range map[string]int64{"version": spec.Version, "seed": 1} {
		if _, given := document.Lookup(tree, key); !given {
			tree[key] = value
		}
	}
	s.plan.Name, s.plan.Inputs, s.plan.Warnings = p.study.Name, inputs.Files(), inputs.Warnings()
	if s.plan.Virga, err = study.ThisBinary(); err != nil {
		return nil, err
	}
	text, err := document.Encode(tree)
	s.plan.SetScenario(text)
	return s, err
}

// Name is the scenario's name.
func (s *Scenario) Name() string { return s.plan.Name }

// Describe says in a few lines what would run.
func (s *Scenario) Describe() []string { return s.plan.Description }
