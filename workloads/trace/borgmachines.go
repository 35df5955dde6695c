package trace

import (
	"cmp"
	"maps"
	"slices"

	"github.com/virga/virga/engine"
)

// A Machine is one of Borg's, with its size as shares of the largest.
type Machine struct {
	CPU, Memory float64
	Outages     []Outage
}

// An Outage runs from a machine's removal until it is added again, or to engine.Horizon. Time 0 is the opening of the trace's window.
type Outage struct{ From, To engine.Time }

const windowOpens = 600 * engine.Second

type machineEvent struct {
	at    engine.Time
	added bool
}

// outages takes a removal and an addition at one instant in that order.
func (m *machineHistory) outages() (all []Outage) {
	slices.SortFunc(m.events, func(a, b machineEvent) int {
		if a.at == b.at && a.added != b.added {
			return map[bool]int{true: 1, false: -1}[a.added]
		}
		return cmp.Compare(a.at, b.at)
	})
	for _, e := range m.events {
		at, down := max(0, e.at-windowOpens), len(all) > 0 && all[len(all)-1].To == engine.Horizon
		if e.added && down {
			all[len(all)-1].To = at
		} else if !e.added && !down {
			all = append(all, Outage{at, engine.Horizon})
		}
	}
	return all
}

type machineHistory struct {
	Machine
	sized   engine.Time // when the earliest row with a capacity was recorded
	events  []machineEvent
	present bool // at time 0
}

type machineReader struct {
	trace    *Trace
	machines map[int64]machineHistory
}

func (r *machineReader) read(s shard) (count int) {
	if r.machines == nil {
		r.machines = map[int64]machineHistory{}
	}
	facts, rows := r.trace.Facts, s.borgRows()
	time, id, kind := requiredColumn(rows, "time"), requiredColumn(rows, "machine_id"), requiredColumn(rows, "type")
	capacity := findResources(rows, "capacity")
	const add, update = 1, 3
	for ; rows.Next(); count++ {
		at, hasTime := borgTime(rows, time)
		machine, hasID := rows.Int(id)
		code, hasType := rows.Int(kind)
		if s.format == Google2011 {
			code++
		}
		if !hasTime || !hasID || !hasType || code == 0 {
			r.trace.Skipped["machine row without a time, type or id"]++
			continue
		}
		if code < add || code > update {
			rows.Fail("type %s is not a machine event of the %s format; mend or remove the row", rows.Text(kind), s.format)
			continue
		}
		facts[[...]string{"machine_rows_add", "machine_rows_remove", "machine_rows_update"}[code-add]]++
		m := r.machines[machine]
		m.present = m.present || at == beforeWindow && code == add
		if code != update && at != afterWindow {
			m.events = append(m.events, machineEvent{at, code == add})
		}
		if cpu, memory, _ := capacity.read(rows); cpu == 0 {
			facts["machine_rows_without_capacity"]++
		} else if m.CPU == 0 || at < m.sized {
			m.Machine, m.sized = Machine{CPU: cpu, Memory: memory}, at
		}
		r.machines[machine] = m
	}
	facts["machine_rows"] += float64(count)
	return count
}

// finish keeps the machines present at time 0. An extract may have none, and then gives all that it names.
func (r *machineReader) finish() {
	t := r.trace
	ids := slices.Sorted(maps.Keys(r.machines))
	t.Facts["machines_named"] = float64(len(ids))
	if slices.ContainsFunc(ids, func(id int64) bool { return r.machines[id].present }) {
		ids = slices.DeleteFunc(ids, func(id int64) bool { return !r.machines[id].present })
	}
	for _, id := range ids {
		m := r.machines[id]
		if m.CPU == 0 {
			t.Skipped["machine with no capacity on any row"]++
			continue
		}
		m.Outages = m.outages()
		t.Machines = append(t.Machines, m.Machine)
		t.Facts["machine_outages"] += float64(len(m.Outages))
		t.Facts["machine_cpus"] += m.CPU
		t.Facts["machine_memory"] += m.Memory
	}
	t.Facts["machines"] = float64(len(t.Machines))
}
