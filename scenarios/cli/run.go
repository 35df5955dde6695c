package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/virga/virga/scenarios"
	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/study"
)

// scenarioFlags are those of every command that reads a scenario. They give the options for loading it.
func (a *app) scenarioFlags(cmd *cobra.Command) func() scenarios.Options {
	set := cmd.Flags().StringArray("set", nil, "change a key of the scenario, as in hosts.0.count=100; repeatable")
	seed := cmd.Flags().Int64("seed", 0, "use this seed instead of the scenario's")
	return func() scenarios.Options {
		options := scenarios.Options{Set: *set, Policies: a.extra, Log: a.log}
		if cmd.Flags().Changed("seed") {
			options.Set = append(options.Set, fmt.Sprint("seed=", *seed))
		}
		return options
	}
}

func runFlags(cmd *cobra.Command) *scenarios.RunOptions {
	o := new(scenarios.RunOptions)
	cmd.Flags().StringVarP(&o.Out, "out", "o", "", "folder for the results (default results/<name>)")
	cmd.Flags().IntVarP(&o.Jobs, "jobs", "j", 0, "runs at a time (default one for each core)")
	cmd.Flags().BoolVar(&o.Audit, "audit", false, "check capacity, work, tasks and energy during each run")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if o.Jobs < 1 && cmd.Flags().Changed("jobs") {
			return fmt.Errorf("--jobs must be at least 1, not %d", o.Jobs)
		}
		return nil
	}
	return o
}

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "run SCENARIO", Short: "Run a scenario and compare its policies", Args: takes(1, 1)}
	load, run := a.scenarioFlags(cmd), runFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		s, err := scenarios.Load(args[0], load())
		if err != nil {
			return err
		}
		return a.run(s, *run)
	}
	return cmd
}

func (a *app) replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "replay TRACE...", Short: "Compare policies on a trace, with no scenario file", Args: takes(1, -1),
		Long: `Compare fcfs, sjf and easy on a trace: a file, a folder or a pattern.
The platform is sized from the trace. The scenario used is saved with the results, ready to edit and run.`,
		Example: `  virga replay DAS2-fs1-2003-1.swf.gz --load 0.9
  virga replay clusterdata-2011-2 --set 'policies.scheduler=["easy", "mct"]'`,
	}
	load, run := a.scenarioFlags(cmd), runFlags(cmd)
	target := cmd.Flags().Float64("load", 0, "shrink or grow the platform to this offered load, such as 0.9")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("load") && !(*target >= 0.001 && *target <= 20) {
			return fmt.Errorf("--load must be from 0.001 to 20, not %v; 0.9 is 90%%", *target)
		}
		s, err := scenarios.Replay(args, *target, load())
		if err != nil {
			return err
		}
		return a.run(s, *run)
	}
	return cmd
}

func (a *app) run(s *scenarios.Scenario, options scenarios.RunOptions) error {
	ctx, stop := interruptible()
	defer stop()
	for _, line := range s.Describe() {
		a.log.Info().Msg(line)
	}
	var finish func()
	options.Progress, finish = a.progress()
	summary, err := s.Run(ctx, options)
	finish()
	if errors.Is(err, context.Canceled) {
		return failure{errors.New("interrupted; no summary was written")}
	} else if err != nil {
		return failure{err}
	}
	if a.json {
		a.stdout.Write(study.JSON(summary))
	} else {
		report.Terminal(a.stdout, summary)
	}
	a.log.Info().Msg("results are in " + s.Folder(options))
	for _, r := range summary.Results {
		if len(r.Failed) > 0 {
			return failure{fmt.Errorf("run %s failed: %s", r.Failed[0], r.Errors[r.Failed[0]])}
		}
	}
	return nil
}

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "check SCENARIO", Short: "Validate a scenario and say what would run", Args: takes(1, 1)}
	load := a.scenarioFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		s, err := scenarios.Load(args[0], load())
		if err != nil {
			return err
		}
		if a.json {
			a.stdout.Write(study.JSON(map[string]any{"name": s.Name(), "description": s.Describe()}))
			return nil
		}
		fmt.Fprintln(a.stdout, report.Printable(args[0]), "is valid:")
		for _, line := range s.Describe() {
			fmt.Fprintln(a.stdout, " ", report.Printable(line))
		}
		return nil
	}
	return cmd
}
