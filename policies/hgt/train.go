package hgt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/policies/internal/learn"
	"github.com/virga/virga/policies/search"
	"github.com/virga/virga/policies/training"
)

// A trainer gathers the periods of one episode.
type trainer struct {
	exploration float64
	steps       []*step
	whim        int // the strategy that is being tried, or -1
}

// explore replaces the manager's strategy now and then, for a whole span of periods so that the effect can be seen.
func (t *trainer) explore(strategy, span int, r *rand.Rand) int {
	if len(t.steps)%span == 0 {
		if t.whim = -1; r.Float64() < max(t.exploration, 0.3) {
			t.whim = r.IntN(len(strategies))
		}
	}
	if t.whim < 0 {
		return strategy
	}
	return t.whim
}

// A course is how far a training has come.
type course struct {
	Episodes, Periods int
	Curves            map[string][][2]float64

	Best       []byte // the model that has done best in a trial
	BestReward float64
}

// try plays the same few episodes with no exploration, now and then in the second half of a training, and keeps the model
// that does best. Two layers that learn at once wander, and where they happen to be at the end is seldom their best.
func (c *course) try(ctx context.Context, o Options, a *agents, s *training.Session) error {
	const trials, episodes = 15, 5
	if left := o.Episodes - c.Episodes; left > o.Episodes/2 || left%max(1, o.Episodes/2/trials) != 0 {
		return nil
	}
	var reward float64
	for i := range episodes {
		played, err := play(ctx, newScheduler(o, a, nil), s, o.Episodes+i)
		if err != nil {
			return err
		}
		reward += played.mean(played.reward)
	}
	if c.Best == nil || reward > c.BestReward {
		c.Best, c.BestReward = a.encode(s.Notes), reward
	}
	return nil
}

// smoothed gives the curves with the reward as a running mean, since each episode has other luck.
func (c *course) smoothed() map[string][][2]float64 {
	const episodes = 10
	rewards := c.Curves["trained reward"]
	for i := range slices.Backward(rewards) {
		recent, sum := rewards[max(0, i+1-episodes):i+1], 0.0
		for _, point := range recent {
			sum += point[1]
		}
		rewards[i][1] = sum / float64(len(recent))
	}
	return c.Curves
}

// discountLuck plays an episode again under plain weights, and takes each period's reward there off the one that the
// learners had. Most of a reward is the luck of its batch, which they cannot change and would need far more episodes to see through.
func discountLuck(ctx context.Context, o Options, steps []*step, s *training.Session, episode int) error {
	o.Executors, o.Manager, o.Weights = "random", "none", &search.Weights{Time: 2, Energy: 1, Balance: 2}
	plain := new(trainer)
	if _, err := play(ctx, newScheduler(o, newAgents(o, 0), plain), s, episode); err != nil || plain.steps == nil {
		return err
	}
	for _, own := range steps {
		// In a workflow, the periods in which tasks become ready may differ.
		i, _ := slices.BinarySearchFunc(plain.steps, own.at, func(s *step, at engine.Time) int { return cmp.Compare(s.at, at) })
		for strategy, reward := range plain.steps[min(i, len(plain.steps)-1)].common {
			own.common[strategy] -= reward
		}
	}
	return nil
}

func (c *course) note(name string, value float64) {
	c.Curves[name] = append(c.Curves[name], [2]float64{float64(c.Episodes), value})
}

