package validation

import (
	"fmt"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/virga/virga/scenarios/internal/testenv"
)

// The answers were calculated without a simulator, in rational numbers and 50-digit decimals.
func TestW1AndW2(t *testing.T) {
	benchmark := func(name string) string { return filepath.Join(testenv.Root(), "scenarios", "benchmarks", name) }
	for tasks, want := range map[int][5]float64{
		10_000:    {572.003802, 113.850330, 593.653802, 42.032074, 23_872_196.273},
		100_000:   {5159.077844, 1044.897203, 5175.302844, 219.774480, 223_449_541.592},
		1_000_000: {51007.880240, 10355.290237, 51024.105240, 1997.265125, 2_219_977_581.975},
	} {
		count := fmt.Sprint("workload.count=", tasks)
		w1, w2 := runFile(t, benchmark("w1.toml"), count), runFile(t, benchmark("w2.toml"), count)
		got := [5]float64{w1.metric(0, "makespan_s"), w1.metric(0, "response_mean_s"), w2.metric(0, "makespan_s"), w2.metric(0, "response_mean_s"), w2.metric(0, "energy_kwh") * 3.6e6}
		for i, what := range []string{"W1 makespan", "W1 mean finish", "W2 makespan", "W2 mean response", "W2 energy"} {
			within(t, fmt.Sprint(what, " of ", tasks), got[i], want[i], max(1e-6, 1e-10*want[i]))
		}
	}
	finishes := runFile(t, benchmark("w2.toml"), "workload.count=10000", "output.tasks=csv").rows(t, "tasks.csv", "finish_s")
	for id, want := range map[string]float64{"0": 2, "1": 16.633939, "999": 40.836592, "1000": 158.540222, "9999": 282.131401} {
		got, _ := strconv.ParseFloat(finishes[id], 64)
		within(t, "the finish of task "+id, got, want, 1e-6)
	}
}

// The answers are those of an independent script, on one pool of processors. Jobs span hosts, so the shape must not matter.
func TestReplayOfRealLogs(t *testing.T) {
	for _, c := range []struct {
		log                 string
		processors, speedup int
		jobs                float64
		wait, makespan      [2]float64
	}{
		{"DAS2-fs1-2003-1", 64, 1, 38_294, [2]float64{194.9350, 186.5836}, [2]float64{31_331_878, 31_331_878}},
		{"DAS2-fs1-2003-1", 64, 4, 38_294, [2]float64{116_372.6588, 59_588.7991}, [2]float64{8_674_817.5, 8_674_817.5}},
		{"KTH-SP2-1996-cln", 100, 1, 28_467, [2]float64{390_091.9867, 6_858.3640}, [2]float64{28_781_494, 28_763_776}},
		{"NASA-iPSC-1993-3.1-cln", 128, 1, 18_066, [2]float64{8.0813, 4.0666}, [2]float64{7_949_022, 7_949_022}},
	} {
		for _, cores := range []int{c.processors, 2, 1} {
			o := runText(t, fmt.Sprintf("hosts = [{ count = %d, cores = %d }]\nworkload.speedup = %d\npolicies.scheduler = ['fcfs', 'easy']", c.processors/cores, cores, c.speedup),
				"", "workload.trace="+testenv.Data(t, "traces/swf/"+c.log+".swf.gz"))
			for i, r := range o.Results {
				what := fmt.Sprintf("%s x%d on hosts of %d cores, %s: ", c.log, c.speedup, cores, r.Label)
				within(t, what+"jobs", o.metric(i, "tasks_completed"), c.jobs, 0)
				within(t, what+"mean wait", o.metric(i, "wait_mean_s"), c.wait[i], 0.00005)
				within(t, what+"makespan", o.metric(i, "makespan_s"), c.makespan[i], 0)
			}
		}
	}
}
