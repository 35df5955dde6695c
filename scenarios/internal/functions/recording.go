package functions

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/serverless"
	"github.com/virga/virga/scenarios/extend"
	"github.com/virga/virga/workloads/trace"
)

// A recording is a trace of calls. It has either counts by the minute, or a list.
type recording struct {
	functions []recordedFunction
	minutes   []minute
	list      []serverless.Call

	calls int
	// end is that of the last minute, or of the last call in a list.
	end engine.Time
	// These say which tables there were.
	hasDurations, hasMaxima, hasMemory bool

	input    extend.Input
	warnings []string
}

// A recordedFunction is a function that has calls. As a unit, it may stand for all the functions of an application.
type recordedFunction struct {
	functionID
	// mean and longest are durations.
	mean, longest engine.Time
	megabytes     float64
}

type functionID struct{ owner, application, name string }

func (id functionID) applicationID() functionID { return functionID{id.owner, id.application, ""} }

// A tableKind says what a file holds.
type tableKind int

const (
	noTable tableKind = iota
	invocationTable
	durationTable
	memoryTable
	callList
)

var (
	ownerHeadings       = []string{"hashowner", "hash_owner", "owner"}
	applicationHeadings = []string{"hashapp", "hash_app", "app", "application"}
	functionHeadings    = []string{"hashfunction", "hash_function", "func", "function"}
	memoryHeadings      = []string{"averageallocatedmb", "average_allocated_mb"}
	endHeadings         = []string{"end_timestamp", "endtimestamp"}
)

func kindOf(headings []string) tableKind {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(headings, name) })
	}
	switch {
	case !has(applicationHeadings...):
		return noTable
	case has(memoryHeadings...):
		return memoryTable
	case !has(functionHeadings...):
		return noTable
	case has(endHeadings...) && has("duration"):
		return callList
	case has("average"):
		return durationTable
	case slices.ContainsFunc(headings, isMinute):
		return invocationTable
	}
	return noTable
}

// openTable gives nil for a file that is none of the tables.
func openTable(path string) (*trace.Table, error) {
	return trace.OpenTable(path, func(headings []string) bool { return kindOf(headings) != noTable })
}

// isTrace reports whether the paths name a trace of calls.
// It looks at only a few files, since the paths may also name thousands of files of another kind of trace.
func isTrace(paths []string) bool {
	const mostFiles = 8
	files, _ := trace.Files(paths...)
	for _, path := range files[:min(len(files), mostFiles)] {
		if table, _ := openTable(path); table != nil {
			table.Close()
			return true
		}
	}
	return false
}

// A reader reads the files of one trace.
type reader struct {
	*recording
	files map[tableKind][]string
	// usesOwners is true if every table names the owners. Otherwise the applications' names must do.
	usesOwners bool
	// skipsUnjoined leaves out a function that some table lacks, which is otherwise an error.
	skipsUnjoined bool
	numbers       map[functionID]int
}

func readRecording(paths []string, skipsUnjoined bool) (*recording, error) {
	r := &reader{
		recording:     &recording{input: extend.Input{Files: map[string]string{}, Skipped: map[string]int{}}},
		files:         map[tableKind][]string{},
		usesOwners:    true,
		skipsUnjoined: skipsUnjoined,
		numbers:       map[functionID]int{},
	}
	err := r.identifyFiles(paths)
	switch {
	case err != nil:
	case r.files[callList] != nil && len(r.files) > 1:
		err = fmt.Errorf("%s is a list of calls, but other files are tables by the minute; name the files of one trace",
			r.files[callList][0])
	case r.files[callList] != nil:
		err = r.readLists()
	case r.files[invocationTable] != nil:
		err = r.readMinuteTables()
	default:
		err = fmt.Errorf("%s: there is no table of calls here; it has the columns HashApp, HashFunction and one for "+
			"each minute, or app, func, end_timestamp and duration", strings.Join(paths, ", "))
	}
	if err == nil && r.calls == 0 {
		err = fmt.Errorf("%s: the trace has no call that can be used", strings.Join(paths, ", "))
	}
	return r.recording, err
}

