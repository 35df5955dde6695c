// Package model builds and runs the simulation that a scenario describes, and measures it.
package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/policies/dispatch"
	"github.com/virga/virga/policies/external"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads/trace"
)

// A Model is a scenario with its inputs read. Nothing changes it, so any number of runs can use it at once.
type Model struct {
	spec      *spec.Scenario
	machines  []recordedHosts // by group of hosts
	services  []*trace.Trace  // by group of VMs; nil where there is none
	grid      grid
	sources   []*source
	subject   subject
	schedules bool    // the sources' tasks are run, and are not bidders
	images    *pieces // nil unless the hosts are a swarm
}

// A subject is what a model studies: tasks, a market, users or a swarm.
type subject interface {
	slots() []policies.Slot // the main one first
	presentation() study.Presentation
	describe(Run) []string
	varies() bool
	simulate(context.Context, Run, study.Env) (study.Record, error)
}

// Prepare reads the scenario's inputs, and finds whatever is wrong with it that its keys alone do not show.
func Prepare(s *spec.Scenario, replications int, inputs *Inputs) (m *Model, err error) {
	m = &Model{spec: s}
	if err := m.adoptVMTrace(inputs); err != nil {
		return nil, document.At("workload", err)
	}
	m.schedules = s.Schedules()
	for _, prepare := range []func(*Inputs) error{m.readMachines, m.readServices, m.readGrid, m.checkChanges, m.checkMigration} {
		if err := prepare(inputs); err != nil {
			return nil, err
		}
	}
	var file *pieces
	if s.Swarm != nil && s.Swarm.Size > 0 {
		if file, err = m.preparePieces(inputs); err != nil {
			return nil, err
		}
	}
	switch {
	case s.Swarm != nil && file == nil:
		m.subject, err = newTrials(s.Swarm)
	case file != nil && len(s.Hosts) == 0:
		m.subject = file
	case s.Market != nil:
		m.images = file
		m.subject, err = m.prepareMarket(replications, inputs)
	case s.Users != nil:
		m.subject = newClientele(s.Users)
	default:
		m.subject, m.images, err = tasks{m}, file, document.At("workload", m.prepareSources(replications, inputs))
	}
	return m, err
}

// A Run is one simulation of a model.
type Run struct {
	Replication int
	Seed        uint64
	Policies    map[policies.Slot]spec.Choice

	programs *programs
	training bool // it is an episode, which its replication numbers
	opening  bool // of the tasks that arrive first
}

// Simulate carries out a run.
func (m *Model) Simulate(ctx context.Context, run Run, env study.Env) (record study.Record, err error) {
	err = m.hosting(ctx, run, env.Log, func(ctx context.Context, run Run) error {
		record, err = m.subject.simulate(ctx, run, env)
		return err
	})
	return record, err
}

// Slots lists the decisions that the model has, the main one first.
func (m *Model) Slots() []policies.Slot { return m.subject.slots() }

// Presentation says how the model's records are to be shown.
func (m *Model) Presentation() study.Presentation { return m.subject.presentation() }

// Metrics describes all that any model measures.
func Metrics() []study.Metric {
	return slices.Concat(taskMetrics(), marketMetrics([]string{"cpu"}, false), userMetrics(), trialMetrics(), pieceMetrics())
}

// Varies reports whether replications can differ.
func (m *Model) Varies() bool { return m.subject.varies() }

// Seed is the scenario's.
func (m *Model) Seed() uint64 { return uint64(m.spec.Seed) }

// Describe says in a few lines what the first replication would simulate.
func (m *Model) Describe() []string { return m.subject.describe(Run{Seed: m.Seed()}) }

// DescribeTraining says what the episodes of a training are.
func (m *Model) DescribeTraining(slot policies.Slot) string {
	if slot == policies.UploadSlot {
		return m.school().describe(Run{training: true})[0]
	}
	return strings.Join(m.subject.describe(Run{Seed: m.Seed(), training: true}), "; ")
}

