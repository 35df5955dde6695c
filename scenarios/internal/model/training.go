package model

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/entities/swarm"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/policies/training"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// ModelFile is the name of a training's model in its folder.
const ModelFile = "model.safetensors"

// No run's seed has the top bit.
const episodeBit = 1 << 63

// Train carries out the training of one policy in a line-up, on episodes of this model. The notes go into its file.
func (m *Model) Train(ctx context.Context, lineUp map[policies.Slot]spec.Choice, slot policies.Slot, machines int, notes map[string]string, env study.Env) (study.Record, error) {
	learner, seed := lineUp[slot], m.Seed()
	episode := func(number int, opening bool) Run {
		return Run{Replication: number, Seed: engine.Stream(seed, fmt.Sprint("episode ", number)).Uint64() | episodeBit, Policies: lineUp, training: true, opening: opening}
	}
	episodes := func(opening bool) func(context.Context, int, cluster.Scheduler) (cluster.Result, error) {
		return func(ctx context.Context, number int, s cluster.Scheduler) (result cluster.Result, err error) {
			err = m.hosting(ctx, episode(number, opening), env.Log, func(ctx context.Context, run Run) error {
				on := m.platform(run)
				_, result, err = m.runTasks(ctx, run, study.Env{}, on, cluster.Config{Scheduler: s, Workflows: m.finder(run, on)})
				return on.finish(ctx, new(newRecord()), err)
			})
			return result, err
		}
	}
	session := &training.Session{
		Seed: seed, Machines: machines, Notes: notes, Episode: episodes(false), Opening: episodes(true), Resume: env.Checkpoint.Load(), Step: stepper(ctx, env),
		Warn: func(text string) { env.Log.Warn().Msg(learner.Label + " " + text) },
	}
	var failure error
	if school := m.school(); slot == policies.UploadSlot {
		session.Peers = school.Peers
		session.Trials = func(ctx context.Context, number, count int, u swarm.Uploader, observe func(*swarm.Trial)) error {
			return school.play(ctx, episode(number, false).Seed, count, u, observe)
		}
	} else if b, ok := m.subject.(*bazaar); ok && slot == policies.AuctionSlot {
		if b.file != nil {
			notes["bids"] = b.digest(b.learners)
		}
		session.Auction = func(bidders int) *market.Auction {
			a := new(market.Auction)
			failure = cmp.Or(failure, m.hosting(ctx, episode(0, false), env.Log, func(_ context.Context, run Run) error {
				users, err := b.newCrowd(run, env)
				a = b.lesson(run, users, bidders)
				return err
			}))
			return a
		}
	}
	if session.Resume != nil {
		env.Log.Info().Msgf("resuming the training of %s from its checkpoint", learner.Label)
	}
	result, err := learner.Train(ctx, learner.Options, session)
	if err = cmp.Or(failure, err); err != nil {
		return study.Record{}, err
	}
	record := study.Record{Curves: map[string]study.Curve{}}
	addCurves(record.Curves, result.Curves)
	return record, os.WriteFile(filepath.Join(env.Folder, ModelFile), result.Model, 0o666)
}

// stepper saves a checkpoint every few seconds, less often if it is large, and if it finds the study interrupted.
func stepper(ctx context.Context, env study.Env) func(float64, func() []byte) error {
	const every = 2 * time.Second
	due := time.Now().Add(every)
	return func(done float64, checkpoint func() []byte) error {
		env.Progress(done)
		interrupted := ctx.Err()
		if checkpoint == nil || interrupted == nil && time.Now().Before(due) {
			return interrupted
		}
		began := time.Now()
		err := env.Checkpoint.Save(checkpoint())
		due = time.Now().Add(max(every, 50*time.Since(began)))
		return cmp.Or(err, interrupted)
	}
}

func addCurves(to map[string]study.Curve, curves map[string][][2]float64) {
	for name, points := range curves {
		var c study.Curve
		for _, p := range points {
			c.X, c.Y = append(c.X, study.Round(p[0])), append(c.Y, study.Round(p[1]))
		}
		if len(points) > 0 {
			to[name] = c
		}
	}
}

// Divided reports whether a part of some trace is kept for learners.
func (m *Model) Divided() bool {
	return slices.ContainsFunc(m.sources, func(s *source) bool { return s.learners[1] > 0 })
}

// Overlaps reports whether a learner that trains on this model would see tasks that the other evaluates.
func (m *Model) Overlaps(evaluated *Model) bool {
	if b, ok := m.subject.(*bazaar); ok && b.sampled() && !m.Divided() {
		return false
	}
	for _, s := range m.sources {
		for _, other := range evaluated.sources {
			if first, end := s.learnersPart(); s.trace != nil && other.trace != nil && slices.Equal(s.trace.SHA256, other.trace.SHA256) && first < other.end && other.first < end {
				return true
			}
		}
	}
	return false
}

// FairTraining says how to keep learners off the tasks of this model.
func (m *Model) FairTraining() string {
	switch {
	case m.Divided():
		return "give it retrain = true, or set workload.train outside the cases and the sweep"
	case slices.ContainsFunc(m.sources, (*source).indivisible):
		return "have it train on generated workflows, with workload.workflows.tasks = 50, or on another file, in [training]"
	}
	return "keep a part of the trace for it, with workload.train = [0, 0.6]"
}
