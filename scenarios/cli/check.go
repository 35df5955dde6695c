package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/virga/virga/scenarios/internal/experiment"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "check SCENARIO", Short: "Validate a scenario and say what would run", Args: takes(1, 1)}
	return a.withScenario(cmd, func(s *experiment.Scenario) error {
		description, err := describeWithTuning(s)
		if err != nil {
			return err
		}
		if a.json {
			a.printJSON(map[string]any{
				"name": s.Name(), "description": description, "runs": s.Runs(), "programs": s.Programs(),
				"memory_bytes": s.LargestRun().Total(),
			})
			return nil
		}
		a.println("%s is valid:", s.Name())
		for _, line := range description {
			a.println("  %s", line)
		}
		const noticeableBytes = 100e6
		if needs := s.LargestRun(); needs.Total() > noticeableBytes {
			a.println("  the memory of a run is %v", needs)
		}
		return nil
	})
}

// describeWithTuning says what a scenario would run. It also checks and describes its table [tune], if it has one.
func describeWithTuning(s *experiment.Scenario) ([]string, error) {
	if !s.HasTuning() {
		return s.Describe(), nil
	}
	tuner, err := s.Tuner()
	if err != nil {
		return nil, err
	}
	return slices.Concat(s.Describe(), tuner.Describe()), nil
}
