package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/values"
)

// A Choice is a policy with its options, as a scenario asks for it.
type Choice struct {
	policies.Policy
	Label   string
	Options any

	// Model is the content of a learner's model file, if the scenario names one.
	Model []byte
	// InputDigest identifies the files that decide what the policy does: its model, or the inputs of its program.
	InputDigest string
	// Training is the id of the training that makes the learner's model, if the study trains it.
	Training string
	// IsBuilt is true if New gives the same policy at every call, as it does for an agent.
	IsBuilt bool
}

// Random reports whether the policy draws random numbers.
func (c Choice) Random() bool {
	options, ok := c.Options.(policies.Random)
	return ok && options.Random()
}

// A Slot is the policies to compare for one kind of decision.
type Slot struct {
	Name policies.Slot
	// Given is false if the scenario names no policy for the slot, which then holds only its default.
	Given   bool
	Choices []Choice
	Default Choice
}

// Default gives the first policy of a slot in the registry, with its default options.
func Default(registry []policies.Policy, slot policies.Slot) (Choice, error) {
	for _, p := range registry {
		if p.Slot == slot {
			return Choice{Policy: p, Label: p.Name, Options: p.Defaults}, nil
		}
	}
	return Choice{}, fmt.Errorf("the program has no policy for the slot %q; add one with policies.For", slot)
}

// ReadSlots reads the table [policies] against a registry. It gives the wanted slots, in their order.
func ReadSlots(table document.Table, registry []policies.Policy, wanted []policies.Slot) ([]Slot, error) {
	var slots []Slot
	var names []string
	for _, name := range wanted {
		choice, err := Default(registry, name)
		if err != nil {
			return nil, err
		}
		slots = append(slots, Slot{Name: name, Choices: []Choice{choice}, Default: choice})
		names = append(names, string(name))
	}
	for _, key := range document.Keys(table) {
		i, err := document.Choose("key", key, names)
		if err == nil {
			err = document.At(key, slots[i].read(table[key], registry))
		} else if isSlot(registry, key) {
			err = document.Errorf(key, "has nothing to decide in this scenario, which has %s; remove it",
				describeSlots(names))
		}
		if err != nil {
			return nil, document.At("policies", err)
		}
	}
	return slots, nil
}

func isSlot(registry []policies.Policy, name string) bool {
	return slices.ContainsFunc(registry, func(p policies.Policy) bool { return document.Same(string(p.Slot), name) })
}

func describeSlots(names []string) string {
	if len(names) == 0 {
		return "no slots"
	}
	return "only " + strings.Join(names, " and ")
}

// read takes one policy, or a list of them.
func (s *Slot) read(value any, registry []policies.Policy) error {
	if s.Given {
		return errors.New("is given twice, in different spellings; remove one")
	}
	members := document.List(value)
	if len(members) == 0 {
		return errors.New("is an empty list; name a policy, or remove it")
	}
	s.Given = true
	s.Choices = nil
	for _, member := range members {
		choice, err := readChoice(member, s.Name, registry)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(s.Choices, func(c Choice) bool { return c.Label == choice.Label }) {
			return fmt.Errorf(`two members are labelled %q; tell them apart, like { use = %q, label = "..." }`,
				choice.Label, choice.Name)
		}
		s.Choices = append(s.Choices, choice)
	}
	return nil
}

// readChoice takes a policy's name, or a table with its name under use, and perhaps a label and options.
func readChoice(member any, slot policies.Slot, registry []policies.Policy) (Choice, error) {
	table, isTable := member.(document.Table)
	if !isTable {
		table = document.Table{"use": member}
	}
	name, isNamed := document.Get(table, "use").(string)
	if !isNamed {
		return Choice{}, document.Expected(
			`a policy's name, or a table like { use = "min-min", period = "10 s" }`, member)
	}
	policy, err := findPolicy(registry, slot, name)
	if err != nil {
		return Choice{}, err
	}
	choice := Choice{Policy: policy, Label: policy.Name}
	if label := document.Get(table, "label"); label != nil && label != "" {
		choice.Label = fmt.Sprint(label)
	}
	choice.Options, err = values.DecodeOver(policy.Defaults, document.Without(table, "use", "label"))
	return choice, document.At(choice.Label, err)
}

// findPolicy looks a policy up by name, in one slot.
func findPolicy(registry []policies.Policy, slot policies.Slot, name string) (policies.Policy, error) {
	var candidates []policies.Policy
	var names []string
	for _, p := range registry {
		if p.Slot == slot {
			candidates = append(candidates, p)
			names = append(names, p.Name)
		}
	}
	i, err := document.Choose("policy", name, names)
	if err == nil {
		return candidates[i], nil
	}
	var others []string // the slots that have a policy of this name
	for _, p := range registry {
		if document.Same(p.Name, name) {
			others = append(others, string(p.Slot))
		}
	}
	switch {
	case others == nil:
		return policies.Policy{}, err
	case document.Same(name, "external"):
		return policies.Policy{}, fmt.Errorf(
			"another program cannot fill the slot %s, since that is not built in; write this policy in Go", slot)
	}
	return policies.Policy{}, fmt.Errorf("%q is a policy for %s; move it there", name, strings.Join(others, " or "))
}
