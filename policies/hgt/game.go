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
	const lean = 3
	w := o.Reward
	switch strategy {
	case performance:
		w.Time *= lean
	case energy:
		w.Energy *= lean
	}
	sum := w.Time + w.Energy + w.Balance
	return search.Weights{Time: w.Time / sum, Energy: w.Energy / sum, Balance: w.Balance / sum}
}

// The manager sees the mean utilization of the hosts, its variance, the growth of their power, and the backlog: new and queued.
// An executor sees its pool's CPU and memory utilization, the same two parts of its backlog, and the strategy.
const (
	managerInputs  = 5
	strategyInput  = 4
	executorInputs = strategyInput + len(strategies)
)

// periods gives work, on some capacity, as a number from 0 to 2 that is 1 for a period's worth.
func (o *Options) periods(work, capacity float64) float32 {
	return float32(2 * work / max(work+capacity*o.Period.Seconds(), 1e-9))
}

func (s *scheduler) observe(v *cluster.View, b batch) *step {
	k := len(s.pools)
	now := &step{states: make([]float32, k*executorInputs), weights: make([]float32, 3*k), rewards: make([]float32, k), choices: make([]int, k)}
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
		copy(now.states[i*executorInputs:], []float32{float32(cpu), float32(memory), s.periods(l.Work, l.Capacity), s.periods(l.Queued, l.Capacity)})
	}
	mean, variance := stat.PopMeanVariance(loads, nil)
	watts := v.Level().Watts
	growth := (watts - cmp.Or(s.watts, watts)) / max(b.peakWatts, 1e-9)
	s.watts, now.overview = watts, []float32{float32(mean), float32(4 * variance), float32(4 * growth), s.periods(b.work, b.capacity), s.periods(b.queued, b.capacity)}
	return now
}

// score gives a period its rewards, from the forecasts of its mappings. So a decision is charged at once for all the
// energy that it commits the hosts to. The yardsticks depend on the batch and the platform alone, and no policy can move them:
// for the makespan, the batch spread over all the machines plus its longest task; for the energy, that spread batch at peak power.
func (s *scheduler) score(now *step, b batch, outcomes []search.Outcome) {
	var all search.Outcome
	for _, o := range outcomes {
		all = search.Outcome{
			End: max(all.End, o.End), Busy: max(all.Busy, o.Busy), Joules: all.Joules + o.Joules, AlwaysOn: all.AlwaysOn + o.AlwaysOn,
			Done: all.Done + o.Done, Left: all.Left + o.Left,
		}
	}
	period := s.Period.Seconds()
	spread := b.work/b.capacity + period/20 // the addition keeps a tiny batch from counting as much as a disaster
	makespan := damped(all.End / (spread + b.longest))
	joules := damped((all.Joules + all.AlwaysOn*max(0, all.End-all.Busy)) / max(b.peakWatts*spread, 1e-9))
	utilization := all.Done / (b.capacity * period)
	penalty := min(1, max(0, all.Left/b.capacity/s.Backlog.Seconds()-1))
	reward := func(w search.Weights) float64 {
		return -(w.Time*makespan + w.Energy*joules) + w.Balance*utilization - penalty
	}

	now.reward = float32(reward(s.terms(balance)))
	for k, p := range s.pools {
		lead := 0.0
		if capacity := p.Load().Capacity; capacity > 0 {
			lead = outcomes[k].Done/(capacity*period) - utilization
		}
		now.rewards[k] = float32((1-s.Competition)*reward(s.terms(now.strategy)) + s.Competition*lead)
	}
}

// damped grows only as a logarithm beyond twice the yardstick, so that one wild mapping does not drown an episode.
func damped(x float64) float64 {
	if x <= 2 {
		return x
	}
	return 2 + 2*math.Log(x/2)
}
