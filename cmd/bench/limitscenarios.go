package main

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/virga/virga/policies"
)

// These are pieces of the smallest scenarios. Each ends its line, so that more keys can follow.
const (
	oneHost   = "hosts = [{ power = { idle = 1, peak = 2 } }]\n"
	oneTask   = "workload = { count = 1, runtime = 1 }\n"
	someTasks = "workload.count = 100\nworkload.runtime.exponential = 1\nworkload.interarrival = 1\n"
	bidRules  = "market.bid.uniform = [1, 100]\nmarket.demand.cpu.choice = [1, 2, 4]\n"
	aMarket   = bidRules + "market.bidders = 100\nmarket.capacity_per_bidder.cpu = 1\n"
	someUsers = "users.count = 10\nusers.steps = 10\n"
	aNetwork  = "network.bandwidth = '10 Mb/s'\n"
	aSwarm    = aNetwork + "swarm.size = '1 MB'\nswarm.peers = 300\nswarm.pieces = 10\n"
	aRound    = "swarm.peers = 10\nswarm.pieces = 10\n"
	twoSites  = "sites = [{ name = 's', count = 2 }]\n"
	someCalls = "functions.span = '1 h'\nfunctions.period = '1 h'\nfunctions.duration = 1\n"
	aWorkflow = "vms = [{ count = 4 }]\nworkload.workflows.tasks = 20\n"
)

// sizeLimits are the limits of the manual that bound the size of a study.
func sizeLimits() []limit {
	sized := func(name string, value float64, scenario string) limit {
		return limit{name: name, value: value, scenario: scenario, seconds: buildingSeconds}
	}
	const heterogeneousVMs = "vms = [{ count = 1000, mips.uniform = [1000, 2000] }]\n"
	return []limit{
		sized("hosts", 2e6, oneTask+"hosts = [{ count = $ }]"),
		sized("hosts in a list of nodes", 2e6, oneTask+"hosts = [{ nodes = [{ count = $, cores = 1 }] }]"),
		sized("VMs", 2e6, oneTask+"vms = [{ count = $ }]"),
		sized("VMs of a pool", 2e6, oneTask+"vms = [{ scale = { min = $, max = $ } }]"),
		sized("sites", 20_000, oneTask+"hosts = [{}]\nsites = [{ name = 's', count = $ }]"),
		sized("users of a source", 2e6, oneHost+someTasks+"workload.users = $"),
		sized("tasks of a source", 2e9, oneHost+"workload = { count = $, runtime = 0.5, interarrival = 1 }"),
		sized("tasks at once", 1e8, oneHost+"workload = { count = $, runtime = 1 }"),
		sized("tasks that are rescaled", 1e8,
			oneHost+"workload = { count = $, runtime = 1, interarrival = 9, rescale.length = [1, 2] }"),
		sized("tasks of a workflow", 2e6, oneHost+"workload.workflows.tasks = $"),
		sized("workflows of 10 tasks at once", 1e6, oneHost+"workload.workflows = { count = $, tasks = 10 }"),
		sized("workflows of 10 tasks in a stream", 1e8,
			oneHost+"workload.workflows = { count = $, tasks = 10, interarrival = 1 }\nworkload.runtime = 0.01"),
		sized("tasks of a plan on 1,000 machines", 1e5,
			heterogeneousVMs+"workload.workflows.tasks = $\npolicies.scheduler = 'heft'"),
		sized("machines of reinforce", 2000,
			"vms = [{ count = $ }]\nworkload.workflows.tasks = 5\npolicies.scheduler = 'reinforce'"),
		sized("tasks of reinforce, with 1,000 machines and 10 rollouts", 1333,
			heterogeneousVMs+"workload.workflows.tasks = $\npolicies.scheduler = { use = 'reinforce', rollouts = 10 }"),
		sized("tasks of reinforce's graph state, with 1,000 machines and 10 rollouts", 869, heterogeneousVMs+
			"workload.workflows.tasks = $\npolicies.scheduler = { use = 'reinforce', rollouts = 10, state = 'graph' }"),
		{name: "sites that each start a program", value: 64, isFaulty: true, scenario: oneTask + "hosts = [{}]\n" +
			"sites = [{ name = 's', count = $ }]\npolicies.scheduler = { use = 'external', command = ['true'] }"},
		sized("tasks of an inflation", 2e6,
			"hosts = [{ gpus = 8 }]\nworkload = { count = $, runtime = 1, gpus = 1 }\n[inflation]"),
		sized("bidders", 1e7, bidRules+"market.capacity_per_bidder.cpu = 1\nmarket.bidders = $"),
		sized("users with 9 profiles", 1e7, "users = { count = $, radius = 1 }"),
		sized("users with 100 contexts and 625 profiles", 1600, "users = { count = $, radius = 12, contexts = 100 }"),
		sized("peers in the round model", 1000, "swarm = { peers = $, pieces = 10 }"),
		sized("peers while dqn trains", 200, "swarm = { peers = $, pieces = 10 }\npolicies.upload = 'dqn'"),
		sized("peers with 1,000 pieces", 1e6, aNetwork+"swarm = { peers = $, pieces = 1000, size = '1 GB' }"),
		sized("pieces of 1,000 peers", 1e6, aNetwork+"swarm = { peers = 1000, pieces = $, size = '1 GB' }"),
		sized("functions", 1e6, someCalls+"functions.count = $"),
		sized("functions with 10 million calls each", 1e4,
			"functions = { count = $, span = 1e7, period = 1, duration = 0 }"),
		{name: "runs", value: 1e5, scenario: oneHost + someTasks + "replications = $", seconds: 4 * fillingSeconds},
	}
}

