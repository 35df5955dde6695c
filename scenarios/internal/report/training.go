package report

import (
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// trainingTimes is the one chart that differs between identical studies, so a model must ask for it.
func (r *Report) trainingTimes(s *scene) []*chart {
	c := &chart{
		file: "training-time", Kind: "bars", Heading: "Learning", Title: "Training time", X: axis{Label: "wall time (s)", Min: new(0.0)},
		Caption: "With the exact solutions that it learns from, and all its tuning. Wall time varies from one run to the next.",
	}
	for _, e := range s.entries {
		if seconds := r.TrainingSeconds(e.Result); seconds > 0 && r.Plan.TimesTraining {
			c.addBar(e, exactly(study.Round(seconds)), study.Fixed(seconds, max(0, study.Decimals(seconds)-2)))
		}
	}
	return slices.DeleteFunc([]*chart{c}, func(c *chart) bool { return c.Series == nil })
}
