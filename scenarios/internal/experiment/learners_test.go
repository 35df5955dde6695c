package experiment

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/policies/training"
	"github.com/virga/virga/workloads"
)

const learning = `
replications = 2
[[vms]]
count = 3
mips = { cycle = [1000, 4000] }
bandwidth = "50 MB/s"
[workload.workflows]
tasks = 12
ccr = 2
[policies]
scheduler = ["heft", { use = "reinforce", episodes = 80 }, { use = "reinforce", episodes = 80, samples = 4, label = "four" },
             { use = "reinforce-literal", episodes = 20 }]
`

func loadText(t *testing.T, text string, set ...string) *Scenario {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	s, err := Load(path, Options{Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestALearnerTrainsOnceUnlessItMust(t *testing.T) {
	for set, want := range map[string]int{
		`seed=2`: 2,
		`sweep={"workload.workflows.ccr"=[1, 5]}`:                                           2,
		`sweep={"vms.0.count"=[2, 3, 6]}`:                                                   3, // the flat network needs more outputs
		`sweep={"policies.scheduler.reinforce.entropy"=[0.03, 0.1]}`:                        3,
		`sweep={"policies.scheduler.four.samples"=[2, 3]}`:                                  2,
		`policies.scheduler.reinforce-literal.per_workflow=true`:                            1,
		`sweep={"workload.workflows.ccr"=[1, 5], "policies.scheduler.four.retrain"=[true]}`: 4,
	} {
		if got := len(loadText(t, learning, set).plan.Trainings); got != want {
			t.Errorf("%s: %d trainings, want %d", set, got, want)
		}
	}
}

func TestAnInterruptedTrainingResumesToTheSameModel(t *testing.T) {
	s := loadText(t, learning, `policies.scheduler={use="reinforce", episodes=800}`)
	train := func(ctx context.Context, out string, progress func(string, float64)) []byte {
		models, err := s.Train(ctx, RunOptions{Out: out, Progress: progress})
		if err != nil && ctx.Err() == nil {
			t.Fatal(err)
		}
		model, _ := os.ReadFile(models[0])
		return model
	}
	out, first := t.TempDir(), 1.0
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	if train(ctx, out, func(_ string, done float64) {
		if done > 0.5 {
			interrupt()
		}
	}) != nil {
		t.Fatal("half a training left a model")
	}
	resumed := train(t.Context(), out, func(_ string, done float64) { first = min(first, done) })
	left, _ := filepath.Glob(filepath.Join(out, ".virga", "checkpoints", "*"))
	if !bytes.Equal(resumed, train(t.Context(), t.TempDir(), nil)) || first < 0.5 || left != nil {
		t.Errorf("it resumed at %v and left %v, or gave another model", first, left)
	}
}

// A spy is a learner that notes which tasks its episodes have.
type spy struct{ training.Options }

func (spy) Course(int) any { return true }

type noting func(workloads.Task)

func (note noting) Schedule(v *cluster.View) {
	for _, id := range v.Arrived() {
		note(v.Task(id))
		v.Enqueue(id, cluster.Share{})
	}
}

func TestTrainingAndEvaluationShareNoTask(t *testing.T) {
	dir, csv := t.TempDir(), "arrival,length\n"
	for i := range 100 {
		csv += fmt.Sprintf("%d,%d\n", i, i)
	}
	for workload, overlap := range map[string]bool{
		"count = 5\nlength = { uniform = [1, 2] }":                   false,
		"trace = 't.csv'\nwindow = { tasks = 10 }\ntrain = [0, 0.6]": false,
		"trace = 't.csv'\nwindow = { tasks = 10 }\ntrain = [0.3, 1]": false,
		"trace = 't.csv'\ntrain = [0, 0.6]":                          false,
		"trace = 't.csv'\n[training]\n'workload.format' = 'csv'":     true,
		"trace = 't.csv'\nwindow = { tasks = 10 }":                   true,
	} {
		trained, evaluated := map[float64]bool{}, map[float64]bool{}
		learner := policies.LearnedScheduler("spy", "", spy{}, func(ctx context.Context, _ spy, s *training.Session) (_ training.Result, err error) {
			for episode := 0; episode < 600 && err == nil; episode++ {
				_, err = s.Opening(ctx, episode, noting(func(t workloads.Task) { trained[t.Length] = true }))
			}
			return training.Result{}, err
		}, func(spy, []byte) (cluster.Scheduler, error) {
			return noting(func(t workloads.Task) { evaluated[t.Length] = true }), nil
		})
		path := filepath.Join(dir, "s.toml")
		err := cmp.Or(os.WriteFile(filepath.Join(dir, "t.csv"), []byte(csv), 0o666),
			os.WriteFile(path, []byte("replications = 3\n[[vms]]\n[policies]\nscheduler = 'spy'\n[workload]\n"+workload), 0o666))
		s, loading := Load(path, Options{Policies: []policies.Policy{learner}})
		if err = cmp.Or(err, loading); err == nil {
			_, err = s.Run(t.Context(), RunOptions{Out: t.TempDir(), Jobs: 1})
		}
		if err != nil {
			t.Fatal(err)
		}
		shared := slices.ContainsFunc(slices.Collect(maps.Keys(evaluated)), func(length float64) bool { return trained[length] })
		if shared != overlap || strings.Contains(fmt.Sprint(s.plan.Warnings), "the very tasks") != overlap || len(trained) < 50 || len(evaluated) < 15 {
			t.Errorf("%s: %d tasks trained on and %d evaluated, some shared: %v; warnings %v", workload, len(trained), len(evaluated), shared, s.plan.Warnings)
		}
	}
}

func TestShippedPapersLoad(t *testing.T) {
	paths, _ := fs.Glob(shipped, "papers/*.toml")
	for _, path := range paths {
		text, _ := fs.ReadFile(shipped, path)
		if s := loadText(t, string(text)); s.plan.Warnings != nil {
			t.Errorf("%s: %v", path, s.plan.Warnings)
		}
	}
	if len(paths) == 0 {
		t.Error("no paper is shipped")
	}
}
