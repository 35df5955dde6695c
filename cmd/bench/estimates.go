package main

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// checkEstimates compares the estimate of a run's memory with its peak. An estimate must not be above the peak, or it
// could refuse a study that fits. The peak includes garbage, which the collector lets grow as large as the live data.
func (b *bench) checkEstimates() error {
	const mostRatio = 3
	const manyBidders = bidRules + "market.capacity_per_bidder.cpu = 1\nmarket.bidders = 1.5e6\n"
	for _, l := range []limit{
		{name: "hosts", scenario: oneTask + "hosts = [{ count = 3e5 }]"},
		{name: "VMs", scenario: oneTask + "vms = [{ count = 3e5 }]"},
		{name: "VMs on hosts", scenario: oneTask + "hosts = [{ count = 3000, cores = 200 }]\nvms = [{ count = 6e5 }]"},
		{name: "a pool of VMs", scenario: oneTask + "vms = [{ scale = { max = 3e5 } }]"},
		{name: "sites", scenario: oneTask + "hosts = [{}]\nsites = [{ name = 's', count = 5000 }]"},
		{name: "tasks", scenario: oneHost + "workload = { count = 1e7, runtime = 1 }"},
		{name: "workflows", scenario: oneHost + "until = 1\nworkload.workflows = { count = 5000, tasks = 100 }"},
		{name: "bidders", scenario: manyBidders + "market.work_limit = 0"},
		{name: "bidders of a greedy auction", scenario: manyBidders + "policies.auction = 'g-vmpac-ii'"},
		{name: "users", scenario: "users = { count = 3e6, steps = 2, radius = 1 }\npolicies.service = 'random'"},
		{name: "peers", scenario: aNetwork + "until = 1\nswarm = { peers = 5e4, pieces = 2000, size = '1 GB' }"},
	} {
		if !b.isChosen("estimate: " + l.name) {
			continue
		}
		folder, err := b.folderFor(l, 0)
		if err != nil {
			return err
		}
		scenario := filepath.Join(folder, "s.toml")
		checked, err := measure(b.virgaBinary, "check", scenario, "--json")
		if err != nil {
			return err
		}
		var estimate struct {
			Bytes float64 `json:"memory_bytes"`
		}
		if err := json.Unmarshal(checked.output, &estimate); err != nil {
			return err
		}
		run, err := b.virga("run", scenario)()
		if err != nil {
			return err
		}
		megabytes := estimate.Bytes / 1e6
		ratio := run.megabytes / megabytes
		b.report(target{"1 to 3 times", ratio >= 1 && ratio <= mostRatio},
			"estimate: %s take %.0f MB, which is %.1f times the %.0f MB", l.name, run.megabytes, ratio, megabytes)
	}
	return nil
}

// measureGroups runs a study of 43,000 groups.
func (b *bench) measureGroups() error {
	if !b.isChosen("groups") {
		return nil
	}
	folder, err := b.folderFor(limit{scenario: manyUsers}, 0)
	defer os.RemoveAll(folder)
	if err != nil {
		return err
	}
	run, err := measure(b.virgaBinary, "run", filepath.Join(folder, "s.toml"), "--out", folder)
	if err != nil {
		return err
	}
	summary, err := os.Stat(filepath.Join(folder, "summary.json"))
	if err != nil {
		return err
	}
	b.report(under(run.megabytes, 500, "MB"), "3 results of 43,000 groups take %.1f s and %.0f MB, and write %.0f MB",
		run.cpuSeconds, run.megabytes, float64(summary.Size())/1e6)
	return nil
}
