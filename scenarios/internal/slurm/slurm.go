// Package slurm runs a study's shards as a Slurm job array.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/virga/virga/scenarios/internal/study"
)

// A Batch is up to three jobs, each waiting for the one before: train, the array of shards, and merge.
type Batch struct {
	Name   string // safe for any use
	Out    string // the results folder, which every node must see at this path
	Folder string // within it, for the scripts and their logs

	Train   bool
	Shards  int
	Missing []int // positions of the runs to do

	AllowExec, Audit, Force, Figures bool
	Options                          []string // for sbatch
	Wait                             bool
}

type job struct {
	name, script string
	options      []string
	after        string // the kind of its dependency on the job before
}

// Available says why nothing can be submitted from this computer.
func Available() error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch is not on the PATH; submit from a Slurm login node, or see the scripts with --dry-run")
	}
	return nil
}

func (b Batch) path(name string) string { return filepath.Join(b.Out, b.Folder, name) }

// log is the option that names a job's log. Slurm expands % in the whole path, also where it is part of a folder's name.
func (b Batch) log(pattern string) string {
	return "--output=" + filepath.Join(strings.ReplaceAll(b.path(""), "%", "%%"), pattern+".log")
}

func (b Batch) jobs() (jobs []job) {
	script := func(words []string, unquoted string, flags map[string]bool) string {
		for _, flag := range slices.Sorted(maps.Keys(flags)) {
			if flags[flag] {
				words = append(words, flag)
			}
		}
		return "#!/bin/sh\nexec " + shellescape.QuoteCommand(append([]string{b.path("virga")}, words...)) + unquoted + "\n"
	}
	scenario, cores := []string{b.path(study.ScenarioFile), "--out", b.Out}, ` --jobs "${SLURM_CPUS_PER_TASK:-1}"`
	if b.AllowExec {
		scenario = append(scenario, "--allow-exec")
	}
	if b.Train {
		jobs = append(jobs, job{"train", script(append([]string{"train"}, scenario...), cores, map[string]bool{"--force": b.Force}), []string{b.log("train-%j")}, ""})
	}
	shard := fmt.Sprintf(` --shard "$SLURM_ARRAY_TASK_ID/%d"`, b.Shards)
	return append(jobs,
		job{"run", script(append([]string{"run"}, scenario...), shard+cores, map[string]bool{"--audit": b.Audit, "--force": b.Force}),
			[]string{b.log("run-%A_%a"), "--array=" + b.array()}, "afterok"},
		// The merge runs whatever became of the shards, and names what is missing.
		job{"merge", script([]string{"report", b.Out}, "", map[string]bool{"--figures": b.Figures}), []string{b.log("merge-%j")}, "afterany"},
	)
}

// array lists the shards that have something to do, as in "0-3,7".
func (b Batch) array() string {
	needed := make([]bool, b.Shards+1)
	for _, position := range b.Missing {
		needed[position%b.Shards] = true
	}
	var ranges []string
	for first := 0; first < b.Shards; first++ {
		if n := slices.Index(needed[first:], false); n == 1 {
			ranges = append(ranges, strconv.Itoa(first))
		} else if n > 1 {
			ranges, first = append(ranges, fmt.Sprint(first, "-", first+n-1)), first+n
		}
	}
	return strings.Join(ranges, ",")
}

// Files are what the jobs need in the results folder.
func (b Batch) Files(scenario, program []byte) study.Files {
	files := study.Files{b.Folder + "/" + study.ScenarioFile: scenario, b.Folder + "/virga": program}
	for _, j := range b.jobs() {
		files[b.Folder+"/"+j.name+".sh"] = []byte(j.script)
	}
	return files
}

// arguments puts the user's options first, so that they cannot undo what makes the jobs one study.
func (b Batch) arguments(j job, previous string) []string {
	args := slices.Concat([]string{"--job-name=virga-" + b.Name + "-" + j.name}, b.Options, []string{"--parsable", "--chdir=" + b.path("")}, j.options)
	if previous != "" {
		args = append(args, "--dependency="+j.after+":"+previous, "--kill-on-invalid-dep=yes")
	}
	if b.Wait && j.name == "merge" {
		args = append(args, "--wait")
	}
	return append(args, b.path(j.name+".sh"))
}

// Show writes what Submit would do.
func (b Batch) Show(w io.Writer) {
	previous := ""
	for _, j := range b.jobs() {
		fmt.Fprintf(w, "# %s.sh\n%s\n%s\n\n", j.name, j.script, shellescape.QuoteCommand(append([]string{"sbatch"}, b.arguments(j, previous)...)))
		previous = strings.ToUpper(j.name) + "_JOB_ID"
	}
}

// Submit hands the jobs to sbatch, never through a shell.
func (b Batch) Submit(ctx context.Context, w io.Writer) error {
	previous := ""
	for _, j := range b.jobs() {
		if b.Wait && j.name == "merge" {
			fmt.Fprintln(w, "waiting for the jobs, whose logs are in", b.path(""))
		}
		var complaint bytes.Buffer
		cmd := exec.CommandContext(ctx, "sbatch", b.arguments(j, previous)...)
		cmd.Stderr = &complaint
		answer, err := cmd.Output()
		id, _, _ := strings.Cut(strings.TrimSpace(string(answer)), ";")
		if ctx.Err() != nil {
			return errors.New(`interrupted; the jobs that were submitted go on, and "virga report" shows their results`)
		}
		// With --wait, sbatch passes on the job's own status, and the summary says more about that.
		if _, notNumber := strconv.Atoi(id); notNumber != nil {
			return fmt.Errorf("sbatch refused the %s job (%v): %s", j.name, err, strings.TrimSpace(complaint.String()))
		}
		fmt.Fprintf(w, "submitted %s job %s\n", j.name, id)
		previous = id
	}
	return nil
}
