package measure

import "github.com/virga/virga/engine"

// steps sums amounts by time, in steps that double in length as a run goes on, so that its size is bounded.
type steps struct {
	// A step lasts 2 to the power of doublings times firstStep.
	doublings int
	sums      [mostSteps]float64
}

const (
	mostSteps = 256
	firstStep = engine.Millisecond
)

func (s *steps) step() engine.Time { return firstStep << s.doublings }

// reach makes the steps long enough to cover a time.
func (s *steps) reach(at engine.Time) {
	for at/mostSteps >= s.step() {
		for i := range mostSteps / 2 {
			s.sums[i] = s.sums[2*i] + s.sums[2*i+1]
		}
		clear(s.sums[mostSteps/2:])
		s.doublings++
	}
}

func (s *steps) add(at engine.Time, amount float64) {
	s.reach(at)
	s.sums[at/s.step()] += amount
}

// bounds gives the start and the end of a step, in a run that has ended at the given time.
func (s *steps) bounds(i int, end engine.Time) (from, to engine.Time) {
	from = engine.Time(i) * s.step()
	return from, min(from+s.step(), end)
}

// A MeanByTime gives the mean of the values that fall into each step.
type MeanByTime struct{ totals, counts steps }

// Add counts a value in the step of its time.
func (m *MeanByTime) Add(at engine.Time, value float64) {
	m.totals.add(at, value)
	m.counts.add(at, 1)
}

// Points gives the mean in the middle of each step that has values.
func (m *MeanByTime) Points(end engine.Time) (points [][2]float64) {
	m.totals.reach(end)
	m.counts.reach(end)
	for i, count := range m.counts.sums {
		if count > 0 {
			from, to := m.counts.bounds(i, end)
			points = append(points, [2]float64{(from + (to-from)/2).Seconds(), m.totals.sums[i] / count})
		}
	}
	return points
}

// A Level is a quantity that holds between its changes. It gives its exact mean over each step.
type Level struct {
	value     float64
	changedAt engine.Time
	integral  steps
}

// Add changes the quantity from now on.
func (l *Level) Add(now engine.Time, change float64) {
	l.integrateUntil(now)
	l.value += change
}

func (l *Level) integrateUntil(now engine.Time) {
	l.integral.reach(now)
	step := l.integral.step()
	for l.changedAt < now {
		i := l.changedAt / step
		until := min(now, (i+1)*step)
		l.integral.sums[i] += l.value * float64(until-l.changedAt)
		l.changedAt = until
	}
}

// Points gives the mean in the middle of each step, times a factor.
func (l *Level) Points(end engine.Time, factor float64) (points [][2]float64) {
	l.integrateUntil(end)
	for i, sum := range l.integral.sums {
		from, to := l.integral.bounds(i, end)
		if from >= to {
			break
		}
		mean := factor * sum / float64(to-from)
		if mean < 1e-9 {
			mean = 0 // A sum that should have come back to 0 keeps a small rounding error.
		}
		points = append(points, [2]float64{(from + (to-from)/2).Seconds(), mean})
	}
	return points
}
