// Package scenarios runs studies from a program of your own. For the whole command line, see package cli.
package scenarios

import (
	"context"
	"encoding/json"

	"github.com/rs/zerolog"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/experiment"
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
type Scenario struct{ loaded *experiment.Scenario }

// Load reads a scenario file and the traces that it names. An error names the file, the line or key, and the fix.
func Load(path string, options Options) (*Scenario, error) {
	return wrap(experiment.Load(path, experiment.Options(options)))
}

// Parse is Load for a scenario's text. Its paths are relative to the current folder.
func Parse(text string, options Options) (*Scenario, error) {
	return wrap(experiment.Parse(text, experiment.Options(options)))
}

// New is Parse for a scenario's keys, with maps for its tables and slices for its lists.
func New(keys map[string]any, options Options) (*Scenario, error) {
	text, err := document.Encode(keys)
	if err != nil {
		return nil, err
	}
	return Parse(string(text), options)
}

func wrap(s *experiment.Scenario, err error) (*Scenario, error) {
	if err != nil {
		return nil, err
	}
	return &Scenario{s}, nil
}

// RunOptions say how to carry out a study. None of them changes a result.
type RunOptions struct {
	Out     string // the folder for the results; results/<name> if empty
	Jobs    int    // runs at a time; one for each core if 0
	Audit   bool   // check invariants during each run
	Force   bool   // reuse no stored run
	Figures bool   // also write each chart as SVG and PDF
}

// Run does whatever the results folder lacks of the study, and writes the summary and the report.
// Runs that fail are listed in the summary, and are not an error.
func (s *Scenario) Run(ctx context.Context, o RunOptions) (*Summary, error) {
	done, err := s.loaded.Run(ctx, experiment.RunOptions{Out: o.Out, Jobs: o.Jobs, Audit: o.Audit, Force: o.Force, Figures: o.Figures})
	if err != nil {
		return nil, err
	}
	summary := new(Summary)
	return summary, json.Unmarshal(study.JSON(done), summary)
}
