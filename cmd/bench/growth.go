package main

import (
	"strings"
)

// growth runs each model at its usual size, and at ten times that. In a key's value, # stands for nothing and then for a 0.
func (b *bench) growth() error {
	for _, model := range [][2]string{
		{"examples/quickstart", "hosts.0.count=20# workload.count=20000# policies.scheduler=easy"},
		{"examples/workflows", "workload.workflows.count=100# policies.scheduler=heft"},
		{"examples/spot-market", "hosts.0.count=40# workload.count=20000# market.audited_bidders=0 policies.auction=g-vmpac-ii"},
		{"papers/preference", "users.count=2000# policies.service=sarsa"},
		{"benchmarks/flash-crowd", "swarm.peers=200# swarm.pieces=200"},
		{"examples/consolidation", "hosts.0.count=60# vms.0.count=300# policies.consolidation=mad"},
		{"examples/failures", "hosts.0.count=120# workload.count=5000#"},
		{"examples/autoscaling", "vms.0.scale.max=60# vms.0.count=32# workload.count=300000# workload.speedup=1# policies.autoscaler=queue-length"},
		{"examples/carbon", "hosts.0.count=50# workload.sources.batch.count=4000# workload.sources.urgent.count=10000# workload.speedup=1# policies.scheduler=carbon-aware"},
		{"examples/cloud-market", "hosts.0.count=24# users.count=200# workload.workflows.count=200# workload.speedup=1# policies.auction=g-vmpac-ii policies.scheduler=mct"},
	} {
		sized := func(zero string) program {
			args := []string{"run", "scenarios/" + model[0] + ".toml", "--set", "replications=1"}
			for _, key := range strings.Fields(model[1]) {
				args = append(args, "--set", strings.ReplaceAll(key, "#", zero))
			}
			return b.virgaWith(args...)
		}
		s, err := b.race(sized(""), sized("0"))
		if err != nil {
			return err
		}
		b.report(s[1].cpu <= 30*s[0].cpu, "30", "%s: %.2f s and %.0f MB, then %.2f s and %.0f MB: %.0f times",
			model[0], s[0].cpu, s[0].megabytes, s[1].cpu, s[1].megabytes, s[1].cpu/s[0].cpu)
	}
	return nil
}
