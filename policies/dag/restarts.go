package dag

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// RestartOptions are those of RandomRestarts.
type RestartOptions struct {
	Options
	Schedules int `key:"schedules" min:"1" max:"100000000" doc:"how many to try"`
}

// Random reports that the plan depends on the seed.
func (o RestartOptions) Random() bool { return o.Schedules > 2 }

// RandomRestarts is search with no learning, and so the control for a learner that may try as many schedules. It keeps
// the best of HEFT's plan, that of HEFTWithOCT, and then those two in turn with noise on every score.
func RandomRestarts(o RestartOptions) cluster.Scheduler {
	return newScheduler(o.Options, func(ctx context.Context, p *problem, r *rand.Rand) (plan, error) {
		return restarts(ctx, p, r, o.Schedules)
	})
}

func restarts(ctx context.Context, p *problem, r *rand.Rand, schedules int) (best plan, err error) {
	d, order, penalties := newDraft(p), p.byUpwardRank(), make([]engine.Time, len(p.times))
	scales := workloads.LogUniform(0.02*p.meanTime(), 0.3*p.meanTime())
	for i := 0; i < schedules && ctx.Err() == nil; i++ {
		if clear(penalties); i%2 == 1 {
			copy(penalties, p.optimisticCosts())
		}
		if i >= 2 {
			scale := scales(r, i)
			for j := range penalties {
				minusGumbel := math.Log(r.ExpFloat64())
				penalties[j] = penalties[j].Add(engine.Seconds(scale * minusGumbel))
			}
		}
		d.begin(p)
		best.keepIfShorter(d.placeAll(order, penalties))
	}
	return best, ctx.Err()
}
