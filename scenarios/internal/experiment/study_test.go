package experiment

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/virga/virga/scenarios/internal/study"
)

func files(t *testing.T, namesAndTexts ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(namesAndTexts, 2) {
		path := filepath.Join(dir, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// digest gives each result as "case/sweep/label<baseline=metric".
func digest(t *testing.T, dir, metric string, set ...string) (string, *study.Summary) {
	t.Helper()
	s, err := Load(filepath.Join(dir, "s.toml"), Options{Set: set})
	if err != nil {
		return err.Error(), nil
	}
	summary, err := s.Run(t.Context(), RunOptions{Out: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, r := range summary.Results {
		text := fmt.Sprint(strings.TrimPrefix(fmt.Sprint(r.Sweep), "map"), r.Label)
		if r.Case != nil {
			text = *r.Case + text
		}
		if r.Baseline != nil {
			text += fmt.Sprint("<", *r.Baseline)
		}
		all = append(all, fmt.Sprint(text, "=", r.Metrics[metric].Values))
	}
	return strings.Join(all, " "), summary
}

func TestCasesAndSweepsAreCrossedWithThePolicies(t *testing.T) {
	dir := files(t, "s.toml", `
		hosts = [{ name = "node" }]
		workload = { count = 4, runtime = 1 }
		policies.scheduler = ["fcfs", "met"]
		cases = [{ label = "A" }, { label = "B", set = { hosts.node.count = 2 } }]
		sweep.workload.count = [2, 8]`)
	const n2, n8 = "[workload.count:2]", "[workload.count:8]"
	want := "A" + n2 + "fcfs=[2] A" + n2 + "met<0=[2] B" + n2 + "fcfs<0=[1] B" + n2 + "met<2=[2] " +
		"A" + n8 + "fcfs=[8] A" + n8 + "met<4=[8] B" + n8 + "fcfs<4=[4] B" + n8 + "met<6=[8]"
	if got, _ := digest(t, dir, "makespan_s", "workload.count=99"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for set, want := range map[string]string{
		`sweep."hosts.0.count"=[1,2]`:    "sweep: hosts.0.count is also set in cases.B",
		"sweep.hosts=[[{}]]":             "sweep: hosts is also set in cases.B",
		"sweep.workload.cuont=[1]":       `with case "A" and workload.count = 2 and workload.cuont = 1: workload: unknown key "cuont"`,
		"sweep.workload.count=[1,1]":     "sweep.workload.count: lists 1 twice",
		"sweep.workload.count=[]":        "is an empty list",
		"sweep.replications=[1,2]":       "replications is the same for the whole study",
		"cases.B.label=A":                "cases.1: needs a label that no other case has",
		"published.fcsf.makespan_s=1":    `published: unknown label "fcsf"; did you mean "fcfs"?`,
		"published.met.makespan=1":       `published.met: unknown metric "makespan"; did you mean "makespan_s"?`,
		"headline=offered_load":          "cannot be better or worse",
		"replicatons=2":                  `did you mean "replications"?`,
		"sweep.workload.trace.files=*.x": "no file matches",
	} {
		if got, _ := digest(t, dir, "makespan_s", set); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", set, got, want)
		}
	}
	if _, s := digest(t, dir, "makespan_s", "published.met.makespan_s=1", "published.B.utilization=1"); len(s.Results[3].Published) != 2 {
		t.Errorf("a policy's and a case's published figures gave %v", s.Results[3].Published)
	}
	if got, _ := digest(t, dir, "makespan_s", "replications=1e5", "workload.runtime={exponential=1}"); !strings.Contains(got, "limit of 100000 runs") {
		t.Errorf("got %.100s", got)
	}
}

func TestPoliciesThatASweepDoesNotTouchRunOnce(t *testing.T) {
	_, s := digest(t, files(t, "s.toml", base+"[sweep]\n'policies.scheduler.v1.5.period' = [1, 2, 3]"), "makespan_s")
	if len(s.Results) != 6 || len(s.Plan.Runs) != 4 {
		t.Errorf("%d results from %d runs, want 6 from 4", len(s.Results), len(s.Plan.Runs))
	}
}

func TestReplications(t *testing.T) {
	dir := files(t, "s.toml", "replications = 3\nhosts = [{}]\nworkload.trace = 'a.csv'", "a.csv", "arrival,runtime\n0,1\n5,2\n10,3\n15,4\n20,5\n25,6\n30,7")
	for set, want := range map[string]string{
		"workload.window.tasks=2":          "[]fcfs=[1.5 3.5 5.5]",
		"workload.window={tasks=2,from=5}": "[]fcfs=[2.5 4.5 7]",
		"workload.window.tasks=3":          "3 replications need a window each, but only 2 of 3 tasks fit",
		"workload.warmup=0.75":             "[]fcfs=[7]",
	} {
		if got, _ := digest(t, dir, "response_mean_s", set); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", set, got, want)
		}
	}

	random := []string{"workload={count=50,runtime={exponential=1}}", "policies.scheduler=['fcfs','sjf']"}
	_, s := digest(t, dir, "makespan_s", random...)
	_, next := digest(t, dir, "makespan_s", append(random, "seed=2")...)
	first, second := s.Results[0].Metrics["makespan_s"], s.Results[1].Metrics["makespan_s"]
	if !slices.Equal(first.Values, second.Values) || *second.Versus.P != 1 {
		t.Errorf("the policies did not meet the same work: %v and %v", first.Values, second.Values)
	}
	if all := slices.Concat(first.Values, next.Results[0].Metrics["makespan_s"].Values); len(slices.Compact(slices.Sorted(slices.Values(all)))) != 6 {
		t.Errorf("replications of neighbouring seeds coincide: %v", all)
	}
}

func TestIncludesMergeTablesAndReplaceLists(t *testing.T) {
	dir := files(t,
		"s.toml", "include = ['parts/a.toml', 'parts/b.toml']\nworkload.sources.g.runtime = { cycle = [4] }",
		"parts/a.toml", "hosts = [{ count = 9 }, {}]\n[workload.sources]\ng = { count = 2, runtime = { uniform = [1, 2] } }\nt.trace = 't.csv'",
		"parts/b.toml", "hosts = [{}]", "parts/t.csv", "arrival,runtime\n0,100")
	if got, _ := digest(t, dir, "makespan_s"); got != "[]fcfs=[108]" {
		t.Errorf("got %s", got)
	}
	if got, _ := digest(t, files(t, "s.toml", "include = 'b.toml'", "b.toml", "include = 's.toml'"), ""); !strings.Contains(got, "s.toml includes itself") {
		t.Errorf("got %s", got)
	}
}

func TestASweepOverFiles(t *testing.T) {
	dir := files(t, "s.toml", "hosts = [{}]\n[sweep]\n'workload.trace' = { files = 'in/*.csv' }", "in/a.csv", "arrival,runtime\n0,1", "in/ab.csv", "arrival,runtime\n0,2")
	got, s := digest(t, dir, "makespan_s")
	if got != "[workload.trace:a.csv]fcfs=[1] [workload.trace:ab.csv]fcfs=[2]" {
		t.Fatalf("got %s", got)
	}
	if hash := s.Plan.Inputs[0].SHA256; hash != "a7dacd3760f1633503148be67505d5386ee478f86fa8eeaf3ab7b665b34a5d5c" {
		t.Errorf("the input's SHA-256 is %s", hash)
	}
}

func TestAStudyReadsItsTraceOnce(t *testing.T) {
	var log strings.Builder
	dir := files(t, "s.toml", "replications = 2\nhosts = [{}]\nworkload = { trace = 't.csv', window.tasks = 1 }\nsweep.'hosts.0.count' = [1, 2]", "t.csv", "arrival,runtime\n0,1\n1,1")
	s, err := Load(filepath.Join(dir, "s.toml"), Options{Log: zerolog.New(zerolog.SyncWriter(&log))})
	if os.Remove(filepath.Join(dir, "t.csv")); err != nil {
		t.Fatal(err)
	}
	summary, err := s.Run(t.Context(), RunOptions{Out: t.TempDir()})
	if err != nil || len(summary.Results[1].Metrics["makespan_s"].Values) != 2 || strings.Count(log.String(), "read 2 tasks") != 1 {
		t.Errorf("%v\n%s", err, log.String())
	}
}

func TestARunsIDFollowsTheContentOfItsInputs(t *testing.T) {
	id := func(tasks string, set ...string) string {
		_, s := digest(t, files(t, "s.toml", "hosts = [{}]\nworkload.trace = 't.csv'", "t.csv", "arrival,runtime\n"+tasks), "makespan_s", set...)
		return s.Results[0].Runs[0]
	}
	if first := id("0,1"); first != id("0,1", "name=other", "published.fcfs.makespan_s=1") || first == id("0,2") || first == id("0,1", "hosts.0.mips=5") {
		t.Error("a run's id must change with its inputs and its scenario, and with nothing else")
	}
}

func TestChangingTheHostsDoesNotResizeBorgTasks(t *testing.T) {
	_, s := digest(t, files(t, "s.toml", "hosts = [{}]\nworkload = { preset = 'borg-like', count = 100 }\nsweep.'hosts.0.cores' = [8, 16]"), "offered_load")
	if small, large := s.Results[0].Metrics["offered_load"].Mean, s.Results[1].Metrics["offered_load"].Mean; small != 2*large {
		t.Errorf("twice the cores took the load from %v to %v", small, large)
	}
}

func TestAGroupThatARunLacksCountsNoTasksThere(t *testing.T) {
	_, s := digest(t, files(t, "s.toml", "replications = 2\nhosts = [{}]\nworkload = { trace = 't.csv', window.tasks = 2 }\noutput.group_by = 'user'",
		"t.csv", "arrival,runtime,user\n0,1,ana\n5,1,ana\n10,1,ana\n15,3,bo"), "makespan_s")
	bo := s.Results[0].Groups["bo"]
	if got := fmt.Sprint(bo["tasks_completed"].Values, bo["response_mean_s"].Values, bo["response_mean_s"].Replications); got != "[0 1] [3] [1]" {
		t.Errorf("got %s", got)
	}
}

func TestGroupsGapsAndPublishedFigures(t *testing.T) {
	dir := files(t, "s.toml", "hosts = [{ count = 2 }]\nworkload.trace = 't.csv'\noutput.group_by = 'user'\npolicies.scheduler = ['fcfs', 'max-min']\npublished.max-min.makespan_s = 3.5",
		"t.csv", "arrival,runtime,user\n0,2,ana\n0,2,ana\n0,4,bo")
	got, s := digest(t, dir, "makespan_gap")
	better := s.Results[1]
	got += fmt.Sprint(" ", *better.Metrics["makespan_s"].Published, better.Groups["ana"]["response_mean_s"].Mean, better.Groups["bo"]["response_mean_s"].Versus.Difference)
	if got != "[]fcfs=[0.5] []max-min<0=[0] 3.5 3 -2" {
		t.Errorf("got %s", got)
	}
}
