package spec

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
)

// The limits of a study.
const (
	MaxVariants = 10_000
	MaxRuns     = 100_000
)

// Study holds the keys that are about all the runs together, and that no case or sweep may change.
type Study struct {
	Version      int                           `key:"version" min:"1"`
	Name         string                        `key:"name"`
	Replications int                           `key:"replications" min:"1" max:"100000"`
	Headline     string                        `key:"headline"`
	Sweep        document.Table                `key:"sweep"`
	Cases        []Case                        `key:"cases"`
	Training     document.Table                `key:"training"`
	Published    map[string]map[string]float64 `key:"published"`
	// Include is gone by the time a file has been read. It is here to be offered for a misspelling.
	Include []string `key:"include"`
}

// A Case is a named set of changes to the scenario.
type Case struct {
	Label string         `key:"label"`
	Set   document.Table `key:"set"`
}

// StudyKeys lists the keys of Study.
func StudyKeys() (keys []string) {
	for _, f := range document.Fields(reflect.ValueOf(Study{})) {
		keys = append(keys, f.Key)
	}
	return keys
}

// ParseStudy decodes those keys alone, since the rest may be incomplete until a case or the sweep has filled it in.
func ParseStudy(t document.Table) (*Study, error) {
	// A later version's keys would be reported as misspelt, so the version goes first.
	if version, err := document.Number(document.Get(t, "version")); err == nil && version > Version {
		return nil, document.Errorf("version", "this Virga reads format %d, not %v; install a newer one", Version, version)
	}
	s := &Study{Replications: 1}
	if err := document.Decode(document.Without(t, document.Keys(document.Without(t, StudyKeys()...))...), s); err != nil {
		return nil, err
	}
	if s.Include != nil {
		return nil, document.Errorf("include", "can only be given in a file")
	}
	labels := map[string]bool{}
	for i, c := range s.Cases {
		if c.Label == "" || labels[c.Label] {
			return nil, document.Errorf(fmt.Sprint("cases.", i), "needs a label that no other case has")
		}
		labels[c.Label] = true
	}
	return s, nil
}

// Swept reports whether the sweep replaces a key, which is in the form that document.Set gives.
func Swept(t document.Table, canonical string) bool {
	sweep, _ := document.Get(t, "sweep").(document.Table)
	for key := range document.Flatten(sweep) {
		if swept, err := document.Set(document.Clone(t), key, ""); err == nil && swept == canonical {
			return true
		}
	}
	return false
}

// A Variant is one case at one point of the sweep.
type Variant struct {
	Tree  document.Table // without the keys of Study
	Case  *string
	Point document.Table // the swept values, as they are shown
}

// Where names the variant for an error, and is empty if it is the only one.
func (v *Variant) Where() string {
	var parts []string
	if v.Case != nil {
		parts = append(parts, fmt.Sprintf("case %q", *v.Case))
	}
	for _, key := range document.Keys(v.Point) {
		parts = append(parts, fmt.Sprintf("%s = %v", key, v.Point[key]))
	}
	if parts == nil {
		return ""
	}
	return "with " + strings.Join(parts, " and ") + ": "
}

// An axis is a swept key with its values, and how each is shown.
type axis struct {
	key           string
	values, shown []any
}

// Variants gives, for each point of the sweep, a variant for each case. The first key in order of name changes slowest.
func (s *Study) Variants(t document.Table) ([][]*Variant, error) {
	axes, points, err := s.axes()
	if err != nil {
		return nil, document.At("sweep", err)
	}
	cases := s.Cases
	if cases == nil {
		cases = []Case{{}}
	}
	if points*len(cases) > MaxVariants {
		return nil, fmt.Errorf("the sweep and the cases make more than the limit of %d configurations; list fewer values", MaxVariants)
	}
	base, all := document.Without(t, StudyKeys()...), make([][]*Variant, points)
	for point := range all {
		for _, c := range cases {
			v, err := variant(base, c, axes, point, points)
			if err != nil {
				return nil, err
			}
			all[point] = append(all[point], v)
		}
	}
	return all, nil
}

