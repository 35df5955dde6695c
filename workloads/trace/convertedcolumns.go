package trace

import (
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/parquet-go/parquet-go"

	"github.com/virga/virga/engine"
)

// A column is a column of a converted file. Released files must stay readable, so a column never changes its meaning.
type column struct {
	name string
	node parquet.Node
	get  func(b *block, row int) parquet.Value
	// set is not called for a null. It is nil for a column that is there only for other programs.
	set func(b *block, task *record, value parquet.Value)
}

// columns lists the columns that the trace needs, in their order in the file.
func (t *Trace) columns() []column {
	var columns []column
	if t.Format.isBorg() {
		columns = append(columns,
			wholeColumn("job", func(r *record) *int64 { return &r.id }),
			wholeColumn("index", func(r *record) *int32 { return &r.instance }),
			wholeColumn("attempt", func(r *record) *int32 { return &r.attempt }))
	} else {
		columns = append(columns, t.idColumn())
	}
	columns = append(columns, wholeColumn("arrival_ns", func(r *record) *engine.Time { return &r.arrival }))
	if t.flagsUsed&hasWait != 0 {
		wait := func(r *record) *engine.Time { return &r.wait }
		columns = append(columns, flaggedTimeColumn("wait_ns", hasWait, wait))
	}
	columns = append(columns, t.lengthColumns()...)
	columns = append(columns, t.requestColumns()...)
	columns = append(columns, wholeColumn("priority", func(r *record) *int16 { return &r.priority }), t.userColumn())
	if t.HasDeadlines() {
		allowance := func(r *record) *engine.Time { return &r.allowance }
		columns = append(columns, flaggedTimeColumn("due_after_ns", hasDeadline, allowance))
	}
	if t.Facts[followersFact] > 0 {
		columns = append(columns,
			wholeColumn("preceding_job", func(r *record) *int32 { return &r.precedingJob }),
			numberColumn("think_s", func(r *record) *float32 { return &r.thinkSeconds }))
	}
	if t.window.exists() {
		columns = append(columns,
			wholeColumn("machine", func(r *record) *int64 { return &r.machine }),
			flagColumn("different_machines", runsApart),
			flagColumn("standing", isStanding),
			flagColumn("cut_off", isCutOff),
			endColumn())
	}
	if t.needsGraph {
		columns = append(columns, t.parentsColumn())
	}
	if t.HasJobs() {
		columns = append(columns, jobParentsColumn())
	}
	if t.Columns > 0 {
		columns = append(columns, t.runtimesColumn())
	}
	columns = append(columns, t.convertedSiteColumns()...)
	return append(columns, t.convertedRequestColumns()...)
}

// wholeColumn stores differences between neighbouring rows, which are small for times and for ids.
func wholeColumn[N ~int16 | ~int32 | ~int64](name string, field func(*record) *N) column {
	return column{
		name: name,
		node: parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked),
		get:  func(b *block, row int) parquet.Value { return parquet.Int64Value(int64(*field(&b.records[row]))) },
		set:  func(_ *block, task *record, value parquet.Value) { *field(task) = N(value.Int64()) },
	}
}

// flaggedTimeColumn is null for the records that lack the flag.
func flaggedTimeColumn(name string, flag recordFlags, field func(*record) *engine.Time) column {
	return column{
		name: name,
		node: parquet.Optional(parquet.Int(64)),
		get: func(b *block, row int) parquet.Value {
			if task := &b.records[row]; task.has(flag) {
				return parquet.Int64Value(int64(*field(task)))
			}
			return parquet.NullValue()
		},
		set: func(_ *block, task *record, value parquet.Value) {
			*field(task) = engine.Time(value.Int64())
			task.flags |= flag
		},
	}
}

func numberColumn[N float32 | float64](name string, field func(*record) *N) column {
	return column{
		name: name,
		node: parquet.Leaf(parquet.DoubleType),
		get:  func(b *block, row int) parquet.Value { return parquet.DoubleValue(float64(*field(&b.records[row]))) },
		set:  func(_ *block, task *record, value parquet.Value) { *field(task) = N(value.Double()) },
	}
}

func flagColumn(name string, flag recordFlags) column {
	return column{
		name: name,
		node: parquet.Leaf(parquet.BooleanType),
		get:  func(b *block, row int) parquet.Value { return parquet.BooleanValue(b.records[row].has(flag)) },
		set: func(_ *block, task *record, value parquet.Value) {
			if value.Boolean() {
				task.flags |= flag
			}
		},
	}
}

// textValue is null for an empty text. The value shares the text's memory, which the writer only reads.
func textValue(text string) parquet.Value {
	if text == "" {
		return parquet.NullValue()
	}
	return parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(text), len(text)))
}

func textNode() parquet.Node {
	return parquet.Optional(parquet.Encoded(parquet.String(), &parquet.Plain))
}

// repeatedTextNode suits a column with few different texts.
func repeatedTextNode() parquet.Node {
	return parquet.Optional(parquet.Encoded(parquet.String(), &parquet.RLEDictionary))
}

func (t *Trace) idColumn() column {
	return column{
		name: "id",
		node: textNode(),
		get:  func(b *block, row int) parquet.Value { return textValue(t.nameOf(&b.records[row], b)) },
		set: func(b *block, task *record, value parquet.Value) {
			id := string(value.ByteArray())
			if number, ok := idAsNumber(id); ok {
				task.id = number
				return
			}
			task.id = b.addID(id)
			task.flags |= hasTextID
		},
	}
}

