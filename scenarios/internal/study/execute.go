package study

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"
)

// Options say how to carry out a plan. None of them changes a result.
type Options struct {
	Jobs  int
	Shard Shard
	Audit bool
	Force bool // reuse nothing that is stored
	Log   zerolog.Logger
	// Progress is told how much of a stage, "training" or "simulating", is done. It may be called from any goroutine.
	Progress func(stage string, done float64)
}

// A Shard is one of Count parts of a plan's runs. The zero value is the whole.
type Shard struct{ Index, Count int }

// Has reports whether the shard holds the run at the given position in the plan.
func (s Shard) Has(position int) bool { return s.Count == 0 || position%s.Count == s.Index }

// An Execution is a plan and those of its trainings and runs that are done.
type Execution struct {
	plan    *Plan
	options Options
	folder  string

	mutex   sync.Mutex
	done    map[string]*stored
	digests map[string]string // of the trainings
}

func newExecution(plan *Plan, folder string, options Options) *Execution {
	return &Execution{plan: plan, options: options, folder: folder, done: map[string]*stored{}, digests: map[string]string{}}
}

// Survey finds what a folder already holds of a plan, and changes nothing.
func Survey(plan *Plan, folder string, options Options) *Execution {
	x := newExecution(plan, folder, options)
	if options.Shard.Count > 0 { // shards must not each train their own
		x.reuse(trainings, plan.Trainings)
	} else if !options.Force {
		x.reuse(trainings, lasting(plan.Trainings))
	}
	x.reuseRuns()
	return x
}

func lasting(list []*Run) []*Run {
	return slices.DeleteFunc(slices.Clone(list), func(r *Run) bool { return r.Volatile })
}

func (x *Execution) reuseRuns() {
	if !x.options.Force {
		x.reuse(runs, lasting(x.plan.Runs))
	}
}

func (x *Execution) reuse(stage string, list []*Run) {
	for _, run := range list {
		if x.done[run.ID] != nil {
			continue
		}
		if s := load(x.folder, stage, run.ID, x.plan.Virga); s.reusable(x.options.Audit, x.modelsOf(run)) {
			_ = x.note(stage, s) // a model that cannot be read is trained again
		}
	}
}

func (x *Execution) modelsOf(run *Run) map[string]string {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	digests := map[string]string{}
	for _, id := range run.Models {
		digests[id] = x.digests[id]
	}
	return digests
}

func (x *Execution) note(stage string, s *stored) (err error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if stage == trainings && s.Error == "" {
		x.digests[s.Run.ID], err = s.digest()
	}
	if err == nil {
		x.done[s.Run.ID] = s
	}
	return err
}

// ToDo gives the positions in a list of the trainings or runs that are not done.
func (x *Execution) ToDo(list []*Run) (positions []int) {
	for i, run := range list {
		if x.done[run.ID] == nil {
			positions = append(positions, i)
		}
	}
	return positions
}

// Execute trains and runs whatever the folder lacks of a plan, and stores each as it ends.
// One that fails does not stop the others, and is listed in the summary.
func Execute(ctx context.Context, plan *Plan, folder *Folder, options Options) (*Execution, error) {
	x, err := train(ctx, plan, folder, options)
	if err != nil {
		return nil, err
	}
	if len(plan.Trainings) > 0 {
		x.reuseRuns() // training again may have given the same models
	}
	if err := x.carryOut(ctx, folder, runs, plan.Runs, options.Shard); err != nil {
		return nil, err
	}
	if !options.Force {
		x.reuse(runs, plan.Runs) // other shards may have finished meanwhile
	}
	return x, nil
}

func train(ctx context.Context, plan *Plan, folder *Folder, options Options) (*Execution, error) {
	if err := folder.Adopt(plan); err != nil {
		return nil, err
	}
	x := Survey(plan, folder.Path, options)
	return x, x.carryOut(ctx, folder, trainings, plan.Trainings, Shard{})
}