func variant(base document.Table, c Case, axes []axis, point, points int) (*Variant, error) {
	v := &Variant{Tree: document.Clone(base), Point: document.Table{}}
	if c.Label != "" {
		v.Case = &c.Label
	}
	setBy := map[string]string{}
	set := func(where, key string, value any) error {
		if err := refuseStudyKey(key); err != nil {
			return document.At(where, err)
		}
		canonical, err := document.Set(v.Tree, key, value)
		for _, earlier := range document.Keys(setBy) {
			if strings.HasPrefix(earlier+".", canonical+".") && err == nil {
				err = fmt.Errorf("%s is also set in %s; keep it in one place", key, setBy[earlier])
			}
		}
		if setBy[canonical] = where; err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
		return nil
	}
	changes := document.Flatten(c.Set)
	for _, key := range document.Keys(changes) {
		if err := set("cases."+c.Label, key, changes[key]); err != nil {
			return nil, err
		}
	}
	for _, a := range axes {
		points /= len(a.values)
		i := point / points % len(a.values)
		if err := set("sweep", a.key, a.values[i]); err != nil {
			return nil, err
		}
		v.Point[a.key] = a.shown[i]
	}
	return v, nil
}

func refuseStudyKey(key string) error {
	if top, _, _ := strings.Cut(key, "."); len(document.Without(document.Table{top: nil}, StudyKeys()...)) == 0 {
		return fmt.Errorf("%s is the same for the whole study, and cannot be set here", top)
	}
	return nil
}

// ApplyTraining changes a configuration into what the learners train on.
func (s *Study) ApplyTraining(t document.Table) error {
	changes := document.Flatten(s.Training)
	for _, key := range document.Keys(changes) {
		if top, _, _ := strings.Cut(key, "."); document.Same(top, "policies") {
			return errors.New("cannot change the policies; give a learner its options in [policies]")
		}
		_, err := document.Set(t, key, changes[key])
		if err = cmp.Or(refuseStudyKey(key), err); err != nil {
			return err
		}
	}
	return nil
}

func (s *Study) axes() (axes []axis, points int, err error) {
	sweep, points := document.Flatten(s.Sweep), 1
	for _, key := range document.Keys(sweep) {
		a := axis{key: key, values: document.List(sweep[key])}
		if t, ok := sweep[key].(document.Table); ok && document.Get(t, "files") != nil {
			a.values, err = matchingFiles(t)
		}
		a.shown = withShortPaths(a.values)
		seen := map[string]bool{}
		for _, value := range a.shown {
			if text := fmt.Sprint(value); seen[text] && err == nil {
				err = fmt.Errorf("lists %s twice; remove one", text)
			} else {
				seen[text] = true
			}
		}
		if len(a.values) == 0 && err == nil {
			err = errors.New("is an empty list; give it values, or remove it")
		}
		if err != nil {
			return nil, 0, document.At(key, err)
		}
		axes, points = append(axes, a), min(points*len(a.values), MaxVariants+1)
	}
	return axes, points, nil
}

func matchingFiles(t document.Table) (paths []any, err error) {
	var p struct {
		Files []string `key:"files"`
	}
	if err := document.Decode(t, &p); err != nil {
		return nil, err
	}
	for _, pattern := range p.Files {
		matches, _ := filepath.Glob(pattern)
		if _, err := os.Stat(pattern); err == nil {
			matches = []string{pattern}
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

// withShortPaths drops the folder that swept paths share, so that results do not depend on where the files lie.
func withShortPaths(values []any) []any {
	var paths []string
	eachPath := func(change func(string) string) []any {
		return mapStrings(values, func(s string) string {
			if filepath.IsAbs(s) {
				return change(s)
			}
			return s
		}).([]any)
	}
	if eachPath(func(path string) string { paths = append(paths, path); return path }); paths == nil {
		return values
	}
	shared := paths[0]
	for slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, shared) || path == shared }) && shared != "" {
		shared, _ = filepath.Split(shared[:len(shared)-1])
	}
	return eachPath(func(path string) string { return filepath.ToSlash(path[len(shared):]) })
}

func mapStrings(value any, change func(string) string) any {
	switch v := document.Clone(value).(type) {
	case string:
		return change(v)
	case []any:
		for i := range v {
			v[i] = mapStrings(v[i], change)
		}
		return v
	case document.Table:
		for key := range v {
			v[key] = mapStrings(v[key], change)
		}
		return v
	}
	return value
}
