package main

import "path/filepath"

// study times whole studies by the clock on the wall.
func (b *bench) study() error {
	sweep := b.virgaWith("run", "scenarios/examples/load-sweep.toml", "--set", "workload.trace="+filepath.Join(b.traces, "swf/DAS2-fs1-2003-1.swf.gz"))
	workers := func(n string) program {
		return b.virgaWith("run", "scenarios/benchmarks/steady.toml", "--set", "replications=8", "--set", "workload.count=500000", "--jobs", n).
			giving(map[string]float64{"tasks_completed": 500_000})
	}
	s, err := b.race(sweep.giving(map[string]float64{"tasks_completed": 3000}), workers("1"), workers("2"))
	if err != nil {
		return err
	}
	b.report(s[0].wall < 5, "5 s", "3 schedulers, 4 loads and 10 windows of DAS-2 take %.2f s (%.2f s of CPU)", s[0].wall, s[0].cpu)
	b.report(s[1].wall >= 1.7*s[2].wall, "1.7", "8 runs take %.2f s with one worker and %.2f s with two: %.2f times as fast", s[1].wall, s[2].wall, s[1].wall/s[2].wall)
	return nil
}
