package hgt

import (
	"strings"

	"gonum.org/v1/gonum/floats"
)

// A log sums up the periods of one simulation, and keeps an even sample of them.
type log struct {
	periods       float64
	reward, first float64 // the manager's, and the first executor's
	weights       [3]float64
	strategies    [len(strategies)]float64

	samples []sample
	stride  int
}

type sample struct {
	seconds, load float64
	strategy      int
	weights       [3]float64 // the mean over the pools
}

var weightNames = [...]string{"weight time", "weight energy", "weight balance"}

const mostSamples = 400

func (l *log) add(load float64, now *step, first float32) {
	s := sample{seconds: now.at.Seconds(), load: load, strategy: now.strategy}
	for i, w := range now.weights {
		s.weights[i%3] += float64(w) / float64(len(now.leads))
	}
	floats.Add(l.weights[:], s.weights[:])
	l.strategies[now.strategy]++
	if l.stride = max(l.stride, 1); int(l.periods)%l.stride == 0 {
		l.samples = append(l.samples, s)
	}
	if len(l.samples) == mostSamples {
		for i := range mostSamples / 2 {
			l.samples[i] = l.samples[2*i]
		}
		l.samples, l.stride = l.samples[:mostSamples/2], 2*l.stride
	}
	l.periods, l.reward, l.first = l.periods+1, l.reward+float64(now.common[balance]), l.first+float64(first)
}

func (l *log) mean(sum float64) float64 { return sum / max(1, l.periods) }

func (l *log) report(managed bool) (map[string]float64, map[string][][2]float64) {
	if l.periods == 0 {
		return nil, nil
	}
	metrics := map[string]float64{"manager_reward_mean": l.reward / l.periods, "executor_reward_mean": l.first / l.periods}
	curves := map[string][][2]float64{}
	point := func(name string, x, y float64) { curves[name] = append(curves[name], [2]float64{x, y}) }
	for _, s := range l.samples {
		if point("load", s.seconds, s.load); managed {
			point("strategy "+strategies[s.strategy], s.seconds, s.load)
		}
		for i, name := range weightNames {
			point(name, s.seconds, s.weights[i])
		}
	}
	for i, name := range weightNames {
		metrics[strings.ReplaceAll(name, " ", "_")+"_mean"] = l.weights[i] / l.periods
	}
	if managed {
		metrics["strategy_performance_share"], metrics["strategy_energy_share"] = l.strategies[performance]/l.periods, l.strategies[energy]/l.periods
	}
	return metrics, curves
}