// keyLimits are the greatest values of the other keys.
func keyLimits() (limits []limit) {
	// Each line of keys has a name, a value, and the text that gives it if that is not simply "name = $".
	add := func(scenario string, keys ...string) {
		for _, key := range keys {
			fields := strings.SplitN(key, " ", 3)
			fields = append(fields, fields[0]+" = $")
			value, _ := strconv.ParseFloat(fields[1], 64)
			limits = append(limits, limit{name: "key " + fields[0], value: value, scenario: scenario + fields[2]})
		}
	}
	add(oneHost+someTasks, "until 4611686018", "workload.warmup 0.99",
		"workload.noise 10", "workload.speedup 1e9", "workload.load 1e6", "workload.window.tasks 2e9",
		"workload.tide.ratio 1000 workload.tide = { period = 10, ratio = $ }",
		"lognormal.sigma 10 workload.slack.lognormal = { mu = -40, sigma = $ }",
		"lognormal.mu 40 workload.slack.lognormal = { mu = $, sigma = 0 }",
		"choice.weights 1e18 workload.cores.choice = { values = [1], weights = [$] }",
		"energy.pue 10", "energy.price.values 1e12 energy.price = { values = [$], step = 1 }",
		"energy.price.step 31622400 energy.price = { values = [1], step = $ }",
		"recovery.retries 1e6", "tenants.user_quota.cores 1e8", "tenants.user_quota.gpus 1e5",
		"tenants.accounts.a.shares 1e12", "trainings 100")
	add(someTasks, "workload.reference_mips 1e12 hosts = [{ mips = 1e12 }]\nworkload.reference_mips = $",
		"hosts.overcommit 1e6 vms = [{}]\nhosts = [{ overcommit = $ }]",
		"hosts.gpus 1e5 workload.gpus = 1\nhosts = [{ gpus = $ }]",
		"hosts.cores 1e8 hosts = [{ cores = $ }]", "hosts.mips 1e12 hosts = [{ mips = $ }]",
		"gpus.types.speed 1000 hosts = [{ gpus = 1, gpu_type = 'a' }]\nworkload.gpus = 1\ngpus.types.a.speed = $",
		"inflation.to 10 hosts = [{ gpus = 8 }]\nworkload.gpus = 1\ninflation.to = $")
	add("until = 1e4\nhosts = [{ count = 2 }]\n"+aNetwork,
		"vms.utilization.correlation 0.9999 vms = [{ utilization = { mean = 0.5, sd = 0.1, correlation = $ } }]",
		"migration.slowdown 0.99 vms = [{ utilization = 0.5 }]\nmigration.slowdown = $",
		"migration.copies 1000 vms = [{ utilization = 0.5 }]\nmigration.copies = $")
	add("until = 1\nworkload = { preset = 'borg-like', count = 100 }\nhosts = [{ cores = 64, memory = '256 GiB' }]\n",
		"cell.cpu_limit 100", "cell.memory_limit 100", "cell.production_cpu_limit 100",
		"cell.production_memory_limit 100", "cell.margin 10", "cell.sensitivity 10 cell.sensitivity = [$]")
	add(aNetwork+aWorkflow+"network.contention = true\n", "network.tolerance 0.1")
	add(aWorkflow+"policies.scheduler = 'reinforce'\n", "training.mix.a.weight 1e9")
	add(bidRules+someUsers+"hosts = [{ cores = 9 }]\nmarket.period = 1\nmarket.duration = 1\nuntil = 100\n",
		"users.penalty.price 1e6", "users.penalty.loss 1e6", "users.penalty.delay 1e6")
	add(oneHost+someTasks+twoSites, "wan.round_trip 1e6")
	add(oneHost+someTasks+"tune.minimize = 'wait_mean_s'\ntune.over = { 'hosts.0.count' = [1, 9] }\n",
		"tune.budget 1e5", "tune.replications 1000")
	add(aMarket, "market.unit_cost.cpu 1e12", "market.audited_bidders 1000", "market.work_limit 1e15")
	add(bidRules+"market.bidders = 100\n", "market.capacity.cpu 1e12")
	add("market.capacity.cpu = 9\nmarket.bidders = 100\nmarket.demand.cpu.times = 2\n",
		"market.bid.times 1e12", "market.bid.exponent 10 market.bid = { of = 'cpu', exponent = $ }",
		"market.bid.step 1e12 market.bid = { times = 1, step = $ }",
		"market.bid.most 1e12 market.bid = { times = 1, most = $ }")
	add("users.count = 10\n", "users.steps 1e6", "users.period 86400", "users.radius 100", "users.contexts 100",
		"users.utility_scale 1e6")
	add(aRound, "swarm.trials 1e6", "swarm.max_ticks 1e7 swarm.trials = 1\nswarm.max_ticks = $",
		"swarm.opponents.random 1e9")
	add(aSwarm, "swarm.slots 254", "swarm.neighbours 127")
	add(someCalls+"functions.count = 10\nhosts = [{ cores = 1e7, memory = '9 GB' }]\n", "functions.cores 1e6")
	return limits
}

