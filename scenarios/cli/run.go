package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/virga/virga/scenarios/internal/experiment"
	"github.com/virga/virga/scenarios/internal/memory"
	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/study"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run SCENARIO",
		Short: "Run a scenario and compare its policies",
		Long: `Run every combination in a scenario, print the comparison, and write the results and the report.
Each run is stored as it ends, so the same command resumes a study that was interrupted.`,
		Args: takes(1, 1),
	}
	options := runFlags(cmd, "out", "jobs", "shard", "audit", "force", "figures")
	return a.withScenario(cmd, func(s *experiment.Scenario) error { return a.run(s, *options) })
}

// classify marks an error that stopped a study as a failure, unless the user's input is to blame for it.
func classify(err error) error {
	_, execRefused := errors.AsType[*experiment.ExecError](err)
	_, badFolder := errors.AsType[*study.FolderError](err)
	_, tooLarge := errors.AsType[*memory.EstimateError](err)
	switch {
	case err == nil || execRefused || badFolder || tooLarge:
		return err
	case errors.Is(err, context.Canceled):
		return failure{errStudyInterrupted}
	}
	return failure{err}
}

// isPaperError reports whether a study has been published, but without some figure or table that its scenario names.
func isPaperError(err error) bool {
	_, is := errors.AsType[*report.PaperError](err)
	return is
}

// begin says what is to be done, and shows its progress until finish is called.
func (a *app) begin(s *experiment.Scenario, options *experiment.RunOptions) (ctx context.Context, finish func()) {
	for _, line := range s.Describe() {
		a.log.Info().Str("study", s.Name()).Msg(line)
	}
	ctx, stopListening := a.interruptible(errStudyInterrupted)
	showProgress, clearProgress := a.progress()
	options.Progress = showProgress
	options.Memory = a.memory
	options.Opened = a.halt.protect
	return ctx, func() {
		clearProgress()
		stopListening()
	}
}

func (a *app) run(s *experiment.Scenario, options experiment.RunOptions) error {
	ctx, finish := a.begin(s, &options)
	summary, err := s.Run(ctx, options)
	finish()
	if isPaperError(err) {
		return cmp.Or(a.present(summary, s.Folder(options)), err)
	}
	if err != nil {
		return classify(err)
	}
	if _, missing := summary.Absent(); missing != nil {
		a.log.Info().Msgf(
			`shard %d/%d is done, and %s of other shards are not in %s; when all are done, "virga report" merges them`,
			options.Shard.Index, options.Shard.Count, study.Count(len(missing), "run"), s.Folder(options))
		return errorOfFailedRuns(summary)
	}
	return a.present(summary, s.Folder(options))
}

// mostMissingLogged keeps the log short when a whole shard is missing.
const mostMissingLogged = 50

// present prints a summary. It gives an error if any run has failed or is missing.
func (a *app) present(summary *study.Summary, folder string) error {
	if a.json {
		_ = summary.WriteJSON(a.stdout) // The writer of standard output keeps any error.
	} else {
		report.New(summary).Terminal(a.stdout)
	}
	a.log.Info().Msg("the report is " + filepath.Join(folder, study.ReportFile))
	_, missing := summary.Absent()
	if missing == nil {
		return errorOfFailedRuns(summary)
	}
	for _, id := range missing[:min(len(missing), mostMissingLogged)] {
		a.log.Error().Str("run", id).Msg("missing run " + id)
	}
	return failure{fmt.Errorf("%d of %s are missing, as %s lists; run or submit the scenario again to add them",
		len(missing), study.Count(len(summary.Plan.Runs), "run"), study.SummaryFile)}
}

// errorOfFailedRuns counts the runs that failed, and quotes the first. It is nil if none did.
func errorOfFailedRuns(summary *study.Summary) error {
	failed, _ := summary.Absent()
	for _, result := range slices.Concat(summary.Results, summary.Sensitivity) {
		if len(result.Failed) > 0 {
			id := result.Failed[0]
			count := study.Count(len(failed), "run")
			return failure{fmt.Errorf("%s failed, such as %s: %s", count, id, result.Errors[id])}
		}
	}
	return nil
}
