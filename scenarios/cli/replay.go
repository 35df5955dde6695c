package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/virga/virga/scenarios/internal/experiment"
)

func (a *app) replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay TRACE...",
		Short: "Compare policies on a trace, with no scenario file",
		Long: `Compare fcfs, sjf and easy on a trace (a file, a folder or a pattern),
or heft and its rivals on a workflow. If the trace records when its tasks started, the record is the last row.
A Borg trace with its machines is replayed as the cell that it was, and Alibaba's pods on their list of nodes.
A trace with GPUs adds the schedulers that suit it, and its load is that of the GPUs.
Any other platform is sized from the trace. The scenario is saved with the results, ready to copy and change.`,
		Example: `  virga replay DAS2-fs1-2003-1.swf.gz --load 0.9
  virga replay clusterdata-2011-2 --set 'policies.scheduler=["easy", "mct"]'`,
		Args: takes(1, anyNumber),
	}
	loadOptions := a.scenarioFlags(cmd)
	options := runFlags(cmd, "out", "jobs", "shard", "audit", "force", "figures")
	load := cmd.Flags().Float64("load", 0, "shrink or grow the platform to this offered load, such as 0.9")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		inRange := *load >= 0.001 && *load <= 20
		if cmd.Flags().Changed("load") && !inRange {
			return fmt.Errorf("--load must be from 0.001 to 20, not %v; 0.9 is 90%%", *load)
		}
		s, err := experiment.Replay(paths, *load, loadOptions())
		if err != nil {
			return err
		}
		return a.run(s, *options)
	}
	return cmd
}
