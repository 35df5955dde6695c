package functions

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads/trace"
)

// maxCallsInAMinute leaves each call a microsecond of its own.
const maxCallsInAMinute = 60_000_000

// readMinuteTables reads Azure's tables of 2019. The invocations come last, so that each row can be joined at once.
func (r *reader) readMinuteTables() error {
	r.input.Format = "azure-functions-2019"
	if err := sortByDay(r.files[invocationTable]); err != nil {
		return err
	}
	p, err := r.readProperties()
	if err != nil {
		return err
	}
	if err := r.readAll(invocationTable, func(table *trace.Table) { r.readInvocations(table, p) }); err != nil {
		return err
	}
	r.end = engine.Time(len(r.minutes)) * engine.Minute
	p.apply(r.recording)
	return nil
}

// sortByDay requires several tables to be those of days that follow each other.
func sortByDay(paths []string) error {
	if len(paths) == 1 {
		return nil
	}
	pattern := regexp.MustCompile(`(?i)(?:^|[^a-z0-9])d(?:ay)?[-_ ]?([0-9]{1,4})[^a-z0-9]`)
	days := map[string]int{}
	for _, path := range paths {
		match := pattern.FindStringSubmatch(filepath.Base(path))
		if match == nil {
			return fmt.Errorf("%s: is one of several tables of invocations, but its name gives no day, like d01; "+
				"rename it, or name the files of one trace", path)
		}
		days[path], _ = strconv.Atoi(match[1])
	}
	slices.SortStableFunc(paths, func(a, b string) int { return days[a] - days[b] })
	for i, path := range paths[1:] {
		if days[path] != days[paths[i]]+1 {
			return fmt.Errorf("%s: is not the day after %s; give one table of invocations for each day in a row",
				path, filepath.Base(paths[i]))
		}
	}
	return nil
}

// minuteNumber reads a heading like "480", "minute_480" or "480_0", which is what becomes of "480.0".
func minuteNumber(heading string) (int, error) {
	digits := strings.TrimPrefix(strings.TrimPrefix(heading, "minute"), "_")
	return strconv.Atoi(strings.TrimSuffix(digits, "_0"))
}

// warnOfUnusedColumns names the first unknown column. That is the only sign of a damaged heading of the first or the
// last minute.
func (r *reader) warnOfUnusedColumns(table *trace.Table) {
	known := slices.Concat(ownerHeadings, applicationHeadings, functionHeadings, []string{"trigger"})
	for column, heading := range table.Headings() {
		if !isMinute(heading) && !slices.Contains(known, heading) {
			const warning = "column %d of the invocations is not used, since %.40q is not the number of a minute"
			r.warnings = append(r.warnings, fmt.Sprintf(warning, column+1, heading))
			return
		}
	}
}

func isMinute(heading string) bool {
	_, err := minuteNumber(heading)
	return err == nil
}

// minuteColumns gives the columns of the minutes, in order of time.
func minuteColumns(table *trace.Table) (columns []int) {
	numbers := map[int]int{} // by column
	for column, heading := range table.Headings() {
		if number, err := minuteNumber(heading); err == nil {
			numbers[column] = number
			columns = append(columns, column)
		}
	}
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
	for i, column := range columns[1:] {
		if previous := numbers[columns[i]]; numbers[column] != previous+1 {
			table.Fail(-1, "the header has minute %d and then minute %d; give each minute one column",
				previous, numbers[column])
		}
	}
	return columns
}

func (r *reader) readInvocations(table *trace.Table, p *properties) {
	readID := r.idReader(table)
	columns := minuteColumns(table)
	r.warnOfUnusedColumns(table)
	minutes := make([]minute, len(columns))
	counts := make([]int, len(columns))
	for table.Next() {
		id := readID()
		calls := readCounts(table, columns, counts)
		lacking := p.lacking(id)
		switch {
		case calls == 0:
			r.input.Skipped["the function has no call"]++
		case lacking != "" && r.skipsUnjoined:
			r.input.Skipped["the function has calls, but no "+lacking]++
		case lacking != "":
			table.Fail(-1, "the function %.64q has calls, but no %s; add its row, or leave such functions out with "+
				`functions.unjoined = "skip"`, id.name, lacking)
		default:
			function := r.number(id)
			for i, count := range counts {
				minutes[i].add(function, count)
			}
			r.calls += calls
		}
	}
	r.minutes = append(r.minutes, minutes...)
}

// readCounts fills in the counts of a row, and gives their sum.
func readCounts(table *trace.Table, columns, counts []int) (calls int) {
	for i, column := range columns {
		count, isGiven := table.Int(column)
		if !isGiven || count < 0 || count > maxCallsInAMinute {
			table.Fail(-1, "minute %s has the count %.40q; it must be a whole number from 0 to 60 million",
				strings.TrimPrefix(table.Headings()[column], "minute_"), table.Text(column))
			return 0
		}
		counts[i] = int(count)
		calls += int(count)
	}
	return calls
}
