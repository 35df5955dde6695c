package preference

import (
	"math"
	"math/rand/v2"

	"github.com/virga/virga/entities/market"
)

// ThompsonOptions are those of Thompson.
type ThompsonOptions struct {
	Every  int     `key:"every" min:"1" max:"1000000" doc:"steps between draws of the weights"`
	Forget float64 `key:"forget" min:"0" max:"1" doc:"the share of its evidence that it drops at each step, so as to follow a preference that changes"`
}

// A belief is a Bayesian linear regression of the reward on a constant and the two features, under a standard normal prior.
// There are millions, so its algebra is written out.
type belief struct {
	gram    [3][3]float64 // the lower triangle, without the prior
	moments [3]float64
}

type walker struct{ context, target int32 }

type thompson struct {
	ThompsonOptions
	menu     *market.Menu
	features [][3]float64
	rim      []int32 // the profiles that a linear utility can rate highest
	contexts int
	r        *rand.Rand
	beliefs  []belief // by user and context
	walkers  []walker
}

// Thompson takes the utility to be linear. It draws weights from its belief, and walks to the profile that they rate highest.
func Thompson(o ThompsonOptions) market.Adviser { return &thompson{ThompsonOptions: o} }

func (a *thompson) Begin(menu *market.Menu, users, contexts int, r *rand.Rand) {
	a.menu, a.contexts, a.r, a.beliefs, a.walkers = menu, contexts, r, make([]belief, users*contexts), make([]walker, users)
	scale := max(5, float64(-menu.Profiles[0][0]))
	for i, p := range menu.Profiles {
		a.features = append(a.features, [3]float64{1, float64(p[0]) / scale, float64(p[1]) / scale})
		if at := int32(i); menu.After(at, market.MoreOfSecond) == at || menu.After(at, market.LessOfSecond) == at {
			a.rim = append(a.rim, at)
		}
	}
}

func (a *thompson) Advise(turns []market.Turn) {
	for i := range turns {
		t := &turns[i]
		w, beliefs := &a.walkers[t.User], a.beliefs[int(t.User)*a.contexts:]
		if t.Step > 0 {
			beliefs[w.context].observe(&a.features[t.Profile], float64(t.Reward), 1-a.Forget)
		}
		if t.Step%int32(a.Every) == 0 || t.Context != w.context {
			*w = walker{t.Context, a.best(beliefs[t.Context].draw(a.r))}
		}
		t.Move = a.towards(t.Profile, w.target)
	}
}

func (b *belief) observe(z *[3]float64, reward, keep float64) {
	for i := range 3 {
		b.moments[i] = keep*b.moments[i] + reward*z[i]
		for j := range i + 1 {
			b.gram[i][j] = keep*b.gram[i][j] + z[i]*z[j]
		}
	}
}

// draw gives L'^-1 (L^-1 moments + noise), where L L' is the precision.
func (b *belief) draw(r *rand.Rand) (weights [3]float64) {
	l := b.gram
	for i := range 3 {
		l[i][i]++
		weights[i] = b.moments[i]
		for j := range i {
			for k := range j {
				l[i][j] -= l[i][k] * l[j][k]
			}
			l[i][j] /= l[j][j]
			l[i][i] -= l[i][j] * l[i][j]
			weights[i] -= l[i][j] * weights[j]
		}
		l[i][i] = math.Sqrt(l[i][i])
		weights[i] /= l[i][i]
	}
	for i := 2; i >= 0; i-- {
		weights[i] += r.NormFloat64()
		for j := i + 1; j < 3; j++ {
			weights[i] -= l[j][i] * weights[j]
		}
		weights[i] /= l[i][i]
	}
	return weights
}

func (a *thompson) best(weights [3]float64) (profile int32) {
	highest := math.Inf(-1)
	for _, p := range a.rim {
		if rating := weights[1]*a.features[p][1] + weights[2]*a.features[p][2]; rating > highest {
			profile, highest = p, rating
		}
	}
	return profile
}

// towards gives the move that ends nearest the target. On the rim, one that would leave the menu is a way to stay.
func (a *thompson) towards(from, target int32) (best market.Move) {
	if from == target && a.menu.Moves > int(market.Stay) {
		return market.Stay
	}
	least, goal := math.MaxInt, a.menu.Profiles[target]
	for move := range market.Stay {
		p := a.menu.Profiles[a.menu.After(from, move)]
		if x, y := p[0]-goal[0], p[1]-goal[1]; x*x+y*y < least {
			best, least = move, x*x+y*y
		}
	}
	return best
}
