package trace

import (
	"errors"
	"math"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/internal/text"
)

// These columns of a task CSV count only in a scenario with sites. Any other scenario may have a file whose columns
// of these names mean something else, so a fault in them is kept for whoever asks for the column.
const (
	originColumn = "origin"
	inputColumn  = "input"
	outputColumn = "output"
)

// maxOrigins bounds the memory that a column of origins takes, even if it holds a different text on each row.
const maxOrigins = 100_000

// siteColumns is what a trace knows of its columns for sites, besides the cells.
type siteColumns struct {
	Origin siteColumn `json:"origin,omitzero"`
	Input  siteColumn `json:"input,omitzero"`
	Output siteColumn `json:"output,omitzero"`
	// Origins has the name of each origin, and Places the file and the line that first give it.
	// The first origin is the empty text. Its place is empty unless some task lacks an origin.
	Origins []string `json:"origins"`
	Places  []string `json:"places"`

	// numbers finds an origin by its name as the file writes it. It is there only while the trace is read.
	numbers map[string]int32
}

// A siteColumn says whether some shard has a column, and what its first fault is.
type siteColumn struct {
	Exists bool   `json:"exists"`
	Fault  string `json:"fault,omitempty"`
}

func (c *siteColumn) isSound() bool { return c.Exists && c.Fault == "" }

func (s *siteColumns) named(name string) *siteColumn {
	switch name {
	case originColumn:
		return &s.Origin
	case inputColumn:
		return &s.Input
	case outputColumn:
		return &s.Output
	}
	return new(siteColumn)
}

// SiteColumn reports whether a task CSV has the column "origin", "input" or "output".
// If that column cannot be used, the error names the file, the line and the cause.
func (t *Trace) SiteColumn(name string) (exists bool, err error) {
	if t.sites == nil {
		return false, nil
	}
	column := t.sites.named(name)
	if column.Fault != "" {
		return true, errors.New(column.Fault)
	}
	return column.Exists, nil
}

func (t *Trace) hasSoundColumn(name string) bool {
	return t.sites != nil && t.sites.named(name).isSound()
}

// Origins lists the texts of the column origin, and where each first stands, like "tasks.csv:7".
// The first is the empty text, whose place is empty if every task has an origin. The caller must not change the lists.
func (t *Trace) Origins() (names, places []string) {
	if !t.hasSoundColumn(originColumn) {
		return []string{""}, []string{""}
	}
	return t.sites.Origins, t.sites.Places
}

// SiteCells gives the position of a task's origin among the Origins, and the sizes of its input and output.
// An empty cell gives 0, and so does a column that is absent or has a fault.
func (t *Trace) SiteCells(id int32) (origin int, input, output workloads.Bytes) {
	if t.sites == nil {
		return 0, 0, 0
	}
	task, _ := t.tasks.record(int(id))
	cells := task.siteCells()
	if t.sites.Origin.isSound() {
		origin = int(cells.origin)
	}
	if t.sites.Input.isSound() {
		input = workloads.Bytes(cells.input)
	}
	if t.sites.Output.isSound() {
		output = workloads.Bytes(cells.output)
	}
	return origin, input, output
}

type siteCells struct {
	origin        int32
	input, output int64
}

// setSiteCells uses fields that only Borg and SWF have another use for. Fields of their own would make the records
// of every trace a sixth larger.
func (r *record) setSiteCells(cells siteCells) {
	r.precedingJob = cells.origin
	r.machine = cells.input
	r.instance = int32(cells.output >> 32)
	r.attempt = int32(cells.output)
}

func (r *record) siteCells() siteCells {
	return siteCells{origin: r.precedingJob, input: r.machine, output: int64(r.instance)<<32 | int64(uint32(r.attempt))}
}

// A siteCellReader reads the columns for sites of one shard.
type siteCellReader struct {
	trace                 *Trace
	origin, input, output asideColumn
}

// An asideColumn is a column whose faults do not stop the reading of its file.
type asideColumn struct {
	unitColumn
	name string
	rows text.Aside
}

func (c *asideColumn) hasCell() bool { return c.exists() && c.rows.Follow() }

