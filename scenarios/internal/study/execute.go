package study

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Options say how to carry out a plan. None of them changes a result.
type Options struct {
	Folder   string
	Jobs     int
	Audit    bool
	Progress func(done float64) // from 0 to 1; may be called from any goroutine
}

// Execute runs a plan and stores its results. A run that fails does not stop the others, and is listed in the summary.
func Execute(ctx context.Context, plan *Plan, options Options) (*Summary, error) {
	if err := os.MkdirAll(options.Folder, 0o777); err != nil {
		return nil, fmt.Errorf("cannot write the results: %w; choose another folder with --out", err)
	}
	var runs []*Run
	for _, c := range plan.Combinations {
		runs = append(runs, c.Runs...)
	}
	const steps = 1 << 20
	var done atomic.Int64
	var workers errgroup.Group
	workers.SetLimit(options.Jobs)
	for _, run := range runs {
		workers.Go(func() error {
			var counted int64
			env := Env{Audit: options.Audit, folder: filepath.Join(options.Folder, "runs", run.ID), Progress: func(share float64) {
				step := int64(min(share, 1)*steps) - counted
				counted += step
				options.Progress(float64(done.Add(step)) / steps / float64(len(runs)))
			}}
			run.execute(ctx, env)
			env.Progress(1)
			return ctx.Err()
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	summary := summarize(plan)
	return summary, store(options.Folder, plan, summary, runs)
}

func (r *Run) execute(ctx context.Context, env Env) {
	started := time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			r.err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		if r.took = time.Since(started); r.err != nil {
			os.RemoveAll(env.folder) // half a file could be taken for a whole one
		}
	}()
	if r.err = os.MkdirAll(env.folder, 0o777); r.err == nil {
		r.record, r.err = r.Simulate(ctx, env)
	}
}

func store(folder string, plan *Plan, summary *Summary, runs []*Run) error {
	timings := map[string]float64{}
	for _, run := range runs {
		timings[run.ID] = run.took.Seconds()
	}
	for _, file := range []struct {
		name string
		data []byte
	}{{"scenario.toml", plan.Scenario}, {"timings.json", JSON(map[string]any{"runs_s": timings})}, {"summary.json", JSON(summary)}} {
		if err := os.WriteFile(filepath.Join(folder, file.name), file.data, 0o666); err != nil {
			return err
		}
	}
	return nil
}
