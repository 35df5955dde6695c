package cli

import (
	"archive/zip"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The files in testdata/release2 have the formats and the contents that the second release added. They come from
// synthetic data, and must never be written again.

// expectToInclude checks that some JSON has all that a stored file has.
func expectToInclude(t *testing.T, currentJSON []byte, storedPath string, tolerance float64) {
	t.Helper()
	storedJSON, err := os.ReadFile(storedPath)
	if err != nil {
		t.Fatal(err)
	}
	var current, stored map[string]any
	if json.Unmarshal(currentJSON, &current) != nil || json.Unmarshal(storedJSON, &stored) != nil {
		t.Fatalf("%s or what is printed is not JSON", storedPath)
	}
	if stored["results"] == nil || !includes(current, stored, tolerance) {
		t.Errorf("the summary lacks some of %s:\n%s", storedPath, currentJSON)
	}
}

// Each scenario reads a converted trace or a model of the same name. The JSON beside it has the means that it gave.
func TestTheTracesAndModelsOfRelease2StillOpen(t *testing.T) {
	scenarios, _ := filepath.Glob("testdata/release2/inputs/*.toml")
	if len(scenarios) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, scenario := range scenarios {
		t.Run(filepath.Base(scenario), func(t *testing.T) {
			summary := printedJSON(t, "run", scenario, "--out", t.TempDir())
			expectToInclude(t, summary, strings.TrimSuffix(scenario, ".toml")+".json", 1e-6)
		})
	}
}

// Each archive is a results folder without its report and its exports.
func TestTheResultsOfRelease2StillOpen(t *testing.T) {
	for name, inPage := range map[string][]string{
		"sites":     {"Each site", "Data between sites", "Energy by site", "Where the time goes"},
		"trainings": {"under each training", "Mean wait by user", "waits.svg", "Time spent deciding"},
		"tuning":    {"The search", "Mean wait against number of hosts", "is not met by fcfs"},
		"cell":      {"Against the record", "depends on the limits", "Mean wait by band", "cell.parquet"},
	} {
		t.Run(name, func(t *testing.T) {
			archive, err := zip.OpenReader(filepath.Join("testdata", "release2", "results", name+".zip"))
			if err != nil {
				t.Fatal(err)
			}
			defer archive.Close()
			stored, again := workDir{t: t, path: t.TempDir()}, workDir{t: t, path: t.TempDir()}
			if err := os.CopyFS(stored.path, archive); err != nil {
				t.Fatal(err)
			}
			summary := printedJSON(t, "report", stored.path, "--out", again.path)
			expectToInclude(t, summary, filepath.Join(stored.path, "summary.json"), 1e-9)
			expectContains(t, again.read("report.html"), inPage...)
		})
	}
}
