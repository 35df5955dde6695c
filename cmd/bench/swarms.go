package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// swarms times DQN updates beside PyTorch, a flash crowd, and the paper's study.
func (b *bench) swarms() error {
	benchmarks := filepath.Join(b.scratch, "upload.test")
	if _, err := measure("go", "test", "-c", "-o", benchmarks, "./policies/upload"); err != nil {
		return err
	}
	for _, network := range []struct {
		name  string
		ratio float64
	}{{"shared", 3}, {"convolutional", 1}} {
		// Each times itself, so a sample's CPU time is that of one update.
		ours := func() (sample, error) {
			s, err := measure(benchmarks, "-test.run=-", "-test.cpu=1", "-test.bench=Update/"+network.name)
			nanoseconds, unread := strconv.ParseFloat(strings.TrimSuffix(string(regexp.MustCompile(`[\d.]+ ns/op`).Find(s.output)), " ns/op"), 64)
			return sample{cpu: nanoseconds / 1e9}, cmp.Or(err, unread)
		}
		theirs := func() (sample, error) {
			s, err := measure("python3", "cmd/bench/pytorch/dqn.py", network.name)
			if err != nil {
				return s, fmt.Errorf("the peer needs a python3 with PyTorch, such as conda-forge's pytorch-cpu: %w", err)
			}
			rate, err := strconv.ParseFloat(strings.TrimSpace(string(s.output)), 64)
			return sample{cpu: 1 / rate}, err
		}
		s, err := b.race(ours, theirs)
		if err != nil {
			return err
		}
		ratio := s[1].cpu / s[0].cpu
		b.report(ratio >= network.ratio, fmt.Sprint(network.ratio), "DQN, %s: Virga %.0f updates a second, PyTorch %.0f: %.1f times as fast", network.name, 1/s[0].cpu, 1/s[1].cpu, ratio)
	}
	s, err := b.race(b.virgaWith("run", "scenarios/benchmarks/flash-crowd.toml").giving(map[string]float64{"peers_finished": 1000}), b.virgaWith("run", "scenarios/papers/swarm.toml"))
	if err == nil {
		b.report(s[0].cpu < 20, "20 s", "1,000 peers and 1,000 pieces: %.1f s and %.0f MB", s[0].cpu, s[0].megabytes)
		b.report(s[1].wall < 60, "60 s", "swarm.toml: %.0f s", s[1].wall)
	}
	return err
}
