package model

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"github.com/rs/zerolog"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// Inputs reads each trace once, however many runs use it, and tells the user what was left out or repaired.
type Inputs struct {
	log    zerolog.Logger
	traces map[inputKey]*trace.Trace
	bids   map[string]*trace.Bids
	series map[string]*trace.Series
	models map[string][]byte
	warned map[string]bool
	hashes map[string]string // by path

	// The machine of which Borg's requests are fractions, unless a scenario says. The first model of a study
	// settles it, so that a case or a sweep that changes the hosts does not change the tasks with them.
	full workloads.Resources
}

type inputKey struct {
	paths   string
	options trace.Options
}

// NewInputs returns an empty cache.
func NewInputs(log zerolog.Logger) *Inputs {
	return &Inputs{log: log, traces: map[inputKey]*trace.Trace{}, bids: map[string]*trace.Bids{}, series: map[string]*trace.Series{},
		models: map[string][]byte{}, warned: map[string]bool{}, hashes: map[string]string{}}
}

// Trace reads a trace, or gives it again.
func (in *Inputs) Trace(paths []string, options trace.Options) (*trace.Trace, error) {
	key := inputKey{strings.Join(paths, "\n"), options}
	if t := in.traces[key]; t != nil {
		return t, nil
	}
	t, err := trace.Open(paths, options)
	if err != nil {
		return nil, err
	}
	for i, path := range t.Files {
		in.hashes[path] = t.SHA256[i]
	}
	in.traces[key] = t
	if len(t.Machines) > 0 {
		in.traces[inputKey{key.paths, trace.Options{MachinesOnly: true}}] = t
	}
	if found := study.Count(t.Tasks, "task"); t.Tasks+len(t.VMs) > 0 {
		if len(t.VMs) > 0 {
			found = study.Count(len(t.VMs), "VM")
		}
		in.log.Info().Msgf("read %s from %s of %s", found, study.Count(t.Rows, "row"), t.Format)
		for _, reason := range study.Reasons(t.Skipped) {
			in.log.Info().Msg("skipped: " + reason)
		}
		for _, reason := range study.Reasons(t.Repaired) {
			in.log.Info().Msg("repaired: " + reason)
		}
		for _, warning := range t.Warnings {
			in.Warn("%s", warning)
		}
	}
	return t, nil
}

// Tasks is Trace for a trace that must have tasks.
func (in *Inputs) Tasks(paths []string, options trace.Options) (*trace.Trace, error) {
	t, err := in.Trace(paths, options)
	switch {
	case err != nil || t.Tasks > 0:
		return t, err
	case len(t.VMs) > 0:
		return nil, fmt.Errorf("%s: has the utilization of VMs, and no tasks; give it as utilization.trace in [[vms]]", paths[0])
	case t.Rows == 0:
		return nil, fmt.Errorf("%s: has a header but no rows; export it again", t.Files[0])
	case len(t.Machines) > 0 && t.Facts["machine_rows"] == float64(t.Rows):
		return nil, fmt.Errorf("%s: has machines but no tasks; add the task_events or instance_events files", t.Files[0])
	}
	return nil, fmt.Errorf(`%s: none of its %d rows gives a task; "virga inspect" shows why`, strings.Join(paths, ", "), t.Rows)
}

// Bids reads a file of bids, or gives it again.
func (in *Inputs) Bids(path string, resources []string, timed bool) (*trace.Bids, error) {
	key := study.Digest(path, resources, timed)
	if in.bids[key] == nil {
		bids, err := trace.OpenBids(path, resources, timed)
		if err != nil {
			return nil, err
		}
		in.bids[key] = bids
		in.note(path, bids.SHA256, bids.Warnings)
	}
	return in.bids[key], nil
}

// Series reads a file of prices or carbon intensities, or gives it again.
func (in *Inputs) Series(path string, of trace.Quantity, column string) (*trace.Series, error) {
	key := study.Digest(path, of, column)
	if in.series[key] == nil {
		series, err := trace.OpenSeries(path, of, column)
		if err != nil {
			return nil, err
		}
		in.series[key] = series
		in.note(path, series.SHA256, series.Warnings)
	}
	return in.series[key], nil
}

func (in *Inputs) note(path, sha256Hex string, warnings []string) {
	in.hashes[path] = sha256Hex
	for _, warning := range warnings {
		in.Warn("%s", warning)
	}
}

// mostModelBytes is far above any network here.
const mostModelBytes = 256 << 20

// Model reads a learner's file, or gives it again.
func (in *Inputs) Model(path string) (model []byte, sha256Hex string, err error) {
	if in.models[path] == nil {
		if info, err := os.Stat(path); err != nil {
			return nil, "", fmt.Errorf(`%s: there is no such file; "virga train" lists the models that it writes`, path)
		} else if !info.Mode().IsRegular() || info.Size() > mostModelBytes {
			return nil, "", fmt.Errorf("%s: is not a file of at most %d MiB; name the %s itself", path, mostModelBytes>>20, ModelFile)
		}
		if in.models[path], err = os.ReadFile(path); err != nil {
			return nil, "", err
		}
		in.hashes[path] = fmt.Sprintf("%x", sha256.Sum256(in.models[path]))
	}
	return in.models[path], in.hashes[path], nil
}

// Digest gives the SHA-256 of a file that only a program reads.
func (in *Inputs) Digest(path string) (string, error) {
	if in.hashes[path] != "" {
		return in.hashes[path], nil
	} else if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s: there is no such file; name each file, and no folder", path)
	}
	hash, err := study.HashFile(path)
	if err == nil {
		in.hashes[path] = hash
	}
	return hash, err
}

// Files lists every file that has been read.
func (in *Inputs) Files() []study.Input {
	files := []study.Input{}
	for _, path := range document.Keys(in.hashes) {
		files = append(files, study.Input{Path: path, SHA256: in.hashes[path]})
	}
	return files
}

// Warnings lists all that have been given.
func (in *Inputs) Warnings() []string { return document.Keys(in.warned) }

// Warn gives a warning, once.
func (in *Inputs) Warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !in.warned[warning] {
		in.warned[warning] = true
		in.log.Warn().Msg(warning)
	}
}
