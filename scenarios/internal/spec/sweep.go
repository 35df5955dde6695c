package spec

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
)

// Swept reports whether the sweep replaces a key. The key must be in the form that document.Set gives.
func Swept(tree document.Table, canonical string) bool {
	sweep, _ := document.Get(tree, "sweep").(document.Table)
	for key := range document.Flatten(sweep) {
		if swept, err := document.Set(document.Clone(tree), key, ""); err == nil && swept == canonical {
			return true
		}
	}
	return false
}

// PointName names some values of dotted keys, as in "seed = 2 and workload.load = 0.9". It is empty if there are none.
func PointName(point document.Table) string {
	var parts []string
	for _, key := range document.Keys(point) {
		parts = append(parts, fmt.Sprintf("%s = %v", key, point[key]))
	}
	return strings.Join(parts, " and ")
}

// An axis is a swept key with its values.
type axis struct {
	key    string
	values []any
	// shown has each value as it appears in results.
	shown []any
}

// countPoints multiplies the numbers of values. It stops just above MaxVariants, so that it cannot overflow.
func countPoints(axes []axis) int {
	points := 1
	for _, a := range axes {
		points = min(points*len(a.values), MaxVariants+1)
	}
	return points
}

// valuesAt gives the value of each axis at a point, as it is set and as it is shown.
// The number of the point has a digit for each axis, with the first axis highest.
func valuesAt(axes []axis, point int) (values, shown document.Table) {
	values, shown = document.Table{}, document.Table{}
	for i, a := range axes {
		digit := point / countPoints(axes[i+1:]) % len(a.values)
		values[a.key] = a.values[digit]
		shown[a.key] = a.shown[digit]
	}
	return values, shown
}

// readAxes reads a table of swept keys.
func readAxes(sweep document.Table) (axes []axis, err error) {
	sweep = document.Flatten(sweep)
	for _, key := range document.Keys(sweep) {
		a, err := readAxis(key, sweep[key])
		if err != nil {
			return nil, document.At(key, err)
		}
		axes = append(axes, a)
	}
	return axes, nil
}

// readAxis takes a list of values, or { files = PATTERNS } for the paths that match.
func readAxis(key string, given any) (a axis, err error) {
	a = axis{key: key, values: document.List(given)}
	if table, ok := given.(document.Table); ok && document.Get(table, "files") != nil {
		if a.values, err = matchingFiles(table); err != nil {
			return a, err
		}
	}
	if len(a.values) == 0 {
		return a, errors.New("is an empty list; give it values, or remove it")
	}
	if len(a.values) > MaxVariants {
		return a, fmt.Errorf("has %d values, which is more than the limit of %d configurations; list fewer",
			len(a.values), MaxVariants)
	}
	a.shown = withShortPaths(a.values)
	seen := map[string]bool{}
	for _, value := range a.shown {
		text := fmt.Sprint(value)
		if seen[text] {
			return a, fmt.Errorf("lists %s twice; remove one", text)
		}
		seen[text] = true
	}
	return a, nil
}

func matchingFiles(table document.Table) (paths []any, err error) {
	var given struct {
		Files []string `key:"files"`
	}
	if err := document.Decode(table, &given); err != nil {
		return nil, err
	}
	for _, pattern := range given.Files {
		matches, _ := filepath.Glob(pattern)
		if _, err := os.Stat(pattern); err == nil {
			matches = []string{pattern} // The name of a file may itself look like a pattern.
		}
		if matches == nil {
			return nil, fmt.Errorf("no file matches %s; check the pattern", pattern)
		}
		for _, path := range matches {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// withShortPaths drops the folder that all the swept paths share, so that results do not depend on where the files lie.
func withShortPaths(values []any) []any {
	var paths []string
	replacePaths(values, func(path string) string {
		paths = append(paths, path)
		return path
	})
	if paths == nil {
		return values
	}
	folder := sharedFolder(paths)
	shorten := func(path string) string { return filepath.ToSlash(strings.TrimPrefix(path, folder)) }
	var shown []any
	for _, value := range values {
		shown = append(shown, replacePaths(value, shorten))
	}
	return shown
}

// sharedFolder gives the deepest folder that holds all the paths, with a separator at its end. It may be empty.
func sharedFolder(paths []string) string {
	folder := paths[0]
	isOutside := func(path string) bool { return path == folder || !strings.HasPrefix(path, folder) }
	for folder != "" && slices.ContainsFunc(paths, isOutside) {
		folder, _ = filepath.Split(folder[:len(folder)-1])
	}
	return folder
}

// replacePaths gives a copy of a value in which every absolute path has been replaced.
func replacePaths(value any, replace func(string) string) any {
	switch copied := document.Clone(value).(type) {
	case string:
		if filepath.IsAbs(copied) {
			return replace(copied)
		}
	case []any:
		for i := range copied {
			copied[i] = replacePaths(copied[i], replace)
		}
		return copied
	case document.Table:
		for key := range copied {
			copied[key] = replacePaths(copied[key], replace)
		}
		return copied
	}
	return value
}
