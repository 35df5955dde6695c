package main

import (
	"fmt"
	"path/filepath"
)

// consolidation times each policy of CloudSim's PlanetLab study, and then with ten times the hosts and VMs.
func (b *bench) consolidation() error {
	for _, policy := range []string{`"none"`, `"threshold"`, `"iqr"`, `"mad"`, `"regression", kernel = "equal"`} {
		if policy != `"none"` {
			policy += ", wake_cost = false, spread = true"
		}
		usual := []string{"run", "scenarios/papers/planetlab.toml", "--set", "policies.consolidation={ use = " + policy + " }",
			"--set", "workload.trace=" + filepath.Join(b.traces, "planetlab/20110303.tar.gz")}
		large := append(usual[:len(usual):len(usual)], "--set", "hosts.g4.count=4000", "--set", "hosts.g5.count=4000")
		for group := range 4 {
			large = append(large, "--set", fmt.Sprintf("vms.%d.count=2630", group))
		}
		placed := map[string]float64{"vms_rejected": 0}
		s, err := b.race(b.virgaWith(usual...).giving(placed), b.virgaWith(large...).giving(placed))
		if err != nil {
			return err
		}
		b.report(s[0].cpu < 1 && s[1].cpu <= 30*s[0].cpu, "1 s, and 30 times", "%s: %.2f s; ten times as large, %.1f s: %.0f times", policy, s[0].cpu, s[1].cpu, s[1].cpu/s[0].cpu)
	}
	return nil
}
