package validation

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/experiment"
	"github.com/virga/virga/scenarios/internal/testenv"
	"github.com/virga/virga/workloads/trace"
)

// The figures in this file come from independent scripts, and are rounded to four decimals.
const fourDecimals = 0.00005

func replay(t *testing.T, paths []string, set ...string) outcome {
	t.Helper()
	scenario, err := experiment.Replay(paths, 0, experiment.Options{Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return run(t, scenario)
}

func TestRecordedGivesTheWaitsOfRealJobLogs(t *testing.T) {
	for name, want := range map[string]struct{ wait, jobs float64 }{
		"swf/DAS2-fs1-2003-1.swf.gz":         {757.5237, 38_293},
		"swf/KTH-SP2-1996-cln.swf.gz":        {15_291.2092, 28_467},
		"swf/HPC2N-2002-excerpt.swf":         {17_285.4232, 3145},
		"gwf/nordugrid-2005-09.gwf":          {0, 3264},
		"slurm/sacct-no-header.txt":          {145.8021, 374},
		"slurm/sacct-all-fields-2021-01.txt": {90_108, 2},
	} {
		o := replay(t, []string{testenv.Data(t, "traces/"+name)}, "policies.scheduler=recorded")
		within(t, name+": the mean wait", o.metric(0, "wait_mean_s"), want.wait, fourDecimals)
		within(t, name+": the jobs", o.metric(0, "tasks_measured"), want.jobs, 0)
	}
}

// With cores to spare, each job of Alibaba takes as long as its longest chain of tasks.
func TestAlibabaJobsTakeTheirCriticalPaths(t *testing.T) {
	o := replay(t, []string{testenv.Data(t, "traces/alibaba2018")}, "policies.scheduler=fcfs", "hosts.pool.cores=9e6")
	within(t, "the mean response of a job", o.metric(0, "workflow_response_mean_s"), 243.0658, fourDecimals)
}

func labelsOf(o outcome) (labels []string) {
	for _, result := range o.Results {
		labels = append(labels, result.Label)
	}
	return labels
}

func TestALogWithoutWaitsHasNoRecordedRow(t *testing.T) {
	o := replay(t, []string{testenv.Data(t, "traces/swf/NASA-iPSC-1993-3.1-cln.swf.gz")})
	if got := labelsOf(o); !slices.Equal(got, []string{"fcfs", "sjf", "easy"}) {
		t.Errorf("the policies are %q", got)
	}
}

// google2011 gives the machines and the first parts of the real trace.
func google2011(t *testing.T, parts int) []string {
	all, _ := filepath.Glob(filepath.Join(testenv.Data(t, "traces/google2011/task_events"), "*"))
	return append(all[:parts], testenv.Data(t, "traces/google2011/machine_events"))
}

func TestTheDefaultReplayOfGoogle2011(t *testing.T) {
	o := replay(t, google2011(t, 3), "cell.sensitivity=0")
	if got := labelsOf(o); !slices.Equal(got, []string{"fcfs", "sjf", "easy", "priority", "recorded"}) {
		t.Fatalf("the policies are %q", got)
	}
	recorded := o.Results[4]
	names := []string{"requested_cpu_mean", "requested_memory_mean", "tasks_measured", "wait_mean_s", "preemptions"}
	for band, want := range map[string][]float64{
		"":                {1.1287, 0.9332, 137_062, 24.2525, 16_135},
		"0-1 free":        {0.2210, 0.1713, 54_877, 54.9902, 15_910},
		"2-8 middle":      {0.1764, 0.1775, 80_247, 3.5076, 152},
		"9-11 production": {0.7314, 0.5843, 1938, 12.8632, 73},
	} {
		figures := recorded.Groups.Of(band)
		if band == "" {
			figures = recorded.Metrics
		}
		for i, name := range names {
			within(t, "recorded "+band+" "+name, figures[name].Mean, want[i], fourDecimals)
		}
	}
	waits := map[float64]bool{}
	for i := range o.Results {
		waits[o.metric(i, "wait_mean_s")] = true
		within(t, "the runs", o.metric(i, "tasks_completed")+o.metric(i, "tasks_unfinished"), 271_074, 0)
	}
	if len(waits) != len(o.Results) {
		t.Errorf("the policies have only the waits %v", waits)
	}
}

func TestOneRuleForTheLimitsSuitsEveryWindow(t *testing.T) {
	for parts := 1; parts <= 3; parts++ {
		o := replay(t, google2011(t, parts), "cell.sensitivity=0", `policies.scheduler=["priority", "recorded"]`)
		ratio := func(name string) float64 { return o.metric(0, name) / o.metric(1, name) }
		within(t, "the rejected runs", o.metric(0, "tasks_rejected"), 0, 0)
		within(t, "the CPU over the recorded", ratio("requested_cpu_mean"), 1, 0.02)
		within(t, "the memory over the recorded", ratio("requested_memory_mean"), 1, 0.02)
		if wait := ratio("wait_mean_s"); wait < 1.0/3 || wait > 3 {
			t.Errorf("on %d parts the mean wait is %v times the recorded one", parts, wait)
		}
		ofLowestBand := o.Results[0].Groups.Of("0-1 free")["preemptions"].Mean
		if all := o.metric(0, "preemptions"); all == 0 || ofLowestBand < 0.9*all {
			t.Errorf("on %d parts %v of %v evictions are from the lowest band", parts, ofLowestBand, all)
		}
	}
}

func convert(t *testing.T, paths []string) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "trace.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := trace.Convert(t.Context(), paths, file, trace.ConvertOptions{}); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func TestAConvertedTraceGivesTheSameTaskFile(t *testing.T) {
	for name, c := range map[string]struct{ paths, set []string }{
		"a cell":         {google2011(t, 2), []string{"policies.scheduler=priority", "cell.sensitivity=0"}},
		"a later window": {google2011(t, 2), []string{"policies.scheduler=recorded", "workload.window.from=7000"}},
		"standing load":  {google2011(t, 1), []string{"policies.scheduler=fcfs", "workload.standing_load=true"}},
		"a job log":      {[]string{testenv.Data(t, "traces/swf/KTH-SP2-1996-cln.swf.gz")}, nil},
		"a workflow":     {[]string{testenv.Data(t, "workflows/dax/Montage_25.xml")}, nil},
	} {
		var files []string
		for _, paths := range [][]string{c.paths, {convert(t, c.paths)}} {
			tasks, err := os.ReadFile(replay(t, paths, append(c.set, "output.tasks=csv")...).runFilePath("tasks.csv"))
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, string(tasks))
		}
		if files[0] != files[1] {
			t.Errorf("%s gives another task file when it is converted", name)
		}
	}
}