// periodLimits are the shortest periods of all that works in rounds.
func periodLimits() (limits []limit) {
	const services = aNetwork + "until = '1 d'\nhosts = [{ count = 2, power = { idle = 1, peak = 2 } }]\n"
	for _, c := range [][2]string{
		{"a market", bidRules + someTasks + "market.capacity.cpu = 9\nmarket.period = $"},
		{"a consolidator", services + "vms = [{ utilization = 0.2 }]\nmigration = {}\n" +
			"policies.consolidation = { use = 'threshold', period = $ }"},
		{"an autoscaler", someTasks + "vms = [{ scale.max = 9 }]\n" +
			"policies.autoscaler = { use = 'queue-length', period = $ }"},
		{"HGT", services + someTasks + "policies.scheduler = { use = 'hgt-marl-cs-pso', pools = 1, period = $ }"},
	} {
		limits = append(limits, limit{name: "period of " + c[0], value: 0.001, isLeast: true, scenario: c[1]})
	}
	return limits
}

// optionLimits are the greatest values of the options of all the built-in policies.
// An option that several policies share is tried with the first.
func optionLimits() (limits []limit) {
	type declaration struct {
		owner reflect.Type
		key   string
	}
	tried := map[declaration]bool{}
	var add func(policy policies.Policy, options reflect.Type, prefix string)
	add = func(policy policies.Policy, options reflect.Type, prefix string) {
		for field := range options.Fields() {
			key := prefix + field.Tag.Get("key")
			value, err := strconv.ParseFloat(field.Tag.Get("max"), 64)
			switch {
			case field.Type.Kind() == reflect.Struct && field.Anonymous:
				add(policy, field.Type, prefix)
			case field.Type.Kind() == reflect.Struct && key != prefix:
				add(policy, field.Type, key+".")
			case key == "reward.cost": // HGT shares the type of its weights with the searches, but refuses this one.
			case err == nil && value != 1 && !tried[declaration{options, key}]:
				tried[declaration{options, key}] = true
				if field.Type.Kind() == reflect.Map {
					key += ".cpu"
				}
				name := fmt.Sprintf("option %s of %s", key, policy.Name)
				limits = append(limits, limit{name: name, value: value, scenario: scenarioWithOption(policy, key)})
			}
		}
	}
	for _, policy := range policies.Builtin() {
		if options := reflect.TypeOf(policy.Defaults); options != nil && options.Kind() == reflect.Struct {
			add(policy, options, "")
		}
	}
	return limits
}

// scenarioWithOption gives a scenario in which a policy's option is $, with any other key that the option needs.
func scenarioWithOption(policy policies.Policy, key string) string {
	choice := fmt.Sprintf("policies.%[1]s.use = %[2]q\npolicies.%[1]s.%[3]s = $\n", policy.Slot, policy.Name, key)
	switch key {
	case "temperature":
		choice += "policies.service.explore = 'softmax'"
	case "signal_unit":
		choice += "policies.scheduler.signal = 'carbon'"
	case "refit":
		return choice + bidRules + "market.capacity.cpu = 9\nmarket.period = 1\n" + someTasks
	}
	return scenarioFor(policy) + choice
}

// scenarioFor gives a small scenario that asks a policy for its decisions.
func scenarioFor(policy policies.Policy) string {
	const grid = "energy.carbon = { values = [1, 3], step = 60 }\nenergy.price = { values = [1, 3], step = 60 }\n"
	const manyHosts = "hosts = [{ count = 100, power = { idle = 1, peak = 2 } }]\n"
	switch {
	case policy.Name == "reinforce":
		return aWorkflow
	case policy.Slot == policies.AuctionSlot:
		return aMarket
	case policy.Slot == policies.ServiceSlot:
		return someUsers
	case policy.Slot == policies.UploadSlot:
		return aRound
	case policy.Slot == policies.KeepAliveSlot:
		return someCalls + "functions.count = 10\n"
	case policy.Slot == policies.BrokerSlot:
		return oneHost + someTasks + twoSites + grid
	case policy.Slot == policies.ConsolidationSlot:
		return manyHosts + aNetwork + "until = '1 d'\nvms = [{ count = 50, utilization = 0.2 }]\nmigration = {}\n"
	case policy.Slot == policies.PlacementSlot:
		return "hosts = [{ count = 4, gpus = 8 }]\nworkload.gpus = 1\n" + someTasks
	}
	return manyHosts + someTasks + grid
}
