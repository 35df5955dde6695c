package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/virga/virga/scenarios"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve SCENARIO --environment NAME", Short: "Let an agent step a scenario, over standard input and output", Args: takes(1, 1),
		Long: "Serve an environment for reinforcement learning. The Python package starts this itself; docs/protocol.md is for other clients.",
	}
	environment := cmd.Flags().String("environment", "", "dispatch, workflow, weights, autoscaling, upload or service")
	settings, copies := cmd.Flags().String("settings", "{}", "the environment's, as a JSON object"), 1
	cmd.Flags().Func("copies", "step `N` simulations with each message (default 1)", positive(&copies))
	return a.withScenario(cmd, func(s *scenarios.Scenario) error {
		var keys map[string]any
		if err := json.Unmarshal([]byte(*settings), &keys); err != nil {
			return fmt.Errorf(`--settings must be a JSON object, like {"period": 30}: %w`, err)
		}
		return s.Serve(cmd.Context(), *environment, keys, copies, cmd.InOrStdin(), a.stdout)
	})
}