func duckDB(t *testing.T, query string) string {
	t.Helper()
	output, err := exec.Command(testenv.Program(t, "duckdb"), "-csv", "-noheader", "-c", query).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", query, err, output)
	}
	return strings.TrimSpace(string(output))
}

func TestDuckDBReadsAConvertedTrace(t *testing.T) {
	converted := convert(t, google2011(t, 3))
	got := duckDB(t, `SELECT count(*), count(wait_ns), round(avg(wait_ns) / 1e9, 4), count_if("end" = 'evict'),
		count_if(standing), count_if(cut_off) FROM '`+converted+`'`)
	if want := "271074,137062,24.2525,16135,132982,136530"; got != want {
		t.Errorf("DuckDB finds %s, want %s", got, want)
	}

	filtered := filepath.Join(t.TempDir(), "filtered.parquet")
	duckDB(t, "COPY (FROM '"+converted+"' WHERE priority = 0) TO '"+filtered+"'")
	_, err := trace.Open([]string{filtered}, trace.Options{})
	if err == nil || !strings.Contains(err.Error(), "another program has changed this file") {
		t.Errorf("a filtered copy gives the error %v", err)
	}
}

func TestBorg2019IsTheSameAsParquet(t *testing.T) {
	const nested = `SELECT * EXCLUDE ("resource_request.cpus", "resource_request.memory"),
		{cpus: "resource_request.cpus", memory: "resource_request.memory"} AS resource_request FROM `
	const asDoubles = `SELECT * REPLACE (time::DOUBLE AS time, type::VARCHAR AS type,
		priority::SMALLINT AS priority) FROM `
	for _, c := range []struct{ file, query string }{
		{"borg2019-csv/instance_events-7-columns.csv", "FROM "},
		{"borg2019-csv/instance_events-7-columns.csv", nested},
		{"borg2019-csv/instance_events-7-columns.csv", asDoubles},
		{"borg2019-csv/collection_events-all-columns.csv.gz", "FROM "},
		{"borg2019-json/machine_events-000000000000.json.gz", "FROM "},
	} {
		original := testenv.Data(t, "traces/"+c.file)
		asParquet := filepath.Join(t.TempDir(), "table.parquet")
		duckDB(t, "COPY ("+c.query+"'"+original+"') TO '"+asParquet+"' (ROW_GROUP_SIZE 2048)")
		var summaries []trace.Summary
		for _, path := range []string{original, asParquet} {
			opened, err := trace.Open([]string{path}, trace.Options{})
			if err != nil {
				t.Fatal(err)
			}
			opened.Format = ""
			opened.Files, opened.SHA256 = nil, nil
			opened.Warnings = nil
			summaries = append(summaries, opened.Summary)
		}
		if !reflect.DeepEqual(summaries[0], summaries[1]) {
			t.Errorf("%s gives %+v, but as Parquet by %q it gives %+v", c.file, summaries[0], c.query, summaries[1])
		}
	}
}
