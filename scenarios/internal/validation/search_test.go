package validation

import (
	"fmt"
	"testing"

	"github.com/virga/virga/scenarios/internal/testenv"
)

const staticBatch = `
[[vms]]
count = 100
mips = { uniform = [500, 2500] }
[workload]
count = 500
length = { uniform = [1000, 50_000] }
[policies]
scheduler = ["random-search", "cs-pso", { use = "cs-pso", first_mappings = "random", label = "a" }, { use = "ga", first_mappings = "random" }, { use = "aco", first_mappings = "random" }]
`

func TestSearchesOnAStaticBatch(t *testing.T) {
	o := runText(t, staticBatch, "")
	within(t, "cs-pso's gap to the bound", o.metric(1, "makespan_gap"), 0, 0.02)
	for i, r := range o.Results[1:] {
		if got, random := o.metric(i+1, "makespan_s"), o.metric(0, "makespan_s"); got > 0.6*random {
			t.Errorf("%s takes %v s, and random search %v s", r.Label, got, random)
		}
	}
}

func TestTheGABeatsMinMinOnETCMatrices(t *testing.T) {
	for name, bound := range map[string]float64{"u_c_hihi.0": 7346524.18, "u_i_hihi.0": 2909326.6, "u_s_hihi.0": 4063563.72, "u_c_lolo.0": 5132.83} {
		o := runText(t, staticBatch, "", "workload.trace="+testenv.Data(t, "etc/"+name), "vms.0.count=16", `policies.scheduler=["min-min", "ga", {use="cs-pso", evaluations=2}]`)
		got := o.makespans(t)
		if got[1] > 0.97*got[0] || got[1] < bound || got[2] > 1.01*got[0] {
			t.Errorf("%s: min-min, ga and cs-pso's start give %v", name, got)
		}
	}
}

// This is the shipped scenario with a shorter training.
func TestHGTFollowsALoadWhoseBestWeightsSwitch(t *testing.T) {
	const common = "pools=2, iterations=4, episodes=60, training_iterations=2, reward={time=0.3, energy=0.6, balance=0.1}"
	o := runFile(t, "../../papers/hgt-switching.toml", "replications=5", `policies.scheduler=[{use="hgt-marl-cs-pso", `+common+`},
		{use="best-fixed-weights", `+common+`}, {use="hgt-marl-cs-pso", freeze="executors", label="frozen", `+common+`}]`)
	for _, r := range o.Results[1:] {
		if d := r.Metrics["manager_reward_mean"].Versus; d.Difference >= 0 || !d.Clear() {
			t.Errorf("%s is not clearly worse: %+v", r.Label, d)
		}
	}
}

func TestSearchesKnowHowManyTasksAMachineRunsAtOnce(t *testing.T) {
	const policies = "\npolicies.scheduler = ['ga', 'aco', 'cs-pso', { use = 'best-fixed-weights', weights = { time = 1 }, pools = 2, iterations = 2 }]"
	for scenario, want := range map[string]float64{
		"hosts = [{ cores = 32 }, { count = 3 }]\nworkload.sources = { a = { count = 100, runtime = 10 }, b = { count = 1, runtime = 1, cores = 32 } }": 31,
		"hosts = [{ cores = 16, memory = '4 GiB' }, { count = 4, cores = 4 }]\nworkload = { count = 68, runtime = 10, memory = '3 GiB' }":               40,
	} {
		for i, got := range runText(t, scenario+policies, "").makespans(t) {
			within(t, fmt.Sprint("the makespan under policy ", i), got, want, 0)
		}
	}
}
