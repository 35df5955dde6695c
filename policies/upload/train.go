package upload

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/swarm"
	"github.com/virga/virga/policies/internal/learn"
	"github.com/virga/virga/policies/training"
)

const (
	// The learning rate falls linearly, to this share of its first value.
	finalRateShare = 0.1

	// The learning curve has a point after the first episode, and curvePoints more at even intervals. Each point is
	// the mean of the same curveTrials trials, whose series has a number that no episode has.
	curvePoints = 20
	curveTrials = 200
	curveSeries = -1
)

// Train learns a Q-network in the round model. Each episode is one trial, which no run of the study has.
func Train(ctx context.Context, options DQNOptions, session *training.Session) (training.Result, error) {
	if err := options.CheckTraining(session.Peers, session.Peers); err != nil {
		return training.Result{}, err
	}
	learner := newLearningUploader(options, session.Peers, engine.Stream(session.Seed, "weights"))
	checkpointed := append(learner.dqn.State(), &learner.progress)
	if err := learn.Resume(session.Resume, checkpointed...); err != nil {
		return training.Result{}, err
	}
	checkpoint := func() []byte { return learn.Save(checkpointed...) }

	options = options.resolved()
	for learner.progress.Episode < options.Episodes {
		done := float64(learner.progress.Episode) / float64(options.Episodes)
		learner.dqn.Rate = options.LearningRate * (1 - (1-finalRateShare)*done)
		// An episode that was cut short must not reach a checkpoint, or the training would resume to another model.
		if err := playEpisode(ctx, learner, session); err != nil {
			return training.Result{}, err
		}
		if err := session.Step(done, checkpoint); err != nil {
			return training.Result{}, err
		}
	}

	notes := architectureNotes(options)
	notes["peers"] = strconv.Itoa(session.Peers)
	notes["steps"] = strconv.Itoa(learner.progress.Steps)
	maps.Copy(notes, session.Notes)
	return training.Result{
		Model:  learner.greedy.networks().Encode(notes),
		Curves: map[string][][2]float64{learningCurve: learner.progress.Curve},
	}, nil
}

// playEpisode has the learner play its next episode, and then adds a point to the learning curve if a point is due.
func playEpisode(ctx context.Context, learner *learningUploader, session *training.Session) error {
	progress := &learner.progress
	learner.beginEpisode(engine.Stream(session.Seed, fmt.Sprint("explore ", progress.Episode)))
	if err := session.Trials(ctx, progress.Episode, 1, learner, learner.endEpisode); err != nil {
		return err
	}
	progress.Episode++

	episodes := learner.greedy.options.Episodes
	endsAnInterval := progress.Episode*curvePoints%episodes < curvePoints
	if progress.Episode == 1 || endsAnInterval {
		return addCurvePoint(ctx, learner, session)
	}
	return nil
}

// addCurvePoint measures how fast the greedy uploader is. The learner learns nothing from these trials.
func addCurvePoint(ctx context.Context, learner *learningUploader, session *training.Session) error {
	if !learner.greedy.network.Finite() {
		return errors.New("the training diverged; lower learning_rate")
	}
	var totalTicks float64
	addTicks := func(trial *swarm.Trial) { totalTicks += float64(trial.Ticks) }
	if err := session.Trials(ctx, curveSeries, curveTrials, learner.greedy, addTicks); err != nil {
		return err
	}
	progress := &learner.progress
	progress.Curve = append(progress.Curve, [2]float64{float64(progress.Steps), totalTicks / curveTrials})
	return nil
}
