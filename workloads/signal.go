package workloads

import (
	"errors"
	"slices"

	"github.com/virga/virga/engine"
)

// A Signal is a value that changes in steps and then repeats, such as the price of electricity. Nothing changes it, so runs can share it.
type Signal struct {
	times  []engine.Time // from 0 to the period
	values []float64
	sums   []float64 // the integral up to each time, in seconds
	offset engine.Time
}

// NewSignal holds each value from its time to the next, and the last until the period. Times rise from 0.
func NewSignal(times []engine.Time, values []float64, period engine.Time) (*Signal, error) {
	s := &Signal{times: append(slices.Clone(times), period), values: slices.Clone(values), sums: []float64{0}}
	if len(times) == 0 || len(times) != len(values) || times[0] != 0 {
		return nil, errors.New("a signal needs a time for each value, and the first must be 0")
	}
	for i, value := range values {
		if s.times[i+1] <= s.times[i] {
			return nil, errors.New("a signal's times must rise, and end before its period does")
		}
		s.sums = append(s.sums, s.sums[i]+value*(s.times[i+1]-s.times[i]).Seconds())
	}
	return s, nil
}

// Flat is a signal that never changes.
func Flat(value float64) *Signal {
	s, _ := NewSignal([]engine.Time{0}, []float64{value}, engine.Horizon)
	return s
}

// From gives the signal whose time 0 is the given time of this one.
func (s Signal) From(at engine.Time) *Signal {
	s.offset = (s.offset + at) % s.Period()
	return &s
}

// Period is the time after which the signal repeats.
func (s *Signal) Period() engine.Time { return s.times[len(s.values)] }

func (s *Signal) locate(at engine.Time) (periods, into engine.Time, step int) {
	at += s.offset
	periods, into = at/s.Period(), at%s.Period()
	step, _ = slices.BinarySearch(s.times, into+1)
	return periods, into, step - 1
}

// At gives the value at a time, and when the next step begins.
func (s *Signal) At(at engine.Time) (value float64, until engine.Time) {
	_, into, step := s.locate(at)
	return s.values[step], at.Add(s.times[step+1] - into)
}

// Integral sums the signal over the seconds between two times.
func (s *Signal) Integral(from, to engine.Time) float64 {
	if value, until := s.At(from); to <= until {
		return value * (to - from).Seconds()
	}
	sum := func(at engine.Time) (engine.Time, float64) {
		periods, into, step := s.locate(at)
		return periods, s.sums[step] + s.values[step]*(into-s.times[step]).Seconds()
	}
	first, before := sum(from)
	last, after := sum(to)
	return float64(last-first)*s.sums[len(s.values)] + after - before
}
