package hgt

import (
	"encoding/json"
	"fmt"
	"maps"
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

const hiddenUnits = 64

func newAgents(o Options, seed uint64) *agents {
	a := &agents{Options: o, executors: newExecutors(o, engine.Stream(seed, "executors"))}
	if o.Manager != "none" {
		build := learn.Perceptron(engine.Stream(seed, "manager"), managerInputs, len(strategies), hiddenUnits, hiddenUnits)
		a.manager = learn.NewDQN(o.settings(64), managerInputs, build)
	}
	return a
}

func (o *Options) settings(batch int) learn.Settings {
	return learn.Settings{Rate: o.LearningRate, Discount: float32(o.Discount), Follow: 0.01, Batch: batch, Capacity: 100_000}
}

func (a *agents) strategy(overview []float32, exploration float64, r *rand.Rand) int {
	if a.manager == nil {
		return balance
	}
	return a.manager.Act(overview, exploration, r)
}

func (a *agents) remember(now, next *step) {
	if a.executors.remember(now, next); a.manager != nil {
		a.manager.Remember(now.overview, now.strategy, now.reward, next.overview)
	}
}

func (a *agents) update(r *rand.Rand) {
	if a.Freeze != "executors" {
		a.executors.update(r)
	}
	if a.Freeze != "manager" && a.manager != nil {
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
	return map[string]string{"policy": "hgt", "manager": a.Manager, "executors": a.Executors, "pools": strconv.Itoa(a.Pools), "shared": strconv.FormatBool(a.Shared)}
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
