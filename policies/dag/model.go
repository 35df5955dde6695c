package dag

import (
	"errors"
	"fmt"
	"maps"
	"strconv"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/policies/internal/learn"
)

// policyName marks a model file as this package's.
const policyName = "reinforce"

func (a *reinforceAgent) networks() learn.Networks { return learn.Networks{"policy": a.network} }

// encodeModel returns a model file. Its notes hold the options of the training, and the given notes on what it ran on.
func (a *reinforceAgent) encodeModel(trainedOn map[string]string) []byte {
	notes := map[string]string{
		"policy":        policyName,
		"state":         a.State,
		"machines":      strconv.Itoa(a.flatWidth),
		"episodes":      strconv.Itoa(a.episodes()),
		"imitation":     strconv.Itoa(a.Imitation),
		"rollouts":      strconv.Itoa(a.Rollouts),
		"learning_rate": fmt.Sprint(a.LearningRate),
		"entropy":       fmt.Sprint(a.Entropy),
	}
	if a.Reward == simulatedReward {
		notes["reward"] = a.Reward
	}
	maps.Copy(notes, trainedOn)
	return a.networks().Encode(notes)
}

// decodeModel returns the agent in a model file, after checking that the model suits the options.
func decodeModel(o ReinforceOptions, file []byte) (*reinforceAgent, error) {
	model, err := learn.DecodeModel(file, policyName)
	if err != nil {
		return nil, err
	}
	if state := model.Notes["state"]; state != o.State {
		return nil, fmt.Errorf("the model was trained with state = %q, not %q; set that option, or train a new one",
			state, o.State)
	}
	flatWidth, err := strconv.Atoi(model.Notes["machines"])
	if err != nil || flatWidth < 0 || flatWidth > maxMachines {
		return nil, errors.New("the model is damaged; copy it again, or train a new one")
	}
	// The random stream does not matter, since the model replaces every weight.
	a := newAgent(o, flatWidth, engine.Stream(0, ""))
	return a, model.Restore(a.networks())
}
