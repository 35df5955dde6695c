package hgt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/virga/virga/policies/internal/learn"
)

// policyName marks a model file as this package's.
const policyName = "hgt"

// networks returns the networks that a model file holds, which are those that act.
func (a *agents) networks() learn.Networks {
	networks := learn.Networks{}
	for i, network := range a.executors.networks() {
		networks[fmt.Sprint("executor", i)] = network
	}
	if a.manager != nil {
		networks["manager"] = a.manager.Network()
	}
	return networks
}

// compatibilityNotes returns the notes on which a model must agree with the configuration that uses it.
func (a *agents) compatibilityNotes() map[string]string {
	notes := map[string]string{
		"policy":      policyName,
		"manager":     a.Manager,
		"executors":   a.Executors,
		"pools":       strconv.Itoa(a.Pools),
		"shared":      strconv.FormatBool(a.Shared),
		"competition": fmt.Sprint(a.Competition),
		"freeze":      a.Freeze,
		"period":      a.Period.String(),
	}
	if a.seesSignal() {
		notes["signal"] = a.Signal
	}
	return notes
}

// encode returns the agents as a model file. The session's notes say what they were trained on.
func (a *agents) encode(sessionNotes map[string]string) []byte {
	notes := a.compatibilityNotes()
	options, _ := json.Marshal(a.Course(0)) // This cannot fail, because the options are plain values.
	notes["options"] = string(options)
	maps.Copy(notes, sessionNotes)
	return a.networks().Encode(notes)
}

// restore gives the agents the weights in a model file, if the model suits their configuration.
func (a *agents) restore(file []byte) error {
	model, err := learn.DecodeModel(file, policyName)
	if err != nil {
		return err
	}
	needed := a.compatibilityNotes()
	if seen := model.Notes["signal"]; seen != needed["signal"] {
		return fmt.Errorf("the model sees the signal %s, not %s; set signal and hide_signal as in its training, "+
			"or train a new one", cmp.Or(seen, noSignal), cmp.Or(needed["signal"], noSignal))
	}
	for _, key := range slices.Sorted(maps.Keys(needed)) {
		if model.Notes[key] != needed[key] {
			return fmt.Errorf("the model was trained with %s = %s, not %s; set that option, or train a new one",
				key, model.Notes[key], needed[key])
		}
	}
	return model.Restore(a.networks())
}
