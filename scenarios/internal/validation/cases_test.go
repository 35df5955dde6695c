package validation

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/virga/virga/scenarios/internal/experiment"
)

const fromCSV = "\nworkload.trace = 'tasks.csv'\noutput = { tasks = 'csv', machines = 'csv' }"

// Each case is a kind of fault that users have reported against other simulators.
func TestSmallCases(t *testing.T) {
	const borg = "time,type,collection_id,instance_index,resource_request.cpus\n"
	for _, c := range []struct{ name, scenario, tasks, want string }{
		{"overcommit", "hosts = [{ overcommit = 3 }]\nvms = [{ count = 3 }]", "arrival,length\n0,10000\n0,10000\n0,10000", "map[0:0 30 1:0 30 2:0 30]"},
		{"space sharing", "vms = [{ cores = 4 }]", "arrival,length,cores\n0,10000,4\n0,10000,4", "map[0:0 10 1:10 20]"},
		{"late arrival", "vms = [{ sharing = 'time' }]", "id,arrival,length\nA,0,100000\nB,35,10000", "map[A:0 110 B:35 55]"},
		{"tiny tasks", "hosts = [{ mips = 10000 }]", "arrival,length\n0.001,100\n0.005,100\n0.5,100", "map[0:0.001 0.011 1:0.011 0.021 2:0.5 0.51]"},
		{"zero length", "hosts = [{}]", "arrival,runtime\n0,5\n0,0\n0,5", "map[0:0 5 1:5 5 2:5 10]"},
		{"the policy sets start times", "hosts = [{}]",
			borg + "600000000,0,1,0,1\n600000000,3,1,0,1\n700000000,6,1,0,1\n610000000,0,2,0,1\n620000000,3,2,0,1\n650000000,6,2,0,1", "map[1/0:0 100 2/0:100 130]"},
		{"Borg order", "hosts = [{}]", borg + "616000000,6,1,0,1\n605000000,0,1,0,1\n606000000,3,1,0,1", "map[1/0:0 10]"},
		{"Borg sentinels", "hosts = [{}]",
			borg + "0,3,1,0,1\n700000000,6,1,0,1\n600000000,3,2,0,1\n9223372036854775807,6,2,0,1\n650000000,3,3,0,1\n651000000,6,3,0,1", "map[3/0:0 1]"},
	} {
		if got := fmt.Sprint(runText(t, c.scenario+fromCSV, c.tasks).rows(t, "tasks.csv", "start_s", "finish_s")); got != c.want {
			t.Errorf("%s gave %s, want %s", c.name, got, c.want)
		}
	}
}

func TestManySharers(t *testing.T) {
	o := runText(t, "hosts = [{ sharing = 'time' }]\nworkload = { count = 1000, length = 1000 }", "")
	within(t, "the last finish", o.metric(0, "makespan_s"), 1000, 0)
	within(t, "the mean finish", o.metric(0, "response_mean_s"), 1000, 0)
}

func TestATaskThatNeverFitsBlocksNobody(t *testing.T) {
	for _, scheduler := range schedulers {
		o := runText(t, "hosts = [{ cores = 4 }]"+fromCSV, "id,arrival,runtime,cores\nc,0,10,8\na,0,10,4\nb,0,10,4", "policies.scheduler="+scheduler)
		const want = "map[a:0 10 completed  b:10 20 completed  c:  rejected needs more cores than any machine has]"
		if got := fmt.Sprint(o.rows(t, "tasks.csv", "start_s", "finish_s", "state", "reason")); got != want {
			t.Errorf("%s gave %s", scheduler, got)
		}
	}
}

var schedulers = []string{"fcfs", "sjf", "easy", "conservative", "edf", "priority", "round-robin", "olb", "met", "mct", "min-min", "max-min"}

func TestEnergyAndIdleCores(t *testing.T) {
	o := runText(t, "until = 25\nhosts = [{ cores = 2, power = { idle = 100, peak = '0.2 kW' } }]\nvms = [{ cores = 2 }]"+fromCSV, "arrival,runtime\n0,10")
	within(t, "energy", o.metric(0, "energy_kwh")*3.6e6, 3000, 1e-9)
	within(t, "utilization", o.metric(0, "utilization"), 0.2, 1e-12)
	if got := fmt.Sprint(o.rows(t, "machines.csv", "host", "busy_share", "energy_j")); got != "map[0:0 0.2 1500]" {
		t.Errorf("the VM has %s", got)
	}
}

