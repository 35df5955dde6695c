package experiment

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/keynames"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// A subject is one line-up of policies in one configuration. Tuning gives each subject values of its own.
type subject struct {
	*configuration
	lineUp run.LineUp
	// position is that of the line-up among those of the configuration.
	position int
}

func (s subject) label() string { return cmp.Or(s.slots.label(s.lineUp), s.model.Name()) }

// An optionKey is a dotted key that names an option of the policies in a slot.
type optionKey struct {
	slot *spec.Slot
	// member is the index of the policy that the key names. It is -1 if the key is for all that have the option.
	member int
	option []string
}

// asOption reports false for a key that is not an option of a policy in one of the subject's slots.
func (s subject) asOption(key string) (o optionKey, ok bool) {
	parts := document.SplitKey(key)
	if len(parts) < 3 || !document.Same(parts[0], "policies") {
		return o, false
	}
	i := slices.IndexFunc(s.slots, func(slot spec.Slot) bool { return document.Same(string(slot.Name), parts[1]) })
	if i < 0 {
		return o, false
	}
	var labels []any
	for _, choice := range s.slots[i].Choices {
		labels = append(labels, choice.Label)
	}
	member, used := document.FindMember(labels, parts[2:])
	return optionKey{slot: &s.slots[i], member: member, option: parts[2+used:]}, true
}

// chosenIn gives the index of the subject's policy in a slot.
func (s subject) chosenIn(slot *spec.Slot) int {
	return slices.IndexFunc(slot.Choices, func(c spec.Choice) bool { return c.Label == s.lineUp[slot.Name].Label })
}

// optionField finds an option in the subject's policy of a slot.
func (s subject) optionField(o optionKey) (field document.Field, ok bool) {
	for _, field := range document.Fields(reflect.ValueOf(s.lineUp[o.slot.Name].Options)) {
		if len(o.option) > 0 && document.Same(field.Key, o.option[0]) {
			return field, true
		}
	}
	return field, false
}

// has reports whether a key is the subject's. Every key is, except for the options of policies that it does not use.
func (s subject) has(key string) bool {
	o, isOption := s.asOption(key)
	switch {
	case !isOption:
		return true
	case o.member >= 0:
		return o.member == s.chosenIn(o.slot)
	}
	_, hasOption := s.optionField(o)
	return hasOption
}

// with gives the subject in a configuration of its own, in which some of its keys have other values.
func (p *planner) with(s subject, values document.Table) (subject, error) {
	variant := s.Variant.Copy()
	values = document.Flatten(values)
	for _, key := range document.Keys(values) {
		if err := variant.Tune(s.locate(key, variant.Tree), values[key]); err != nil {
			return s, err
		}
	}
	c, lineUps, err := p.configure(variant)
	if err != nil {
		return s, err
	}
	if before, _ := s.slots.lineUps(); len(lineUps) != len(before) {
		return s, fmt.Errorf("changes how many policies are compared; " +
			"list the policies in [policies], and tune their options")
	}
	return subject{c, lineUps[s.position], s.position}, nil
}

// locate gives a key in the form that sets it for the subject alone. If the key is an option of a default policy,
// it first writes that policy into the tree.
func (s subject) locate(key string, tree document.Table) string {
	o, isOption := s.asOption(key)
	if !isOption {
		return key
	}
	slot := "policies." + string(o.slot.Name)
	if !o.slot.Given {
		_, _ = document.Set(tree, slot, []any{o.slot.Default.Name}) // The policies have been read, so they are a table.
	}
	if _, isLoneTable := valueAt(tree, slot).(document.Table); !isLoneTable {
		slot += "." + strconv.Itoa(s.chosenIn(o.slot))
	}
	return strings.Join(append([]string{slot}, o.option...), ".")
}

// valueAt gives the value of a dotted key in a tree, or nil.
func valueAt(tree document.Table, key string) (value any) {
	value = tree
	for parts := strings.Split(key, "."); len(parts) > 0; {
		if table, isTable := value.(document.Table); isTable && document.Get(table, parts[0]) != nil {
			value = document.Get(table, parts[0])
			parts = parts[1:]
			continue
		}
		index, used := document.FindMember(document.List(value), parts)
		if index < 0 {
			return nil
		}
		value = document.List(value)[index]
		parts = parts[used:]
	}
	return value
}

// combineTuned makes the combination of a subject, with the values of its [[tuned]] table if it has one.
// It also returns the subject as that table has changed it.
func (p *planner) combineTuned(s subject) (study.Combination, subject, error) {
	p.subjects = append(p.subjects, s)
	i := slices.IndexFunc(p.study.Tuned, func(t spec.Tuned) bool { return t.IsFor(s.Variant, s.label()) })
	if i < 0 {
		combination, err := p.combine(s.configuration, s.lineUp)
		if p.study.Tuned != nil {
			combination.Tuned = map[string]any{}
		}
		return combination, s, err
	}
	table := p.study.Tuned[i]
	values := document.Flatten(table.Set)
	tuned, err := p.with(s, values)
	if err != nil {
		return study.Combination{}, s, document.At("tuned."+table.Label, err)
	}
	if err := p.addPresentation(tuned.model); err != nil {
		return study.Combination{}, s, err
	}
	if len(p.plan.Combinations) == 0 {
		p.markWhatTuningChanges(s)
	}
	combination, err := p.combine(tuned.configuration, tuned.lineUp)
	combination.Tuned = values
	if table.Nearest {
		combination.Tuned = map[string]any{}
		combination.Nearest = values
	}
	return combination, tuned, err
}

// markWhatTuningChanges qualifies the lines of the description that hold only with the first subject's tuned values.
func (p *planner) markWhatTuningChanges(untuned subject) {
	before := untuned.model.Describe()
	for i, line := range p.plan.Description {
		if !slices.Contains(before, line) {
			p.plan.Description[i] += " (as tuned for " + untuned.label() + ")"
		}
	}
}

// nameTunedKeys gives a plain name to each key that some combination of a plan has a tuned value of.
func nameTunedKeys(plan *study.Plan, tree document.Table) {
	for _, combination := range plan.Combinations {
		for key := range combination.TunedOrNearest() {
			if plan.TunedKeys == nil {
				plan.TunedKeys = map[string]study.Axis{}
			}
			plan.TunedKeys[key] = keynames.Axis(tree, key)
		}
	}
}

// warnOfUnusedTunedTables names the [[tuned]] tables whose combinations are no longer in the study.
func (p *planner) warnOfUnusedTunedTables() {
	for _, table := range p.study.Tuned {
		if !slices.ContainsFunc(p.subjects, func(s subject) bool { return table.IsFor(s.Variant, s.label()) }) {
			p.warn("a [[tuned]] table of %s has no effect, since no combination has its label, "+
				"its case and its setting of the sweep", table.Label)
		}
	}
}
