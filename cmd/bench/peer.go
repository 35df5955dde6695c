package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
)

// peer times W1 and W2 in Virga and in SimGrid, and holds both to the exact answers.
func (b *bench) peer() error {
	driver := filepath.Join(b.scratch, "simgrid")
	if _, err := measure("g++", "-std=c++17", "-O2", "-o", driver, "cmd/bench/simgrid/driver.cpp", "-lsimgrid"); err != nil {
		return fmt.Errorf("the peer needs g++, libsimgrid-dev and libboost-dev: %w", err)
	}
	for _, w := range []struct {
		name, tasks string
		ratio       float64
		exact       map[string]float64
	}{
		{"w1", "1000000", 15, map[string]float64{"makespan_s": 51007.880240, "response_mean_s": 10355.290237}},
		{"w2", "100000", 60, map[string]float64{"makespan_s": 5175.302844, "response_mean_s": 219.774480, "energy_kwh": 62.069317}},
	} {
		simgrid := program(func() (sample, error) {
			s, err := measure(driver, w.name, w.tasks, "--cfg=contexts/stack-size:32", "--cfg=contexts/guard-size:0", "--log=root.thres:critical")
			err = cmp.Or(err, json.Unmarshal(s.output, &s.metrics))
			return s, err
		})
		virga := b.virgaWith("run", "scenarios/benchmarks/"+w.name+".toml", "--set", "workload.count="+w.tasks)
		s, err := b.race(virga.giving(w.exact), simgrid.giving(w.exact))
		if err != nil {
			return err
		}
		ratio := s[1].cpu / s[0].cpu
		b.report(ratio >= w.ratio, fmt.Sprint(w.ratio), "%s, %s tasks: Virga %.3f s and %.0f MB, SimGrid %.3f s and %.0f MB: %.1f times as fast",
			w.name, w.tasks, s[0].cpu, s[0].megabytes, s[1].cpu, s[1].megabytes, ratio)
	}
	return nil
}
