package document

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

type keyError struct {
	key string
	err error
}

func (e *keyError) Error() string { return e.key + ": " + e.err.Error() }

func (e *keyError) Unwrap() error { return e.err }

// An UnknownKey is one that its table does not have.
type UnknownKey struct {
	error
	Key string
}

// At says under which key an error arose. Applied at each level, it builds the dotted key.
func At(key string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := err.(*keyError); ok {
		return &keyError{key + "." + inner.key, inner.err}
	}
	return &keyError{key, err}
}

// Errorf is an error under a key.
func Errorf(key, format string, args ...any) error { return At(key, fmt.Errorf(format, args...)) }

// Choose finds a name among the known ones. Its error suggests the nearest, or lists them if none is near.
func Choose(what, name string, known []string) (int, error) {
	if i := slices.IndexFunc(known, func(k string) bool { return Same(k, name) }); i >= 0 {
		return i, nil
	}
	problem := fmt.Sprintf("unknown %s %.60q", what, name)
	if len(known) == 0 {
		return 0, errors.New(problem + "; there are none here")
	}
	typed := fold(name[:min(len(name), 60)])
	distance := func(k string) int {
		if k = fold(k); len(typed) > 2 && (strings.HasPrefix(k, typed) || len(k) > 2 && strings.HasPrefix(typed, k)) {
			return min(2, levenshtein.ComputeDistance(typed, k))
		}
		return levenshtein.ComputeDistance(typed, k)
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(typed)/3) {
		return 0, fmt.Errorf("%s; did you mean %q?", problem, nearest)
	}
	return 0, fmt.Errorf("%s; use one of %s", problem, strings.Join(known, ", "))
}

// Expected is the error for a value of the wrong kind.
func Expected(what string, got any) error {
	shown := fmt.Sprint(got)
	switch v := got.(type) {
	case string:
		shown = strconv.Quote(v)
	case time.Time:
		shown = "a date or a time of day"
	case Table:
		shown = "a table"
	case []any:
		shown = fmt.Sprintf("a list of %d", len(v))
	}
	return fmt.Errorf("must be %s, not %.60s", what, shown)
}
