// Package keynames gives the dotted keys of a scenario plain names, for the axes and the sentences of a report.
// It needs only the scenario's text, so it also serves results that were stored without such names.
package keynames

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
)

// Axis gives the plain name of a dotted key in a scenario, and the unit that a bare number has there.
// A key that a program adds to Virga is named by its own words.
func Axis(tree document.Table, key string) study.Axis {
	parts := document.SplitKey(key)
	table := parts[0]
	switch {
	case len(parts) == 1:
		return scenarioNames().axis(parts)
	case document.Same(table, "hosts"):
		return hostNames().axisInList(document.Get(tree, table), parts[1:])
	case document.Same(table, "vms"):
		return vmNames().axisInList(document.Get(tree, table), parts[1:])
	case document.Same(table, "changes"):
		return changeNames().axisInList(document.Get(tree, table), parts[1:])
	case document.Same(table, "sites"):
		return siteNames().axisInList(document.Get(tree, table), parts[1:])
	case len(parts) > 2 && document.Same(table, "wan") && document.Same(parts[1], "links"):
		wan, _ := document.Get(tree, table).(document.Table)
		return linkNames().axisInList(document.Get(wan, "links"), parts[2:])
	case document.Same(table, "workload"):
		return workloadAxis(parts[1:])
	case document.Same(table, "policies"):
		slots, _ := document.Get(tree, table).(document.Table)
		return policyAxis(parts[1], document.Get(slots, parts[1]), parts[2:])
	}
	return scenarioNames().axis(parts)
}

// axisInList names a key of one member of a list. It says which member only if the list has several.
func (n names) axisInList(list any, parts []string) study.Axis {
	members := document.List(list)
	index, used := document.FindMember(members, parts)
	if index < 0 {
		// The list is a lone table, or else only a case has the member.
		if _, _, isKey := n.find(parts); isKey || len(parts) == 1 {
			return n.axis(parts)
		}
		return qualify(n.axis(parts[1:]), " in "+parts[0])
	}
	axis := n.axis(parts[used:])
	if len(members) == 1 {
		return axis
	}
	return qualify(axis, " in "+cmp.Or(document.MemberName(members[index]), "entry "+strconv.Itoa(index)))
}

func workloadAxis(parts []string) study.Axis {
	if len(parts) > 1 && document.Same(parts[0], "sources") {
		return qualify(workloadNames().axis(parts[2:]), " from "+parts[1])
	}
	return workloadNames().axis(parts)
}

// policyAxis names a slot, or an option of one of the policies that the scenario lists for the slot.
func policyAxis(slot string, list any, parts []string) study.Axis {
	if len(parts) == 0 {
		return slotNames().axis([]string{slot})
	}
	members := document.List(list)
	index, used := document.FindMember(members, parts)
	options := parts[used:]
	if len(options) == 0 || document.Same(options[0], "use") {
		return slotNames().axis([]string{slot})
	}
	if index < 0 && len(members) == 1 {
		index = 0 // The policy of a lone table need not be named.
	}
	if index < 0 {
		return study.Axis{Title: words(parts)}
	}
	// An option of a program's own policy may mean something else than a built-in option of that name does.
	axis := study.Axis{Title: words(options)}
	if isBuiltIn(slot, members[index]) {
		axis = optionNames().axis(options)
	}
	if label := document.MemberName(members[index]); label != "" {
		return qualify(axis, " for "+label)
	}
	return axis
}

func isBuiltIn(slot string, member any) bool {
	if table, isTable := member.(document.Table); isTable {
		member = document.Get(table, "use")
	}
	name, _ := member.(string)
	return slices.ContainsFunc(policies.Builtin(), func(p policies.Policy) bool {
		return document.Same(string(p.Slot), slot) && document.Same(p.Name, name)
	})
}

func qualify(axis study.Axis, ending string) study.Axis {
	axis.Title += ending
	return axis
}
