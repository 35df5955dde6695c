package hgt

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/search"
)

// The strategies. Each gives the executors other terms for their reward.
const (
	performance = iota
	energy
	balance
)

var strategies = [...]string{"performance", "energy", "balance"}

// terms leans the manager's own terms towards makespan or towards energy.
func (o *Options) terms(strategy int) search.Weights {
	const lean = 2
	w := o.Reward
	switch strategy {
	case performance:
		w.Time *= lean
	case energy:
		w.Energy *= lean
	}
	return w.Shares()
}

// The manager sees the mean utilization of the hosts, its variance, the growth of their power, and the backlog:
// the new work, the queued work, and the longest queue. Where hosts sleep, it also matters what share of the capacity is awake.
// An executor sees its pool's CPU and memory utilization, the same three parts of its backlog, the share that is awake, and the strategy.
const (
	managerInputs  = 7
	strategyInput  = 6
	executorInputs = strategyInput + len(strategies)
)

// periods gives work, on some capacity, as a number from 0 to 2 that is 1 for a period's worth.
func (o *Options) periods(work, capacity float64) float32 {
	return float32(2 * work / max(work+capacity*o.Period.Seconds(), 1e-9))
}

func (s *scheduler) observe(v *cluster.View, b search.Load) *step {
	k := len(s.pools)
	now := &step{at: v.Now(), states: make([]float32, k*executorInputs), weights: make([]float32, 3*k), leads: make([]float32, k), choices: make([]int, k)}
	var loads []float64 // of the hosts
	for i, p := range s.pools {
		var cpu, memory float64
		for _, host := range p.hosts {
			var busy, size float64
			for _, m := range host {
				has, free := v.Size(m), v.Free(m)
				busy, size = busy+float64(has.Cores-max(0, free.Cores)), size+float64(has.Cores)
				memory += float64(has.Memory-free.Memory) / float64(has.Memory) / float64(len(p.machines))
			}
			loads, cpu = append(loads, busy/size), cpu+busy/size*float64(len(host))/float64(len(p.machines))
		}
		l := p.Load()
		copy(now.states[i*executorInputs:], []float32{float32(cpu), float32(memory), s.periods(l.Work, l.Capacity), s.periods(l.Queued, l.Capacity), s.periods(l.Busy, 2), float32(l.Awake / max(l.Capacity, 1e-9))})
	}
	mean, variance := stat.PopMeanVariance(loads, nil)
	watts := v.Level().Watts
	growth := (watts - cmp.Or(s.watts, watts)) / max(b.PeakWatts, 1e-9)
	s.watts, now.overview = watts, []float32{float32(mean), float32(4 * variance), float32(4 * growth), s.periods(b.Work, b.Capacity), s.periods(b.Queued, b.Capacity), s.periods(b.Busy, 2), float32(b.Awake / b.Capacity)}
	return now
}

// score gives a period its rewards, from the forecasts of its mappings. So a decision is charged at once for all the
// energy that it commits the hosts to. The yardsticks are the horizon, and a period at peak power.
func (s *scheduler) score(now *step, b search.Load, outcomes []search.Outcome) {
	var all search.Outcome
	for _, o := range outcomes {
		all = search.Outcome{
			End: max(all.End, o.End), Busy: max(all.Busy, o.Busy), Joules: all.Joules + o.Joules, AlwaysOn: all.AlwaysOn + o.AlwaysOn,
			Done: all.Done + o.Done, Left: all.Left + o.Left,
		}
	}
	period := s.Period.Seconds()
	makespan := damped(all.End / s.Horizon.Seconds())
	joules := damped((all.Joules + all.AlwaysOn*max(0, all.End-all.Busy)) / max(b.PeakWatts*period, 1e-9))
	utilization := all.Done / (b.Capacity * period)
	penalty := min(1, max(0, all.Left/b.Capacity/s.Horizon.Seconds()-1))
	for strategy := range strategies {
		w := s.terms(strategy)
		now.common[strategy] = float32(-(w.Time*makespan + w.Energy*joules) + w.Balance*utilization - penalty)
	}
	for k, p := range s.pools {
		// One pool can move the common reward only by its share of the whole, so its lead in utilization counts by that share too.
		now.leads[k] = float32((outcomes[k].Done/period - utilization*p.Load().Capacity) / b.Capacity)
	}
}

func (o *Options) executorReward(common, lead float32) float32 {
	return float32(1-o.Competition)*common + float32(o.Competition)*lead
}

// damped grows only as a logarithm beyond twice the yardstick, so that one wild mapping does not drown an episode.
func damped(x float64) float64 {
	if x <= 2 {
		return x
	}
	return 2 + 2*math.Log(x/2)
}
