package trace

import (
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/workloads/internal/text"
)

// parseOrMend is like parse, but mends a row that has too many cells because its free text holds the separator.
func (r *sacctReader) parseOrMend(row sacctRow) (mended sacctRow, job sacctJob, problem string) {
	job, problem = r.parse(row)
	header := r.rows.layout.Header
	if len(row) <= len(header) {
		return row, job, problem
	}
	surplusIsBlank := text.Filled(row) <= text.Filled(header)
	if problem == "" && surplusIsBlank {
		return row, job, ""
	}
	for _, mended := range r.waysToMend(row) {
		if job, problem := r.parse(mended); problem == "" {
			r.trace.Repaired["a separator inside some text; joined"]++
			return mended, job, ""
		}
	}
	return row, sacctJob{}, "the row has more fields than the header"
}

// waysToMend drops all the surplus cells from each column of free text in turn. The last way shares them out.
func (r *sacctReader) waysToMend(row sacctRow) (ways []sacctRow) {
	surplus := len(row) - len(r.rows.layout.Header)
	for _, column := range r.rows.freeText {
		ways = append(ways, slices.Concat(row[:column], row[int(column)+surplus:]))
	}
	if len(r.rows.freeText) > 1 {
		ways = append(ways, r.shareSurplus(row))
	}
	return ways
}

// shareSurplus goes through the columns of free text from the left. It drops cells from each until those up to
// the next such column look right. The last column of free text takes what is left.
func (r *sacctReader) shareSurplus(row sacctRow) sacctRow {
	width := len(r.rows.layout.Header)
	columns := slices.Sorted(slices.Values(r.rows.freeText))
	for i, column := range columns {
		surplus := len(row) - width
		isLast := i == len(columns)-1
		dropped := 0
		for dropped < surplus && (isLast || !r.looksRight(row[dropped:], column+1, columns[i+1])) {
			dropped++
		}
		row = slices.Concat(row[:column], row[int(column)+dropped:])
	}
	return row
}

// looksRight reports whether each cell from first up to, but not including, end has the form that its column asks for.
func (r *sacctReader) looksRight(row sacctRow, first, end text.Column) bool {
	for column := first; column < end; column++ {
		if !r.suits(column, row.cell(column)) {
			return false
		}
	}
	return true
}

func (r *sacctReader) suits(column text.Column, cell string) bool {
	switch column {
	case r.columns.id:
		return startsWithDigit(cell)
	case r.columns.submit, r.columns.eligible, r.columns.start, r.columns.end:
		_, ok := r.parseInstant(cell)
		return ok || cell == "Unknown" || cell == "None"
	case r.columns.elapsed:
		_, ok := parseSlurmDuration(cell, 1)
		return ok
	case r.columns.cpus, r.columns.nodes:
		_, err := strconv.Atoi(cell)
		return err == nil
	case r.columns.state:
		word, _, _ := strings.Cut(cell, " ")
		return word != "" && word == strings.ToUpper(word)
	}
	return true
}
