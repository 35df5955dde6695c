package model

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// A taskFile gets a row for each task as it ends, so that it needs no memory for them. close reports any failure.
type taskFile interface {
	write(*cluster.Outcome)
	close() error
}

// An output is a file that keeps the error of its creation until it is closed.
type output struct {
	*os.File
	err error
}

func create(folder, name string) output {
	f, err := os.Create(filepath.Join(folder, name))
	return output{f, err}
}

func (o output) finish(writing error) error { return cmp.Or(o.err, writing, o.Close()) }

func (m *Model) metered() bool {
	hosts, vms := m.spec.Groups()
	return slices.ContainsFunc(append(hosts, vms...), func(g spec.Group) bool { return g.Power != nil })
}

// newTaskFile gives nil if the scenario asks for none.
func (m *Model) newTaskFile(folder string) taskFile {
	if !m.schedules {
		return nil
	}
	switch m.spec.Output.Tasks {
	case "parquet":
		return m.newTaskParquet(create(folder, "tasks.parquet"))
	case "csv":
		f := &taskCSV{file: create(folder, "tasks.csv"), model: m, metered: m.metered()}
		header := []string{"id", "source", "arrival_s", "ready_s", "start_s", "finish_s", "cores", "machine", "state", "reason"}
		if f.metered {
			header = append(header, "energy_j")
		}
		f.CSV = study.NewCSV(f.file, header...)
		return f
	}
	return nil
}

type taskCSV struct {
	*study.CSV
	file    output
	model   *Model
	metered bool
}

func (f *taskCSV) write(o *cluster.Outcome) {
	t, source := o.Task, f.model.sources[o.Task.Source]
	f.Text(source.taskName(t.ID))
	f.Text(source.name)
	f.Time(t.Arrival, true)
	f.Time(o.Ready, o.Ready != engine.Horizon)
	f.Time(o.Start, len(o.Shares) > 0)
	f.Time(o.Finish, o.State == cluster.Completed)
	f.Number(t.Need.Cores.Float())
	f.Text(machineList(o.Shares))
	f.Text(o.State.String())
	f.Text(o.Reason)
	if f.metered {
		f.Number(o.Joules)
	}
	f.EndRow()
}

func (f *taskCSV) close() error { return f.file.finish(f.Flush()) }

func machineList(shares []cluster.Share) string {
	list := make([]byte, 0, 32)
	for i, share := range shares {
		if i > 0 {
			list = append(list, ' ')
		}
		list = strconv.AppendInt(list, int64(share.Machine), 10)
	}
	return string(list)
}

func (m *Model) writeMachines(folder string, c *cluster.Cluster, on *site) error {
	file := create(folder, "machines.csv")
	f := study.NewCSV(file, "machine", "group", "host", "cores", "mips", "lifetime_s", "work_mi", "busy_share", "energy_j")
	groups, counts := m.machineGroups(), on.machineCounts()
	id, metered := cluster.MachineID(0), m.metered()
	for g, name := range spec.Names(groups) {
		for range counts[g] {
			u := c.Usage(id)
			f.Number(float64(id))
			f.Text(name)
			f.Optional(float64(u.Host), u.Host >= 0)
			f.Number(u.Cores.Float())
			f.Number(u.MIPS)
			f.Time(u.Lifetime, true)
			f.Number(u.Work)
			f.Number(u.Busy)
			f.Optional(u.Joules, metered)
			f.EndRow()
			id++
		}
	}
	return file.finish(f.Flush())
}
