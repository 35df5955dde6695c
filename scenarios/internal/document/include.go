package document

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const maxIncludes = 100

// readIncluding merges the included files in order, and the file itself last.
func readIncluding(path string, within []string, files *int) (Table, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if slices.Contains(within, absolute) {
		return nil, fmt.Errorf("%s includes itself; remove it from one of the include lists", path)
	}
	if *files++; *files > maxIncludes {
		return nil, fmt.Errorf("more than %d files are included; join some of them", maxIncludes)
	}
	own, err := readOne(path)
	if err != nil {
		return nil, err
	}
	return include(path, own, append(within, absolute), files)
}

func include(path string, own Table, within []string, files *int) (Table, error) {
	key, _ := Lookup(own, "include")
	merged := Table{}
	for _, member := range List(own[key]) {
		included, ok := member.(string)
		if !ok {
			return nil, fmt.Errorf("%s: include: %w", path, Expected("a list of files", member))
		}
		t, err := readIncluding(included, within, files)
		if err != nil {
			return nil, fmt.Errorf("%s: include: %w", path, err)
		}
		merge(merged, t)
	}
	if delete(own, key); len(merged) == 0 {
		return own, nil
	}
	merge(merged, own)
	return merged, nil
}

// merge joins tables key by key. Lists, distributions and plain values replace what was there.
func merge(into, from Table) {
	for _, key := range Keys(from) {
		spelt, _ := Lookup(into, key)
		old, wasTable := into[spelt].(Table)
		if t, isTable := from[key].(Table); wasTable && isTable && !IsDistribution(t) && Get(t, "use") == nil {
			merge(old, t)
		} else {
			into[spelt] = from[key]
		}
	}
}

// IsDistribution reports whether a table's one key names one.
func IsDistribution(t Table) bool {
	names := strings.Fields("uniform loguniform exponential normal lognormal weibull pareto choice cycle sequence")
	return len(t) == 1 && slices.Contains(names, fold(Keys(t)[0]))
}

// Flatten turns nested tables into dotted keys, so that a key means the same in quotes or not.
// It stops at a key that has dots already, at a distribution, and at a table with the key "files" or "use".
func Flatten(t Table) Table {
	flat := Table{}
	for key, value := range t {
		inner, nested := value.(Table)
		if !nested || len(inner) == 0 || strings.Contains(key, ".") || IsDistribution(inner) || Get(inner, "files") != nil || Get(inner, "use") != nil {
			flat[key] = value
			continue
		}
		for rest, value := range Flatten(inner) {
			flat[key+"."+rest] = value
		}
	}
	return flat
}

// Without gives a shallow copy of a table that lacks some keys.
func Without(t Table, keys ...string) Table {
	rest := Table{}
	for key, value := range t {
		if !slices.ContainsFunc(keys, func(k string) bool { return Same(k, key) }) {
			rest[key] = value
		}
	}
	return rest
}

// WithoutPaths gives a copy of a tree in which every path is blank.
func WithoutPaths(value any) any {
	switch v := value.(type) {
	case Table:
		t := Table{}
		for key, member := range v {
			// A source or a resource may be called "model" too.
			hasText := slices.ContainsFunc(List(member), func(one any) bool { _, ok := one.(string); return ok })
			if t[fold(key)] = ""; !hasText || !isPathKey(key) {
				t[fold(key)] = WithoutPaths(member)
			}
		}
		return t
	case []any:
		list := make([]any, len(v))
		for i, member := range v {
			list[i] = WithoutPaths(member)
		}
		return list
	}
	return value
}
