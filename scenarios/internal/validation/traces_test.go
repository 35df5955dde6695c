package validation

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/virga/virga/scenarios/internal/experiment"
	"github.com/virga/virga/scenarios/internal/testenv"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

func open(t *testing.T, path string) *trace.Trace {
	t.Helper()
	opened, err := trace.Open([]string{path}, trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

type figures = map[string]float64

// The figures come from scripts that share nothing with Virga.
func TestReadersReproduceTheFiguresOfRealTraces(t *testing.T) {
	for name, want := range map[string]figures{
		"swf/DAS2-fs1-2003-1.swf.gz": {
			"rows": 40_315, "tasks": 38_294, "work_core_s": 241_414_585, "last_arrival_s": 31_077_267, "widest_cores": 64,
			"run time is zero": 1062, "run time unknown": 959, "ran past the requested time; estimate is the run time": 1316,
		},
		"swf/NASA-iPSC-1993-3.1-cln.swf.gz": {"rows": 18_239, "tasks": 18_066, "work_core_s": 474_238_015, "last_arrival_s": 7_948_936, "widest_cores": 128},
		"swf/KTH-SP2-1996-cln.swf.gz": {
			"rows": 28_476, "tasks": 28_467, "work_core_s": 2_016_591_520, "first_arrival_s": 599_850, "last_arrival_s": 29_363_618, "widest_cores": 100,
			"ran past the requested time; estimate is the run time": 475,
		},
		"swf/LCG-2005.swf.gz":                 {"rows": 188_041, "tasks": 187_520, "work_core_s": 1_502_530_759, "last_arrival_s": 950_392, "widest_cores": 1},
		"swf/HPC2N-2002-excerpt.swf":          {"rows": 3170, "tasks": 3145, "work_core_s": 503_655_194, "last_arrival_s": 4_950_011},
		"gwf/nordugrid-2005-09.gwf":           {"rows": 3264, "tasks": 3264, "work_core_s": 92_554_865, "first_arrival_s": 1125553223, "last_arrival_s": 1128135387, "users": 31},
		"slurm/sacct-no-header.txt":           {"rows": 878, "jobs": 483, "work_core_s": 95_925},
		"slurm/sacct-all-fields-2021-01.txt":  {"rows": 10, "jobs": 8, "work_core_s": 13_592_130},
		"slurm/sacct-all-fields-2021-10.txt":  {"rows": 3, "tasks": 1, "work_core_s": 112},
		"planetlab/20110303.tar.gz":           {"rows": 302_976, "vms": 1052, "mean_cpu_percent": 3_730_979.0 / 302_976},
		"bitbrains/fastStorage-one-vm.csv.gz": {"rows": 8619, "used_mhz": 62723.26, "last_end_s": 1378906798 - 1376314846 + 300},
		"bitbrains":                           {"rows": 8619 + 8260 + 8262 + 8627, "vms": 4, "used_mhz": 62723.26 + 5594150.16 + 85.83 + 1251819.71},
		"borg2019-json/machine_events-000000000000.json.gz": {
			"rows": 46_219, "machines_named": 10_001, "machine_rows_add": 27_777, "machine_rows_remove": 17_941, "machine_rows_update": 501,
			"machine_rows_without_capacity": 459, "machines": 9526, "machine_cpus": 6414.333, "machine_memory": 3730.756,
		},
		"borg2019-json/instance_usage-first-row.json": {"rows": 1, "first_arrival_s": 1_838_400, "runtime_us": 300e6, "requested_cpus": 0.008392333984375},
		"borg2019-csv/collection_events-all-columns.csv.gz": {
			"rows": 7835, "collections": 1989, "rows_submit": 1877, "rows_queue": 113, "rows_enable": 1987, "rows_schedule": 1987, "rows_fail": 420,
			"rows_finish": 267, "rows_kill": 1184, "rows_at_time_0": 348, "tasks": 1823, "runtime_us": 109342287154095,
		},
		"borg2019-csv/instance_events-7-columns.csv": {
			"rows": 999, "instances": 165, "collections": 98, "rows_submit": 257, "rows_queue": 7, "rows_enable": 284, "rows_schedule": 356, "rows_fail": 21,
			"rows_finish": 11, "rows_lost": 63, "rows_at_time_0": 239, "repeated row": 20, "backward_steps": 268, "requested_cpus": 52.2359619140625,
			"tasks": 61, "runtime_us": 602404200136,
		},
		"borg2019-csv/collection_events-4-columns.csv": {"rows": 999, "collections": 743, "rows_submit": 743, "rows_schedule": 55, "rows_at_time_0": 236, "backward_steps": 425},
		"borg2019-kaggle": {"rows": 99, "tasks": 99, "instances": 97, "requested_cpus": 1.8280096, "requested_memory": 0.7942381, "runtime_us": 21968000000},
		"google2011": {
			"rows": 688_564, "instances": 243_512, "tasks": 112_695, "tasks_finish": 70_764, "tasks_kill": 30_265, "tasks_fail": 6232, "tasks_evict": 5434,
			"runtime_us": 95781963958292, "work_machine_s": 3_754_125.39, "run cut off by the start of the window": 21_849,
			"run cut off by the end of the window": 136_530, "end of a task that was not running": 191,
			"machine_rows": 37_780, "machines_named": 12_583, "machine_rows_add": 21_443, "machine_rows_remove": 8957, "machine_rows_update": 7380,
			"machine_rows_without_capacity": 32, "machines": 12_477, "machine_cpus": 6603.25,
		},
		"google2011/job_events": {"rows": 10_704, "collections": 4900, "rows_schedule": 4892, "rows_fail": 8, "rows_finish": 636, "rows_kill": 268, "rows_at_time_0": 7970},
		"google2011/task_usage": {"rows": 10_000, "last_arrival_s": 600, "requested_cpus": 178.621239},
		"google2011/task_events/part-00000-of-00500.csv.gz": {
			"rows": 450_146, "instances": 190_926, "rows_at_time_0": 277_321, "rows_evict": 4338, "tasks": 49_187, "runtime_us": 25543264617143,
		},
		"google2011/task_events/part-00001-of-00500.csv.gz": {"rows": 77_776, "instances": 25_006, "tasks": 18_596, "runtime_us": 5703319213368},
		"google2011/task_events/part-00002-of-00500.csv.gz": {"rows": 160_642, "instances": 51_442, "tasks": 34_712, "runtime_us": 10526816078618},
	} {
		read := open(t, testenv.Data(t, "traces/"+name))
		got := maps.Clone(read.Facts)
		got["rows"], got["tasks"] = float64(read.Rows), float64(read.Tasks)
		for _, counts := range []map[string]int{read.Skipped, read.Repaired} {
			for reason, n := range counts {
				got[reason] = float64(n)
			}
		}
		for figure, value := range want {
			tolerance := 0.0
			if value != float64(int64(value)) {
				tolerance = 1e-7 * value
			}
			within(t, name+": "+figure, got[figure], value, tolerance)
		}
		if strings.Contains(name, "kaggle") && !strings.Contains(fmt.Sprint(read.Warnings), "no true run times") {
			t.Errorf("the Kaggle table gave the warnings %q", read.Warnings)
		}
	}
}

func scale() workloads.Scale {
	return workloads.Scale{MIPS: 1, Full: workloads.Resources{Cores: 64 * workloads.Core, Memory: workloads.GiB}}
}

func tasksOf(w workloads.Workload) (tasks []workloads.Task) {
	for t := range w.All {
		tasks = append(tasks, *t)
	}
	return tasks
}

// No real instance_events in JSON is at hand, so real rows of a CSV export are rewritten as Google's schema has them.
func TestBorgJSONGivesTheTasksOfTheSameRowsInCSV(t *testing.T) {
	path := testenv.Data(t, "traces/borg2019-csv/instance_events-7-columns.csv")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	shards, dir := make([]string, 3), t.TempDir()
	for i, r := range rows[1:] {
		request := ""
		if r[5] != "" {
			request = fmt.Sprintf(`,"resource_request":{"cpus":%s,"memory":%s}`, r[5], r[6])
		}
		shards[i%3] += fmt.Sprintf(`{"time":%q,"type":%q,"collection_id":%q,"scheduling_class":"1","collection_type":"0","priority":%q,"alloc_collection_id":"0","instance_index":%q%s,"constraint":[]}`+"\n",
			r[0], r[1], r[2], r[3], r[4], request)
	}
	for i, shard := range shards {
		write(t, filepath.Join(dir, fmt.Sprintf("instance_events-%012d.json", i)), shard)
	}
	got, want := open(t, dir), open(t, path)
	if got.Format != trace.BorgJSON || got.Tasks != 61 || !slices.Equal(tasksOf(got.Workload(scale(), 0, 61)), tasksOf(want.Workload(scale(), 0, 61))) {
		t.Errorf("got %+v, want %+v", got.Summary, want.Summary)
	}
}

func TestPresetsResembleTheirTraces(t *testing.T) {
	for name, path := range map[string]string{"das2-like": "swf/DAS2-fs1-2003-1.swf.gz", "borg-like": "google2011/task_events"} {
		recorded := open(t, testenv.Data(t, "traces/"+path))
		preset, err := workloads.LoadPreset(name)
		if err != nil {
			t.Fatal(err)
		}
		real, made := tasksOf(recorded.Workload(scale(), 0, recorded.Tasks)), tasksOf(preset.Workload(200_000, scale(), 1, ""))
		for attribute, at := range map[string]func(tasks []workloads.Task, i int) float64{
			"gap":      func(tasks []workloads.Task, i int) float64 { return (tasks[i].Arrival - tasks[i-1].Arrival).Seconds() },
			"run time": func(tasks []workloads.Task, i int) float64 { return tasks[i].Length },
			"estimate": func(tasks []workloads.Task, i int) float64 { return tasks[i].Estimate },
			"cores":    func(tasks []workloads.Task, i int) float64 { return tasks[i].Need.Cores.Float() },
			"memory":   func(tasks []workloads.Task, i int) float64 { return float64(tasks[i].Need.Memory) },
		} {
			sorted := func(tasks []workloads.Task) (values []float64) {
				for i := 1; i < len(tasks); i++ {
					values = append(values, at(tasks, i))
				}
				return slices.Sorted(slices.Values(values))
			}
			distance := stat.KolmogorovSmirnov(sorted(real), nil, sorted(made), nil)
			t.Logf("%s, %s: Kolmogorov-Smirnov distance %.3f", name, attribute, distance)
			within(t, name+": the distance in "+attribute, distance, 0, 0.05)
		}
	}
}

func TestReplayUnderEveryScheduler(t *testing.T) {
	for name, tasks := range map[string]float64{"swf/DAS2-fs1-2003-1.swf.gz": 38_294, "google2011": 112_695} {
		s, err := experiment.Replay([]string{testenv.Data(t, "traces/"+name)}, 0.9, experiment.Options{
			Set: []string{"policies.scheduler=['" + strings.Join(schedulers, "','") + "']", "policies.scheduler.conservative.depth=30"}, // cost is its square
		})
		if err != nil {
			t.Fatal(err)
		}
		o := run(t, s)
		for i, r := range o.Results {
			within(t, name+", "+r.Label+": tasks", o.metric(i, "tasks_completed"), tasks, 0)
			within(t, name+", "+r.Label+": load", o.metric(i, "offered_load"), 0.9, 0.005)
		}
		if fcfs, easy := o.metric(0, "wait_mean_s"), o.metric(2, "wait_mean_s"); !(easy < 0.9*fcfs) {
			t.Errorf("%s: the mean wait is %v under fcfs and %v under easy", name, fcfs, easy)
		}
	}
}

// The value is that of a version which reads the ends of all running tasks, and searches from now for every reservation.
func TestConservativeLosesNothingByItsShortcuts(t *testing.T) {
	s, err := experiment.Replay([]string{testenv.Data(t, "traces/swf/DAS2-fs1-2003-1.swf.gz")}, 0.9, experiment.Options{Set: []string{"policies.scheduler=conservative"}})
	if err != nil {
		t.Fatal(err)
	}
	within(t, "the mean wait", run(t, s).metric(0, "wait_mean_s"), 286593.1554752653, 1e-6)
}
