package experiment

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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
	if p.serving {
		return nil // its inputs may be what is about to be trained
	}
	var digests []string
	for _, path := range o.Inputs {
		digest, err := p.inputs.Digest(path)
		if digests = append(digests, digest); err != nil {
			return document.At("inputs", err)
		}
	}
	if o.Inputs != nil {
		o.Folder = filepath.Base(o.Folder) // they say what it is, wherever it lies
	}
	choice.ModelSHA256 = study.Digest(digests, o.Folder)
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

// warnOfShards is for a study that is done in parts, at different times.
func (s *Scenario) warnOfShards() {
	if slices.ContainsFunc(s.plan.Runs, func(r *study.Run) bool { return r.Volatile }) {
		s.log.Warn().Msg("a program has no inputs, so runs from before and after a change to it could be merged; list its files as inputs")
	}
}

func (s *Scenario) mayRun() error {
	if s.programs != nil && !s.allowExec {
		return &ExecError{s.programs}
	}
	return nil
}
