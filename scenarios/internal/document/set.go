package document

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// Assign applies KEY=VALUE from the command line. A value that is not valid TOML is a string,
// and paths are relative to the current folder. It gives the key as Set does.
func Assign(t Table, assignment string) (canonical string, err error) {
	key, text, ok := strings.Cut(assignment, "=")
	if key = strings.TrimSpace(key); !ok || key == "" {
		return "", errors.New("write it as KEY=VALUE, like hosts.0.count=100")
	}
	var value any = strings.TrimSpace(text)
	var parsed Table
	if !nestsTooDeeply([]byte(text)) && toml.Unmarshal([]byte("value="+text), &parsed) == nil && len(parsed) == 1 {
		value = Clone(parsed["value"])
	}
	return Set(t, key, anchor(key, value, "."))
}

// Set puts a value at a dotted key, which reaches a list's member by name, label or index.
// It gives the key in a form that is the same for every way of writing it.
func Set(t Table, key string, value any) (canonical string, err error) {
	path := strings.Split(strings.ReplaceAll(key, `"`, ""), ".")
	if slices.Contains(path, "") {
		return "", fmt.Errorf("%q has an empty part; write it like hosts.0.count", key)
	}
	s := setter{value: value}
	_, err = s.set(t, path)
	return strings.Join(s.trail, "."), err
}

type setter struct {
	value any
	trail []string
}

func (s *setter) set(node any, path []string) (any, error) {
	if len(path) == 0 {
		return Clone(s.value), nil
	}
	if list, ok := node.([]any); ok {
		return s.setInList(list, path)
	}
	t, ok := node.(Table)
	if !ok || IsDistribution(t) && IsDistribution(Table{path[0]: nil}) && Get(t, path[0]) == nil {
		t = Table{}
	}
	key, _ := Lookup(t, path[0])
	rest := path[1:]
	for n := 2; n <= len(path); n++ { // the keys of a sweep have dots in them
		if dotted, ok := Lookup(t, strings.Join(path[:n], ".")); ok {
			key, rest = dotted, path[n:]
		}
	}
	child := t[key]
	// A policy, or a lone [hosts] table, stands for a list of one.
	if _, isName := child.(string); len(rest) > 1 && (isName || child != nil && (rest[0] == "0" || Same(rest[0], MemberName(child)))) {
		child = List(child)
	}
	s.trail = append(s.trail, fold(key))
	child, err := s.set(child, rest)
	t[key] = child
	return t, At(key, err)
}

func (s *setter) setInList(list []any, path []string) (any, error) {
	var names []string
	for _, member := range list {
		names = append(names, MemberName(member))
	}
	i, used := -1, 0
	for n := 1; n <= len(path) && i < 0; n++ { // a label may have dots in it
		name := strings.Join(path[:n], ".")
		i, used = slices.IndexFunc(names, func(k string) bool { return Same(k, name) }), n
	}
	if index, err := strconv.Atoi(path[0]); i < 0 && err == nil && index >= 0 && index < len(list) {
		i, used = index, 1
	}
	if i < 0 {
		for index := range names {
			if names[index] == "" {
				names[index] = strconv.Itoa(index)
			}
		}
		_, err := Choose("member", path[0], names)
		return list, fmt.Errorf("is a list, so the next part of the key must be a name or an index: %w", err)
	}
	member := list[i]
	if name, ok := member.(string); ok && used < len(path) {
		member = Table{"use": name}
	}
	s.trail = append(s.trail, strconv.Itoa(i))
	member, err := s.set(member, path[used:])
	list[i] = member
	return list, At(strings.Join(path[:used], "."), err)
}

// MemberName is what a dotted key calls a list's member. It is empty if only its index will do.
func MemberName(member any) string {
	if t, ok := member.(Table); ok {
		for _, key := range []string{"label", "name", "use"} {
			if name, ok := Get(t, key).(string); ok {
				return name
			}
		}
	}
	name, _ := member.(string)
	return name
}
