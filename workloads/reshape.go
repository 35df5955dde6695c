package workloads

import (
	"math"

	"github.com/virga/virga/engine"
)

// Map gives the workload with change applied to each task. It must keep the order of arrivals.
func (w Workload) Map(change func(*Task)) Workload {
	return w.While(func(t *Task) bool { change(t); return true })
}

// While ends the workload before the first task that fails keep.
func (w Workload) While(keep func(*Task) bool) Workload {
	return func() Source {
		s := w()
		return SourceFunc(func(t *Task) bool { return s.Next(t) && keep(t) })
	}
}

// First keeps the first n tasks.
func (w Workload) First(n int) Workload {
	return func() Source {
		left := n
		return w.While(func(*Task) bool { left--; return left >= 0 })()
	}
}

// Opening keeps the tasks that arrive together with the first.
func (w Workload) Opening() Workload {
	return func() Source {
		first := engine.Horizon
		return w.While(func(t *Task) bool { first = min(first, t.Arrival); return t.Arrival == first })()
	}
}

// Warmup marks the first n tasks as Unmeasured.
func (w Workload) Warmup(n int) Workload {
	return func() Source {
		left := n
		return w.Map(func(t *Task) { left--; t.Unmeasured = t.Unmeasured || left >= 0 })()
	}
}

// Between keeps the tasks that arrive at from or later, and before to.
func (w Workload) Between(from, to engine.Time) Workload {
	return func() Source {
		s := w()
		return SourceFunc(func(t *Task) bool {
			for s.Next(t) {
				if t.Arrival >= from {
					return t.Arrival < to
				}
			}
			return false
		})
	}
}

// Shift moves every arrival by the given time.
func (w Workload) Shift(by engine.Time) Workload {
	return w.Map(func(t *Task) { t.Arrival = t.Arrival.Add(by) })
}

// Speedup divides arrival times by factor. Lengths stay, so the offered load grows by the factor.
func (w Workload) Speedup(factor float64) Workload {
	return w.Map(func(t *Task) {
		// A float64 loses nanoseconds after 104 days, so whole seconds are divided apart from the rest.
		rest := t.Arrival % engine.Second
		whole, fraction := math.Modf(float64(t.Arrival/engine.Second) / factor)
		t.Arrival = engine.Seconds(whole).Add(engine.Round(fraction*1e9 + float64(rest)/factor))
	})
}

// Tide bends time so that the arrival rate follows a cosine: lowest at time 0, and ratio times that half a
// period later. Over whole periods the mean rate is unchanged, and bursts stay bursts.
func (w Workload) Tide(period engine.Time, ratio float64) Workload {
	swing := (ratio - 1) / (ratio + 1)
	return func() Source {
		var last engine.Time
		return w.Map(func(t *Task) {
			into := t.Arrival % period
			angle := tidalAngle(2*math.Pi*float64(into)/float64(period), swing)
			last = max(last, (t.Arrival - into).Add(engine.Round(angle/(2*math.Pi)*float64(period))))
			t.Arrival = last
		})()
	}
}

// tidalAngle inverts the integral of the rate 1 - swing*cos(x). That is Kepler's equation,
// for which Newton's method converges from pi.
func tidalAngle(even, swing float64) float64 {
	x := math.Pi
	for range 100 {
		sin, cos := math.Sincos(x)
		step := (x - swing*sin - even) / (1 - swing*cos)
		if x -= step; math.Abs(step) < 1e-13 {
			break
		}
	}
	return x
}

// Merge interleaves workloads by arrival, the earlier workload first on a tie, and sets each task's Source.
func Merge(parts ...Workload) Workload {
	if len(parts) == 1 {
		return parts[0]
	}
	return func() Source {
		sources, heads := make([]Source, len(parts)), make([]Task, len(parts))
		advance := func(i int) {
			if !sources[i].Next(&heads[i]) {
				sources[i] = nil
			}
		}
		for i, w := range parts {
			sources[i] = w()
			advance(i)
		}
		return SourceFunc(func(t *Task) bool {
			first := -1
			for i := range heads {
				if sources[i] != nil && (first < 0 || heads[i].Arrival < heads[first].Arrival) {
					first = i
				}
			}
			if first < 0 {
				return false
			}
			*t = heads[first]
			t.Source = uint16(first)
			advance(first)
			return true
		})
	}
}
