package report

import "slices"

// firstN returns the first n elements of a list, or all of them if there are fewer.
func firstN[T any](list []T, n int) []T { return list[:min(len(list), n)] }

// filter returns a new list of the elements that pass a test.
func filter[T any](list []T, keep func(T) bool) []T {
	kept := list[:0:0]
	for _, element := range list {
		if keep(element) {
			kept = append(kept, element)
		}
	}
	return kept
}

func appendIfNew(list []string, element string) []string {
	if slices.Contains(list, element) {
		return list
	}
	return append(list, element)
}

// A numbering numbers names from 0, in the order in which they first appear.
type numbering map[string]int

func (n numbering) add(name string) {
	if _, known := n[name]; !known {
		n[name] = len(n)
	}
}

// A grouping gathers things under names, and keeps the names in the order in which they first appear.
type grouping[T any] struct {
	names   []string
	members map[string][]T
}

func (g *grouping[T]) add(name string, member T) {
	if g.members == nil {
		g.members = map[string][]T{}
	}
	if g.members[name] == nil {
		g.names = append(g.names, name)
	}
	g.members[name] = append(g.members[name], member)
}
