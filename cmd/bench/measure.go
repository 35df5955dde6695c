package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"time"
)

// A sample is one run of a process.
type sample struct {
	cpu         float64 // seconds, user and system
	wall        float64
	reportBytes int64
	megabytes   float64 // peak resident memory
	output      []byte
	metrics     map[string]float64
}

// A program runs once each time it is called.
type program func() (sample, error)

func measure(name string, args ...string) (sample, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	started := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	state := cmd.ProcessState
	return sample{wall: time.Since(started).Seconds(), cpu: (state.UserTime() + state.SystemTime()).Seconds(), megabytes: peakMegabytes(state), output: stdout.Bytes()}, nil
}

// virgaWith runs Virga with a fresh results folder and its default outputs, and reads the first result from there.
func (b *bench) virgaWith(args ...string) program {
	return func() (sample, error) {
		out, err := os.MkdirTemp(b.scratch, "results")
		if err != nil {
			return sample{}, err
		}
		s, err := measure(b.virga, append(args, "--out", out)...)
		if err != nil {
			return s, err
		}
		var summary struct {
			Results []struct {
				Metrics map[string]struct{ Mean float64 }
			}
		}
		data, err := os.ReadFile(out + "/summary.json")
		if err = cmp.Or(err, json.Unmarshal(data, &summary)); err != nil {
			return s, err
		}
		page, err := os.Stat(out + "/report.html")
		if err != nil {
			return s, err
		}
		s.reportBytes = page.Size()
		s.metrics = map[string]float64{}
		for name, m := range summary.Results[0].Metrics {
			s.metrics[name] = m.Mean
		}
		return s, nil
	}
}

// giving fails any run whose metrics are not the given ones, to one part in a million.
func (p program) giving(want map[string]float64) program {
	return func() (sample, error) {
		s, err := p()
		for name, value := range want {
			if err == nil && !(math.Abs(s.metrics[name]-value) <= 1e-6*value) {
				err = fmt.Errorf("wrong answer: %s is %v, not %v", name, s.metrics[name], value)
			}
		}
		return s, err
	}
}

// race runs the programs in turn, so that a busy spell of the machine slows them all, and gives each one's median run.
func (b *bench) race(programs ...program) (medians []sample, err error) {
	samples := make([][]sample, len(programs))
	for range b.rounds {
		for i, p := range programs {
			s, err := p()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	for _, runs := range samples {
		slices.SortFunc(runs, func(a, b sample) int { return cmp.Compare(a.cpu, b.cpu) })
		median := runs[len(runs)/2]
		slices.SortFunc(runs, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
		median.wall = runs[len(runs)/2].wall
		medians = append(medians, median)
	}
	return medians, nil
}
