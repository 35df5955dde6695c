package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
)

// A Choice is a policy with its options, as a scenario asks for it.
type Choice struct {
	policies.Policy
	Label   string
	Options any

	// A learner has a model from a file, or the id of the training that makes one.
	Model       []byte
	ModelSHA256 string
	Training    string
}

// Random reports whether the policy draws random numbers.
func (c Choice) Random() bool {
	options, ok := c.Options.(policies.Random)
	return ok && options.Random()
}

// A Slot is the policies to compare for one kind of decision.
type Slot struct {
	Name    policies.Slot
	Given   bool // by the scenario; otherwise it holds the default
	Choices []Choice
	Default Choice
}

// Default is the first policy for a slot.
func Default(registry []policies.Policy, slot policies.Slot) Choice {
	p := registry[slices.IndexFunc(registry, func(p policies.Policy) bool { return p.Slot == slot })]
	return Choice{Policy: p, Label: p.Name, Options: p.Defaults}
}

// Slots reads [policies] against a registry, and gives the slots that the scenario's model has, in their order.
func (s *Scenario) Slots(registry []policies.Policy, wanted []policies.Slot) ([]Slot, error) {
	var slots []Slot
	var names []string
	for _, name := range wanted {
		first := Default(registry, name)
		slots, names = append(slots, Slot{Name: name, Choices: []Choice{first}, Default: first}), append(names, string(name))
	}
	for _, key := range document.Keys(s.Policies) {
		i, err := document.Choose("key", key, names)
		if err == nil {
			err = document.At(key, slots[i].read(s.Policies[key], registry))
		} else if slices.ContainsFunc(registry, func(p policies.Policy) bool { return document.Same(string(p.Slot), key) }) {
			err = document.Errorf(key, "has nothing to decide in this scenario, which has only %s; remove it", strings.Join(names, " and "))
		}
		if err != nil {
			return nil, document.At("policies", err)
		}
	}
	return slots, nil
}

func (s *Slot) read(value any, registry []policies.Policy) error {
	if s.Given {
		return errors.New("is given twice, in different spellings; remove one")
	}
	if s.Given, s.Choices = true, nil; len(document.List(value)) == 0 {
		return errors.New("is an empty list; name a policy, or remove it")
	}
	for _, member := range document.List(value) {
		choice, err := s.choose(member, registry)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(s.Choices, func(c Choice) bool { return c.Label == choice.Label }) {
			return fmt.Errorf(`two members are labelled %q; tell them apart, like { use = %q, label = "..." }`, choice.Label, choice.Name)
		}
		s.Choices = append(s.Choices, choice)
	}
	return nil
}

func (s *Slot) choose(member any, registry []policies.Policy) (Choice, error) {
	options, ok := member.(document.Table)
	if !ok {
		options = document.Table{"use": member}
	}
	options = maps.Clone(options)
	take := func(key string) string {
		key, _ = document.Lookup(options, key)
		defer delete(options, key)
		if value, ok := options[key]; ok {
			return fmt.Sprint(value)
		}
		return ""
	}
	if _, named := document.Get(options, "use").(string); !named {
		return Choice{}, document.Expected(`a policy's name, or a table like { use = "min-min", period = "10 s" }`, member)
	}
	name, label := take("use"), take("label")
	p, err := Find(registry, s.Name, name)
	if err != nil {
		return Choice{}, err
	}
	set := reflect.New(reflect.TypeOf(p.Defaults))
	set.Elem().Set(reflect.ValueOf(p.Defaults))
	label = cmp.Or(label, p.Name)
	err = document.Decode(options, set.Interface())
	return Choice{Policy: p, Label: label, Options: set.Elem().Interface()}, document.At(label, err)
}

// Find looks a policy up by name, in one slot or, if that is empty, in all.
func Find(registry []policies.Policy, slot policies.Slot, name string) (policies.Policy, error) {
	var candidates []policies.Policy
	var names []string
	for _, p := range registry {
		if p.Slot == slot || slot == "" && !slices.Contains(names, p.Name) {
			candidates, names = append(candidates, p), append(names, p.Name)
		}
	}
	i, err := document.Choose("policy", name, names)
	if other := slices.IndexFunc(registry, func(p policies.Policy) bool { return document.Same(p.Name, name) }); err != nil && other >= 0 {
		err = fmt.Errorf("%q is a policy for %s; move it there", name, registry[other].Slot)
	}
	return candidates[i], err
}
