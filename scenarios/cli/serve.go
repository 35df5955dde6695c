package cli

import (
	"encoding/json"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/virga/virga/scenarios/internal/experiment"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve SCENARIO --environment NAME", Short: "Let an agent step a scenario, over standard input and output", Args: takes(1, 1),
		Long: "Serve an environment for reinforcement learning. The Python package starts this itself; docs/protocol.md is for other clients.",
	}
	e, load := experiment.Environment{Copies: 1}, a.scenarioFlags(cmd)
	cmd.Flags().StringVar(&e.Name, "environment", "", "dispatch, workflow, weights, autoscaling, upload or service")
	cmd.Flags().Func("settings", "the environment's, as a `JSON` object", func(text string) error { return json.Unmarshal([]byte(text), &e.Settings) })
	cmd.Flags().Func("copies", "step `N` simulations with each message (default 1)", positive(&e.Copies))
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if e.Name = strings.ToLower(e.Name); e.Copies == 1 {
			runtime.GOMAXPROCS(1) // idle threads would only spin between such short steps
		}
		return experiment.Serve(cmd.Context(), args[0], load(), e, cmd.InOrStdin(), a.stdout)
	}
	return cmd
}
