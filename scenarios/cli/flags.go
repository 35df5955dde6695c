package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/virga/virga/scenarios/internal/experiment"
)

// scenarioFlags are those of every command that reads a scenario. They give the options for loading it.
func (a *app) scenarioFlags(cmd *cobra.Command) func() experiment.Options {
	set := cmd.Flags().StringArray("set", nil, "change a key of the scenario, as in hosts.0.count=100; repeatable")
	seed := cmd.Flags().Int64("seed", 0, "use this seed instead of the scenario's")
	return func() experiment.Options {
		options := experiment.Options{Set: *set, Policies: a.extra, Log: a.log, AllowExec: a.allowExec}
		if cmd.Flags().Changed("seed") {
			options.Set = append(options.Set, fmt.Sprint("seed=", *seed))
		}
		return options
	}
}

// withScenario makes a command load the scenario that is its first argument.
func (a *app) withScenario(cmd *cobra.Command, use func(*experiment.Scenario) error) *cobra.Command {
	load := a.scenarioFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		s, err := experiment.Load(args[0], load())
		if err != nil {
			return err
		}
		return use(s)
	}
	return cmd
}

// runFlags gives a command the named ones of the flags that say how to carry out a study.
func runFlags(cmd *cobra.Command, names ...string) *experiment.RunOptions {
	o, all := new(experiment.RunOptions), pflag.NewFlagSet("", pflag.ContinueOnError)
	all.StringVarP(&o.Out, "out", "o", "", "folder for the results (default results/<name>)")
	all.FuncP("jobs", "j", "run `N` at a time (default one for each core)", positive(&o.Jobs))
	all.Func("shard", "do only part `I/N` of the runs, with I from 0", func(text string) error {
		index, count, _ := strings.Cut(text, "/")
		i, err := strconv.Atoi(strings.TrimSpace(index))
		if positive(&o.Shard.Count)(count) != nil || err != nil || i < 0 || i >= o.Shard.Count {
			return errors.New("must be I/N with I from 0 to N-1, like 0/3")
		}
		o.Shard.Index = i
		return nil
	})
	all.BoolVar(&o.Audit, "audit", false, "check capacity, work, tasks and energy during each run")
	all.BoolVar(&o.Force, "force", false, "reuse no stored run, model or checkpoint")
	all.BoolVar(&o.Figures, "figures", false, "also write each chart as SVG and PDF")
	for _, name := range names {
		cmd.Flags().AddFlag(all.Lookup(name))
	}
	return o
}

func positive(n *int) func(string) error {
	return func(text string) (err error) {
		if *n, err = strconv.Atoi(strings.TrimSpace(text)); err != nil || *n < 1 || *n > 1_000_000 {
			return errors.New("must be a whole number from 1 to 1000000")
		}
		return nil
	}
}