func (r *reader) identifyFiles(paths []string) error {
	files, err := trace.Files(paths...)
	if err != nil {
		return err
	}
	var unused []string
	for _, path := range files {
		table, err := openTable(path)
		switch {
		case err != nil:
			return err
		case table == nil && (slices.Contains(paths, path) || isNamedLikeATable(path)):
			return fmt.Errorf("%s:1: there is no header of Azure's tables of invocations, durations or memory, "+
				"nor of its list of calls; docs/functions.md has their columns", path)
		case table == nil:
			unused = append(unused, filepath.Base(path))
			continue
		}
		kind := kindOf(table.Headings())
		r.files[kind] = append(r.files[kind], path)
		r.usesOwners = r.usesOwners && table.Column(ownerHeadings...) >= 0
		table.Close()
	}
	if unused != nil {
		r.warnings = append(r.warnings, "files not used include "+strings.Join(unused[:min(len(unused), 3)], ", "))
	}
	return nil
}

// isNamedLikeATable tells a damaged table, which must not go missing unnoticed, from a file such as a README.
func isNamedLikeATable(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	isNamed := func(word string) bool { return strings.Contains(name, word) }
	return isNamed(".csv") && slices.ContainsFunc([]string{"invocation", "duration", "memory"}, isNamed)
}

// readAll has a function read the rows of each table of a kind.
func (r *reader) readAll(kind tableKind, read func(*trace.Table)) error {
	for _, path := range r.files[kind] {
		table, err := openTable(path)
		if err != nil {
			return err
		}
		if table == nil {
			return fmt.Errorf("%s: has changed while it was read; run the command again", path)
		}
		read(table)
		r.input.Files[path], err = table.Finish()
		table.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// idReader gives a function that reads the names in a table's present row, and counts that row.
func (r *reader) idReader(table *trace.Table) func() functionID {
	owner := -1
	if r.usesOwners {
		owner = table.Column(ownerHeadings...)
	}
	application, name := table.Column(applicationHeadings...), table.Column(functionHeadings...)
	return func() functionID {
		r.input.Rows++
		id := functionID{table.Text(owner), table.Text(application), table.Text(name)}
		if id.application == "" || name >= 0 && id.name == "" {
			table.Fail(-1, "the row does not name its application and function; fill them in, or remove the row")
		}
		return id
	}
}

// number gives a function's position, and adds the function if it is new.
func (r *reader) number(id functionID) int {
	number, isKnown := r.numbers[id]
	if !isKnown {
		id = id.clone()
		number = len(r.functions)
		r.numbers[id] = number
		r.functions = append(r.functions, recordedFunction{functionID: id})
	}
	return number
}

// clone copies the names, which would otherwise keep their whole row in memory.
func (id functionID) clone() functionID {
	return functionID{strings.Clone(id.owner), strings.Clone(id.application), strings.Clone(id.name)}
}

// timeReader gives a function that reads a time in a table's present row, to the nearest microsecond.
// A unit in the column's heading goes before the usual one.
func timeReader(table *trace.Table, column int, unit engine.Time) func() engine.Time {
	if name := table.Unit(column); name != "" {
		var isKnown bool
		if unit, isKnown = engine.ParseUnit(name); !isKnown {
			table.Fail(-1, "the unit %.40q in the header is not one of time", name)
		}
	}
	const longest = 100 * 365 * engine.Day
	return func() engine.Time {
		value, isGiven := table.Float(column)
		microseconds := value * (float64(unit) / float64(engine.Microsecond))
		if !isGiven {
			table.Fail(column, "is empty; fill it in, or remove the row")
		} else if !(max(microseconds, -microseconds) < float64(longest/engine.Microsecond)) {
			table.Fail(column, "is beyond the limit of 100 years")
			return 0
		}
		return engine.Round(microseconds) * engine.Microsecond
	}
}
