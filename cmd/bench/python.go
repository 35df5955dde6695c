package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// python times Gymnasium's steps, resets included.
func (b *bench) python() error {
	if err := errors.Join(os.Setenv("VIRGA_BINARY", b.virga), os.Setenv("PYTHONPATH", "policies/external")); err != nil {
		return err
	}
	for _, form := range []struct{ copies, target float64 }{{1, 15_000}, {256, 150_000}} {
		s, err := b.race(func() (sample, error) {
			s, err := measure("python3", "-B", "cmd/bench/python/steps.py", "scenarios/benchmarks/w2.toml", fmt.Sprint(form.copies))
			if err != nil {
				return s, fmt.Errorf("this needs a python3 with the package's dependencies: %w", err)
			}
			rate, err := strconv.ParseFloat(strings.TrimSpace(string(s.output)), 64)
			return sample{cpu: 1 / rate}, err
		})
		if err != nil {
			return err
		}
		b.report(1/s[0].cpu >= form.target, fmt.Sprint(form.target), "%v copies: %.0f steps a second", form.copies, 1/s[0].cpu)
	}
	return nil
}
