package cloud_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/scenariotest"
	"github.com/virga/virga/scenarios/internal/testenv"
)

// threeJobs is the example of Gu et al., "Tiresias" (NSDI 2019).
const threeJobs = `
hosts = [{ gpus = 2 }]
workload = { count = 3, gpus.cycle = [2, 1, 2], runtime.cycle = [2, 8, 6] }
output.tasks = "csv"
`

// finishesByID reads a run's task file.
func finishesByID(t *testing.T, o scenariotest.Outcome) map[string]float64 {
	t.Helper()
	finishes := map[string]float64{}
	for _, row := range scenariotest.ReadTasks(t, o.RunFolder()) {
		if row.Finish != nil {
			finishes[row.ID] = *row.Finish
		}
	}
	return finishes
}

func TestTheExampleOfTiresias(t *testing.T) {
	const onCores = "; hosts=[{cores=2}]; workload={count=3, cores.cycle=[2, 1, 2], runtime.cycle=[2, 8, 6]}"
	s := scenariotest.New(t, threeJobs)
	for scheduler, want := range map[string][3]float64{
		"fcfs":                        {2, 10, 16},
		"fcfs-skip":                   {2, 10, 16},
		"srsf":                        {2, 10, 16},
		"srtf":                        {2, 16, 8},
		"{use='las', interval='1 s'}": {5, 14, 16},
		"{use='las', thresholds=[4]}": {2, 12, 16},
		"{use='las', thresholds=[4]}; recovery.resume=1": {2, 13, 18},
	} {
		for _, platform := range []string{"", onCores} {
			changes := "policies.scheduler=" + scheduler + platform
			ends := finishesByID(t, s.Run(changes))
			if got := [3]float64{ends["0"], ends["1"], ends["2"]}; got != want {
				t.Errorf("with %s the jobs end at %v, want %v", changes, got, want)
			}
		}
	}
}

func TestASuspendedJobWaitsOnlyWhileItHoldsNothing(t *testing.T) {
	// Job 0 runs from 0 to 10 s, waits for job 1 until 30 s, resumes until 35 s, and ends at 125 s.
	o := scenariotest.New(t, threeJobs).Run("policies.scheduler=srtf; recovery.resume=5; output.group_by='gpus'; " +
		"workload={count=2, interarrival=10, gpus.cycle=[1, 2], runtime.cycle=[100, 20]}; output.machines='csv'")
	o.ExpectGroup("1", scenariotest.Metrics{"wait_mean_s": 20, "response_mean_s": 125, "slowdown_bounded_mean": 1.25})
	o.ExpectGroup("2", scenariotest.Metrics{"wait_mean_s": 0, "response_mean_s": 20, "slowdown_bounded_mean": 1})
	o.ExpectMetrics(scenariotest.Metrics{"preemptions": 1, "lost_work_share": 0})
	o.ExpectFile("tasks.csv",
		"id,source,arrival_s,ready_s,start_s,finish_s,cores,machine,state,reason,user,priority,gpus",
		"1,workload,10,10,10,30,1,0,completed,,,0,2",
		"0,workload,0,0,30,125,1,0,completed,,,0,1")
	if curve := o.Record().Curves["response by gpus"]; !slices.Equal(curve.Y, []float64{125, 20}) {
		t.Errorf("the completion times by size are %v, want 125 s and 20 s", curve)
	}
	if last := o.Record().Gantt.Bars[2]; last.Wait != 20 || last.Size != 1 {
		t.Errorf("the last bar is %+v, want one GPU and a wait of 20 s", last)
	}
}

func TestTasksThatResumeSlowlyStillEnd(t *testing.T) {
	s := scenariotest.New(t, threeJobs)
	for _, options := range []string{"thresholds=[4], promote_after=0.1", "interval=1"} {
		s.Run("recovery.resume=30; workload.runtime=100; policies.scheduler={use='las', "+options+"}").
			ExpectMetric("tasks_completed", 3)
	}
}

func TestPreemptiveSchedulersWithFailuresSleepAndWorkflows(t *testing.T) {
	s := scenariotest.New(t, `
		recovery = { retries = 1000, resume = 2, checkpoint = { interval = 20, write = 1, restore = 3 } }
		[[hosts]]
		count = 3
		cores = 4
		gpus = 2
		power = { idle = 100, peak = 200 }
		sleep = { after = 5, up = 4 }
		failures = { mtbf = 500, mttr = 30 }
		[workload]
		count = 200
		runtime = { exponential = 60 }
		interarrival = { exponential = 14 }
		gang = "pooled"
		gpus = { choice = [0, 0.3, 0.6, 1, 2, 4] }`)
	for _, scheduler := range []string{
		"fcfs-skip", "srtf", "srsf", "{use='las', thresholds=[20, 90], promote_after=2}", "{use='las', interval=10}",
	} {
		s.Run("policies.scheduler="+scheduler).ExpectMetric("tasks_completed", 200)
		s.Run("policies.scheduler="+scheduler+"; workload={gpus=1, workflows={count=5, interarrival=30, tasks=40}}").
			ExpectMetric("tasks_completed", 200)
	}
}

