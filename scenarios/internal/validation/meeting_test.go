package validation

import "testing"

// Each answer can be worked out by hand, and holds under every policy that is listed.
func TestWhereModelsMeet(t *testing.T) {
	type metrics = map[string]float64
	const kWh = 3.6e6
	for name, c := range map[string]struct {
		scenario, file string
		want           metrics
	}{
		"a slot whose next lease finds no host stays closed": {`
			hosts = [{ count = 2, cores = 4 }]
			market = { period = 60, bids = "tasks.csv", vm = { runs = "workload" } }
			workload = { count = 5, length = 1000, interarrival = { cycle = [100, 0, 0, 0] } }
			policies = { scheduler = ["fcfs", "mct", "olb", "met", "min-min"] }`,
			"id,cpu,bid,arrival,duration\ns1,1,9,0,5\ns2,1,9,0,5\nkeep,1,9,0,1000\nc,3,9,0,1000\nd,2,9,60,100\ne,2,9,60,100\n", metrics{"tasks_completed": 5}},
		"a repair brings the next round": {`
			hosts = [{ name = "h", cores = 4, power = { idle = 100, peak = 200 } }]
			changes = [{ at = 10, hosts = "h", action = "fail" }, { at = 100, hosts = "h", action = "repair" }]
			market = { period = 60, bids = "tasks.csv", unit_cost = { cpu = 0.25 } }`,
			"id,cpu,bid,arrival,duration,patience\na,4,10,60,3600,36000\n", metrics{"bidder_wait_mean_s": 60, "energy_kwh": (100*30 + 200*3600) / kWh}},
		"a host that is down is not for sale": {`
			hosts = [{ name = "a", cores = 4 }, { name = "b", cores = 4 }]
			changes = [{ at = 10, hosts = "b", action = "fail" }]
			market = { period = 60, bids = "tasks.csv", unit_cost = { cpu = 0.25 } }`,
			"id,cpu,bid,arrival,duration\nlow,4,2,60,3600\nhigh,4,10,60,3600\n", metrics{"welfare": 9, "revenue": 2, "wins_unplaced": 0}},
		"forecasts wait for the image": {`
			hosts = [{ count = 2, cores = 1 }]
			vms = [{ name = "a", cores = 1 }, { name = "b", cores = 1, start = 2000 }]
			network = { bandwidth = "1 MB/s" }
			swarm = { size = "1000 MB", from = "origin" }
			workload = { count = 2, length = 10000, start = 2001 }
			policies = { scheduler = ["fcfs", "mct", "min-min", "heft", { use = "ga", period = 0 }, { use = "random-weights", period = 1, pools = 1 }] }`,
			"", metrics{"makespan_s": 2021}},
		"a plan wakes a host in time": {`
			hosts = [{ count = 2, cores = 1, power = { idle = 100, peak = 200 }, sleep = { after = 1, down = 0, up = 100 } }]
			workload = { trace = "tasks.csv" }
			policies = { scheduler = ["heft", "peft"] }`,
			"id,arrival,runtime,parents\na,0,200,\nb,0,10,a\nc,0,10,a\n", metrics{"makespan_s": 210, "makespan_planned_s": 210, "host_wakes": 1}},
		"a plan keeps a host awake that could not be back in time": {`
			hosts = [{ count = 2, cores = 1, power = { idle = 100, peak = 200 }, sleep = { after = 1, down = 150, up = 100 } }]
			workload = { trace = "tasks.csv" }
			policies = { scheduler = ["heft", "peft"] }`,
			"id,arrival,runtime,parents\na,0,200,\nb,0,10,a\nc,0,10,a\n", metrics{"makespan_s": 210, "host_wakes": 0}},
		"a stuck run does not wait for the next failure": {`
			hosts = [{ name = "h", cores = 1, power = { idle = 100, peak = 200 }, failures = { mtbf = { cycle = ["1000 d"] }, mttr = { cycle = ["1 h"] } } }]
			changes = [{ at = 5, hosts = "h", action = "pause" }]
			workload = { count = 1, length = 10000 }`,
			"", metrics{"tasks_failed": 1, "energy_kwh": 200 * 5 / kWh}},
		"a lease may last for years": {`
			hosts = [{ name = "a", cores = 4, power = { idle = 100, peak = 200 } }]
			market = { period = 60, bids = "tasks.csv", unit_cost = { cpu = 0.25 } }
			policies = { consolidation = ["none", { use = "threshold", period = "1 d" }] }`,
			"id,cpu,bid,arrival,duration\na,4,2,0,94608000\n", metrics{"energy_kwh": 0.2 * 3 * 8760}},
		"so may a task": {`
			hosts = [{ failures = { mtbf.cycle = ["100 d"], mttr.cycle = [1] } }, { cores = 2 }]
			workload = { count = 1, cores = 2, runtime = "1000 d" }`,
			"", metrics{"makespan_s": 1000 * 86400}},
		"nobody waits for a pool that no host could hold": {`
			hosts = [{ cores = 2, power = { idle = 100, peak = 200 } }]
			vms = [{ name = "small", cores = 1 }, { name = "big", cores = 4, scale = { min = 0, max = 1 } }]
			workload = { count = 4, length = 10000, cores = { cycle = [4, 1, 1, 1] } }`,
			"", metrics{"tasks_rejected": 1, "vms_rejected": 1, "makespan_s": 30}},
		"only a change repairs a host that a change has failed": {`
			until = 1000
			hosts = [{ name = "h", cores = 1, power = { idle = 100, peak = 100 }, failures = { mtbf = { cycle = [600] }, mttr = { cycle = [10] } } }]
			changes = [{ at = 100, hosts = "h", action = "fail" }]
			workload = { count = 1, length = 200000 }`,
			"", metrics{"availability": 0.1, "tasks_unfinished": 1}},
		"a VM finds a new host when demand falls": {`
			until = 1000
			hosts = [{ name = "a", cores = 1, admission = "demand" }, { name = "b", cores = 1, admission = "demand" }]
			vms = [{ name = "svc", cores = 1, utilization = 0.8 }, { name = "work", cores = 1 }]
			changes = [{ at = 10, hosts = "a", action = "fail" }]
			workload = { count = 1, length = 100000 }
			policies = { placement = "worst-fit" }`,
			"", metrics{"unmet_demand_share": 0.09}},
		"and when a service leaves": {`
			hosts = [{ name = "a", cores = 1 }, { name = "b", cores = 1 }]
			vms = [{ name = "work", cores = 1 }, { name = "svc", cores = 1, mips = 1000, utilization = { trace = "tasks.csv" } }]
			changes = [{ at = 5, hosts = "a", action = "fail" }]
			workload = { count = 1, length = 10000 }`,
			"50\n50\n50\n", metrics{"makespan_s": 910}},
		"an idle VM does not wait behind a busy one": {`
			until = 1000
			hosts = [{ name = "a", admission = "demand" }, { name = "b", admission = "demand" }]
			vms = [{ utilization = 0.8 }, { utilization = 0.1 }, { utilization = 0.7 }]
			changes = [{ at = 500, hosts = "a", action = "fail" }]`,
			"", metrics{"unmet_demand_share": 0.8 / 2 / 1.6}},
		"a market with no winner rejects its tasks as it closes": {`
			hosts = [{ cores = 1, power = { idle = 100, peak = 200 }, failures = { mtbf = { cycle = ["30 d"] }, mttr = { cycle = ["1 h"] } } }]
			market = { period = 60, bids = "tasks.csv", unit_cost = { cpu = 1 }, vm = { runs = "workload" } }
			workload = { count = 1, length = 1000 }
			energy = { price = 0.2 }
			policies = { scheduler = ["fcfs", "mct", "heft"] }`,
			"id,cpu,bid,arrival,duration\na,1,0.5,60,36\n", metrics{"tasks_rejected": 1, "energy_kwh": 100 * 60 / kWh}},
		"a plan rejects a job that must span": {`
			hosts = [{ cores = 4, power = { idle = 100, peak = 200 } }]
			vms = [{ count = 2, cores = 1, scale = { min = 2, max = 3 } }]
			policies = { scheduler = "heft", autoscaler = "fixed" }
			workload = { trace = "tasks.csv" }`,
			"1 0 0 10 2 -1 -1 2 10 -1 1 1 1 1 1 1 -1 -1\n2 0 0 10 1 -1 -1 1 10 -1 1 1 1 1 1 1 -1 -1\n", metrics{"tasks_rejected": 1, "tasks_completed": 1}},
		"the seller bears the time past a term": {`
			hosts = [{ cores = 1 }]
			market = { period = 60, bids = "tasks.csv", unit_cost = { cpu = 1 }, vm = { runs = "workload" } }
			workload = { count = 100, length = 36000 }
			policies = { scheduler = "mct" }`,
			"id,cpu,bid,arrival,duration\na,1,2,0,36\n", metrics{"lease_overtime_s": 3600 - 36, "welfare": 0.01 - 0.99, "profit": -0.99}},
		"an autoscaler replaces a VM that is down": {`
			hosts = [{ name = "a", cores = 1 }, { name = "b", cores = 1, power = { idle = 100, peak = 200 } }]
			vms = [{ cores = 1, scale = { min = 1, max = 2 } }]
			changes = [{ at = 5, hosts = "a", action = "fail" }]
			recovery = { restart = "in-place" }
			workload = { count = 3, length = 10000 }
			policies = { autoscaler = ["queue-length", "target-utilization"] }`,
			"", metrics{"tasks_completed": 3}},
		"reservations go by the machines that are left": {`
			vms = [{ name = "slow", mips = 1, lifetime = 1 }, { cores = 2, start = 2 }]
			workload.trace = "tasks.csv"
			policies.scheduler = "conservative"`,
			"arrival,runtime,cores\n3,100,1\n4,10,2\n20,50,1\n", metrics{"makespan_s": 113}},
	} {
		t.Run(name, func(t *testing.T) {
			o := runText(t, c.scenario, c.file)
			for i, r := range o.Results {
				for metric, want := range c.want {
					within(t, r.Label+": "+metric, o.metric(i, metric), want, 1e-9*max(1, want))
				}
			}
		})
	}
}
