package spec

import (
	"errors"
	"slices"

	"github.com/virga/virga/engine"
)

// Failures says when a group's hosts are down.
type Failures struct {
	MTBF    Varying[seconds] `key:"mtbf"`
	MTTR    Varying[seconds] `key:"mttr"`
	Trace   []string         `key:"trace"`
	Enabled bool             `key:"enabled"`
}

// Defaults has them apply.
func (f *Failures) Defaults() { f.Enabled = true }

// Check wants both times, or a trace, which takes their place.
func (f *Failures) Check() error {
	if f.Enabled && f.Trace == nil && (f.MTBF.typical() < 1e-3 || !f.MTTR.Given()) {
		return errors.New(`needs a trace, or an mtbf of at least 1 ms and an mttr, like { mtbf = "30 d", mttr = "2 h" }`)
	}
	return nil
}

// Fails reports whether some host may, in this configuration or with its failures enabled.
func (s *Scenario) Fails() bool {
	return s.changes("fail") || slices.ContainsFunc(s.Hosts, func(h Hosts) bool { return h.Failures != nil })
}

// UsualRetries is the default.
const UsualRetries = 3

// Recovery is what becomes of work that is cut short.
type Recovery struct {
	Retries    int        `key:"retries" min:"0" max:"1000000"`
	Checkpoint Checkpoint `key:"checkpoint"`
	Restart    string     `key:"restart" oneof:"elsewhere in-place"`
}

// A Checkpoint is how often tasks save their work, and what that takes.
type Checkpoint struct {
	Interval engine.Time `key:"interval"`
	Write    engine.Time `key:"write"`
	Restore  engine.Time `key:"restore"`
}
