package text

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
)

// A Layout says how a file is divided into cells, and where its rows begin.
type Layout struct {
	Separator rune
	Skip      int      // lines before the first row, the header included
	Header    []string // as written; nil if there is none
}

// Cells divides one line. It gives nil if the line is not a whole row.
func Cells(line string, separator rune) []string {
	r := csv.NewReader(strings.NewReader(line))
	r.Comma, r.TrimLeadingSpace = separator, separator != '\t'
	cells, _ := r.Read()
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

// Filled counts cells up to the last that is not blank.
func Filled(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}

// FindRow looks among the file's first lines, which may hold a title, for one whose cells match under any
// usual separator. The layout has that line as its header.
func (f *File) FindRow(match func(cells []string) bool) (Layout, bool) {
	for i, line := range f.head[:min(len(f.head), 20)] {
		for _, separator := range ",;\t|" {
			if cells := Cells(line, separator); len(cells) > 1 && match(cells) {
				return Layout{separator, i + 1, cells}, true
			}
		}
	}
	return Layout{}, false
}

// Heading reduces a column's heading to its name, in lower case with underscores between the words,
// and the unit that follows it in brackets, if any.
func Heading(heading string) (name, unit string) {
	if open := strings.IndexAny(heading, "(["); open > 0 {
		heading, unit = heading[:open], strings.Trim(heading[open:], "()[] ")
	}
	words := strings.FieldsFunc(heading, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.ToLower(strings.Join(words, "_")), unit
}

// A Column is a position in a row. Absent is that of a column which the table lacks; its cells are all empty.
type Column int

// Absent stands for a missing column.
const Absent Column = -1

// Find gives the column with the first of the names that the header has.
func Find(header []string, names ...string) Column {
	for _, name := range names {
		if i := slices.IndexFunc(header, func(h string) bool { n, _ := Heading(h); return n == name }); i >= 0 {
			return Column(i)
		}
	}
	return Absent
}

// A Table reads a file row by row. After a fault its cells read as empty and Next reports no more rows,
// so callers check Err once, at the end.
type Table struct {
	*File
	Layout

	named int // columns up to the last with a heading
	row   []string
	marks decimalMarks
	above []parsed // by column
}

// Table starts to read the file as a table. Its rows must have a cell for each heading.
func (f *File) Table(layout Layout) *Table {
	t := &Table{File: f, Layout: layout}
	for f.Line < layout.Skip && f.scan() {
	}
	t.named = Filled(t.Header)
	t.above = make([]parsed, len(t.Header))
	return t
}

// Column finds a column by any of its names. A name that heads two columns is a fault.
func (t *Table) Column(names ...string) Column {
	c := Find(t.Header, names...)
	if c != Absent {
		if name, _ := Heading(t.Header[c]); Find(t.Header[c+1:], name) != Absent {
			t.Fail("two columns are called %q; remove or rename one", name)
		}
	}
	return c
}

// Next moves to the next row that is not empty.
func (t *Table) Next() bool {
	for t.scan() {
		t.split(t.lines.Text())
		switch last := Filled(t.row); {
		case last == 0:
			continue
		case last > len(t.Header) || len(t.row) < t.named:
			t.Fail("the row has %d cells, not %d; mend it, or fetch the file again if it is cut short", len(t.row), t.named)
		}
		return t.err == nil
	}
	t.checkDecimalMarks()
	return false
}

// split leaves rows with quotes to encoding/csv. It divides the others itself, which is much quicker.
func (t *Table) split(line string) {
	t.row = t.row[:0]
	if !strings.Contains(line, `"`) {
		for i := strings.IndexByte(line, byte(t.Separator)); i >= 0; i = strings.IndexByte(line, byte(t.Separator)) {
			t.row, line = append(t.row, line[:i]), line[i+1:]
		}
		t.row = append(t.row, line)
		return
	}
	first := t.Line
	record := []byte(line)
	for open := strings.Count(line, `"`)%2 == 1; open && len(record) < MaxLine && t.scan(); {
		record = append(append(record, '\n'), t.lines.Bytes()...)
		open = open != (strings.Count(t.lines.Text(), `"`)%2 == 1)
	}
	r := csv.NewReader(strings.NewReader(string(record)))
	r.Comma, r.TrimLeadingSpace = t.Separator, t.Separator != '\t'
	row, err := r.Read()
	if err != nil && err != io.EOF {
		t.Line = first
		t.Fail(`%v; put the whole cell in quotes, and double any " inside it`, errors.Unwrap(err))
	}
	t.row = append(t.row, row...)
}

// Text gives a cell of the current row, trimmed.
func (t *Table) Text(c Column) string {
	if c == Absent || t.err != nil {
		return ""
	}
	if s := t.row[c]; s == "" || isVisible(s[0]) && isVisible(s[len(s)-1]) {
		return s
	}
	return strings.TrimSpace(t.row[c])
}

func isVisible(c byte) bool { return c > ' ' && c < 0x80 }

// FailCell records a fault in a cell of the current row.
func (t *Table) FailCell(c Column, problem string) {
	if t.err == nil {
		t.Fail("%s %.40q %s", t.Header[c], t.Text(c), problem)
	}
}
