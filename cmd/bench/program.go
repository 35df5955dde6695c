package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A sample is what was measured in one run of a process.
type sample struct {
	cpuSeconds  float64 // user and system time together
	wallSeconds float64
	megabytes   float64 // the peak of resident memory
	output      []byte  // the standard output

	metrics     metrics // the answers that the process gave
	reportBytes int64   // the size of Virga's report.html
}

// metrics has the values of some metrics, by name.
type metrics map[string]float64

// measure runs a command once.
func measure(name string, args ...string) (sample, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	forgetOwnPeak()
	started := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	state := cmd.ProcessState
	return sample{
		wallSeconds: time.Since(started).Seconds(),
		cpuSeconds:  (state.UserTime() + state.SystemTime()).Seconds(),
		megabytes:   peakMegabytes(state),
		output:      stdout.Bytes(),
	}, nil
}

// A program runs once each time that it is called.
type program func() (sample, error)

// expecting returns a program that fails unless its metrics have the wanted values, to one part in a million.
func (p program) expecting(want metrics) program {
	return func() (sample, error) {
		s, err := p()
		if err != nil {
			return sample{}, err
		}
		for name, value := range want {
			isRight := math.Abs(s.metrics[name]-value) <= 1e-6*value
			if !isRight {
				return sample{}, fmt.Errorf("wrong answer: %s is %v, not %v", name, s.metrics[name], value)
			}
		}
		return s, nil
	}
}

// selfTimedScript returns a program for a Python script that times itself, and prints its operations a second.
// The CPU time of a sample is then the time of one operation. If the script fails, the hint says what it needs.
func selfTimedScript(hint string, args ...string) program {
	return func() (sample, error) {
		s, err := measure("python3", args...)
		if err != nil {
			return sample{}, fmt.Errorf("%s: %w", hint, err)
		}
		rate, err := strconv.ParseFloat(strings.TrimSpace(string(s.output)), 64)
		return sample{cpuSeconds: 1 / rate}, err
	}
}

// A timing is a program that is to be measured, and the place for its median sample.
type timing struct {
	program program
	median  *sample
}

// into pairs a program with the place for its median sample.
func (p program) into(median *sample) timing { return timing{program: p, median: median} }

// timeInTurn runs some programs for all the rounds, and stores the median sample of each.
// The programs take turns, so that a busy spell of the machine slows them all alike.
func (b *bench) timeInTurn(timings ...timing) error {
	samples := make([][]sample, len(timings))
	for range b.rounds {
		for i, t := range timings {
			s, err := t.program()
			if err != nil {
				return err
			}
			samples[i] = append(samples[i], s)
		}
	}
	for i, t := range timings {
		*t.median = medianOf(samples[i])
	}
	return nil
}

// time runs one program for all the rounds, and returns its median sample.
func (b *bench) time(p program) (median sample, err error) {
	err = b.timeInTurn(p.into(&median))
	return median, err
}

// medianOf returns the sample with the median CPU time, and gives it the median wall time. It reorders the samples.
func medianOf(samples []sample) sample {
	middle := len(samples) / 2
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.cpuSeconds, b.cpuSeconds) })
	median := samples[middle]
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.wallSeconds, b.wallSeconds) })
	median.wallSeconds = samples[middle].wallSeconds
	return median
}
