package trace

import (
	"fmt"

	"github.com/virga/virga/workloads/internal/text"
)

// A Table lets a reader of your own take CSV files as the built-in readers do: compressed or not, with any usual
// separator, decimal mark and encoding, and with a title above the header or totals below the rows.
//
// A Table keeps its first fault, with the file and the line, and then has no more rows. So check only Finish's error.
type Table struct{ rows *text.Table }

// OpenTable finds the header among a file's first lines. It gives nil if isHeader accepts none of them.
// The headings are in lower case, with underscores between their words, and without a unit in brackets.
func OpenTable(path string, isHeader func(headings []string) bool) (*Table, error) {
	file, err := text.Open(path)
	if err != nil {
		return nil, err
	}
	layout, found := file.FindRow(func(cells []string) bool { return isHeader(headingNames(cells)) })
	if !found {
		defer file.Close()
		return nil, file.Err()
	}
	return &Table{file.Table(layout)}, nil
}

func headingNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i], _ = text.Heading(cell)
	}
	return names
}

// Headings lists the columns, in the form that OpenTable describes.
func (t *Table) Headings() []string { return headingNames(t.rows.Header) }

// Column finds a column by any of its names. It gives -1 if there is none, and all the cells of that column are empty.
func (t *Table) Column(names ...string) int { return int(t.rows.Column(names...)) }

// Unit gives what a column's heading has in brackets, like "ms", or an empty text.
func (t *Table) Unit(column int) (unit string) {
	if column >= 0 {
		_, unit = text.Heading(t.rows.Header[column])
	}
	return unit
}

// Next moves to the next row, and reports whether there is one.
func (t *Table) Next() bool {
	for t.rows.Next() {
		if !t.rows.IsTotalsRow() {
			return true
		}
	}
	return false
}

// Text gives a cell as valid UTF-8, without the spaces around it.
func (t *Table) Text(column int) string { return decodedName(t.rows.Text(text.Column(column))) }

// Float gives the number in a cell. It reports false if the cell is empty, or is no number, which is a fault.
func (t *Table) Float(column int) (float64, bool) { return t.rows.Float(text.Column(column)) }

// Int is like Float, for a whole number.
func (t *Table) Int(column int) (int64, bool) { return t.rows.Int(text.Column(column)) }

// Fail records a fault in a cell of the present row. The problem ends a sentence that begins with the cell.
// With the column -1, the problem is a whole sentence about the row.
func (t *Table) Fail(column int, problem string, args ...any) {
	if column < 0 {
		t.rows.Fail(problem, args...)
		return
	}
	t.rows.FailCell(text.Column(column), fmt.Sprintf(problem, args...))
}

// Finish gives the SHA-256 of the file as it is stored, and the table's first fault. Call it after the last row.
func (t *Table) Finish() (sha256 string, err error) {
	if err := t.rows.Err(); err != nil {
		return "", err
	}
	sha256 = t.rows.SHA256()
	return sha256, t.rows.Err()
}

// Close releases the file.
func (t *Table) Close() { t.rows.Close() }
