package validation

import (
	"fmt"
	"testing"
)

func TestTheRoundModelAndItsLearnerMatchTheReference(t *testing.T) {
	t.Parallel()
	o := runFile(t, shipped("papers/swarm.toml"), `cases=[{label="paper"}, {label="rule", set={"policies.upload"=["random", "tit-for-tat", "optimistic", "reply-rate"]}}]`)
	for result, want := range map[int][2]float64{0: {106.2, 0.3}, 1: {135.5, 1.5}, 2: {101.7, 0.3}, 3: {84.2, 0.5}, 7: {85.4, 0.3}} {
		within(t, o.Results[result].Label, o.metric(result, "time_to_seed_ticks"), want[0], want[1])
	}
	within(t, "the learner's wins", o.metric(3, "win_share"), 0.96, 0.01)
	within(t, "the rule's outright wins", o.metric(7, "win_outright_share"), 0.938, 0.005)
	within(t, "all wins", o.metric(0, "win_share")+o.metric(1, "win_share")+o.metric(2, "win_share")+o.metric(3, "win_share"), 1, 1e-9)
}

func TestAFlashCrowdIsWithinTwiceTheFluidBound(t *testing.T) {
	for _, peers := range []int{2, 20, 200} {
		o := runFile(t, shipped("benchmarks/flash-crowd.toml"), fmt.Sprint("swarm.peers=", peers), "swarm.pieces=200", `policies.upload=["optimistic", "random", "reply-rate"]`)
		for i := range o.Results {
			within(t, "the bound", o.metric(i, "distribution_bound_s"), 800, 1e-6)
			within(t, fmt.Sprint(o.Results[i].Label, " among ", peers), o.metric(i, "distribution_time_s"), 1200, 400)
		}
	}
}

func TestAVMBootsOnceItsHostHasTheImage(t *testing.T) {
	// Two hosts share the origin's link for 20 s. The third has slept, and wakes in 5 s for a VM that comes at 100 s.
	// A VM that then joins the first host boots at once.
	const scenario = `
		hosts = [{ count = 3, cores = 2, memory = "3 GB", sleep = { after = 1, up = 5 } }]
		vms = [{ count = 3, memory = "2 GB", boot = 3, start = { cycle = [0, 0, 100] } }, { memory = "1 GB", boot = 3, start = 101 }]
		network.bandwidth = "100 MB/s"
		swarm = { size = "1 GB", pieces = 10, from = "origin" }
		workload.trace = "tasks.csv"
		policies.scheduler = "round-robin"
		output.tasks = "csv"`
	const tasks = "arrival,runtime\n0,200\n0,1\n101,1\n102,1\n"
	o := runText(t, scenario, tasks)
	if got := fmt.Sprint(o.rows(t, "tasks.csv", "start_s")); got != "map[0:23 1:23 2:118 3:104]" {
		t.Error(got)
	}
	within(t, "mean download", o.metric(0, "download_mean_s"), 50.0/3, 1e-9)
	if shared := runText(t, scenario, tasks, "swarm.from=peers"); !(shared.metric(0, "download_mean_s") < 14 && shared.metric(0, "tasks_completed") == 4) {
		t.Error(shared.metric(0, "download_mean_s"))
	}
}