// newSiteCellReader gives nil if the table has none of the columns.
func newSiteCellReader(t *Trace, rows *text.Table) *siteCellReader {
	r := &siteCellReader{
		trace:  t,
		origin: asideColumn{name: originColumn, rows: rows.Aside()},
		input:  asideColumn{name: inputColumn, rows: rows.Aside()},
		output: asideColumn{name: outputColumn, rows: rows.Aside()},
	}
	r.origin.Column = r.origin.rows.Column(originColumn)
	r.input.unitColumn = findAmountColumn(r.input.rows.Table, inputColumn)
	r.output.unitColumn = findAmountColumn(r.output.rows.Table, outputColumn)
	if !r.origin.exists() && !r.input.exists() && !r.output.exists() {
		return nil
	}
	if t.sites == nil {
		t.sites = &siteColumns{Origins: []string{""}, Places: []string{""}, numbers: map[string]int32{"": 0}}
	}
	return r
}

func (r *siteCellReader) read(task *record) {
	task.setSiteCells(siteCells{origin: r.readOrigin(), input: r.readSize(&r.input), output: r.readSize(&r.output)})
}

func (r *siteCellReader) readSize(column *asideColumn) int64 {
	if !column.hasCell() {
		return 0
	}
	return int64(math.Round(r.trace.readSize(column.rows.Table, column.unitColumn, column.name)))
}

func (r *siteCellReader) readOrigin() int32 {
	if !r.origin.hasCell() {
		return 0
	}
	rows, sites := r.origin.rows, r.trace.sites
	name := rows.Text(r.origin.Column)
	if name == "" && sites.Places[0] == "" {
		sites.Places[0] = placeIn(rows.File)
	}
	if number, known := sites.numbers[name]; known {
		return number
	}
	if len(sites.Origins) > maxOrigins {
		rows.Fail("there are more than the limit of %d different origins; an origin is the name of a site", maxOrigins)
		return 0
	}
	name = strings.Clone(name) // Without a copy, the name would keep its whole line in memory.
	number := int32(len(sites.Origins))
	sites.numbers[name] = number
	sites.Origins = append(sites.Origins, decodedName(name))
	sites.Places = append(sites.Places, placeIn(rows.File))
	return number
}

// finish keeps the first fault of each column.
func (r *siteCellReader) finish() {
	for _, column := range []asideColumn{r.origin, r.input, r.output} {
		state := r.trace.sites.named(column.name)
		if !column.exists() || state.Fault != "" {
			continue
		}
		state.Exists = true
		if err := column.rows.Finish(); err != nil {
			state.Fault = strings.ToValidUTF8(err.Error(), "?")
			r.trace.warn("column %q cannot be used with sites: %s", column.name, state.Fault)
		}
	}
}

// convertedSiteColumns leaves out a column that has a fault, since its cells were read only up to there.
func (t *Trace) convertedSiteColumns() (columns []column) {
	if t.hasSoundColumn(originColumn) {
		columns = append(columns, t.convertedOrigins())
	}
	if t.hasSoundColumn(inputColumn) {
		columns = append(columns, convertedSizes("input_bytes", func(c siteCells) int64 { return c.input },
			func(c siteCells, size int64) siteCells { return siteCells{c.origin, size, c.output} }))
	}
	if t.hasSoundColumn(outputColumn) {
		columns = append(columns, convertedSizes("output_bytes", func(c siteCells) int64 { return c.output },
			func(c siteCells, size int64) siteCells { return siteCells{c.origin, c.input, size} }))
	}
	return columns
}

func (t *Trace) convertedOrigins() column {
	names := t.sites.Origins
	numbers := map[string]int32{}
	for number, name := range names {
		numbers[name] = int32(number)
	}
	return column{
		name: originColumn,
		node: repeatedTextNode(),
		get:  func(b *block, row int) parquet.Value { return textValue(names[b.records[row].siteCells().origin]) },
		set: func(_ *block, task *record, value parquet.Value) {
			cells := task.siteCells()
			cells.origin = numbers[string(value.ByteArray())]
			task.setSiteCells(cells)
		},
	}
}

func convertedSizes(name string, size func(siteCells) int64, withSize func(siteCells, int64) siteCells) column {
	return column{
		name: name,
		node: parquet.Int(64),
		get:  func(b *block, row int) parquet.Value { return parquet.Int64Value(size(b.records[row].siteCells())) },
		set: func(_ *block, task *record, value parquet.Value) {
			task.setSiteCells(withSize(task.siteCells(), value.Int64()))
		},
	}
}
