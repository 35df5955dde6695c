package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/virga/virga/scenarios/internal/experiment"
)

func (a *app) trainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train SCENARIO",
		Short: "Train a scenario's learners, and store their models with the results",
		Args:  takes(1, 1),
	}
	options := runFlags(cmd, "out", "jobs", "force")
	return a.withScenario(cmd, func(s *experiment.Scenario) error {
		ctx, finish := a.begin(s, options)
		models, err := s.Train(ctx, *options)
		finish()
		if err != nil {
			return classify(err)
		}
		switch {
		case a.json:
			// The list is never nil, so that JSON has [] and not null.
			a.printJSON(map[string]any{"models": append([]string{}, models...)})
		case models == nil:
			a.println("no policy in this scenario is trained beforehand, so there is nothing to train")
		default:
			a.println("%s", strings.Join(models, "\n"))
		}
		return nil
	})
}
