package validation

import (
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/testenv"
)

// For each result, SciPy's interval, paired interval, p-value, Holm's p-value, and the ratios at which its test just rejects.
const withSciPy = `
import json, sys
import numpy as np
from scipy import optimize, stats

results = json.load(open(sys.argv[1]))["results"]
values = [np.array(r["metrics"][sys.argv[2]]["values"]) for r in results]
interval = lambda v: list(stats.t.interval(0.95, len(v) - 1, v.mean(), stats.sem(v)))
pairs = {i: (values[i], values[r["baseline"]]) for i, r in enumerate(results) if "baseline" in r}
p = {i: stats.ttest_rel(y, x).pvalue for i, (y, x) in pairs.items()}
ranked = sorted(p, key=p.get)
holm = dict(zip(ranked, np.minimum(1, np.maximum.accumulate([p[i] * (len(p) - k) for k, i in enumerate(ranked)]))))
out = [interval(v) for v in values]
for i, (y, x) in pairs.items():
    edge, ratio = lambda r: stats.ttest_rel(y, r * x).pvalue - 0.05, y.mean() / x.mean()
    out[i] += interval(y - x) + [p[i], holm[i]] + [optimize.brentq(edge, ratio, far, xtol=1e-14) - 1 for far in (-100, 100)]
print(json.dumps(out))
`

func TestStatisticsAgreeWithSciPy(t *testing.T) {
	python := testenv.Python(t, "scipy")
	o := runText(t, `replications = 7
		hosts = [{ count = 4, mips = { uniform = [500, 2000] } }]
		workload = { count = 400, length = { exponential = 5000 } }
		policies.scheduler = ["fcfs", "sjf", "mct", "round-robin"]
		sweep.workload.load = [0.6, 0.75, 0.9]`, "")
	worst := 0.0
	for _, metric := range []string{"response_mean_s", "makespan_s"} {
		output, err := exec.Command(python, "-c", withSciPy, filepath.Join(o.folder, "summary.json"), metric).CombinedOutput()
		var want [][]float64
		if err != nil || json.Unmarshal(output, &want) != nil || len(want) != 12 {
			t.Fatalf("%v: %s", err, output)
		}
		for i, r := range o.Results {
			e := r.Metrics[metric]
			got := e.CI95[:]
			if d := e.Versus; d != nil {
				got = append(got, d.CI95[0], d.CI95[1], *d.Uncorrected, *d.P, d.RelativeCI95[0], d.RelativeCI95[1])
			}
			for j := range want[i] {
				within(t, fmt.Sprintf("%s of result %d, figure %d", metric, i, j), got[j], want[i][j], 1e-6*math.Abs(want[i][j]))
				worst = max(worst, math.Abs(got[j]/want[i][j]-1))
			}
		}
	}
	t.Logf("the largest relative difference is %.1g", worst)
}

func TestIntervalsCoverTheTruthOfMM1(t *testing.T) {
	const studies, truth = 400, 2.0 // 1 / (1 - load)
	var seeds []string
	for seed := range studies {
		seeds = append(seeds, fmt.Sprint(seed))
	}
	o := runText(t, `replications = 8
		hosts = [{}]
		workload = { count = 4000, runtime = { exponential = 1 }, interarrival = { exponential = 2 }, warmup = 0.05 }
		sweep.seed = [`+strings.Join(seeds, ",")+"]", "")
	var covered float64
	for _, r := range o.Results {
		if i := r.Metrics["response_mean_s"].CI95; i[0] <= truth && truth <= i[1] {
			covered++
		}
	}
	t.Logf("%v of %d intervals cover the truth", covered, studies)
	within(t, "the share covered", covered/studies, 0.95, 3*math.Sqrt(0.95*0.05/studies))
}

func TestDuckDBReadsTheSameTasksFromParquetAsFromCSV(t *testing.T) {
	duckdb := testenv.Program(t, "duckdb")
	file := func(format string) string {
		o := runText(t, `until = 500
			hosts = [{ count = 3, cores = 2, power = { idle = 1, peak = 2 } }]
			workload = { count = 5000, runtime = { exponential = 2 }, cores = { choice = [0.5, 2, 3] }, load = 1.5 }`, "", "output.tasks="+format)
		return filepath.Join(o.folder, "runs", o.Results[0].Runs[0], "tasks."+format)
	}
	query := fmt.Sprintf(`SELECT count(*), count(DISTINCT p.state), count(*) FILTER (
		[p.source, p.machine, p.state, p.reason] IS DISTINCT FROM [c.source, c.machine::TEXT, c.state, c.reason] OR
		[p.arrival_s, p.ready_s, p.start_s, p.finish_s, p.cores, p.energy_j] IS DISTINCT FROM [c.arrival_s, c.ready_s, c.start_s, c.finish_s, c.cores, c.energy_j])
		FROM '%s' p JOIN '%s' c ON p.id = c.id::TEXT`, file("parquet"), file("csv"))
	if got, err := exec.Command(duckdb, "-csv", "-noheader", "-c", query).CombinedOutput(); err != nil || strings.TrimSpace(string(got)) != "5000,3,0" {
		t.Errorf("rows, states and rows that differ: %s (%v)", got, err)
	}
}
