package model

import (
	"slices"
	"strconv"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/scenarios/internal/study"
)

// A taskFile gets a row for each task as it ends, so that it needs no memory for them.
type taskFile struct {
	*study.CSV
	model   *Model
	metered bool
	cell    []byte
}

func (m *Model) metered() bool {
	hosts, vms := m.spec.Groups()
	return slices.ContainsFunc(append(hosts, vms...), func(g spec.Group) bool { return g.Power != nil })
}

func (m *Model) newTaskFile(env study.Env) *taskFile {
	f := &taskFile{model: m, metered: m.metered()}
	header := []string{"id", "source", "arrival_s", "ready_s", "start_s", "finish_s", "cores", "machine", "state", "reason"}
	if f.metered {
		header = append(header, "energy_j")
	}
	f.CSV = env.CreateCSV("tasks.csv", header...)
	return f
}

func (f *taskFile) write(o *cluster.Outcome) {
	t, source := o.Task, f.model.sources[o.Task.Source]
	started := len(o.Shares) > 0
	f.Text(source.taskName(t.ID))
	f.Text(source.name)
	f.Time(t.Arrival, true)
	f.Time(t.Arrival, true)
	f.Time(o.Start, started)
	f.Time(o.Finish, o.State == cluster.Completed)
	f.Number(t.Need.Cores.Float())
	f.cell = f.cell[:0]
	for i, share := range o.Shares {
		if i > 0 {
			f.cell = append(f.cell, ' ')
		}
		f.cell = strconv.AppendInt(f.cell, int64(share.Machine), 10)
	}
	f.Text(string(f.cell))
	f.Text(o.State.String())
	f.Text(o.Reason)
	if f.metered {
		f.Number(o.Joules)
	}
	f.EndRow()
}

func (m *Model) writeMachines(env study.Env, c *cluster.Cluster) error {
	f := env.CreateCSV("machines.csv", "machine", "group", "host", "cores", "mips", "lifetime_s", "work_mi", "busy", "energy_j")
	groups, vms := m.spec.Groups()
	counts, vmCounts := m.counts()
	if len(vms) > 0 {
		groups, counts = vms, vmCounts
	}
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
	return f.Close()
}
