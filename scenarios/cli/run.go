package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/virga/virga/scenarios/internal/experiment"
	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/study"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run SCENARIO", Short: "Run a scenario and compare its policies", Args: takes(1, 1),
		Long: `Run every combination in a scenario, print the comparison, and write the results and the report.
Each run is stored as it ends, so the same command resumes a study that was interrupted.`,
	}
	options := runFlags(cmd, "out", "jobs", "shard", "audit", "force", "figures")
	return a.withScenario(cmd, func(s *experiment.Scenario) error { return a.run(s, *options) })
}

func (a *app) replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "replay TRACE...", Short: "Compare policies on a trace, with no scenario file", Args: takes(1, -1),
		Long: `Compare fcfs, sjf and easy on a trace (a file, a folder or a pattern), or heft and its rivals on a workflow.
The platform is sized from the trace. The scenario used is saved with the results, ready to copy and change.`,
		Example: `  virga replay DAS2-fs1-2003-1.swf.gz --load 0.9
  virga replay clusterdata-2011-2 --set 'policies.scheduler=["easy", "mct"]'`,
	}
	load, options := a.scenarioFlags(cmd), runFlags(cmd, "out", "jobs", "shard", "audit", "force", "figures")
	target := cmd.Flags().Float64("load", 0, "shrink or grow the platform to this offered load, such as 0.9")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("load") && !(*target >= 0.001 && *target <= 20) {
			return fmt.Errorf("--load must be from 0.001 to 20, not %v; 0.9 is 90%%", *target)
		}
		s, err := experiment.Replay(args, *target, load())
		if err != nil {
			return err
		}
		return a.run(s, *options)
	}
	return cmd
}

// blame tells the user's faults from all the others that can stop a study.
func blame(err error) error {
	_, refused := errors.AsType[*experiment.ExecError](err)
	if _, ok := errors.AsType[*study.FolderError](err); ok || refused || err == nil {
		return err
	}
	if errors.Is(err, context.Canceled) {
		return failure{errors.New("interrupted; the finished runs and the trainings' checkpoints are stored, and the same command resumes")}
	}
	return failure{err}
}

// begin says what is to be done, and shows its progress until finish is called.
func (a *app) begin(s *experiment.Scenario, options *experiment.RunOptions) (ctx context.Context, finish func()) {
	for _, line := range s.Describe() {
		a.log.Info().Msg(line)
	}
	ctx, stop := interruptible()
	show, clear := a.progress()
	options.Progress = show
	return ctx, func() { clear(); stop() }
}

func (a *app) run(s *experiment.Scenario, options experiment.RunOptions) error {
	ctx, finish := a.begin(s, &options)
	summary, err := s.Run(ctx, options)
	if finish(); err != nil {
		return blame(err)
	}
	if _, missing := summary.Absent(); missing != nil {
		a.log.Info().Msgf(`shard %d/%d is done, and %s of other shards are not in %s; when all are done, "virga report" merges them`,
			options.Shard.Index, options.Shard.Count, study.Count(len(missing), "run"), s.Folder(options))
		return failedRuns(summary)
	}
	return a.present(summary, s.Folder(options))
}

// present prints a summary, and fails if any of its runs did or is missing.
func (a *app) present(summary *study.Summary, folder string) error {
	if a.json {
		a.stdout.Write(study.JSON(summary))
	} else {
		report.New(summary).Terminal(a.stdout)
	}
	a.log.Info().Msg("the report is " + filepath.Join(folder, study.ReportFile))
	if _, missing := summary.Absent(); missing != nil {
		for _, id := range missing[:min(len(missing), 50)] {
			a.log.Error().Msg("missing run " + id)
		}
		return failure{fmt.Errorf("%d of %s are missing, as %s lists; run or submit the scenario again to add them",
			len(missing), study.Count(len(summary.Plan.Runs), "run"), study.SummaryFile)}
	}
	return failedRuns(summary)
}

func failedRuns(summary *study.Summary) error {
	failed, _ := summary.Absent()
	for _, r := range summary.Results {
		if len(r.Failed) > 0 {
			return failure{fmt.Errorf("%s failed, such as %s: %s", study.Count(len(failed), "run"), r.Failed[0], r.Errors[r.Failed[0]])}
		}
	}
	return nil
}

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "check SCENARIO", Short: "Validate a scenario and say what would run", Args: takes(1, 1)}
	return a.withScenario(cmd, func(s *experiment.Scenario) error {
		if a.json {
			a.stdout.Write(study.JSON(map[string]any{"name": s.Name(), "description": s.Describe(), "runs": s.Runs()}))
			return nil
		}
		fmt.Fprintln(a.stdout, report.Printable(s.Name()), "is valid:")
		for _, line := range s.Describe() {
			fmt.Fprintln(a.stdout, " ", report.Printable(line))
		}
		return nil
	})
}

func (a *app) trainCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "train SCENARIO", Short: "Train a scenario's learners, and store their models with the results", Args: takes(1, 1)}
	options := runFlags(cmd, "out", "jobs", "force")
	return a.withScenario(cmd, func(s *experiment.Scenario) error {
		ctx, finish := a.begin(s, options)
		models, err := s.Train(ctx, *options)
		switch finish(); {
		case err != nil:
		case a.json:
			a.stdout.Write(study.JSON(map[string]any{"models": append([]string{}, models...)}))
		case models == nil:
			fmt.Fprintln(a.stdout, "no policy in this scenario is trained beforehand, so there is nothing to train")
		default:
			fmt.Fprintln(a.stdout, report.Printable(strings.Join(models, "\n")))
		}
		return blame(err)
	})
}
