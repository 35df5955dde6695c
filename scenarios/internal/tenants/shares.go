package tenants

import (
	"cmp"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/measure"
	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/scenarios/internal/study"
)

// These limits bound the memory of a run, and the size of its record.
const (
	maxFollowed = 1000
	maxShown    = 5
	maxPoints   = 64
)

// amounts has a number of cores, of bytes and of GPUs.
type amounts [3]float64

// These are positions in amounts.
const (
	cores = iota
	memory
	gpus
)

// capacityOf sums the machines that run tasks. It has no memory if some machine's has no limit.
func capacityOf(site *platform.Site) (total amounts) {
	isUnlimited := false
	for i := range site.Machines() {
		h := site.Machine(i)
		total[cores] += h.Cores.Float()
		total[memory] += float64(h.Memory)
		isUnlimited = isUnlimited || h.Memory == 0
		if h.GPUs != nil {
			total[gpus] += float64(h.GPUs.Count)
		}
	}
	if isUnlimited {
		total[memory] = 0
	}
	return total
}

// shares follows over time what groups of users hold. Its methods may be called on nil.
type shares struct {
	capacity amounts
	byUser   []*group
	// followed has the first groups that had a task. rest stands for the later ones, and for the users in no group.
	followed []*group
	rest     group
}

type group struct {
	name     string
	entitled float64
	// demand ranks the groups by the work that they submit, so that every policy shows the same ones.
	demand float64
	held   *[len(amounts{})]measure.Level // nil until the group has a task
}

// newShares groups the users by a name. It gives nil if they all have the same one.
func (m *meter) newShares(capacity amounts, nameOf func(user cluster.Tenant) string) *shares {
	s := &shares{capacity: capacity, byUser: make([]*group, len(m.tenants))}
	s.rest.held = new([len(amounts{})]measure.Level)
	byName := map[string]*group{}
	for id, tenant := range m.tenants {
		if tenant.IsAccount {
			continue
		}
		name := nameOf(tenant)
		if byName[name] == nil {
			byName[name] = &group{name: name}
		}
		s.byUser[id] = byName[name]
		s.byUser[id].entitled += m.entitled[id]
	}
	if len(byName) < 2 {
		return nil
	}
	return s
}

func (s *shares) noteDemand(t liveTask, length float64) {
	if s == nil {
		return
	}
	g := s.byUser[t.user]
	if g.held == nil {
		g.held = s.rest.held
		if g.name != "" && len(s.followed) < maxFollowed {
			g.held = new([len(amounts{})]measure.Level)
			s.followed = append(s.followed, g)
		}
	}
	g.demand += length * s.dominantShare(t.need)
}

func (s *shares) dominantShare(held amounts) (share float64) {
	for resource, capacity := range s.capacity {
		if capacity > 0 {
			share = max(share, held[resource]/capacity)
		}
	}
	return share
}

func (s *shares) hold(now engine.Time, t liveTask, sign float64) {
	if s == nil {
		return
	}
	for resource, amount := range t.need {
		if amount > 0 {
			s.byUser[t.user].held[resource].Add(now, sign*amount)
		}
	}
}

// ofLargest gives the curves of the largest groups, and one for all the others if they held anything.
func (s *shares) ofLargest(end engine.Time) (curves []study.TenantShare) {
	if s == nil || end == 0 {
		return nil
	}
	slices.SortStableFunc(s.followed, func(a, b *group) int { return cmp.Compare(b.demand, a.demand) })
	shown, unclaimed := min(len(s.followed), maxShown), 1.0
	for _, g := range s.followed[:shown] {
		curves = append(curves, study.TenantShare{Name: g.name, Entitled: g.entitled, Curve: s.curveOf(end, g)})
		unclaimed -= g.entitled
	}
	others := s.curveOf(end, append(s.followed[shown:], &s.rest)...)
	if slices.Max(others.Y) > 0 {
		curves = append(curves, study.TenantShare{Entitled: max(0, unclaimed), Curve: others})
	}
	return curves
}

// curveOf gives the dominant share of some groups together.
func (s *shares) curveOf(end engine.Time, groups ...*group) (curve study.Curve) {
	var sums []amounts
	for _, g := range groups {
		for resource := range g.held {
			for i, point := range g.held[resource].Points(end, 1) {
				if i == len(sums) {
					sums = append(sums, amounts{})
					curve.X = append(curve.X, point[0])
				}
				sums[i][resource] += point[1]
			}
		}
	}
	for _, held := range sums {
		curve.Y = append(curve.Y, s.dominantShare(held))
	}
	curve = curve.Shortened(maxPoints)
	for i := range curve.X {
		curve.X[i], curve.Y[i] = study.Round(curve.X[i]), study.Round(curve.Y[i])
	}
	return curve
}
