package study

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Execute carries out the trainings and runs of a plan that the folder lacks, and stores each as it ends.
// A run that fails does not stop the others. It is listed in the summary.
func Execute(ctx context.Context, plan *Plan, folder *Folder, options Options) (*Execution, error) {
	x, err := executeTrainings(ctx, plan, folder, options)
	if err != nil {
		return nil, err
	}
	if len(plan.Trainings) > 0 {
		// A training that was repeated may have given the same model, and then the stored runs still hold.
		x.reuseIfAllowed(runsFolder, plan.Runs)
	}
	simulations := stage{
		folder:     runsFolder,
		activity:   "simulating",
		storedNoun: "stored run",
		runs:       plan.Runs,
		shard:      options.Shard,
	}
	if err := x.executeStage(ctx, folder, simulations); err != nil {
		return nil, err
	}
	if !options.Force {
		x.reuse(runsFolder, plan.Runs) // Other shards may have finished in the meantime.
	}
	return x, nil
}

// Train carries out only the first stage of Execute. Here a training that fails is an error.
func Train(ctx context.Context, plan *Plan, folder *Folder, options Options) error {
	x, err := executeTrainings(ctx, plan, folder, options)
	if err != nil {
		return err
	}
	var ids []string
	for _, training := range plan.Trainings {
		ids = append(ids, training.ID)
	}
	_, err = x.modelFolders(ids)
	return err
}

func executeTrainings(ctx context.Context, plan *Plan, folder *Folder, options Options) (*Execution, error) {
	x := Survey(plan, folder.Path, options)
	// A study that is refused must leave the folder's earlier plan and report in place.
	if err := x.fitJobs(); err != nil {
		return nil, err
	}
	if err := folder.Adopt(plan); err != nil {
		return nil, err
	}
	trainings := stage{folder: trainingsFolder, activity: "training", storedNoun: "stored model", runs: plan.Trainings}
	return x, x.executeStage(ctx, folder, trainings)
}

// A stage is either all the trainings of a plan, or all its simulations.
type stage struct {
	folder     string // trainingsFolder or runsFolder
	activity   string // what Options.Progress calls the stage
	storedNoun string // what the log calls one of its stored results. If it is empty, the log omits them.
	runs       []*Run
	shard      Shard // the part of the runs that this process carries out
}

// executeStage carries out and stores the runs of a stage that are not done, Options.Jobs at a time.
func (x *Execution) executeStage(ctx context.Context, folder *Folder, s stage) error {
	pending, reused := x.pendingRuns(s)
	if reused > 0 && s.storedNoun != "" {
		x.options.Log.Info().Str("stage", s.activity).Int("reused", reused).Int("pending", len(pending)).
			Msgf("reusing %s; %d to go", Count(reused, s.storedNoun), len(pending))
	}
	progress := &stageProgress{activity: s.activity, runs: len(pending), report: x.options.Progress}
	for len(pending) > 0 {
		guarded, release := x.options.Memory.Guard(ctx)
		stopped, err := x.executeRuns(guarded, folder, s, pending, progress)
		shortage := release()
		if shortage == nil || !errors.Is(err, context.Canceled) {
			return err
		}
		if err := cmp.Or(ctx.Err(), x.respondToShortage(shortage, stopped, folder, s, progress)); err != nil {
			return err
		}
		pending, _ = x.pendingRuns(s)
	}
	return nil
}

// executeRuns carries out and stores some runs of a stage. It lists those that were stopped while they computed.
func (x *Execution) executeRuns(
	ctx context.Context, folder *Folder, s stage, runs []*Run, progress *stageProgress,
) (stopped []*Run, err error) {
	var stoppedMutex sync.Mutex
	// A goroutine holds a core only while it computes. There are twice as many goroutines as cores,
	// so that no core is idle while a finished run is flushed to the disk.
	busyCores := make(chan struct{}, x.options.Jobs)
	takeCore := func() { busyCores <- struct{}{} }
	releaseCore := func() { <-busyCores }
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(2 * x.options.Jobs)
	for _, run := range runs {
		takeCore()
		if ctx.Err() != nil {
			releaseCore()
			workers.Go(ctx.Err) // This makes Wait report the interruption, unless a worker has already failed.
			break
		}
		workers.Go(func() error {
			stored, err := x.executeRun(ctx, folder, s.folder, run, progress.forOneRun())
			releaseCore()
			if err == nil {
				return x.store(folder, s.folder, stored)
			}
			stoppedMutex.Lock()
			defer stoppedMutex.Unlock()
			stopped = append(stopped, run)
			return err
		})
	}
	err = workers.Wait()
	return stopped, err
}