// lengthColumns gives each task either seconds or MI. The other pair of columns is null, or absent if no task uses it.
func (t *Trace) lengthColumns() []column {
	length := func(r *record) *float64 { return &r.length }
	estimate := func(r *record) *float64 { return &r.estimate }
	if t.Format.isBorg() {
		// Borg records no estimate.
		runtime := numberColumn("runtime_s", length)
		runtime.set = func(_ *block, task *record, value parquet.Value) {
			task.length = value.Double()
			task.estimate = task.length
		}
		return []column{runtime}
	}
	columns := []column{lengthColumn("runtime_s", 0, length), lengthColumn("estimate_s", 0, estimate)}
	if t.flagsUsed&lengthInMI != 0 {
		columns = append(columns,
			lengthColumn("length_mi", lengthInMI, length), lengthColumn("estimate_mi", lengthInMI, estimate))
	}
	return columns
}

// lengthColumn is null for the records whose unit is the other one. The unit is lengthInMI, or 0 for seconds.
func lengthColumn(name string, unit recordFlags, field func(*record) *float64) column {
	return column{
		name: name,
		node: parquet.Optional(parquet.Leaf(parquet.DoubleType)),
		get: func(b *block, row int) parquet.Value {
			if task := &b.records[row]; task.flags&lengthInMI == unit {
				return parquet.DoubleValue(*field(task))
			}
			return parquet.NullValue()
		},
		set: func(_ *block, task *record, value parquet.Value) {
			*field(task) = value.Double()
			task.flags |= unit
		},
	}
}

func (t *Trace) requestColumns() []column {
	cores, memory := "cores", "memory_bytes"
	if t.relativeRequests {
		cores, memory = "cpu_share", "memory_share"
	}
	return []column{
		numberColumn(cores, func(r *record) *float64 { return &r.cores }),
		numberColumn(memory, func(r *record) *float64 { return &r.memory }),
	}
}

func (t *Trace) userColumn() column {
	return column{
		name: "user",
		node: repeatedTextNode(),
		get:  func(b *block, row int) parquet.Value { return textValue(t.users.names[b.records[row].user]) },
		set: func(_ *block, task *record, value parquet.Value) {
			task.user = t.users.numbers[string(value.ByteArray())]
		},
	}
}

// endColumn names the event that ended a run.
func endColumn() column {
	return column{
		name: "end",
		node: repeatedTextNode(),
		get: func(b *block, row int) parquet.Value {
			if end := b.records[row].end; end.endsRun() {
				return textValue(end.String())
			}
			return parquet.NullValue()
		},
		set: func(_ *block, task *record, value parquet.Value) {
			for end := eventEvict; end.endsRun(); end++ {
				if string(value.ByteArray()) == end.String() {
					task.end = end
					return
				}
			}
		},
	}
}

// parentsColumn lists the ids of a task's parents, as a task CSV does. Virga itself reads them from the description.
func (t *Trace) parentsColumn() column {
	return column{
		name: "parents",
		node: textNode(),
		get: func(b *block, row int) parquet.Value {
			var parents []string
			for _, dependency := range t.Graph.Parents(int32(row)) {
				parents = append(parents, t.nameOf(&b.records[dependency.Parent], b))
			}
			return textValue(strings.Join(parents, " "))
		},
	}
}

// jobParentsColumn is like parentsColumn, for a trace of jobs. It must follow the ids.
func jobParentsColumn() column {
	return column{
		name: "parents",
		node: textNode(),
		get:  func(b *block, row int) parquet.Value { return textValue(b.parents[b.records[row].id]) },
		set: func(b *block, task *record, value parquet.Value) {
			if b.parents == nil {
				b.parents = make([]string, len(b.ids))
			}
			b.parents[task.id] = string(value.ByteArray())
		},
	}
}

// runtimesColumn lists a task's seconds on each machine, as a task CSV does.
func (t *Trace) runtimesColumn() column {
	return column{
		name: "runtimes_s",
		node: textNode(),
		get: func(b *block, row int) parquet.Value {
			var words []string
			for _, seconds := range t.runtimesOf(&b.records[row]) {
				words = append(words, strconv.FormatFloat(seconds, 'g', -1, 64))
			}
			return textValue(strings.Join(words, " "))
		},
		set: func(_ *block, task *record, value parquet.Value) {
			row := make([]float64, t.Columns)
			for machine, word := range strings.SplitN(string(value.ByteArray()), " ", t.Columns) {
				row[machine], _ = strconv.ParseFloat(word, 64)
			}
			t.addRuntimes(task, row)
		},
	}
}

func schemaOf(columns []column) *parquet.Schema {
	group := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		group.Group[column.name] = column.node
		group.fields = append(group.fields, namedNode{column.node, column.name})
	}
	return parquet.NewSchema("task", group)
}

// An orderedGroup keeps its fields in the order given. The library's own group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

type namedNode struct {
	parquet.Node
	name string
}

func (n namedNode) Name() string { return n.name }

// Value would find the field in a Go value. It is never called, because the columns are written one by one.
func (namedNode) Value(reflect.Value) reflect.Value { return reflect.Value{} }
