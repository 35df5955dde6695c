package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A toy is a model with one learner, which nothing in this package knows about.
type toy struct {
	mutex   sync.Mutex
	did     []string
	weights string
	broken  string
	build   string
	runs    int
}

func (y *toy) plan() *Plan {
	do := func(id string, work func(Env) (Record, error)) func(context.Context, Env) (Record, error) {
		return func(_ context.Context, env Env) (Record, error) {
			y.mutex.Lock()
			y.did = append(y.did, id)
			y.mutex.Unlock()
			if err := os.WriteFile(filepath.Join(env.Folder, "own"), []byte(y.weights), 0o666); err != nil || id == y.broken {
				return Record{}, errors.New("broken")
			}
			return work(env)
		}
	}
	p := &Plan{Version: FormatVersion, Name: "toy", Virga: Binary{Build: y.build}}
	p.SetScenario(fmt.Append(nil, y.runs))
	p.Trainings = []*Run{{ID: "T", Do: do("T", func(Env) (Record, error) {
		return Record{Curves: map[string]Curve{"learning": {X: []float64{1}, Y: []float64{2}}}}, nil
	})}}
	for _, label := range []string{"plain", "learnt"} {
		c := Combination{Label: label}
		for r := range y.runs {
			run := &Run{ID: fmt.Sprint(label[:1], r), Replication: r}
			if run.Do = do(run.ID, func(env Env) (Record, error) {
				weights, _ := os.ReadFile(filepath.Join(env.Models["T"], "own"))
				return Record{Metrics: map[string]float64{"score": float64(r + len(weights))}}, nil
			}); label == "learnt" {
				run.Models, c.Baseline = []string{"T"}, new(0)
			}
			p.Runs, c.Runs = append(p.Runs, run), append(c.Runs, run.ID)
		}
		p.Combinations = append(p.Combinations, c)
	}
	return p
}

func (y *toy) execute(path string, options Options) (*Summary, error) {
	folder, err := OpenFolder(path)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	options.Jobs, options.Progress = 2, func(string, float64) {}
	x, err := Execute(context.Background(), y.plan(), folder, options)
	if err != nil {
		return nil, err
	}
	s := x.Derive()
	return s, folder.Publish(s, Files{ReportFile: fmt.Append(nil, y.runs)})
}

// want executes the toy's study, and checks what that took.
func (y *toy) want(t *testing.T, path string, options Options, did string) *Summary {
	t.Helper()
	y.did = nil
	s, err := y.execute(path, options)
	if slices.Sort(y.did); err != nil || strings.Join(y.did, " ") != did {
		t.Fatalf("did %v (%v), want %s", y.did, err, did)
	}
	return s
}