// Train does only the first stage of Execute. A training that fails is an error.
func Train(ctx context.Context, plan *Plan, folder *Folder, options Options) error {
	x, err := train(ctx, plan, folder, options)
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

func (x *Execution) carryOut(ctx context.Context, folder *Folder, stage string, list []*Run, shard Shard) error {
	var todo []*Run
	reused := 0
	for i, run := range list {
		if !shard.Has(i) {
			continue
		} else if x.done[run.ID] == nil {
			todo = append(todo, run)
		} else {
			reused++
		}
	}
	noun, activity := "stored run", "simulating"
	if stage == trainings {
		noun, activity = "stored model", "training"
	}
	if reused > 0 {
		x.options.Log.Info().Msgf("reusing %s; %d to go", Count(reused, noun), len(todo))
	}

	const steps = 1 << 20
	var done atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	// Twice as many goroutines as may compute, so that no core idles while a run is flushed to the disk.
	workers.SetLimit(2 * x.options.Jobs)
	cores := make(chan struct{}, x.options.Jobs)
	for _, run := range todo {
		cores <- struct{}{}
		if ctx.Err() != nil {
			<-cores
			workers.Go(ctx.Err)
			break
		}
		workers.Go(func() error {
			var counted int64
			s, err := x.attempt(ctx, folder, stage, run, func(share float64) {
				step := int64(min(share, 1)*steps) - counted
				counted += step
				x.options.Progress(activity, float64(done.Add(step))/steps/float64(len(todo)))
			})
			if <-cores; err != nil {
				return err
			}
			if err := folder.commit(stage, s); err != nil {
				return fmt.Errorf("cannot store run %s: %w", run.ID, err)
			}
			if stage == trainings && s.Error == "" {
				folder.checkpoint(run.ID, x.plan.Virga, false).remove()
			}
			x.options.Log.Debug().Msgf("%s took %.3f s", run.ID, s.seconds)
			return x.note(stage, s)
		})
	}
	return workers.Wait()
}

// attempt does one run in a staging folder. Its error is for what stops the whole study; the run's own is stored with it.
func (x *Execution) attempt(ctx context.Context, folder *Folder, stage string, run *Run, progress func(float64)) (s *stored, err error) {
	s = &stored{Version: FormatVersion, Run: run, Virga: x.plan.Virga, Audited: x.options.Audit, Models: x.modelsOf(run)}
	if s.folder, err = folder.stage(stage, run.ID); err != nil {
		return nil, err
	}
	env := Env{Log: x.options.Log, Audit: x.options.Audit, Progress: progress, Folder: s.folder, Checkpoint: folder.checkpoint(run.ID, x.plan.Virga, x.options.Force)}
	started := time.Now()
	if env.Models, err = x.modelFolders(run.Models); err == nil {
		s.Record, err = guarded(ctx, run, env)
	}
	if s.seconds = time.Since(started).Seconds(); err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if progress(1); err != nil {
		s.Record, s.Error = Record{}, err.Error()
		_, err = folder.stage(stage, run.ID) // half a file could be taken for a whole one
	}
	return s, err
}

func (x *Execution) modelFolders(ids []string) (map[string]string, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	folders := map[string]string{}
	for _, id := range ids {
		if failure := x.done[id].Error; failure != "" {
			return nil, fmt.Errorf("training %s failed: %s", id, failure)
		}
		folders[id] = x.done[id].folder
	}
	return folders, nil
}

func guarded(ctx context.Context, run *Run, env Env) (record Record, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
			env.Log.Error().Msgf("run %s: %v\n%s", run.ID, err, debug.Stack())
		}
	}()
	if record, err = run.Do(ctx, env); err == nil {
		if _, invalid := json.Marshal(record.Metrics); invalid != nil {
			err = fmt.Errorf("a metric is not a finite number: %w", invalid)
		}
	}
	return record, err
}
