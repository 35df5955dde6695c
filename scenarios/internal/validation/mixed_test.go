package validation

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/virga/virga/engine"
)

var mixedSeeds = flag.Int("mixed", 150, "how many random data centres to audit")

// randomCentre mixes all that can happen to a cluster, at rates that make them meet.
func randomCentre(r *rand.Rand) (scenario, tasks string) {
	one := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	lines, virtual := []string{one("", "", "until = 900"), "energy.carbon = { values = [5, 1, 3], step = 70 }"}, r.IntN(4) > 0
	add := func(all ...string) { lines = append(lines, all...) }
	add("network = { bandwidth = '10 MB/s', contention = "+one("true", "false")+", latency = "+one("0", "0.1")+" }",
		fmt.Sprintf("recovery = { retries = %d, restart = '%s', checkpoint = { interval = %s, write = 0.5, restore = 1 } }", r.IntN(6), one("elsewhere", "in-place"), one("0", "7")),
		"policies.placement = '"+one("first-fit", "best-fit", "worst-fit", "power-aware")+"'",
		"policies.governor = '"+one("ondemand", "powersave")+"'",
		"policies.scheduler = ["+strings.Join([]string{"'priority'", one("'easy'", "'conservative'", "'edf'", "{ use = 'carbon-aware', step = 10, margin = 5 }"),
			one("'fcfs'", "'round-robin'", "'mct'", "'olb'", "{ use = 'min-min', period = 10 }", "'max-min'"),
			one("'heft'", "'peft'", "{ use = 'ga', evaluations = 60 }", "{ use = 'random-weights', iterations = 3, period = 10 }")}, ", ")+"]")
	if virtual {
		add("policies.consolidation = { use = '"+one("threshold", "iqr", "mad", "regression")+"', period = 13, spread = "+one("true", "false")+
			", destination = '"+one("power-aware", "placement")+"', selection = '"+one("least-time", "least-utilization", "random", "correlation")+"' }",
			"policies.autoscaler = { use = '"+one("target-utilization", "queue-length")+"', period = 17, cooldown_in = 20 }",
			"migration = { slowdown = "+one("0", "0.3")+one("", ", admission = 'demand'", ", admission = 'rating'", ", check_memory = false")+" }",
			one("", "", "swarm = { size = '50 MB', pieces = 5, rechoke = 2 }"))
	}
	if virtual && r.IntN(3) == 0 {
		add("users = { count = 6, steps = 30, period = 20, radius = 1, bid_chance = 0.3 }", "policies.auction = '"+one("vcg", "g-vmpac-ii")+"'",
			"market = { period = 15, duration.uniform = [0, 90], demand.cpu = 'profile.first', bid = 5, vm.boot = "+one("0", "3")+" }")
	}
	switch tasks = "; Version: 2\n"; r.IntN(3) {
	case 0:
		add("workload = { count = 120, interarrival.exponential = 4, runtime.exponential = 15, cores.choice = [0.5, 1, 2], memory = '10 MB', overestimate = 2 }")
	case 1:
		add("workload = { workflows = { count = 6, tasks = 15, interarrival = 60 } }")
	default:
		for i := range 100 {
			tasks += fmt.Sprintf("%d %d 0 %d %d -1 -1 -1 60 -1 1 1 1 1 1 1 -1 -1\n", i+1, 5*i, 1+r.IntN(30), 1+r.IntN(7))
		}
		add("workload = { trace = 'tasks.csv' }")
	}
	last := &lines[len(lines)-1]
	*last = strings.TrimSuffix(*last, "}") + ", priority.choice = [0, 1, 2], slack = 9, noise = " + one("0", "0.3") + " }"
	for _, name := range []string{"a", "b"} {
		add("[[hosts]]", "name = '"+name+"'", "count = 3", "cores = 4", "mips = "+one("1000", "1500"), "memory = '400 MB'", "power = "+one("'hp-ml110-g4'", "{ idle = 50, peak.uniform = [80, 99] }"),
			"frequencies = [0.6, 1]", one("", "sharing = 'time'"), one("", "sleep = { after = 0 }", "sleep = { after = 3, down = 2, up = 6, power = 1 }"),
			one("", "failures = { mtbf = 150, mttr = 20 }", "failures = { mtbf.cycle = [40, 60], mttr.cycle = [10, 0] }"))
		if virtual {
			add(one("", "overcommit = 2", "admission = 'demand'"))
		}
	}
	if virtual {
		add("[[vms]]", "name = 'pool'", "cores = 2", "memory = '60 MB'", "scale = { min = "+one("0", "2")+", max = 5 }", "boot = "+one("0", "4"), one("", "sharing = 'time'"),
			"[[vms]]", "name = 'worker'", "count = 3", "cores = 2", "memory = '40 MB'", one("", "lifetime.uniform = [50, 600]"), one("", "interarrival = 30"),
			"[[vms]]", "name = 'service'", "count = 7", "memory = '30 MB'", "interarrival.exponential = 20", "boot = "+one("0", "3"), one("", "lifetime.exponential = 200"),
			"utilization = { mean = 0.4, sd = 0.4, step = 9"+one("", ", release_idle = 9")+" }")
	}
	for range r.IntN(6) {
		what := one("hosts = 'a'\naction = 'fail'", "hosts = 'a'\naction = 'repair'", "hosts = 'b'\nspeed = 0.5", "hosts = 'b'\naction = 'release'", "hosts = 'b'\naction = 'pause'", "hosts = 'b'\naction = 'resume'")
		if virtual && (strings.Contains(what, "'b'\naction") || r.IntN(2) == 0) {
			what = "vms = '" + one("pool", "worker", "service") + "'\n" + one("action = 'migrate'\nto = 'b'", "action = 'pause'", "action = 'resume'", "action = 'release'", "speed = 0.7")
		}
		add("[[changes]]", fmt.Sprint("at = ", 10*r.IntN(50)), "count = 2", what)
	}
	return strings.Join(lines, "\n"), tasks
}

func TestTheAuditHoldsWhenEverythingHappens(t *testing.T) {
	seen := map[string]float64{"migrations": 0, "migrations_aborted": 0, "host_wakes": 0, "retries": 0, "preemptions": 0, "tasks_failed": 0, "scale_outs": 0, "unmet_time_share": 0}
	for seed := range *mixedSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			scenario, tasks := randomCentre(engine.Stream(uint64(seed), "centre"))
			defer func() {
				if t.Failed() {
					t.Log(scenario)
				}
			}()
			o := runText(t, scenario, tasks, fmt.Sprint("seed=", seed))
			for _, r := range o.Results {
				for name := range seen {
					if e, ok := r.Metrics[name]; ok {
						seen[name] += e.Mean
					}
				}
				// Only a pause, or hosts that are down for good, may leave a task with nowhere to go.
				for note := range r.Notes {
					if strings.Contains(note, "never") && !strings.Contains(scenario, "[[changes]]") && !strings.Contains(scenario, "[[vms]]") {
						t.Errorf("under %s: %s", r.Label, note)
					}
				}
			}
		})
	}
	for name, total := range seen {
		if total == 0 {
			t.Errorf("no scenario had any %s", name)
		}
	}
}
