package model

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/study"
)

// A series is a ratio of two sums over time, in bounded memory: when it is full, its steps are joined in pairs.
type series struct {
	doublings int
	steps     [200]struct{ time, top, bottom, samples float64 }
}

func (s *series) add(at engine.Time, top, bottom float64) {
	for ; int64(at>>s.doublings) >= int64(len(s.steps)); s.doublings++ {
		for i := 1; i < len(s.steps); i++ {
			from, to := &s.steps[i], &s.steps[i/2]
			to.time, to.top, to.bottom, to.samples = to.time+from.time, to.top+from.top, to.bottom+from.bottom, to.samples+from.samples
			clear(s.steps[i : i+1])
		}
	}
	step := &s.steps[at>>s.doublings]
	step.time, step.top, step.bottom, step.samples = step.time+at.Seconds(), step.top+top, step.bottom+bottom, step.samples+1
}

func (s *series) store(curves map[string]study.Curve, name string) {
	var points [][2]float64
	for _, step := range s.steps {
		if step.bottom > 0 {
			points = append(points, [2]float64{step.time / step.samples, step.top / step.bottom})
		}
	}
	addCurves(curves, map[string][][2]float64{name: points})
}
