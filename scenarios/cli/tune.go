package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/virga/virga/scenarios/internal/experiment"
	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/study"
)

func (a *app) tuneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tune SCENARIO",
		Short: "Find the best values of some keys for each policy, and compare the winners",
		Long: `Search for the setting that the scenario's table [tune] asks for, for each policy on its own.
Then run the winners on seeds and windows that the search did not use, and write the results and the report.
Each run is stored as it ends, so the same command resumes a search that was interrupted.`,
		Example: `  virga new tuning && virga tune tuning.toml
  virga new compaction && virga tune compaction.toml`,
		Args: takes(1, 1),
	}
	options := runFlags(cmd, "out", "jobs", "audit", "force", "figures")
	return a.withScenario(cmd, func(s *experiment.Scenario) error { return a.tune(s, *options) })
}

func (a *app) tune(s *experiment.Scenario, options experiment.RunOptions) error {
	tuner, err := s.Tuner()
	if err != nil {
		return err
	}
	ctx, finish := a.begin(s, &options)
	for _, line := range tuner.Describe() {
		a.log.Info().Str("study", s.Name()).Msg(line)
	}
	summary, err := tuner.Run(ctx, options)
	finish()
	if err != nil && !isPaperError(err) {
		return classify(err)
	}
	if a.json {
		// The table would have said this, and a program's user must not miss it.
		for _, line := range report.New(summary).TuningWarnings() {
			a.log.Warn().Msg(line)
		}
	}
	return cmp.Or(a.present(summary, s.Folder(options)), err, errorOfNoWinner(summary))
}

// errorOfNoWinner is nil if any search has found a winner.
func errorOfNoWinner(summary *study.Summary) error {
	if slices.ContainsFunc(summary.Results, func(result *study.Result) bool { return len(result.Tuned) > 0 }) {
		return nil
	}
	i := slices.IndexFunc(summary.Results, func(result *study.Result) bool { return result.Search != nil })
	return failure{errors.New("there is no winner: " + summary.Results[i].Search.Remarks[0])}
}
