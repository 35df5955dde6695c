package experiment

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/study"
)

const base = `
[[hosts]]
name = "node"
count = 2
cores = 2

[workload]
count = 10
length = 1000

[policies]
scheduler = ["fcfs", { use = "min-min", label = "v1.5" }]
`

func load(t *testing.T, text string, set ...string) (*Scenario, error) {
	path := filepath.Join(t.TempDir(), "s.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(path, Options{Set: set})
}

func mustRun(t *testing.T, text string, set ...string) *study.Summary {
	t.Helper()
	s, err := load(t, text, set...)
	if err != nil {
		t.Fatal(err)
	}
	summary, err := s.Run(t.Context(), RunOptions{Out: t.TempDir(), Audit: true})
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func TestBadScenariosNameTheKeyAndTheFix(t *testing.T) {
	for set, want := range map[string]string{
		"version=2 future=1":                 "version: this Virga reads format 1",
		"hots.count=1":                       `unknown key "hots"; did you mean "hosts"?`,
		"hosts.node.coers=1":                 `hosts.node: unknown key "coers"; did you mean "cores"?`,
		"hosts.nod.count=1":                  `unknown member "nod"; did you mean "node"?`,
		"hosts.count=1":                      "hosts: is a list, so the next part",
		"hosts.0.count=0":                    "hosts.node.count: must be at least 1, not 0",
		"hosts.0.count=1.5":                  "must be a whole number",
		"hosts.0.count=1e9":                  "must be at most 2000000",
		"hosts.0.mips=nan":                   "hosts.node.mips: must be a number",
		"hosts.0.memory=32":                  "needs a unit",
		"hosts.0.memory=32gb":                "tells bytes from bits",
		"hosts.0.sharing=tme":                `did you mean "time"?`,
		"hosts.0.overcommit=2":               "limits what VMs reserve, and there are none",
		"hosts.0.power.idle=5":               "power: needs idle and peak",
		"hosts.0.power={idle=5,peak=4}":      "power.peak: is below idle",
		"hosts.0.cores=[1,4]":                "is a bare list",
		"hosts.0.cores={unifrom=[1,4]}":      `did you mean "uniform"?`,
		"hosts.0.cores={uniform=[4,1]}":      "cores.uniform: must be [low, high], with the lower",
		"workload.length={lognormal=[1,2]}":  "needs its two parameters by name",
		"workload.length={choice=[]}":        "is an empty list",
		"workload.interarrival=5m":           "workload.interarrival: must be a time",
		"workload.load=1 workload.speedup=2": "keep one",
		"workload.load=1 workload.count=1":   "workload.load: all the tasks arrive at once",
		"workload.count=1e9":                 "may arrive at once",
		"workload={length=1,interarrival={exponential=0}} until=1": "needs a count",
		"workload.window.from=9":                                   "workload.window: no task arrives in it",
		"workload.window.from=99 workload.interarrival=1":          "workload.window: no task arrives in it",
		"workload.preset=borg-like":                                "describes the tasks itself",
		"workload.format=sfw":                                      `did you mean "swf"?`,
		"workload.sources.a.count=1":                               "belongs in each of the sources",
		"until=1e10":                                               "past the limit of 146 years",
		"changes={at=1,hosts='nde',speed=1}":                       `changes.0: unknown group of hosts "nde"`,
		"policies.schedular=fcfs":                                  `did you mean "scheduler"?`,
		"policies.scheduler=best-fit":                              `"best-fit" is a policy for placement`,
		"policies.scheduler=['fcfs','FCFS']":                       `two members are labelled "fcfs"`,
		"policies.scheduler.v1.5.perod=1":                          `policies.scheduler.v1.5: unknown key "perod"; did you mean "period"?`,
		"policies.scheduler.fcfs.period=1":                         "there are none here",
		"hosts.0.power.table=[1,2] vms.power.table=[1,2]":          "both have a power curve",
	} {
		if _, err := load(t, base, strings.Fields(set)...); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "s.toml: ") {
			t.Errorf("%s gave %v, want %q", set, err, want)
		}
	}
}

func TestKeysReachWhatTheyName(t *testing.T) {
	for set, want := range map[string]float64{
		"seed=1":                     3,
		"HOSTS.Node.Count=5":         1,
		"hosts.0.cores='0.5e1'":      1,
		"vms.count=1":                10,
		"workload.interarrival=1min": 541,
		"workload.interarrival=10 workload.window={from=20,to=50}":                                   21,
		"workload.interarrival=10 workload.window.tasks=2":                                           11,
		"workload.interarrival=10 workload.load=0.125":                                               21,
		"workload.rescale.length=[4000,4000]":                                                        12,
		"workload={runtime=2,reference_mips=3000,count=1}":                                           6,
		"workload={runtime=1,interarrival=2} until=7.5":                                              7,
		"workload.interarrival=1 policies.scheduler=max-min policies.scheduler.0.period=20":          23,
		"workload={speedup=2,sources={a={count=2,runtime=1,interarrival=10},b={count=1,runtime=2}}}": 6,
	} {
		if got := mustRun(t, base, strings.Fields(set)...).Results[0].Metrics["makespan_s"].Mean; got != want {
			t.Errorf("%s gave a makespan of %v, want %v", set, got, want)
		}
	}
}

func TestLabelsJoinTheListsThatAreCompared(t *testing.T) {
	var labels []string
	for _, r := range mustRun(t, "\ufeff"+base, "policies.placement=['best-fit','worst-fit']").Results {
		labels = append(labels, r.Label)
	}
	if got := strings.Join(labels, "; "); got != "fcfs + best-fit; fcfs + worst-fit; v1.5 + best-fit; v1.5 + worst-fit" {
		t.Errorf("got %s", got)
	}
}

func TestShippedExamplesRunAndTellPoliciesApart(t *testing.T) {
	paths, _ := fs.Glob(shipped, "examples/*.toml")
	for _, path := range paths {
		text, _ := fs.ReadFile(shipped, path)
		summary := mustRun(t, string(text), "replications=1")
		results, metric := summary.Results, "response_mean_s"
		if results[0].Metrics[metric] == nil {
			metric = summary.Plan.Headline
		}
		seen := map[float64]bool{}
		for _, r := range results {
			seen[r.Metrics[metric].Mean] = true
			if len(r.Failed)+len(r.Notes) > 0 {
				t.Errorf("%s, %s: %v %v", path, r.Label, r.Errors, r.Notes)
			}
		}
		if len(seen) != len(results) || len(seen) < 2 {
			t.Errorf("%s: %d results have %d different values of %s", path, len(results), len(seen), metric)
		}
	}
	if len(paths) == 0 {
		t.Error("no example is shipped")
	}
}

var shipped = os.DirFS("../..")
