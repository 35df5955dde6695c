package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// scale checks that cost follows the tasks, and hardly the hosts.
func (b *bench) scale() error {
	steady := func(hosts, tasks int) program {
		return b.virgaWith("run", "scenarios/benchmarks/steady.toml", "--set", fmt.Sprint("hosts.node.count=", hosts), "--set", fmt.Sprint("workload.count=", tasks)).
			giving(map[string]float64{"tasks_completed": float64(tasks), "offered_load": 0.8})
	}
	s, err := b.race(steady(1000, 1e6), steady(1000, 1e7), steady(100_000, 1e7))
	if err != nil {
		return err
	}
	b.report(s[1].cpu <= 12*s[0].cpu, "12", "10^7 tasks take %.2f s and 10^6 take %.3f s: %.1f times as long", s[1].cpu, s[0].cpu, s[1].cpu/s[0].cpu)
	b.report(!(s[1].megabytes >= 100), "100 MB", "10^7 tasks take %.0f MB", s[1].megabytes)
	b.report(s[1].reportBytes < 5e6, "5 MB", "the report of 10^7 tasks has %.2f MB", float64(s[1].reportBytes)/1e6)
	b.report(s[2].cpu <= 3*s[1].cpu, "3", "a task costs %.0f ns on 100,000 hosts and %.0f ns on 1,000: %.2f times as much", 100*s[2].cpu, 100*s[1].cpu, s[2].cpu/s[1].cpu)
	return nil
}

// replay times each scheduler alone on real traces, reading included.
func (b *bench) replay() error {
	for _, trace := range []struct {
		path  string
		tasks float64
	}{{"swf/DAS2-fs1-2003-1.swf.gz", 38_294}, {"google2011", 112_695}} {
		for _, scheduler := range strings.Fields("fcfs sjf easy round-robin olb met mct min-min max-min") {
			replay := func(args ...string) program {
				return b.virgaWith(append(args, filepath.Join(b.traces, trace.path), "--set", "policies.scheduler="+scheduler)...).
					giving(map[string]float64{"tasks_completed": trace.tasks})
			}
			s, err := b.race(replay("replay"), replay("replay", "--load", "0.9"))
			if err != nil {
				return err
			}
			b.report(max(s[0].cpu, s[1].cpu) < 3, "3 s", "%s, %-11s %.2f s as recorded; %.2f s at 90%% load, with a mean wait of %.0f s",
				filepath.Base(trace.path), scheduler, s[0].cpu, s[1].cpu, s[1].metrics["wait_mean_s"])
		}
	}
	return nil
}