// pendingRuns lists the runs of the stage's shard that are not done, and counts those that are.
func (x *Execution) pendingRuns(s stage) (pending []*Run, reused int) {
	for position, run := range s.runs {
		if !s.shard.has(position) {
			continue
		}
		if x.done[run.ID] == nil {
			pending = append(pending, run)
		} else {
			reused++
		}
	}
	return pending, reused
}

// A stageProgress adds up the progress of the runs of a stage. It counts whole steps, which can be added atomically.
type stageProgress struct {
	activity  string
	runs      int
	report    func(stage string, done float64)
	stepsDone atomic.Int64
}

// forOneRun returns the function through which one run reports what share of it is done.
func (p *stageProgress) forOneRun() func(done float64) {
	const stepsPerRun = 1 << 20
	var stepsReported int64
	return func(done float64) {
		steps := int64(min(done, 1) * stepsPerRun)
		stageSteps := p.stepsDone.Add(steps - stepsReported)
		stepsReported = steps
		p.report(p.activity, float64(stageSteps)/stepsPerRun/float64(p.runs))
	}
}

// beginRun gives a run an empty scratch folder, and a storedRun that has no outcome yet.
func (x *Execution) beginRun(folder *Folder, stageFolder string, run *Run) (*storedRun, error) {
	scratch, err := folder.emptyRunScratch(stageFolder, run.ID)
	return &storedRun{
		Version:      FormatVersion,
		Run:          run,
		Virga:        x.plan.Virga,
		Audited:      x.options.Audit,
		ModelDigests: x.modelDigestsOf(run),
		folder:       scratch,
	}, err
}

// executeRun carries out one training or simulation in a scratch folder.
// It returns an error only if the whole study must stop. The run's own error is kept in the storedRun.
func (x *Execution) executeRun(
	ctx context.Context, folder *Folder, stageFolder string, run *Run, progress func(done float64),
) (*storedRun, error) {
	stored, err := x.beginRun(folder, stageFolder, run)
	if err != nil {
		return nil, err
	}
	env := Env{
		Log:        x.options.Log.With().Str("run", run.ID).Logger(),
		Audit:      x.options.Audit,
		Progress:   progress,
		Folder:     stored.folder,
		Checkpoint: folder.checkpoint(run.ID, x.plan.Virga),
	}
	env.Checkpoint.ignoreSaved = x.options.Force

	started := time.Now()
	record, runErr := x.callRun(ctx, run, env)
	stored.wallSeconds = time.Since(started).Seconds()
	if runErr != nil && ctx.Err() != nil {
		progress(0)
		return nil, ctx.Err()
	}
	progress(1)
	if runErr != nil {
		stored.Error = runErr.Error()
		// The files of a failed run are dropped, because half a file could be taken for a whole one.
		_, err := folder.emptyRunScratch(stageFolder, run.ID)
		return stored, err
	}
	stored.Record = record
	return stored, nil
}

// callRun gives a run its models, and calls it. A panic, or a metric that is not finite, becomes the run's error.
func (x *Execution) callRun(ctx context.Context, run *Run, env Env) (record Record, err error) {
	env.Models, err = x.modelFolders(run.Models)
	if err != nil {
		return Record{}, err
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
			env.Log.Error().Err(err).Msgf("run %s: %v\n%s", run.ID, err, debug.Stack())
		}
	}()
	record, err = run.Do(ctx, env)
	if err != nil {
		return Record{}, err
	}
	if _, err := json.Marshal(record.Metrics); err != nil {
		return Record{}, fmt.Errorf("a metric is not a finite number: %w", err)
	}
	return record, nil
}

// store moves a training or a run that has ended into the results folder, and marks it as done.
func (x *Execution) store(folder *Folder, stageFolder string, stored *storedRun) error {
	id := stored.Run.ID
	if err := folder.commitRun(stageFolder, stored); err != nil {
		return fmt.Errorf("cannot store run %s: %w", id, err)
	}
	if stageFolder == trainingsFolder && stored.succeeded() {
		folder.checkpoint(id, x.plan.Virga).remove()
	}
	x.options.Log.Debug().Str("run", id).Float64("wall_s", stored.wallSeconds).
		Msgf("%s took %.3f s", id, stored.wallSeconds)
	return x.markDone(stageFolder, stored)
}
