package upload

import "github.com/virga/virga/policies/figures"

const learningCurve = "upload learning"

// Figures describes the learning curve.
func (DQNOptions) Figures() ([]figures.Metric, []figures.Chart) {
	return nil, []figures.Chart{{
		Curve:    learningCurve,
		Heading:  "Learning",
		Title:    "Greedy time to seed during training",
		X:        figures.Axis{Title: "training steps"},
		Y:        figures.Axis{Title: "mean time to seed", Unit: "ticks", FitToData: true},
		Separate: true,
	}}
}