func TestFaultsInTheOptionsOfLAS(t *testing.T) {
	s := scenariotest.New(t, threeJobs)
	s.ExpectRefusal("policies.scheduler={use='las', thresholds=[9, 4]}", "must be above 0 and must rise")
	s.ExpectRefusal("policies.scheduler={use='las', interval=1, promote_after=2}", "remove one of the two")
	s.ExpectRefusal("workload={count=1, runtime=1}; output.group_by='gpus'", "no task asks for GPUs")
}

func readGPUTable(t *testing.T, name string) (rows [][]string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(testenv.Unzipped(t, "gpu/"+name+".csv.gz"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

func replayOf(t *testing.T, trace string, hosts, gpus int) *scenariotest.Scenario {
	return scenariotest.New(t, fmt.Sprintf("hosts = [{ count = %d, gpus = %d }]\nworkload.trace = '%s'",
		hosts, gpus, testenv.Data(t, "gpu/"+trace+".csv.gz")))
}

func referenceSchedulers() []string { return []string{"fcfs", "fcfs-skip", "srtf", "srsf", "las"} }

func TestEveryJobOfITPEndsAsInTheSimulatorOfTiresias(t *testing.T) {
	jobs, ends := readGPUTable(t, "itp_cluster06"), readGPUTable(t, "itp_cluster06_ends")
	preemptions := []float64{0, 0, 703, 576, 1740}
	for _, hosts := range []int{1, 16} {
		for i, scheduler := range referenceSchedulers() {
			s := replayOf(t, "itp_cluster06", hosts, 128/hosts)
			o := s.Run("output.tasks='csv'; policies.scheduler=" + scheduler)
			o.ExpectMetric("preemptions", preemptions[i])
			o.ExpectNoMetrics("utilization")
			finishes := finishesByID(t, o)
			for row, job := range jobs {
				if got := strconv.FormatFloat(finishes[job[0]], 'f', -1, 64); got != ends[row][i+1] {
					t.Errorf("under %s on %d hosts, row %d ends at %s, want %s",
						scheduler, hosts, row, got, ends[row][i+1])
					break
				}
			}
		}
	}
}

// phillyJobsOf gives the lines of a trace with the jobs of one virtual cluster.
func phillyJobsOf(t *testing.T, cluster string) []string {
	lines := []string{"timestamp,duration,num_gpus,gpu_time,cluster"}
	for _, row := range readGPUTable(t, "philly") {
		if row[4] == cluster {
			lines = append(lines, strings.Join(row, ","))
		}
	}
	return lines
}

func TestMeanCompletionTimesOfRealTraces(t *testing.T) {
	const ownJobs = "workload.trace='$FOLDER/jobs.csv'; "
	for _, c := range []struct {
		name, trace, changes string
		hosts                int
		// want is by scheduler, and is 0 where there is no reference.
		want [5]float64
	}{
		{"0e4a51", "philly", ownJobs, 8, [5]float64{595732.83, 479243.73, 143611.95, 141118.65, 199824.64}},
		{"b436b2", "philly", ownJobs, 16, [5]float64{25345.71, 18297.09, 14378.01, 13290.27, 14425.66}},
		{"all of Philly", "philly", "", 80, [5]float64{46302.66, 28654.99, 13866.28, 13503.65, 13973.02}},
		{"cluster04", "itp_cluster04", "", 96, [5]float64{20761.64, 20372.31, 20181.02, 20128.49, 20228.26}},
		{"restarts", "itp_cluster06", "recovery.resume=30; ", 16, [5]float64{2: 29518.94, 29268.74, 37921.71}},
		{"consolidated", "itp_cluster06", "workload.gang='consolidated'; policies.placement='gpu-best-fit'; ", 16,
			[5]float64{82204.31, 43894.18}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := replayOf(t, c.trace, c.hosts, 8)
			if c.changes == ownJobs {
				s.WithFile("jobs.csv", phillyJobsOf(t, c.name)...)
			}
			for i, scheduler := range referenceSchedulers() {
				if c.want[i] == 0 {
					continue
				}
				got := s.Run(c.changes + "policies.scheduler=" + scheduler).Record().Metrics["response_mean_s"]
				if math.Abs(got-c.want[i]) > 0.005 {
					t.Errorf("under %s the mean is %.2f s, want %.2f s", scheduler, got, c.want[i])
				}
			}
		})
	}
}