// Reads stands for all that the model takes from outside its scenario.
func (m *Model) Reads() string {
	reads := []any{m.machines, m.grid.SHA256}
	for _, t := range m.services {
		if t != nil {
			reads = append(reads, t.SHA256)
		}
	}
	for _, s := range m.sources {
		if reads = append(reads, s.name, s.full); s.trace != nil {
			reads = append(reads, s.trace.SHA256)
		}
	}
	if b, ok := m.subject.(*bazaar); ok {
		if reads = append(reads, b.crowd); b.file != nil {
			reads = append(reads, b.file.SHA256)
		}
	}
	return study.Digest(reads)
}

// Suits finds out whether a policy, with its model if it has one, can be made for this scenario.
func (m *Model) Suits(choice spec.Choice) error {
	if b, ok := m.subject.(*bazaar); ok && b.file != nil && bytes.Contains(choice.Model, []byte(b.digest(b.rows))) {
		return errors.New("the model was trained on the bids that it would price, which would let a false bid pay; train one on past bids")
	}
	policy, err := choice.New(choice.Options, choice.Model)
	if particular, ok := policy.(interface{ CheckResources([]string) error }); ok && err == nil {
		return particular.CheckResources(m.Sells())
	} else if particular, ok := policy.(interface{ CheckPeers(int) error }); ok && err == nil {
		return particular.CheckPeers(m.peersInRounds())
	}
	return err
}

// SuitsOptions is Suits for a policy that has not been made, such as a learner that is yet to be trained.
func (m *Model) SuitsOptions(options any) error {
	if particular, ok := options.(interface{ CheckPeers(int) error }); ok {
		return particular.CheckPeers(m.peersInRounds())
	}
	if o, ok := options.(dispatch.CarbonOptions); ok && (o.Signal == "price" && m.grid.price == nil || o.Signal == "carbon" && m.grid.carbon == nil) {
		return fmt.Errorf(`needs energy.%s over time, like { values = [420, 110], step = "12 h" }`, o.Signal)
	}
	if o, ok := options.(interface{ Refits() bool }); ok && o.Refits() && m.spec.Market.Period == 0 {
		return errors.New("refit is for a market with rounds; remove it, or give the market a period")
	}
	return nil
}

// Ignores reports whether a slot that other settings would use is never asked.
func (m *Model) Ignores(slot policies.Slot) bool {
	return slot == policies.UploadSlot && m.spec.Swarm.From == "origin"
}

func (m *Model) peersInRounds() int {
	if rounds, ok := m.subject.(trials); ok {
		return rounds.Peers
	}
	return 0
}

// Sells lists the resources of the market, if there is one.
func (m *Model) Sells() []string {
	if m.spec.Market == nil {
		return nil
	}
	return m.spec.Market.Resources
}

// build makes the policy in a slot. The folders are those of the trainings that the run reads.
func (r Run) build(slot policies.Slot, folders map[string]string) (policy any, err error) {
	choice := r.Policies[slot]
	if choice.Training != "" {
		choice.Model, err = os.ReadFile(filepath.Join(folders[choice.Training], ModelFile))
	}
	if err == nil {
		policy, err = choice.New(choice.Options, choice.Model)
	}
	if options, ok := policy.(external.Options); ok {
		policy, err = r.programs.start(choice, options, r.Seed)
	}
	if err != nil {
		return nil, fmt.Errorf("the %s policy %q: %w", slot, choice.Label, err)
	}
	return policy, nil
}

// blame puts a policy's name on its illegal answer.
func (r Run) blame(err error) error {
	if illegal, ok := errors.AsType[*cluster.PolicyError](err); ok {
		return fmt.Errorf("the %s policy %q %s", illegal.Slot, r.Policies[policies.Slot(illegal.Slot)].Label, illegal.Problem)
	}
	return err
}

// addReport adds a policy's own figures, if it has any.
func addReport(record *study.Record, policy any) {
	if reporter, ok := policy.(policies.Reporter); ok {
		metrics, curves := reporter.Report()
		maps.Copy(record.Metrics, metrics)
		addCurves(record.Curves, curves)
	}
}
