package study

import (
	"cmp"
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/virga/virga/engine"
)

// A CSV is a file written cell by cell. Close reports the first failure.
type CSV struct {
	file   *os.File
	writer *csv.Writer
	row    []string
	digits []byte
	err    error
}

// CreateCSV starts a file in the run's folder.
func (e Env) CreateCSV(name string, header ...string) *CSV {
	c := &CSV{row: header}
	c.file, c.err = os.Create(filepath.Join(e.folder, name))
	c.writer = csv.NewWriter(c.file)
	c.EndRow()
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
	if c.digits = c.digits[:0]; known {
		c.digits = strconv.AppendFloat(c.digits, v, 'f', -1, 64)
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
	if c.err == nil {
		c.err = c.writer.Write(c.row)
	}
	c.row = c.row[:0]
}

// Close finishes the file.
func (c *CSV) Close() error {
	c.writer.Flush()
	return cmp.Or(c.err, c.writer.Error(), c.file.Close())
}
