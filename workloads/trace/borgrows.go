package trace

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads/internal/text"
)

// borgRows gives the rows of a Borg table by column name, whether they are CSV or JSON.
type borgRows interface {
	Column(names ...string) text.Column
	Next() bool
	Int(text.Column) (int64, bool)
	Float(text.Column) (float64, bool)
	Text(text.Column) string
	Fail(format string, args ...any)
}

func (s shard) borgRows() borgRows {
	if s.format == BorgJSON {
		return &jsonRows{File: s.File}
	}
	return s.Table(s.layout)
}

func requiredColumn(rows borgRows, name string) text.Column {
	c := rows.Column(name)
	if c == text.Absent {
		rows.Fail("there is no column %q; export the table again with it", name)
	}
	return c
}

// Borg's times are microseconds. These two are not instants, but mean before and after the recorded window.
const (
	beforeWindow = 0
	afterWindow  = math.MaxInt64
)

// borgTime reads a time. An export through floating point turns afterWindow into 2^63, which also counts.
func borgTime(rows borgRows, c text.Column) (engine.Time, bool) {
	if cell := rows.Text(c); len(cell) > 18 && (strings.HasPrefix(cell, "922337203685477") || strings.HasPrefix(cell, "9.22337203685477")) {
		return afterWindow, true
	}
	us, ok := rows.Int(c)
	if us < 0 || us >= int64(engine.Horizon/engine.Microsecond) {
		rows.Fail("time %d is not a time in microseconds within 146 years; mend or remove the row", us)
	}
	return engine.Time(us) * engine.Microsecond, ok
}

func borgPriority(rows borgRows, c text.Column) int16 {
	level, _ := rows.Int(c)
	return int16(max(0, min(level, math.MaxInt16)))
}

// resourceColumns finds a pair of CPU and memory figures under any of the names that exports give them.
type resourceColumns struct {
	cpus, memory text.Column
	both         text.Column // one cell like {'cpus': 0.02, 'memory': None}
}

func findResources(rows borgRows, group string) resourceColumns {
	names := func(resources ...string) (names []string) {
		for _, r := range resources {
			names = append(names, group+"_"+r, r)
			if group == "resource_request" {
				names = append(names, r+"_request", r+"_requested", r+"_req", "request_"+r, "requested_"+r, "req_"+r)
			}
		}
		return names
	}
	c := resourceColumns{rows.Column(names("cpus", "cpu")...), rows.Column(names("memory", "mem")...), text.Absent}
	if c.cpus == text.Absent {
		c.both = rows.Column(group)
	}
	return c
}

func (c resourceColumns) exist() bool { return c.cpus != text.Absent || c.both != text.Absent }

// read gives the figures, as shares of the largest machine. ok is false if there is none for CPU.
func (c resourceColumns) read(rows borgRows) (cpus, memory float64, ok bool) {
	if literal := rows.Text(c.both); literal != "" {
		object, err := fastjson.Parse(strings.ReplaceAll(strings.ReplaceAll(literal, "'", `"`), "None", "null"))
		if err != nil {
			rows.Fail("%.40q should read like {'cpus': 0.02, 'memory': 0.01}", literal)
			return 0, 0, false
		}
		cpus, memory = object.GetFloat64("cpus"), object.GetFloat64("memory")
		ok = cpus != 0
	} else {
		cpus, ok = rows.Float(c.cpus)
		memory, _ = rows.Float(c.memory)
	}
	if !(cpus >= 0 && memory >= 0 && cpus+memory < 1000) {
		rows.Fail("CPU %v and memory %v are not shares of a machine; mend or remove the row", cpus, memory)
	}
	return cpus, memory, ok
}

// jsonRows reads one object from each line. A missing key is an empty cell, and integers may be quoted.
type jsonRows struct {
	*text.File
	parser fastjson.Parser
	row    *fastjson.Value
	paths  [][]string
	flat   [][2]string
}

// Column takes the first name, which is Google's own.
func (j *jsonRows) Column(names ...string) text.Column {
	path := []string{names[0]}
	for _, resource := range []string{"cpus", "memory"} {
		if group, ok := strings.CutSuffix(names[0], "_"+resource); ok {
			path = []string{group, resource}
		}
	}
	j.paths, j.flat = append(j.paths, path), append(j.flat, [2]string{strings.Join(path, "."), names[0]})
	return text.Column(len(j.paths) - 1)
}

func (j *jsonRows) Next() bool {
	line, ok := j.NextLine()
	if !ok {
		return false
	}
	var err error
	if j.row, err = j.parser.ParseBytes(line); err != nil || j.row.Type() != fastjson.TypeObject {
		j.Fail("the line is not one whole JSON object; mend it, or fetch the file again if it is cut short")
	}
	return j.Err() == nil
}

func (j *jsonRows) Text(c text.Column) string {
	if c == text.Absent {
		return ""
	}
	v := j.row.Get(j.paths[c]...)
	if v == nil && len(j.paths[c]) > 1 { // a table that has been flattened
		v = cmp.Or(j.row.Get(j.flat[c][0]), j.row.Get(j.flat[c][1]))
	}
	switch {
	case v == nil || v.Type() == fastjson.TypeNull:
		return ""
	case v.Type() == fastjson.TypeString:
		return string(v.GetStringBytes())
	default:
		return v.String()
	}
}

func (j *jsonRows) Int(c text.Column) (int64, bool) {
	cell := j.Text(c)
	v, err := strconv.ParseInt(strings.TrimSuffix(cell, ".0"), 10, 64)
	if err != nil && cell != "" {
		j.Fail("%s %.40q is not a whole number; mend or remove the line", strings.Join(j.paths[c], "."), cell)
	}
	return v, err == nil
}

func (j *jsonRows) Float(c text.Column) (float64, bool) {
	cell := j.Text(c)
	v, err := strconv.ParseFloat(cell, 64)
	if err != nil && cell != "" {
		j.Fail("%s %.40q is not a number; mend or remove the line", strings.Join(j.paths[c], "."), cell)
	}
	return v, err == nil
}
