package validation

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/stat"
)

const twoVMs = `
[[vms]]
count = 2
[network]
bandwidth = "10 MB/s"
[workload]
trace = "tasks.csv"
[policies]
scheduler = "round-robin"
[output]
tasks = "csv"
`

func TestSmallWorkflows(t *testing.T) {
	const header, travel = "id,arrival,runtime,cores,parents,data\n", "a,0,10,1,,\nb,0,5,1,a,100000000\n"
	const gather = "a,0,10,1,,\nb,0,10,1,,\nc,0,1,1,a b,100000000 100000000\n"
	for name, c := range map[string]struct {
		tasks string
		set   []string
		want  map[string]string // ready, start, finish, state
	}{
		"data must travel":          {travel, nil, map[string]string{"b": "10 20 25 completed"}},
		"but not on one machine":    {travel, []string{"vms.0.count=1"}, map[string]string{"b": "10 10 15 completed"}},
		"latency":                   {travel, []string{"network.latency=250 ms"}, map[string]string{"b": "10 20.25 25.25 completed"}},
		"the slower link":           {travel, []string{`vms.0.bandwidth={cycle=["1 Gb/s", "40 Mbps"]}`}, map[string]string{"b": "10 30 35 completed"}},
		"the hosts' links":          {travel, []string{`hosts=[{count=2, bandwidth="2 MB/s"}]`}, map[string]string{"b": "10 60 65 completed"}},
		"but not within a host":     {travel, []string{`hosts=[{cores=2, bandwidth="2 MB/s"}]`}, map[string]string{"b": "10 20 25 completed"}},
		"the core":                  {travel, []string{"network.rack_size=1", "network.core_bandwidth=1 MB/s"}, map[string]string{"b": "10 110 115 completed"}},
		"no contention":             {gather, []string{"vms.0.count=3"}, map[string]string{"c": "10 20 21 completed"}},
		"contention":                {gather, []string{"vms.0.count=3", "network.contention=true"}, map[string]string{"c": "10 30 31 completed"}},
		"ids as pandas writes them": {"1,0,5,1,,\n2,0,1,1,1.0,\n", nil, map[string]string{"2": "5 5 6 completed"}},
		"a VM that starts late": {
			"a,0,10,1,,\nb,0,10,1,,\n", []string{"policies.scheduler=heft", "vms.0.start={cycle=[0, 1]}"}, map[string]string{"b": "0 1 11 completed"},
		},
		"a zero-length task":          {"a,0,5,1,,\nb,0,0,1,a,\nc,0,5,1,b,\n", nil, map[string]string{"b": "5 5 5 completed", "c": "5 5 10 completed"}},
		"a child that arrives late":   {"a,0,5,1,,\nb,30,1,1,a,10000000\n", nil, map[string]string{"b": "30 31 32 completed"}},
		"a child that arrives early":  {"b,0,1,1,a,\na,7,5,1,,\n", []string{"policies.scheduler=heft"}, map[string]string{"b": "12 12 13 completed"}},
		"a parent outside the window": {"a,0,5,1,,\nb,30,1,1,a,\n", []string{"workload.window.from=10"}, map[string]string{"b": "0 0 1 completed"}},
		"the end of the run":          {travel, []string{"until=3"}, map[string]string{"a": "0 0  unfinished", "b": "   unfinished"}},
		"a rejected parent": {
			"b,0,1,1,a,\na,0,5,8,,\nc,9,1,1,b,\nd,0,1,1,,\n", []string{"policies.scheduler=heft"},
			map[string]string{"a": "0   rejected", "b": "   failed", "c": "   failed", "d": "0 0 1 completed"},
		},
		"a started task holds its machine for its data": {
			"a,0,10,1,,\nb,0,50,1,a,\nc,0,5,1,a,100000000\nd,12,1,1,,\n", []string{"policies.scheduler=fcfs"},
			map[string]string{"c": "10 20 25 completed", "d": "12 25 26 completed"},
		},
		"a repeated workflow": {
			travel, []string{"policies.scheduler=heft", "workload.workflows={count=2, interarrival=1}"},
			map[string]string{"0/b": "10 10 15 completed", "1/a": "1 1 11 completed", "1/b": "11 11 16 completed"},
		},
		"a later workflow fills a gap": {
			"a,0,10,1,,\nb,0,10,1,,\nc,0,50,1,a b,100000000 100000000\nd,0,50,1,a b,100000000 100000000\ne,11,5,1,,\n", []string{"policies.scheduler=heft"},
			map[string]string{"c": "10 20 70 completed", "e": "11 11 16 completed"},
		},
	} {
		rows := runText(t, twoVMs, header+c.tasks, c.set...).rows(t, "tasks.csv", "ready_s", "start_s", "finish_s", "state")
		for id, want := range c.want {
			if rows[id] != want {
				t.Errorf("%s: task %s has %q, want %q", name, id, rows[id], want)
			}
		}
	}
}

func TestMetricsOfAWorkflow(t *testing.T) {
	const tasks = "id,arrival,runtime,parents,data\na,0,1800,,\nb,0,1800,a,1000000000\n"
	set := []string{"vms.0.mips={cycle=[1000, 2000]}", "vms.0.price={cycle=[1, 4]}", `policies.scheduler=["round-robin", "heft"]`}
	byLifetime, byUse := runText(t, twoVMs, tasks, set...), runText(t, twoVMs, tasks, append(set, "vms.0.billing=use")...)
	for name, want := range map[string][2]float64{
		"makespan_s": {2800, 1800}, "makespan_bound_s": {1800, 1800}, "makespan_ratio": {1, 1800. / 2800}, "wait_mean_s": {50, 0},
		"response_mean_s": {2300, 1350}, "workflow_response_mean_s": {2800, 1800}, "critical_on_fastest_share": {0.5, 1}, "cost": {1.5, 2},
	} {
		within(t, "round-robin's "+name, byUse.metric(0, name), want[0], 1e-9)
		within(t, "heft's "+name, byUse.metric(1, name), want[1], 1e-9)
	}
	if cut := runText(t, twoVMs, tasks, append(set, "until=2000")...); cut.Results[1].Metrics["makespan_ratio"] != nil {
		t.Error("there is a ratio to a run that did less")
	}
	within(t, "heft's wins", byUse.metric(1, "makespan_win_share"), 1, 0)
	within(t, "the cost by lifetime", byLifetime.metric(1, "cost"), 2.5, 1e-9)
}

func TestNoiseIsHiddenPairedAndUnbiased(t *testing.T) {
	const scenario = `
[[vms]]
[workload]
count = 20_000
runtime = 1
noise = 0.3
[policies]
scheduler = ["heft", "fcfs"]
[output]
tasks = "csv"
`
	o := runText(t, scenario, "")
	var took []float64
	for _, row := range o.rows(t, "tasks.csv", "start_s", "finish_s") {
		var start, finish float64
		fmt.Sscan(row, &start, &finish)
		took = append(took, finish-start)
	}
	mean, sd := stat.MeanStdDev(took, nil)
	within(t, "the mean run time", mean, 1, 0.01)
	within(t, "its deviation", sd, 0.3, 0.01)
	within(t, "the planned makespan", o.metric(0, "makespan_planned_s"), 20_000, 0)
	within(t, "the makespan under fcfs", o.metric(1, "makespan_s"), o.metric(0, "makespan_s"), 1e-6)
}
