package validation

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/experiment"
	"github.com/virga/virga/scenarios/internal/study"
)

// An outcome is a finished study and the folder with its results.
type outcome struct {
	*study.Summary
	folder string
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// runText runs a scenario, under audit, that may read the given text as tasks.csv.
func runText(t *testing.T, scenario, tasks string, set ...string) outcome {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "tasks.csv"), tasks)
	return runFile(t, write(t, filepath.Join(dir, "test.toml"), scenario), set...)
}

func runFile(t *testing.T, path string, set ...string) outcome {
	t.Helper()
	s, err := experiment.Load(path, experiment.Options{Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return run(t, s)
}

func run(t *testing.T, s *experiment.Scenario) outcome {
	t.Helper()
	folder := t.TempDir()
	summary, err := s.Run(t.Context(), experiment.RunOptions{Out: folder, Audit: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range summary.Results {
		if len(r.Failed) > 0 {
			t.Fatal(r.Errors)
		}
	}
	return outcome{summary, folder}
}

func (o outcome) metric(result int, name string) float64 {
	if e, ok := o.Results[result].Metrics[name]; ok {
		return e.Mean
	}
	return math.NaN()
}

// rows gives the given columns of a file of the first run, by the value in its first column.
func (o outcome) rows(t *testing.T, file string, columns ...string) map[string]string {
	t.Helper()
	f, err := os.Open(filepath.Join(o.folder, "runs", o.Results[0].Runs[0], file))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	all, err := csv.NewReader(f).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]string{}
	for _, row := range all[1:] {
		var cells []string
		for _, column := range columns {
			for i, heading := range all[0] {
				if heading == column {
					cells = append(cells, row[i])
				}
			}
		}
		rows[row[0]] = strings.Join(cells, " ")
	}
	return rows
}

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.12g, want %.12g within %.2g", what, got, want, tolerance)
	}
}
