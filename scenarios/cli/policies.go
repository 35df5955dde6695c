package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

type policyEntry struct {
	Slot    policies.Slot `json:"slot"`
	Name    string        `json:"name"`
	Summary string        `json:"summary"`
	Options []optionEntry `json:"options"`

	like string // an earlier policy, whose options these differ from
}

type optionEntry struct {
	Key     string   `json:"key"`
	Default any      `json:"default"`
	Doc     string   `json:"doc"`
	Values  []string `json:"values,omitempty"` // the words that it may be
}

func describePolicy(p policies.Policy) policyEntry {
	entry := policyEntry{Slot: p.Slot, Name: p.Name, Summary: p.Summary, Options: []optionEntry{}}
	for _, f := range document.Fields(reflect.ValueOf(p.Defaults)) {
		value := f.Value.Interface()
		if kind := f.Value.Kind(); (kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Slice) && f.Value.IsNil() {
			value = nil
		} else if quantity, ok := value.(fmt.Stringer); ok {
			value = quantity.String()
		}
		entry.Options = append(entry.Options, optionEntry{f.Key, value, f.Doc, f.OneOf()})
	}
	return entry
}

// abridged describes policies, but gives the many options that some share only once.
func abridged(registry []policies.Policy) (entries []policyEntry) {
	var whole []policyEntry
	for _, p := range registry {
		entry := describePolicy(p)
		like := slices.IndexFunc(whole, func(earlier policyEntry) bool {
			return (earlier.Slot == p.Slot || earlier.Name == p.Name) && len(earlier.Options) > 3 && !slices.ContainsFunc(earlier.Options, func(o optionEntry) bool {
				return !slices.ContainsFunc(entry.Options, func(own optionEntry) bool { return own.Key == o.Key && own.Doc == o.Doc })
			})
		})
		if like < 0 {
			whole = append(whole, entry)
		} else {
			entry.like, entry.Options = whole[like].Name, slices.DeleteFunc(entry.Options, func(own optionEntry) bool {
				return slices.ContainsFunc(whole[like].Options, func(o optionEntry) bool { return reflect.DeepEqual(o, own) })
			})
			if entry.like == p.Name {
				entry.like = fmt.Sprintf("the %s %s", whole[like].Slot, p.Name)
			}
		}
		entries = append(entries, entry)
	}
	return entries
}

func (p policyEntry) rest() string {
	if len(p.Options) == 0 {
		return "the options of "
	}
	return "and otherwise the options of "
}

// spelt writes an option's default as a scenario would.
func (o optionEntry) spelt() string {
	if text, ok := o.Default.(string); ok && !strings.HasPrefix(text, "{") {
		return strconv.Quote(text)
	} else if o.Default == nil {
		return "none"
	}
	if reflect.TypeOf(o.Default).Kind() == reflect.Slice {
		return strings.ReplaceAll(fmt.Sprint(o.Default), " ", ", ")
	}
	return fmt.Sprint(o.Default)
}

// explained adds the words that an option may be, unless its description names them all.
func (o optionEntry) explained() string {
	if slices.ContainsFunc(o.Values, func(word string) bool { return !strings.Contains(o.Doc, word) }) {
		return o.Doc + " (" + strings.Join(o.Values, ", ") + ")"
	}
	return o.Doc
}

func (a *app) policiesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "policies [NAME | SLOT]", Short: "List the policies by slot, with their options and defaults", Args: takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			registry := append(policies.Builtin(), a.extra...)
			ofSlot := func(p policies.Policy) bool { return document.Same(string(p.Slot), args[0]) }
			if len(args) == 1 && slices.ContainsFunc(registry, ofSlot) {
				registry = slices.DeleteFunc(registry, func(p policies.Policy) bool { return !ofSlot(p) })
			} else if len(args) == 1 {
				p, err := spec.Find(registry, "", args[0])
				if err != nil {
					return err
				}
				registry = slices.DeleteFunc(registry, func(other policies.Policy) bool { return other.Name != p.Name })
			}
			var entries []policyEntry
			for _, p := range registry {
				entries = append(entries, describePolicy(p))
			}
			if a.json {
				a.stdout.Write(study.JSON(entries))
			} else {
				a.printPolicies(abridged(registry))
			}
			return nil
		},
	}
}

func (a *app) printPolicies(entries []policyEntry) {
	var slots []policies.Slot
	rows := map[policies.Slot][][]string{}
	for _, p := range entries {
		if rows[p.Slot] == nil {
			slots = append(slots, p.Slot)
		}
		rows[p.Slot] = append(rows[p.Slot], []string{"  " + p.Name, p.Summary})
		for _, o := range p.Options {
			rows[p.Slot] = append(rows[p.Slot], []string{"", fmt.Sprintf("  %s = %v: %s", o.Key, o.spelt(), o.explained())})
		}
		if p.like != "" {
			rows[p.Slot] = append(rows[p.Slot], []string{"", "  " + p.rest() + p.like})
		}
	}
	for i, slot := range slots {
		if i > 0 {
			fmt.Fprintln(a.stdout)
		}
		fmt.Fprintln(a.stdout, slot)
		report.Columns(a.stdout, rows[slot], 2)
	}
}
