package document

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// Assign applies KEY=VALUE from the command line. A value that is not valid TOML is a string,
// and paths are relative to the current folder. Assign returns the canonical key, as Set does.
func Assign(table Table, assignment string) (canonical string, err error) {
	key, text, hasValue := strings.Cut(assignment, "=")
	key = strings.TrimSpace(key)
	if !hasValue || key == "" {
		return "", errors.New("write it as KEY=VALUE, like hosts.0.count=100")
	}
	return Set(table, key, makePathsAbsolute(key, parseValue(text), "."))
}

// parseValue reads a text as a single TOML value if it can, and otherwise as a string.
func parseValue(text string) any {
	if checkSize([]byte(text)) != nil {
		return strings.TrimSpace(text)
	}
	var parsed Table
	if err := toml.Unmarshal([]byte("value="+text), &parsed); err != nil || len(parsed) != 1 {
		return strings.TrimSpace(text)
	}
	return Clone(parsed["value"])
}

// SplitKey gives the parts of a dotted key. Quotes in it make no difference.
func SplitKey(key string) []string { return strings.Split(strings.ReplaceAll(key, `"`, ""), ".") }

// Set puts a value at a dotted key, which reaches a list's member by its name, its label or its index.
// Set returns the key in a canonical form, which is the same for every way of writing it.
func Set(table Table, key string, value any) (canonical string, err error) {
	parts := SplitKey(key)
	if slices.Contains(parts, "") {
		return "", fmt.Errorf("%q has an empty part; write it like hosts.0.count", key)
	}
	setter := setter{value: value}
	_, err = setter.set(table, parts)
	return strings.Join(setter.canonicalParts, "."), err
}

// A setter walks down the tree along the parts of a dotted key, and puts its value at the end.
type setter struct {
	value          any
	canonicalParts []string
}

// set follows the remaining parts of the key from a node. It returns what is to stand in the node's place.
func (s *setter) set(node any, parts []string) (any, error) {
	if len(parts) == 0 {
		return Clone(s.value), nil
	}
	if list, ok := node.([]any); ok {
		return list, s.setInList(list, parts)
	}
	table, isTable := node.(Table)
	if !isTable || changesDistribution(table, parts[0]) {
		table = Table{}
	}
	return table, s.setInTable(table, parts)
}

// changesDistribution reports whether setting a key would add a second distribution to a table, in place of its own.
func changesDistribution(table Table, key string) bool {
	return IsDistribution(table) && isDistributionName(key) && Get(table, key) == nil
}

func (s *setter) setInTable(table Table, parts []string) error {
	key, rest := longestKey(table, parts)
	child := table[key]
	if standsForList(child, rest) {
		child = List(child)
	}
	s.canonicalParts = append(s.canonicalParts, normalize(key))
	child, err := s.set(child, rest)
	table[key] = child
	return At(key, err)
}

// longestKey finds the table's key that covers the most leading parts, since the keys of a sweep have dots in them.
// If the table has no such key, the first part becomes a new key.
func longestKey(table Table, parts []string) (key string, rest []string) {
	for count := len(parts); count > 0; count-- {
		if spelling, ok := Lookup(table, strings.Join(parts[:count], ".")); ok {
			return spelling, parts[count:]
		}
	}
	return parts[0], parts[1:]
}

// standsForList reports whether the rest of a key treats a node as a list of one, by naming a member and a key in it.
// A policy's name, or a lone [hosts] table, may stand for such a list.
func standsForList(node any, rest []string) bool {
	if node == nil || len(rest) < 2 {
		return false
	}
	return isText(node) || rest[0] == "0" || Same(rest[0], MemberName(node))
}

func (s *setter) setInList(list []any, parts []string) error {
	index, partsUsed := FindMember(list, parts)
	if index < 0 {
		return unknownMemberError(list, parts[0])
	}
	member, rest := list[index], parts[partsUsed:]
	// A policy that is given only by its name becomes a table, so that it can take an option.
	if name, ok := member.(string); ok && len(rest) > 0 {
		member = Table{"use": name}
	}
	s.canonicalParts = append(s.canonicalParts, strconv.Itoa(index))
	member, err := s.set(member, rest)
	list[index] = member
	return At(strings.Join(parts[:partsUsed], "."), err)
}

// FindMember finds the member of a list that the leading parts of a key name. The index is -1 if there is none.
func FindMember(list []any, parts []string) (index, partsUsed int) {
	var names []string
	for _, member := range list {
		names = append(names, MemberName(member))
	}
	// A label may have dots in it, so it may take several parts.
	for count := 1; count <= len(parts); count++ {
		if index := indexOfName(names, strings.Join(parts[:count], ".")); index >= 0 {
			return index, count
		}
	}
	if index, err := strconv.Atoi(parts[0]); err == nil && index >= 0 && index < len(list) {
		return index, 1
	}
	return -1, 0
}

func unknownMemberError(list []any, name string) error {
	var known []string
	for i, member := range list {
		known = append(known, nameOrIndex(member, i))
	}
	_, err := Choose("member", name, known)
	return fmt.Errorf("is a list, so the next part of the key must be a name or an index: %w", err)
}

// MemberName gives what a dotted key calls a list's member. It is empty if the member is known only by its index.
func MemberName(member any) string {
	switch member := member.(type) {
	case string:
		return member
	case Table:
		for _, key := range []string{"label", "name", "use"} {
			if name, ok := Get(member, key).(string); ok {
				return name
			}
		}
	}
	return ""
}

func nameOrIndex(member any, index int) string {
	return cmp.Or(MemberName(member), strconv.Itoa(index))
}
