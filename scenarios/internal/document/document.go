// Package document handles a scenario as a tree of TOML values: it reads and writes the tree, sets dotted keys
// in it, and decodes it into structs with errors that name the key. Keys match in any letter case.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Table holds strings, int64s, float64s, bools, Tables and []any.
type Table = map[string]any

const maxFileSize = 16 << 20

// Read parses a TOML file, over those that it includes. The paths in each are relative to it, and are made absolute.
func Read(path string) (Table, error) { return readIncluding(path, nil, new(int)) }

func readOne(path string) (Table, error) {
	data, err := readText(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf(`%s: no such file; check the path, or run "virga new" to see the shipped scenarios`, path)
	case err != nil:
		return nil, err
	case len(data) > maxFileSize:
		return nil, fmt.Errorf(`%s: a scenario may have at most 16 MiB; if this is a trace, use "virga replay"`, path)
	}
	return parse(path, data)
}

// Parse reads a scenario that has no file. Its paths are relative to the current folder.
func Parse(text []byte) (Table, error) {
	const name = "scenario.toml"
	own, err := parse(name, text)
	if err != nil {
		return nil, err
	}
	return include(name, own, nil, new(int))
}

func parse(path string, data []byte) (Table, error) {
	if nestsTooDeeply(data) {
		return nil, fmt.Errorf("%s: tables and lists may nest at most %d deep%s", path, maxNesting, adviceOnKind(path))
	}
	var t Table
	if err := toml.Unmarshal(data, &t); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			return nil, fmt.Errorf("%s:%d: not valid TOML: %s%s", path, syntax.Position.Line, syntax.Message, advice(path, data, syntax.Position.Line))
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return anchor("", Clone(t), filepath.Dir(path)).(Table), nil
}

func readText(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
}

func adviceOnKind(path string) string {
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		return ""
	}
	return `; if this is a trace, use "virga replay"`
}

// advice guesses the fix for a syntax error from the line that has it.
func advice(path string, data []byte, line int) string {
	lines := bytes.Split(data, []byte("\n"))
	switch text := string(lines[max(0, min(line, len(lines))-1)]); {
	case adviceOnKind(path) != "":
		return adviceOnKind(path)
	case !utf8.Valid(data):
		return "; save the file as UTF-8"
	case strings.Contains(strings.TrimSuffix(text, "\r"), "\r"):
		return "; its lines end in a bare carriage return, so save it with Unix or Windows line ends"
	case strings.ContainsAny(text, "“”‘’"):
		return `; use straight quotes (")`
	case strings.Contains(text, "\u00a0"):
		return "; replace the no-break spaces, which come with text copied from a web page, with ordinary ones"
	case strings.Contains(text, `\`):
		return `; write a path with / or in 'single quotes'`
	}
	return `; write key = value, with text and units in quotes, like memory = "32 GiB", and a point in decimals`
}

// Clone copies a tree, and makes every list in it a []any.
func Clone[T any](value T) T {
	var cloned any = value
	switch v := cloned.(type) {
	case Table:
		t := make(Table, len(v))
		for key, member := range v {
			t[key] = Clone(member)
		}
		cloned = t
	case []Table:
		cloned = cloneList(v)
	case []any:
		cloned = cloneList(v)
	}
	return cloned.(T)
}

func cloneList[T any](members []T) []any {
	list := make([]any, len(members))
	for i, member := range members {
		list[i] = Clone[any](member)
	}
	return list
}

func isPathKey(key string) bool {
	return slices.Contains([]string{"trace", "include", "files", "model", "bids", "inputs", "folder"}, fold(key))
}

// isForeign reports whether a key is, or lies in, the options of a program, which are none of the scenario's.
func isForeign(key string) bool { return slices.Contains(strings.Split(fold(key), "."), "options") }

// anchor makes absolute every path in the value of the given key.
func anchor(key string, value any, folder string) any {
	switch v := value.(type) {
	case Table:
		for key, member := range v {
			if !isForeign(key) {
				v[key] = anchor(key, member, folder)
			}
		}
	case []any:
		for i, member := range v {
			v[i] = anchor(key, member, folder)
		}
	case string:
		if last := key[strings.LastIndexByte(key, '.')+1:]; isPathKey(last) && !isForeign(key) && v != "" && !filepath.IsAbs(v) {
			if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(v, "~/") {
				return filepath.Join(home, v[2:])
			} else if path, err := filepath.Abs(filepath.Join(folder, v)); err == nil {
				return path
			}
		}
	}
	return value
}

// Encode writes a tree as TOML.
func Encode(t Table) ([]byte, error) {
	var b bytes.Buffer
	encoder := toml.NewEncoder(&b)
	encoder.Indent = ""
	err := encoder.Encode(t)
	return b.Bytes(), err
}

// fold reduces a name to what tells it from others.
func fold(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_"), " ", "_")
}

// Same reports whether two names differ at most in letter case and in how they join words.
func Same(a, b string) bool { return a == b || fold(a) == fold(b) }

// Keys lists a table's keys in order.
func Keys[V any](t map[string]V) []string { return slices.Sorted(maps.Keys(t)) }

// Lookup finds a key as the table spells it.
func Lookup(t Table, key string) (spelt string, ok bool) {
	if _, ok := t[key]; ok {
		return key, true
	}
	for _, spelt := range Keys(t) {
		if Same(spelt, key) {
			return spelt, true
		}
	}
	return key, false
}

// Get gives the value of a key, or nil.
func Get(t Table, key string) any {
	spelt, _ := Lookup(t, key)
	return t[spelt]
}

// List gives a value as a list: itself, or a list of it alone.
func List(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}
