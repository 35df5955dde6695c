package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/virga/virga/scenarios/internal/experiment"
	"github.com/virga/virga/scenarios/internal/model"
	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/study"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "report DIR...", Short: "Rebuild the summary and the report from stored runs, merging shards", Args: takes(1, -1)}
	options := runFlags(cmd, "out", "figures")
	cmd.Flag("out").Usage = "folder to gather the runs in (default the first DIR)"
	cmd.RunE = func(_ *cobra.Command, folders []string) error { return a.report(folders, *options) }
	return cmd
}

func (a *app) report(folders []string, options experiment.RunOptions) error {
	summary, err := experiment.Report(folders, options)
	if err != nil {
		return blame(err)
	}
	return a.present(summary, cmp.Or(options.Out, folders[0]))
}

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "explain DIR --run RUN --task ID", Short: "Say what a task waited for, and how long", Args: takes(1, 1), DisableFlagsInUseLine: true,
		Example: "  virga explain results/quickstart --run fcfs-r0 --task 1200",
	}
	var q experiment.Question
	cmd.Flags().StringVar(&q.Run, "run", "", "the run's id, the start of its id, or its label")
	cmd.Flags().StringVar(&q.Task, "task", "", "the task's id, as in tasks.csv")
	cmd.Flags().StringVar(&q.Source, "source", "", "the task's source, if several have that id")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if q.Task == "" {
			return errors.New("name a task with --task; usage: " + cmd.UseLine())
		}
		x, err := experiment.Explain(cmd.Context(), args[0], q, experiment.Options{Policies: a.extra, AllowExec: a.allowExec, Log: a.log.Level(max(a.log.GetLevel(), zerolog.WarnLevel))})
		if err == nil && a.json {
			a.stdout.Write(study.JSON(x))
		} else if err == nil {
			a.printExplanation(x)
		}
		return err
	}
	return cmd
}

func (a *app) printExplanation(x *model.Explanation) {
	seconds := func(s float64) string {
		return study.Precise(s) + " s"
	}
	say := func(format string, args ...any) {
		fmt.Fprintln(a.stdout, report.Printable(fmt.Sprintf(format, args...)))
	}
	if say("Task %s (cores: %v) arrived at %s.", x.Task, x.Cores, seconds(x.Arrival)); x.Waited > 0 {
		say("\nIt waited %s:", seconds(x.Waited))
		var rows [][]string
		for _, cause := range slices.SortedFunc(maps.Keys(x.ByCause), func(a, b string) int { return cmp.Or(cmp.Compare(x.ByCause[b], x.ByCause[a]), cmp.Compare(a, b)) }) {
			rows = append(rows, []string{"  " + strings.ReplaceAll(cause, "_", " "), seconds(x.ByCause[cause]), study.Fixed(100*x.ByCause[cause]/x.Waited, 1) + "%"})
		}
		report.Columns(a.stdout, rows, 1)
		const most = 12
		rows = [][]string{{}}
		for _, w := range x.Waits[:min(len(x.Waits), most)] {
			rows = append(rows, []string{"  " + seconds(w.From) + " to " + seconds(w.To), w.Detail})
		}
		if len(x.Waits) > most {
			rows = append(rows, []string{fmt.Sprintf("  and %d more stretches", len(x.Waits)-most), "(--json lists them)"})
		}
		report.Columns(a.stdout, append(rows, nil), 2)
	} else if x.Start != nil {
		say("It did not wait.")
	}
	switch {
	case x.Finish != nil && *x.Finish-*x.Start > x.Alone*1.001+1e-8:
		say("It ran on machine %s from %s to %s. Alone at full speed it would have taken %s.", x.Machines, seconds(*x.Start), seconds(*x.Finish), seconds(x.Alone))
	case x.Finish != nil:
		say("It ran on machine %s from %s to %s.", x.Machines, seconds(*x.Start), seconds(*x.Finish))
	case x.Start != nil:
		say("It started on machine %s at %s, and is %s: %s.", x.Machines, seconds(*x.Start), x.State, x.Reason)
	default:
		say("It is %s: %s.", x.State, x.Reason)
	}
}
