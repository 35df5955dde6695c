// Package experiment turns a scenario into the plan of a study, and does with it all that the commands do.
package experiment

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// Options adjust a scenario as it is loaded. The zero value changes nothing and logs nothing.
type Options struct {
	Set       []string          // KEY=VALUE, as for --set
	Policies  []policies.Policy // besides the built-in ones
	Log       zerolog.Logger    // runs write to it from several goroutines
	AllowExec bool              // the scenario may start the programs that it names
}

// A Scenario is a study that has been checked, with its inputs read.
type Scenario struct {
	plan        *study.Plan
	simulations map[string]simulation // by run
	log         zerolog.Logger
	programs    []string // the commands of its policies
	allowExec   bool
}

// Load reads a scenario file and the traces that it names. An error names the file, the line or key, and the fix.
func Load(path string, options Options) (*Scenario, error) { return newPlanner(options).load(path) }

func (p *planner) load(path string) (*Scenario, error) {
	tree, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	if name, given := document.Lookup(tree, "name"); !given {
		tree[name] = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	s, err := p.prepare(tree, filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// Parse is Load for a scenario's text. Its paths are relative to the current folder.
func Parse(text string, options Options) (*Scenario, error) {
	tree, err := document.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	if name, given := document.Lookup(tree, "name"); !given {
		tree[name] = "study"
	}
	return newPlanner(options).prepare(tree, ".")
}

// registry refuses a policy that would be hidden by another, or whose options a scenario could not set.
func registry(extra []policies.Policy) ([]policies.Policy, error) {
	all := policies.Builtin()
	for _, p := range extra {
		if slices.ContainsFunc(all, func(other policies.Policy) bool { return other.Slot == p.Slot && document.Same(other.Name, p.Name) }) {
			return nil, fmt.Errorf("there are two %s policies called %q; rename one", p.Slot, p.Name)
		} else if err := document.CheckOptions(p.Defaults); err != nil {
			return nil, fmt.Errorf("the options of the policy %q %w", p.Name, err)
		}
		all = append(all, p)
	}
	return all, nil
}

// assign applies the command line's changes, and gives the key of each as document.Set does.
func assign(tree document.Table, assignments []string) (keys []string, err error) {
	for _, assignment := range assignments {
		key, err := document.Assign(tree, assignment)
		if err != nil {
			return nil, fmt.Errorf("--set %s: %w", assignment, err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func (p *planner) prepare(tree document.Table, folder string) (*Scenario, error) {
	keys, err := assign(tree, p.options.Set)
	if err != nil {
		return nil, err
	}
	for i, key := range keys {
		if spec.Swept(tree, key) {
			p.inputs.Warn("--set %s has no effect, since the sweep sets that key; change its list under sweep, or add --set 'sweep={}'", p.options.Set[i])
		}
	}
	folder, err = filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	settleFolders(tree, folder)
	s := &Scenario{plan: &study.Plan{Version: study.FormatVersion}, simulations: map[string]simulation{}, log: p.options.Log, allowExec: p.options.AllowExec}
	p.Scenario = s
	if p.registry, err = registry(p.options.Policies); err != nil {
		return nil, err
	}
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
	s.plan.Name, s.plan.Inputs, s.plan.Warnings = p.study.Name, p.inputs.Files(), p.inputs.Warnings()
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

// Runs counts them.
func (s *Scenario) Runs() int { return len(s.plan.Runs) }
