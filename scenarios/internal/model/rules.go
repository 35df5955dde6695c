package model

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/virga/virga/entities/market"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/workloads"
)

// A recipe makes a bid of a task, of a user, or of nothing, by a market's rules.
type recipe struct {
	steps []recipeStep // each after what it is of; the bid is last
	slots []string     // the resources, the cost, and the task's attributes
	reads []int        // those of the attributes that some rule is of
	users bool         // the attributes are a user's
}

type recipeStep struct {
	spec.Rule
	name     string
	into, of int // slots; of is -1 if there is none
}

// newRecipe orders the rules. With tasks, cpu or cores and memory are theirs unless a rule says otherwise.
func newRecipe(m *spec.Market, tasks, traced, users bool) (*recipe, error) {
	r, rules := &recipe{slots: slices.Concat(m.Resources, []string{spec.OfCost}, spec.TaskAttributes())}, m.Rules(traced)
	cost := len(m.Resources)
	if r.users = users; users {
		copy(r.slots[cost+1:], spec.UserAttributes())
	}
	for into, name := range m.Resources {
		rule, given := rules[name]
		switch {
		case given:
		case tasks && (document.Same(name, "cpu") || document.Same(name, "cores")):
			rule.Of = spec.OfCores
		case tasks && document.Same(name, "memory"):
			rule.Of = spec.OfMemory
		default:
			return nil, document.Errorf("demand", "does not say how much %s a bidder wants; add it, like %s = { uniform = [1, 8] }", name, name)
		}
		rule.Step = cmp.Or(rule.Step, 1)
		r.steps = append(r.steps, recipeStep{Rule: rule, name: "demand." + name, into: into})
	}
	r.steps = append(r.steps, recipeStep{Rule: *m.Bid, name: "bid", into: cost})
	r.steps[cost].Step = cmp.Or(m.Bid.Step, 0.01)
	for i := range r.steps {
		s, err := &r.steps[i], error(nil)
		if s.of = -1; s.Of != "" {
			s.of, err = document.Choose("amount", s.Of, r.slots)
		}
		switch {
		case err != nil:
			return nil, document.At(s.name, err)
		case s.of > cost && !tasks && !users:
			return nil, document.Errorf(s.name, "is of a task, but there is no [workload]")
		case s.of > cost:
			r.reads = append(r.reads, s.of)
		}
	}
	return r, r.order(cost)
}

func (r *recipe) order(resources int) error {
	for done := range resources {
		next := slices.IndexFunc(r.steps[done:resources], func(s recipeStep) bool {
			return s.of < 0 || s.of > resources || slices.ContainsFunc(r.steps[:done], func(earlier recipeStep) bool { return earlier.into == s.of })
		})
		if next < 0 {
			return document.Errorf(r.steps[done].name, "depends on itself, through %s; break the circle", r.steps[done].Of)
		}
		r.steps[done], r.steps[done+next] = r.steps[done+next], r.steps[done]
	}
	return nil
}

func (r *recipe) varies() bool {
	return slices.ContainsFunc(r.steps, func(s recipeStep) bool { return s.Times.Random })
}

func (r *recipe) readsMemory() bool {
	return slices.ContainsFunc(r.reads, func(slot int) bool { return strings.HasPrefix(r.slots[slot], spec.OfMemory) })
}

// A need is what a recipe may read of a task or a user, in the order of their attributes.
type need [4]float64

func needOf(t *workloads.Task, mips float64) need {
	cores, memory := t.Need.Cores.Float(), float64(t.Need.Memory)/float64(workloads.GiB)
	return need{cores, memory, memory / cores, t.Length / mips}
}

// knows reports whether a trace has recorded all that the rules read.
func (r *recipe) knows(n need) bool {
	return !slices.ContainsFunc(r.reads, func(slot int) bool { return n[slot-len(r.slots)+len(n)] == 0 })
}

// maker gives the bids of a run, in turn.
func (r *recipe) maker(seed uint64, s *market.Supply) func(need) workloads.Bid {
	var times []func(int) float64
	for _, step := range r.steps {
		times = append(times, draws{seed, "market/"}.of(step.name, step.Times.Or(1)))
	}
	values, number := make([]float64, len(r.slots)), 0
	return func(n need) workloads.Bid {
		b := workloads.Bid{ID: int32(number), Bundle: make([]workloads.Quantity, len(s.Resources))}
		copy(values[len(values)-len(n):], n[:])
		for i := range r.steps {
			step := &r.steps[i]
			if step.into == len(b.Bundle) {
				values[step.into] = s.Cost(b.Bundle)
			}
			v := times[i](number)
			if step.of >= 0 {
				v *= math.Pow(values[step.of], cmp.Or(step.Exponent, 1))
			}
			if r.users && step.into == len(b.Bundle) {
				v *= max(0, n[len(n)-1])
			}
			// Dividing by the inverse gives the cents that people would write.
			if v = min(max(0, math.Ceil(v/step.Step-1e-9))/(1/step.Step), cmp.Or(step.Most, workloads.MaxQuantity)); step.into < len(b.Bundle) {
				values[step.into], b.Bundle[step.into] = v, workloads.QuantityOf(v)
			}
			b.Price = v
		}
		number++
		return b
	}
}

func (r *recipe) String() string {
	var names []string
	for _, slot := range r.reads {
		names = append(names, r.slots[slot])
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), " or ")
}
