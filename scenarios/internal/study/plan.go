// Package study carries out a study in three stages: it trains each learner once, runs each simulation on its own,
// and derives what spans runs. It stores every step so that nothing is lost, and knows nothing of what is simulated.
package study

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/rs/zerolog"
)

// FormatVersion is that of every file in a results folder.
const FormatVersion = 1

// A Plan is everything that a study is to run, and where it came from. It is stored as study.json,
// and with the stored runs it is all that a report needs.
type Plan struct {
	Version        int      `json:"version"`
	Name           string   `json:"name"`
	Virga          Binary   `json:"virga"`
	Inputs         []Input  `json:"inputs"`
	Description    []string `json:"description"`
	Warnings       []string `json:"warnings,omitempty"` // about the scenario and its inputs
	Scenario       []byte   `json:"-"`                  // the resolved scenario, stored as scenario.toml
	ScenarioSHA256 string   `json:"scenario_sha256"`

	Presentation
	Combinations []Combination `json:"combinations"`
	Trainings    []*Run        `json:"trainings,omitempty"`
	Runs         []*Run        `json:"runs"`
}

// An Input is a file that the study reads.
type Input struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// A Combination is one row of the comparison.
type Combination struct {
	Label    string            `json:"label"`
	Policies map[string]string `json:"policies"` // labels by slot
	Case     *string           `json:"case"`
	Sweep    map[string]any    `json:"sweep"`
	Baseline *int              `json:"baseline,omitempty"` // the index of the combination that it is compared with
	Runs     []string          `json:"runs"`               // by replication; combinations may share a run

	Exact     bool               `json:"exact,omitempty"`    // nothing in it is random, so its one run stands for every replication
	Ablation  *string            `json:"ablation,omitempty"` // how it differs from the full form of its method; empty for that
	Published map[string]float64 `json:"published_figures,omitempty"`
}

// A Run is one simulation, or the training of one learner.
type Run struct {
	// ID names its folder. It ends in a digest of all that decides the outcome, the binary aside.
	ID          string   `json:"id"`
	Replication int      `json:"replication"`
	Seed        uint64   `json:"seed"`
	Models      []string `json:"models,omitempty"` // the trainings whose files it reads
	Volatile    bool     `json:"-"`                // its id does not cover all that decides it, so a stored one is not reused

	Do func(context.Context, Env) (Record, error) `json:"-"`
}

// Env is what a study gives a run.
type Env struct {
	Log        zerolog.Logger
	Audit      bool
	Progress   func(done float64) // from 0 to 1
	Folder     string             // for the run's own files
	Models     map[string]string  // the folders of the trainings that it reads
	Checkpoint Checkpoint         // for a training
}

// Digest gives a short, stable name for values that JSON can hold.
func Digest(values ...any) string {
	data, err := json.Marshal(values)
	if err != nil {
		panic(err) // scenarios are checked before they are named
	}
	return sum(data)[:12]
}

func sum(data []byte) string {
	digest := sha256.Sum256(data)
	return hex.EncodeToString(digest[:])
}

// SetScenario gives the plan its resolved scenario.
func (p *Plan) SetScenario(text []byte) { p.Scenario, p.ScenarioSHA256 = text, sum(text) }

// Identity is the same for plans with the same results, wherever their inputs lie.
func (p *Plan) Identity() string { return Digest(p.Name, p.Combinations) }
