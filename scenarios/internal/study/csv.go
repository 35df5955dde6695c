package study

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/virga/virga/engine"
)

// A CSV is a table written cell by cell. Flush reports the first failure.
type CSV struct {
	writer *csv.Writer
	row    []string
	digits []byte
}

// NewCSV starts a table with its header, if that is given.
func NewCSV(w io.Writer, header ...string) *CSV {
	c := &CSV{writer: csv.NewWriter(w), row: header}
	if header != nil {
		c.EndRow()
	}
	return c
}

// Text adds a cell that a spreadsheet will not take for a formula.
func (c *CSV) Text(s string) {
	if trimmed := strings.TrimLeft(s, " "); trimmed != "" && strings.IndexByte("=+-@\t\r", trimmed[0]) >= 0 {
		s = "'" + s
	}
	c.row = append(c.row, s)
}

// Number adds a cell with the fewest digits that give the value back.
func (c *CSV) Number(v float64) { c.Optional(v, true) }

// Optional adds a number, or an empty cell if it is not known.
func (c *CSV) Optional(v float64, known bool) {
	format := byte('f')
	if math.Abs(v) < 1e-6 {
		format = 'g'
	}
	if c.digits = c.digits[:0]; known {
		c.digits = strconv.AppendFloat(c.digits, v, format, -1, 64)
	}
	c.row = append(c.row, string(c.digits))
}

// Time adds a time in seconds, or an empty cell if it is not known.
func (c *CSV) Time(t engine.Time, known bool) {
	if c.digits = c.digits[:0]; known {
		c.digits = t.AppendSeconds(c.digits)
	}
	c.row = append(c.row, string(c.digits))
}

// EndRow writes the cells added since the last.
func (c *CSV) EndRow() {
	_ = c.writer.Write(c.row) // the writer keeps the error
	c.row = c.row[:0]
}

// Flush finishes the table.
func (c *CSV) Flush() error {
	c.writer.Flush()
	return c.writer.Error()
}
