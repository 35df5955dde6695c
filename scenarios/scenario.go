// Package scenarios loads scenario files, checks them and runs the studies that they describe.
package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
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
	Log      zerolog.Logger
}

// A Scenario is a study that has been checked, with its inputs read.
type Scenario struct {
	spec  *spec.Scenario
	model *model.Model
	plan  *study.Plan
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
	parsed, err := spec.Parse(tree)
	if err != nil {
		return nil, err
	}
	slots, err := parsed.Slots(append(policies.Builtin(), options.Policies...))
	if err != nil {
		return nil, err
	}
	s := &Scenario{spec: parsed, plan: &study.Plan{Name: parsed.Name, Metrics: model.Metrics()}}
	if s.model, err = model.Prepare(parsed, inputs); err != nil {
		return nil, err
	}
	for key, value := range map[string]any{"version": int64(spec.Version), "seed": parsed.Seed} {
		key, _ = document.Lookup(tree, key)
		tree[key] = value
	}
	s.plan.Combinations = s.combine(slots)
	s.plan.Scenario, err = document.Encode(tree)
	return s, err
}

// Name is the scenario's name.
func (s *Scenario) Name() string { return s.spec.Name }

// Describe says in a few lines what would run.
func (s *Scenario) Describe() []string {
	var labels []string
	for _, c := range s.plan.Combinations {
		labels = append(labels, c.Label)
	}
	return append(s.model.Describe(uint64(s.spec.Seed)), study.Count(len(labels), "run")+": "+strings.Join(labels, ", "))
}

// RunOptions say how to carry out a study. None of them changes a result.
type RunOptions struct {
	Out      string             // the folder for the results; results/<name> if empty
	Jobs     int                // runs at a time; one for each core if 0
	Audit    bool               // check invariants during each run
	Progress func(done float64) // if set, is called with the share done, from any goroutine
}

// Summary is what summary.json holds.
type Summary = study.Summary

// Folder is where Run puts the results.
func (s *Scenario) Folder(options RunOptions) string {
	return cmp.Or(options.Out, filepath.Join("results", study.Slug(s.Name())))
}

// Run carries out the study and stores its results. Runs that fail are listed in the summary, and are not an error.
func (s *Scenario) Run(ctx context.Context, options RunOptions) (*Summary, error) {
	if options.Progress == nil {
		options.Progress = func(float64) {}
	}
	return study.Execute(ctx, s.plan, study.Options{
		Folder: s.Folder(options), Jobs: cmp.Or(options.Jobs, runtime.GOMAXPROCS(0)), Audit: options.Audit, Progress: options.Progress,
	})
}
