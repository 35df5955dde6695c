package experiment

import (
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/testenv"
)

// These benchmarks are for profiling. The figures that count are those of cmd/bench.

func benchmarkRun(b *testing.B, s *Scenario, err error) {
	for b.Loop() {
		if err == nil {
			_, err = s.Run(b.Context(), RunOptions{Out: b.TempDir()})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkScenario(b *testing.B) {
	for name, args := range map[string]string{
		"W1": "w1", "W2": "w2", "steady": "steady", "wide": "steady hosts.0.count=100000 workload.count=3e6",
	} {
		b.Run(name, func(b *testing.B) {
			words := strings.Fields(args)
			s, err := Load("../../benchmarks/"+words[0]+".toml", Options{Set: words[1:]})
			benchmarkRun(b, s, err)
		})
	}
}

func BenchmarkBorg(b *testing.B) {
	load := func(scheduler string) (*Scenario, error) {
		return Replay([]string{testenv.Data(b, "traces/google2011")}, 0.9, Options{Set: []string{"policies.scheduler=" + scheduler}})
	}
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			if _, err := load("fcfs"); err != nil {
				b.Fatal(err)
			}
		}
	})
	for _, scheduler := range []string{"fcfs", "easy", "mct"} {
		b.Run(scheduler, func(b *testing.B) {
			s, err := load(scheduler)
			benchmarkRun(b, s, err)
		})
	}
}
