package model

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/swarm"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// trials is the subject of a swarm's round model.
type trials struct {
	*spec.Swarm
	opponents *mix
}

func newTrials(s *spec.Swarm) (t trials, err error) {
	t.Swarm = s
	t.opponents, err = newMix(s.Opponents, map[string]float64{"random": 1, "tit-for-tat": 1, "optimistic": 1})
	return t, err
}

// school gives the rounds that an uploader trains in: the scenario's own or, for a piece model, the paper's.
func (m *Model) school() trials {
	if own, ok := m.subject.(trials); ok {
		return own
	}
	papers, _ := newTrials(&spec.Swarm{Peers: 10, Pieces: 100, MaxTicks: 1000})
	return papers
}

func (trials) slots() []policies.Slot { return []policies.Slot{policies.UploadSlot} }
func (trials) varies() bool           { return true }

func (t trials) describe(run Run) []string {
	text := fmt.Sprintf("rounds among %d peers who need %s; the others play %s", t.Peers, study.Count(t.Pieces, "upload"), study.List(t.opponents.names))
	if !run.training {
		text = study.Count(t.Trials, "trial") + " of " + text
	}
	return []string{text}
}

func (t trials) play(ctx context.Context, seed uint64, count int, observed swarm.Uploader, observe func(*swarm.Trial)) error {
	e, others := engine.New(seed), t.opponents.uploaders(observed)
	p := &player{engine: e}
	err := swarm.Rounds{
		Peers: t.Peers, Pieces: t.Pieces, Trials: count, Limit: t.MaxTicks, Observed: observed, Observe: observe, Done: p.done,
		Opponent: func(r *rand.Rand) swarm.Uploader { return others[t.opponents.draw(r)] },
	}.Play(e)
	if err != nil {
		return err
	}
	return p.play(ctx)
}

func (t trials) simulate(ctx context.Context, run Run, env study.Env) (study.Record, error) {
	uploader, err := run.build(policies.UploadSlot, env.Models)
	if err != nil {
		return study.Record{}, err
	}
	record := study.Record{Metrics: map[string]float64{"trials_unfinished": 0}, Notes: map[string]int{}, Curves: map[string]study.Curve{}}
	gains := make([]float64, min(t.MaxTicks, 3*t.Pieces)+1) // by tick, over all trials
	err = t.play(ctx, run.Seed, t.Trials, uploader.(swarm.Uploader), func(trial *swarm.Trial) {
		if record.Trials = append(record.Trials, float64(trial.Ticks)); trial.Reason != "" {
			record.Metrics["trials_unfinished"]++
			record.Notes[fmt.Sprintf("trials that count as %s, since %s", study.Count(t.MaxTicks, "tick"), trial.Reason)]++
		}
		before := 0
		for tick, count := range trial.Progress[:min(len(trial.Progress), len(gains)-1)] {
			gains[tick+1], before = gains[tick+1]+float64(count-before), count
		}
		if len(record.Trials)%256 == 0 {
			env.Progress(float64(len(record.Trials)) / float64(t.Trials))
		}
	})
	if err != nil {
		return study.Record{}, run.blame(err)
	}
	mean, deviation := stat.MeanStdDev(record.Trials, nil)
	if record.Metrics["time_to_seed_ticks"] = mean; t.Trials > 1 {
		record.Metrics["time_to_seed_sd_ticks"], record.Metrics["time_to_seed_se_ticks"] = deviation, stat.StdErr(deviation, float64(t.Trials))
	}
	floats.Scale(1/float64(t.Pieces)/float64(t.Trials), floats.CumSum(gains, gains))
	addCurves(record.Curves, map[string][][2]float64{"time to seed": distribution(record.Trials), "own progress": binned(gains)})
	addReport(&record, uploader)
	return record, nil
}

// distribution gives the value at each percentile but the last, which would squeeze the rest.
func distribution(values []float64) (points [][2]float64) {
	sorted := slices.Sorted(slices.Values(values))
	for percent := 1; percent < 100 && sorted != nil; percent++ {
		points = append(points, [2]float64{stat.Quantile(float64(percent)/100, stat.Empirical, sorted, nil), float64(percent) / 100})
	}
	return points
}