func TestEnergyForEachTask(t *testing.T) {
	o := runText(t, "hosts = [{ cores = 12, power.table = [60, 150, 217] }]"+fromCSV, "arrival,runtime,cores\n0,3520,4\n0,3520,4\n0,3520,4")
	within(t, "energy", o.metric(0, "energy_kwh")*3.6e6, 763_840, 1e-6)
	for _, id := range []string{"0", "1", "2"} {
		joules, _ := strconv.ParseFloat(o.rows(t, "tasks.csv", "energy_j")[id], 64)
		within(t, "a task's energy", joules, 763_840.0/3, 1e-6)
	}
}

func TestAHostWithoutACurveDrawsTheSumOfItsVMs(t *testing.T) {
	o := runText(t, "hosts = [{ cores = 2 }]\nvms = [{ count = 2, power = { idle = 10, peak = 30 } }]"+fromCSV, "arrival,runtime\n0,10")
	within(t, "energy", o.metric(0, "energy_kwh")*3.6e6, 400, 1e-9)
}

func TestChangesAndLifetimes(t *testing.T) {
	o := runText(t, `vms = [{ name = "a", lifetime = 30 }, { name = "b", start = 40, boot = 5 }]
		changes = [{ at = 2, vms = "a", action = "pause" }, { at = 4, vms = "a", action = "resume" }, { at = 50, vms = "b", speed = 0.5 }]`+fromCSV,
		"arrival,runtime\n0,10\n35,10")
	if got := fmt.Sprint(o.rows(t, "tasks.csv", "machine", "start_s", "finish_s")); got != "map[0:0 0 12 1:1 45 60]" {
		t.Errorf("got %s", got)
	}
}

func TestMetricsByHand(t *testing.T) {
	o := runText(t, "hosts = [{}]"+fromCSV, "arrival,runtime\n0,40\n10,20\n20,1")
	for name, want := range map[string]float64{
		"makespan_s": 61, "makespan_bound_s": 61, "wait_mean_s": 70.0 / 3, "response_mean_s": 131.0 / 3, "response_p95_s": 50,
		"slowdown_bounded_mean": (1 + 2.5 + 4.1) / 3, "offered_load": 61.0 / 20, "utilization": 1, "tasks_completed": 3, "tasks_failed": 0,
	} {
		within(t, name, o.metric(0, name), want, 1e-9)
	}
	many := runText(t, "hosts = [{}]\nworkload = { count = 200_000, runtime = 1 }", "")
	within(t, "the 95th percentile of many", many.metric(0, "response_p95_s"), 190_000, 190)
}

func TestSameInputSameBytes(t *testing.T) {
	const scenario, tasks = "hosts = [{ count = 2 }]\npolicies.scheduler = ['fcfs', 'easy', 'mct']" + fromCSV, "arrival,runtime\n0,10\n0,10\n0,10"
	o := runText(t, scenario, tasks)
	if got := fmt.Sprint(o.rows(t, "tasks.csv", "machine", "start_s")); got != "map[0:0 0 1:1 0 2:0 10]" {
		t.Errorf("got %s", got)
	}
	results := func(folder string) (all []byte) {
		for _, name := range []string{"summary.json", filepath.Join("runs", o.Results[2].Runs[0], "tasks.csv")} {
			data, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, data...)
		}
		return all
	}
	for i := range 100 {
		s, err := experiment.Load(filepath.Join(o.folder, "scenario.toml"), experiment.Options{})
		if err != nil {
			t.Fatal(err)
		}
		again := t.TempDir()
		if _, err := s.Run(t.Context(), experiment.RunOptions{Out: again, Jobs: 1 + i%3}); err != nil || !bytes.Equal(results(again), results(o.folder)) {
			t.Fatalf("run %d differs: %v", i, err)
		}
	}
}

func TestSourcesMayStartLateOrAtOnce(t *testing.T) {
	o := runText(t, "hosts = [{ cores = 2 }]"+fromCSV, "arrival,runtime\n0,1\n50,1", "workload.load=0.1", "workload.at_once=true", "workload.start=7")
	if got := fmt.Sprint(o.rows(t, "tasks.csv", "arrival_s")); got != "map[0:7 1:7]" {
		t.Error(got)
	}
}
