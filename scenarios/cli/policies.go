package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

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
}

type optionEntry struct {
	Key     string `json:"key"`
	Default any    `json:"default"`
	Doc     string `json:"doc"`
}

func describePolicy(p policies.Policy) policyEntry {
	entry := policyEntry{p.Slot, p.Name, p.Summary, []optionEntry{}}
	for _, f := range document.Fields(reflect.ValueOf(p.Defaults)) {
		value := f.Value.Interface()
		if quantity, ok := value.(fmt.Stringer); ok {
			value = quantity.String()
		}
		entry.Options = append(entry.Options, optionEntry{f.Key, value, f.Doc})
	}
	return entry
}

func (a *app) policiesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "policies [NAME]", Short: "List the policies by slot, with their options and defaults", Args: takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			registry := append(policies.Builtin(), a.extra...)
			if len(args) == 1 {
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
				a.printPolicies(entries)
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
			if text, ok := o.Default.(string); ok {
				o.Default = strconv.Quote(text)
			}
			rows[p.Slot] = append(rows[p.Slot], []string{"", fmt.Sprintf("  %s = %v: %s", o.Key, o.Default, o.Doc)})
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