// Train learns from whole simulations, with a smaller search than the runs have.
func Train(ctx context.Context, o Options, s *training.Session) (training.Result, error) {
	o.Probe = Full().Probe
	a := newAgents(o, s.Seed)
	o.Particles, o.Iterations = o.TrainingParticles, o.TrainingIterations
	if e, ok := a.executors.(fixed); ok {
		err := chooseWeights(ctx, o, a, e.vector.Weights[:3], s)
		return training.Result{Model: a.encode(s.Notes)}, err
	}
	c := course{Curves: map[string][][2]float64{}}
	state := append(a.state(), &c)
	if err := learn.Resume(s.Resume, state...); err != nil {
		return training.Result{}, err
	}
	for c.Episodes < o.Episodes {
		const least, settled = 0.05, 0.6 // exploration falls to the least over this share of the episodes
		t := &trainer{exploration: max(least, 1-float64(c.Episodes)/(settled*float64(o.Episodes)))}
		played, err := play(ctx, newScheduler(o, a, t), s, c.Episodes)
		if err == nil {
			err = discountLuck(ctx, o, t.steps, s, c.Episodes)
		}
		if err != nil {
			return training.Result{}, err
		}
		// The last periods lead to one like the last: an episode ends because its window does, which no state foretells.
		for i := range t.steps {
			a.remember(t.steps[i:min(i+o.Span, len(t.steps))], t.steps[min(i+o.Span, len(t.steps)-1)])
		}
		r := engine.Stream(s.Seed, fmt.Sprint("updates ", c.Episodes))
		for range o.Updates {
			a.update(o.LearningRate*(1-0.95*float64(c.Episodes)/float64(o.Episodes)), r)
		}
		c.Episodes, c.Periods = c.Episodes+1, c.Periods+len(t.steps)
		c.note("trained reward", played.mean(played.reward))
		for i, name := range weightNames {
			c.note("trained "+name, played.mean(played.weights[i]))
		}
		if !a.networks().Finite() {
			return training.Result{}, errors.New("the training diverged; lower learning_rate")
		}
		if err := c.try(ctx, o, a, s); err != nil {
			return training.Result{}, err
		}
		if err := s.Step(float64(c.Episodes)/float64(o.Episodes), func() []byte { return learn.Save(state...) }); err != nil {
			return training.Result{}, err
		}
	}
	if c.Periods < 2*batchSize {
		s.Warn(fmt.Sprintf("had only %d periods with a task that one machine could hold, and has learnt little or nothing; raise episodes, or spread the arrivals", c.Periods))
	}
	return training.Result{Model: c.Best, Curves: c.smoothed()}, nil
}

func play(ctx context.Context, player *scheduler, s *training.Session, episode int) (*log, error) {
	_, err := s.Episode(ctx, episode, player)
	return &player.log, cmp.Or(err, ctx.Err())
}

// chooseWeights finds the best fixed weights on a grid of tenths, by successive halving. All that are still in
// the race play the same episodes, and each round has about the same number of plays.
func chooseWeights(ctx context.Context, o Options, a *agents, vector []float32, s *training.Session) error {
	type candidate struct {
		Weights [3]float32
		Reward  float64
	}
	var race struct {
		Left     []candidate
		Episodes int
	}
	for _, w := range simplex(10) {
		race.Left = append(race.Left, candidate{Weights: w})
	}
	if s.Resume != nil {
		race.Left = nil
	}
	if err := learn.Resume(s.Resume, &race); err != nil {
		return err
	}
	const rounds = 7 // from 66 to 1
	for len(race.Left) > 1 {
		for range max(1, o.Episodes/2/len(race.Left)) {
			for i := range race.Left {
				copy(vector, race.Left[i].Weights[:])
				played, err := play(ctx, newScheduler(o, a, nil), s, race.Episodes)
				if err != nil {
					return err
				}
				race.Left[i].Reward += played.mean(played.reward)
			}
			race.Episodes++
		}
		slices.SortStableFunc(race.Left, func(a, b candidate) int { return cmp.Compare(b.Reward, a.Reward) })
		race.Left = race.Left[:(len(race.Left)+1)/2]
		if err := s.Step(1-float64(bits.Len(uint(len(race.Left)-1)))/rounds, func() []byte { return learn.Save(&race) }); err != nil {
			return err
		}
	}
	copy(vector, race.Left[0].Weights[:])
	return nil
}
