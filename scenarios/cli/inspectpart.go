package cli

import (
	"github.com/virga/virga/scenarios/extend"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/study"
)

// A partInspection is what "virga inspect --json" prints of a trace that a part has read.
type partInspection struct {
	Format  string             `json:"format"`
	Files   []string           `json:"files"`
	Rows    int                `json:"rows"`
	Skipped map[string]int     `json:"skipped"`
	Facts   map[string]float64 `json:"facts"`
}

func (a *app) printInput(input extend.Input) {
	if a.json {
		a.printJSON(partInspection{input.Format, document.Keys(input.Files), input.Rows, input.Skipped, input.Facts})
		return
	}
	rows := [][]string{
		{"format", input.Format},
		{"files", study.Figure(float64(len(input.Files)))},
		{"rows", study.Figure(float64(input.Rows))},
		{"content", input.Content},
	}
	for _, reason := range study.Reasons(input.Skipped) {
		rows = append(rows, []string{"skipped", reason})
	}
	report.Columns(a.stdout, rows, 2)

	a.printFacts(input.Facts)
}
