package scenariotest

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/experiment"
	"github.com/virga/virga/scenarios/internal/measure"
	"github.com/virga/virga/scenarios/internal/study"
)

// An Outcome is a finished study. Its methods are about the first run of the first result.
type Outcome struct {
	*study.Summary
	// Folder has the study's results.
	Folder string

	t       testing.TB
	changes string
}

// Run runs the changed scenario under the audit, one run at a time. It ends the test if any run fails.
func (s *Scenario) Run(changes string) Outcome {
	s.t.Helper()
	o := s.runEvenIfFailing(changes)
	for _, result := range o.Results {
		if len(result.Failed) > 0 {
			s.t.Fatalf("with %q: %v", changes, result.Errors)
		}
	}
	ExpectDescribed(s.t, o.Summary)
	return o
}

// ExpectFailure checks that the changed scenario loads, and that its first run fails with the given text.
func (s *Scenario) ExpectFailure(changes, want string) {
	s.t.Helper()
	result := s.runEvenIfFailing(changes).Results[0]
	if got := result.Errors[result.Runs[0]]; !strings.Contains(got, want) {
		s.t.Errorf("with %q the run's error is %q, want %q", changes, got, want)
	}
}

func (s *Scenario) runEvenIfFailing(changes string) Outcome {
	s.t.Helper()
	folder := s.t.TempDir()
	summary, err := s.Load(changes).Run(s.t.Context(), experiment.RunOptions{Out: folder, Jobs: 1, Audit: true})
	if err != nil {
		s.t.Fatalf("with %q: %v", changes, err)
	}
	return Outcome{Summary: summary, t: s.t, changes: changes, Folder: folder}
}

// Record is what the run measured.
func (o Outcome) Record() study.Record { return o.Results[0].Records[0] }

// Metrics has the wanted values of some metrics, by name.
type Metrics = map[string]float64

// ExpectMetrics checks that the run has the given metrics. It allows only for rounding.
func (o Outcome) ExpectMetrics(want Metrics) {
	o.t.Helper()
	o.expectAmong(o.Record().Metrics, want)
}

// ExpectMetric is ExpectMetrics for one metric.
func (o Outcome) ExpectMetric(name string, want float64) {
	o.t.Helper()
	o.ExpectMetrics(Metrics{name: want})
}

// ExpectNear checks that the run has a metric, and that it is within a tolerance of the wanted value.
func (o Outcome) ExpectNear(name string, want, tolerance float64) {
	o.t.Helper()
	got, measured := o.Record().Metrics[name]
	isClose := math.Abs(got-want) <= tolerance
	if !measured {
		o.t.Errorf("with %q there is no %s, want %v", o.changes, name, want)
	} else if !isClose {
		o.t.Errorf("with %q %s is %v, want %v ± %v", o.changes, name, got, want, tolerance)
	}
}

// ExpectGroup is ExpectMetrics for the metrics of one group.
func (o Outcome) ExpectGroup(group string, want Metrics) {
	o.t.Helper()
	o.expectAmong(o.Record().Groups[group], want)
}

func (o Outcome) expectAmong(metrics, want Metrics) {
	o.t.Helper()
	for _, name := range slices.Sorted(maps.Keys(want)) {
		got, measured := metrics[name]
		isClose := math.Abs(got-want[name]) <= 1e-9*max(1, math.Abs(want[name]))
		if !measured {
			o.t.Errorf("with %q there is no %s, want %v", o.changes, name, want[name])
		} else if !isClose {
			o.t.Errorf("with %q %s is %v, want %v", o.changes, name, got, want[name])
		}
	}
}

// ExpectNoMetrics checks that the run leaves out the named metrics.
func (o Outcome) ExpectNoMetrics(names ...string) {
	o.t.Helper()
	for _, name := range names {
		if got, measured := o.Record().Metrics[name]; measured {
			o.t.Errorf("with %q %s is %v, want it left out", o.changes, name, got)
		}
	}
}

// ExpectNote checks the count of the note that has the given text.
func (o Outcome) ExpectNote(text string, want int) {
	o.t.Helper()
	for note, count := range o.Record().Notes {
		if strings.Contains(note, text) && count == want {
			return
		}
	}
	o.t.Errorf("with %q the notes are %v, want %q %d times", o.changes, o.Record().Notes, text, want)
}

// ExpectHeadline checks which metric the study's finding is about.
func (o Outcome) ExpectHeadline(want string) {
	o.t.Helper()
	if got := o.Plan.Headline; got != want {
		o.t.Errorf("with %q the headline is %s, want %s", o.changes, got, want)
	}
}

// RunFolder is the folder with the run's files.
func (o Outcome) RunFolder() string { return filepath.Join(o.Folder, "runs", o.Results[0].Runs[0]) }

// ReadTasks gives the rows of the task file in a run's folder.
func ReadTasks(t testing.TB, folder string) (rows []measure.TaskRow) {
	t.Helper()
	err := measure.ReadTasks(folder, func(row *measure.TaskRow) bool {
		rows = append(rows, *row)
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// ExpectFile checks all the lines of one of the run's files. It allows for rounding in the last digits of a number.
func (o Outcome) ExpectFile(name string, lines ...string) {
	o.t.Helper()
	got, err := os.ReadFile(filepath.Join(o.RunFolder(), name))
	if err != nil {
		o.t.Fatal(err)
	}
	if want := strings.Join(lines, "\n") + "\n"; roundLongNumbers(string(got)) != want {
		o.t.Errorf("with %q %s is\n%swant\n%s", o.changes, name, got, want)
	}
}

// roundLongNumbers turns a number such as 8000.000000000001 into 8000.
func roundLongNumbers(text string) string {
	return regexp.MustCompile(`\d+\.\d{9,}`).ReplaceAllStringFunc(text, func(digits string) string {
		number, _ := strconv.ParseFloat(digits, 64)
		return strconv.FormatFloat(number, 'g', 12, 64)
	})
}