func put(t *testing.T, text string, path ...string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(path...), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func content(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return string(data)
}

func TestOnlyWhatHasChangedRunsAgain(t *testing.T) {
	y, dir := &toy{weights: "abc", runs: 2}, t.TempDir()
	s := y.want(t, dir, Options{}, "T l0 l1 p0 p1")
	if learnt := s.Results[1]; learnt.Metrics["score"].Versus.Difference != 3 || learnt.Records[0].Curves["learning"].Y[0] != 2 {
		t.Errorf("the runs did not get the training's model or curve: %s", JSON(s))
	}
	y.want(t, dir, Options{}, "")
	y.runs = 3
	y.want(t, dir, Options{}, "l2 p2")
	put(t, "xyz", dir, "models", "T", "own")
	y.want(t, dir, Options{}, "l0 l1 l2")
	put(t, "{", dir, "runs", "p0", "run.json")
	put(t, "", dir, "runs", "p1", "own")
	y.want(t, dir, Options{}, "p0 p1")

	const all = "T l0 l1 l2 p0 p1 p2"
	y.want(t, dir, Options{Force: true}, all)
	y.want(t, dir, Options{Audit: true}, all)
	y.want(t, dir, Options{}, "")
	y.build = "another"
	y.want(t, dir, Options{}, all)
}

func TestAFailedRunStopsNoOtherAndIsTriedAgain(t *testing.T) {
	y, dir := &toy{weights: "abc", runs: 3, broken: "p1"}, t.TempDir()
	s := y.want(t, dir, Options{}, "T l0 l1 l2 p0 p1 p2")
	if got := fmt.Sprint(s.Results[0].Failed, s.Results[0].Metrics["score"].Values, *s.Results[1].Metrics["score"].Versus.CI95); got != "[p1] [0 2] [3 3]" {
		t.Errorf("got %s; the pairs must skip the failed replication", got)
	}
	if exists(filepath.Join(dir, "runs", "p1", "own")) {
		t.Error("a failed run's file was kept")
	}
	y.broken = ""
	y.want(t, dir, Options{}, "p1")

	y.broken = "T"
	if s := y.want(t, t.TempDir(), Options{}, "T p0 p1 p2"); s.Results[1].Errors["l0"] != "training T failed: broken" {
		t.Errorf("got %v", s.Results[1].Errors)
	}
}

func TestNothingIsLost(t *testing.T) {
	y, dir := &toy{runs: 2}, t.TempDir()
	put(t, "mine", dir, SummaryFile)
	if _, err := y.execute(dir, Options{}); err == nil || content(dir, SummaryFile) != "mine" || exists(filepath.Join(dir, bookkeeping)) {
		t.Fatalf("a folder with a user's file was not left alone: %v", err)
	}
	os.Remove(filepath.Join(dir, SummaryFile))
	y.want(t, dir, Options{}, "T l0 l1 p0 p1")
	before := content(dir, SummaryFile)
	put(t, "notes", dir, "runs", "p0", "notes.txt")

	y.runs = 1
	y.want(t, dir, Options{Force: true}, "T l0 p0")
	earlier, _ := filepath.Glob(filepath.Join(dir, "earlier", "*", SummaryFile))
	if len(earlier) != 1 || content(earlier[0]) != before || !exists(filepath.Join(dir, "runs", "p1")) || content(dir, "runs", "p0", "notes.txt") != "notes" {
		t.Errorf("the earlier summary, an earlier run or a user's note is gone")
	}

	put(t, "my edit", dir, "runs", "p0", "own")
	if y.want(t, dir, Options{}, "p0"); content(dir, "runs", "p0", "edited-own") != "my edit" {
		t.Error("an edit to a run's file is gone")
	}

	put(t, "edited", dir, ScenarioFile)
	if _, err := ReadPlan(dir); err == nil {
		t.Error("an edited scenario passes for the one that ran")
	}
	_, err := y.execute(dir, Options{})
	if _, ok := errors.AsType[*FolderError](err); !ok || content(dir, ScenarioFile) != "edited" {
		t.Errorf("an edited file was not left alone: %v", err)
	}
}

func TestStudiesThatShareAFolderLeaveItConsistent(t *testing.T) {
	dir := t.TempDir()
	var all sync.WaitGroup
	for i := range 12 {
		all.Go(func() {
			if s, err := (&toy{weights: "abc", runs: 2 + i%3}).execute(dir, Options{Force: i%2 == 0}); err != nil || len(s.Results[1].Errors) > 0 {
				t.Error(err, s)
			}
		})
	}
	all.Wait()
	p, err := ReadPlan(dir)
	if err != nil {
		t.Fatal(err)
	}
	if runs := fmt.Sprint(len(p.Runs) / 2); string(p.Scenario) != runs || content(dir, ReportFile) != runs {
		t.Errorf("the plan has %s runs, the scenario %s and the report %s", runs, p.Scenario, content(dir, ReportFile))
	}
	(&toy{weights: "abc", runs: 4}).want(t, dir, Options{}, "")
}

func TestHolmAndDegenerateSamples(t *testing.T) {
	var family []*Difference
	for _, p := range []float64{0.04, 0.01, 0.03, 0.6} {
		family = append(family, &Difference{Uncorrected: &p})
	}
	Holm(append(family, nil, &Difference{}))
	for i, want := range []float64{0.09, 0.04, 0.09, 0.6} {
		if math.Abs(*family[i].P-want) > 1e-12 {
			t.Errorf("p %d is %v, want %v", i, *family[i].P, want)
		}
	}
	noisy, exact := newEstimate([]float64{1, 2, 6}, false), newEstimate([]float64{1}, true)
	if d := noisy.Minus(noisy); *d.Uncorrected != 1 {
		t.Errorf("an estimate differs from itself with p = %v", *d.Uncorrected)
	}
	if d := noisy.Minus(exact); d.Difference != 2 || d.CI95 == nil || exact.CI95 != nil {
		t.Errorf("against an exact baseline: %s", JSON(d))
	}
}
