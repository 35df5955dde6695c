package model

import (
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/entities/swarm"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
)

// same stands for the policy under study among the opponents.
const same = "same"

// A mix is what the peers other than the observed one play.
type mix struct {
	names    []string
	policies []policies.Policy // the zero value for same
	bounds   []float64         // the shares, summed
}

func newMix(weights, fallback map[string]float64) (*mix, error) {
	if weights == nil {
		weights = fallback
	}
	known, names := []policies.Policy{{}}, []string{same}
	for _, p := range policies.Builtin() {
		if p.Slot == policies.UploadSlot && p.Train == nil {
			known, names = append(known, p), append(names, p.Name)
		}
	}
	m := new(mix)
	for _, name := range document.Keys(weights) {
		if i, err := document.Choose("policy", name, names); err != nil {
			return nil, document.At("swarm.opponents", err)
		} else if weights[name] > 0 {
			m.names, m.policies, m.bounds = append(m.names, names[i]), append(m.policies, known[i]), append(m.bounds, weights[name])
		}
	}
	if m.names == nil {
		return nil, document.At("swarm.opponents", errors.New("needs a weight above 0, like { optimistic = 4, free-rider = 1 }"))
	}
	floats.Scale(1/floats.Sum(m.bounds), floats.CumSum(m.bounds, m.bounds))
	return m, nil
}

func (m *mix) draw(r *rand.Rand) int {
	i, _ := slices.BinarySearch(m.bounds, r.Float64())
	return min(i, len(m.bounds)-1)
}

// uploaders makes one of each, for a run.
func (m *mix) uploaders(observed swarm.Uploader) (all []swarm.Uploader) {
	for _, p := range m.policies {
		if p.New == nil {
			all = append(all, observed)
		} else {
			built, _ := p.New(p.Defaults, nil) // only a learner's can fail
			all = append(all, built.(swarm.Uploader))
		}
	}
	return all
}
