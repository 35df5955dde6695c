package model

import (
	"cmp"

	"github.com/parquet-go/parquet-go"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/study"
)

// A taskRow has the columns of tasks.csv, with null for an empty cell.
type taskRow struct {
	ID      string   `parquet:"id"`
	Source  string   `parquet:"source,dict"`
	Arrival float64  `parquet:"arrival_s"`
	Ready   *float64 `parquet:"ready_s"`
	Start   *float64 `parquet:"start_s"`
	Finish  *float64 `parquet:"finish_s"`
	Cores   float64  `parquet:"cores"`
	Machine string   `parquet:"machine,optional"`
	State   string   `parquet:"state,dict"`
	Reason  string   `parquet:"reason,optional,dict"`
	Joules  *float64 `parquet:"energy_j"`
}

type taskParquet struct {
	file    output
	writer  *parquet.GenericWriter[taskRow]
	rows    []taskRow
	model   *Model
	metered bool
	err     error
}

func (m *Model) newTaskParquet(file output) *taskParquet {
	const rowGroup = 1 << 18 // is held in memory until it is whole
	return &taskParquet{
		file: file, model: m, metered: m.metered(), rows: make([]taskRow, 0, 1024),
		writer: parquet.NewGenericWriter[taskRow](file, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(rowGroup)),
	}
}

func (f *taskParquet) write(o *cluster.Outcome) {
	t, source := o.Task, f.model.sources[o.Task.Source]
	row := taskRow{
		ID: study.ValidText(source.taskName(t.ID)), Source: source.name, Arrival: t.Arrival.Seconds(),
		Cores: t.Need.Cores.Float(), Machine: machineList(o.Shares), State: o.State.String(), Reason: o.Reason,
	}
	if o.Ready != engine.Horizon {
		row.Ready = new(o.Ready.Seconds())
	}
	if len(o.Shares) > 0 {
		row.Start = new(o.Start.Seconds())
	}
	if o.State == cluster.Completed {
		row.Finish = new(o.Finish.Seconds())
	}
	if f.metered {
		row.Joules = new(o.Joules)
	}
	if f.rows = append(f.rows, row); len(f.rows) == cap(f.rows) {
		f.flush()
	}
}

func (f *taskParquet) flush() {
	if f.err == nil {
		_, f.err = f.writer.Write(f.rows)
	}
	f.rows = f.rows[:0]
}

func (f *taskParquet) close() error {
	f.flush()
	return f.file.finish(cmp.Or(f.err, f.writer.Close()))
}
