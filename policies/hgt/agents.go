package hgt

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/policies/internal/learn"
)

// agents are the two layers that learn.
type agents struct {
	Options
	manager   *learn.DQN // nil if there is none
	executors executors
}

const hiddenUnits, batchSize = 64, 64

func newAgents(o Options, seed uint64) *agents {
	a := &agents{Options: o, executors: newExecutors(o, engine.Stream(seed, "executors"))}
	if o.Manager != "none" {
		build := learn.Perceptron(engine.Stream(seed, "manager"), managerInputs, len(strategies), hiddenUnits, hiddenUnits)
		settings := o.settings(batchSize)
		settings.Capacity = 2500 // what a strategy brought long ago says little, since the executors have changed
		a.manager = learn.NewDQN(settings, managerInputs, build)
	}
	return a
}

func (o *Options) settings(batch int) learn.Settings {
	return learn.Settings{Discount: float32(math.Pow(o.Discount, float64(o.Span))), Follow: 0.01, Batch: batch, Capacity: 100_000}
}

func (a *agents) strategy(overview []float32) int {
	if a.manager == nil {
		return balance
	}
	return a.manager.Act(overview, 0, nil)
}

// remember stores a transition over some periods. It spans several because a state
// shows only a part of what a decision leaves behind. A strategy acts only through the weights, so the executors learn from it under each.
func (a *agents) remember(span []*step, next *step) {
	mean := func(of func(*step) float32) (sum float32) {
		for _, s := range slices.Backward(span) {
			sum = of(s)/float32(a.Span) + float32(a.Discount)*sum
		}
		return sum
	}
	for strategy := range strategies {
		if a.manager == nil && strategy != balance {
			continue
		}
		common, rewards := mean(func(s *step) float32 { return s.common[strategy] }), make([]float32, a.Pools)
		for k := range rewards {
			rewards[k] = a.executorReward(common, mean(func(s *step) float32 { return s.leads[k] }))
		}
		if a.executors.remember(span[0].under(strategy), rewards, next.under(strategy)); a.manager != nil && strategy == balance {
			a.manager.Remember(span[0].overview, span[0].strategy, common, next.overview)
		}
	}
}

func (a *agents) update(rate float64, r *rand.Rand) {
	if a.Freeze != "executors" {
		a.executors.update(rate, r)
	}
	if a.Freeze != "manager" && a.manager != nil {
		a.manager.Rate = rate / 10 // the leader moves slowly, so that the followers can keep up
		a.manager.Update(r)
	}
}

func (a *agents) state() []any {
	if a.manager == nil {
		return a.executors.state()
	}
	return append(a.executors.state(), a.manager.State()...)
}

func (a *agents) networks() learn.Networks {
	all := learn.Networks{}
	for i, n := range a.executors.networks() {
		all[fmt.Sprint("executor", i)] = n
	}
	if a.manager != nil {
		all["manager"] = a.manager.Network()
	}
	return all
}

// shape is what a model and a configuration must agree on.
func (a *agents) shape() map[string]string {
	return map[string]string{
		"policy": "hgt", "manager": a.Manager, "executors": a.Executors, "pools": strconv.Itoa(a.Pools), "shared": strconv.FormatBool(a.Shared),
		"competition": fmt.Sprint(a.Competition), "freeze": a.Freeze, "period": a.Period.String(),
	}
}

func (a *agents) encode(trainedOn map[string]string) []byte {
	notes := a.shape()
	options, _ := json.Marshal(a.Course(0)) // plain values
	notes["options"] = string(options)
	maps.Copy(notes, trainedOn)
	return a.networks().Encode(notes)
}

func (a *agents) restore(file []byte) error {
	model, err := learn.DecodeModel(file)
	if err != nil {
		return err
	} else if model.Notes["policy"] != "hgt" {
		return fmt.Errorf("this is a model of %q; give one that this policy trained", model.Notes["policy"])
	}
	shape := a.shape()
	for _, key := range slices.Sorted(maps.Keys(shape)) {
		if model.Notes[key] != shape[key] {
			return fmt.Errorf("the model was trained with %s = %s, not %s; set that option, or train a new one", key, model.Notes[key], shape[key])
		}
	}
	return model.Restore(a.networks())
}
