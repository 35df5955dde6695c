// Package document handles a scenario as a tree of TOML values. It reads and writes the tree, sets dotted keys in it,
// and decodes it into structs, with errors that name the key. Keys match in any letter case.
package document

import (
	"maps"
	"slices"
	"strings"
)

// A Table is a node of the tree. Its values are of the types string, int64, float64, bool, Table and []any.
type Table = map[string]any

// normalize gives a name in lower case, with underscores in place of hyphens and spaces.
func normalize(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	name = strings.ReplaceAll(name, "-", "_")
	return strings.ReplaceAll(name, " ", "_")
}

// Same reports whether two names differ at most in letter case and in how they join words.
func Same(name, other string) bool { return name == other || normalize(name) == normalize(other) }

// indexOfName gives the position of the first of the names that is the Same as the wanted name, or -1.
func indexOfName(names []string, wanted string) int {
	return slices.IndexFunc(names, func(name string) bool { return Same(name, wanted) })
}

// Keys lists a table's keys in sorted order.
func Keys[V any](table map[string]V) []string { return slices.Sorted(maps.Keys(table)) }

// Lookup gives a key as the table spells it. If the table lacks the key, it gives the key unchanged, and false.
func Lookup(table Table, key string) (spelling string, ok bool) {
	if _, ok := table[key]; ok {
		return key, true
	}
	keys := Keys(table)
	if i := indexOfName(keys, key); i >= 0 {
		return keys[i], true
	}
	return key, false
}

// Get gives the value of a key in any spelling, or nil.
func Get(table Table, key string) any {
	spelling, _ := Lookup(table, key)
	return table[spelling]
}

// List gives a value as a list. A single value becomes a list of one, and nil becomes an empty list.
func List(value any) []any {
	if value == nil {
		return nil
	}
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

// Clone makes a deep copy of a tree, in which every list is a []any.
func Clone[T any](value T) T {
	var clone any = value
	switch original := clone.(type) {
	case Table:
		table := make(Table, len(original))
		for key, member := range original {
			table[key] = Clone(member)
		}
		clone = table
	case []Table:
		clone = cloneList(original)
	case []any:
		clone = cloneList(original)
	}
	return clone.(T)
}

func cloneList[T any](members []T) []any {
	list := make([]any, len(members))
	for i, member := range members {
		list[i] = Clone[any](member)
	}
	return list
}

// Without gives a shallow copy of a table that lacks the given keys, in any spelling.
func Without(table Table, keys ...string) Table {
	rest := Table{}
	for key, value := range table {
		if indexOfName(keys, key) < 0 {
			rest[key] = value
		}
	}
	return rest
}

// IsDistribution reports whether a table has a single key, which names a distribution, like { uniform = [1, 2] }.
func IsDistribution(table Table) bool {
	return len(table) == 1 && isDistributionName(Keys(table)[0])
}

func isDistributionName(name string) bool {
	switch normalize(name) {
	case "uniform", "loguniform", "exponential", "normal", "lognormal", "weibull", "pareto",
		"choice", "cycle", "sequence":
		return true
	}
	return false
}

// isSingleValue reports whether a table stands for one value, so that it is never merged or divided into its keys.
// That is true of a distribution, and of a policy with its options, which has the key "use".
func isSingleValue(table Table) bool { return IsDistribution(table) || Get(table, "use") != nil }

// Flatten turns nested tables into dotted keys, so that a key means the same with or without quotes around it.
// It stops at a key that has dots already, at a distribution, and at a table with the key "files" or "use".
func Flatten(table Table) Table {
	return FlattenUntil(table, func(inner Table) bool { return isSingleValue(inner) || Get(inner, "files") != nil })
}

// FlattenUntil is like Flatten, but the function isValue says which tables are values, and so stay whole.
func FlattenUntil(table Table, isValue func(Table) bool) Table {
	flat := Table{}
	for key, value := range table {
		inner, _ := value.(Table)
		if len(inner) == 0 || strings.Contains(key, ".") || isValue(inner) {
			flat[key] = value
			continue
		}
		for innerKey, innerValue := range FlattenUntil(inner, isValue) {
			flat[key+"."+innerKey] = innerValue
		}
	}
	return flat
}
