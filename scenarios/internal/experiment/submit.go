package experiment

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/virga/virga/scenarios/internal/slurm"
	"github.com/virga/virga/scenarios/internal/study"
)

// SlurmOptions say how to run a study on Slurm.
type SlurmOptions struct {
	Shards int      // tasks in the job array; one for each run, up to 100, if 0
	Sbatch []string // options for every call of sbatch
	Wait   bool
	DryRun bool // only show the scripts and the commands
}

// Submit runs what the results folder lacks of the study as a Slurm job array, after a job that trains
// and before one that merges. It says what it does on w, and reports whether there was anything to submit.
func (s *Scenario) Submit(ctx context.Context, w io.Writer, options RunOptions, on SlurmOptions) (submitted bool, err error) {
	out, err := filepath.Abs(s.Folder(options))
	if err != nil {
		return false, err
	}
	if err := s.mayRun(); err != nil {
		return false, err
	}
	s.warnOfShards()
	stored := study.Survey(s.plan, out, s.studyOptions(options))
	batch := slurm.Batch{
		Name: study.Slug(s.Name()), Out: out, Folder: "slurm/" + study.Digest(s.plan, s.plan.Scenario),
		Train: stored.ToDo(s.plan.Trainings) != nil, Shards: min(cmp.Or(on.Shards, 100), len(s.plan.Runs)), Missing: stored.ToDo(s.plan.Runs),
		AllowExec: s.programs != nil, Audit: options.Audit, Force: options.Force, Figures: options.Figures, Options: on.Sbatch, Wait: on.Wait,
	}
	if batch.Missing == nil {
		return false, nil
	}
	if on.DryRun {
		batch.Show(w)
		return true, nil
	}
	if err := slurm.Available(); err != nil {
		return false, err
	}
	if err := s.stage(batch); err != nil {
		return false, err
	}
	return true, batch.Submit(ctx, w)
}

// stage gives the jobs their own copies of the scenario and the program, which may change or vanish while they wait.
func (s *Scenario) stage(batch slurm.Batch) error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	folder, err := study.OpenFolder(batch.Out)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Adopt(s.plan); err != nil {
		return err
	}
	return folder.Put(batch.Files(s.plan.Scenario, program))
}
