package search

import (
	"cmp"
	"slices"

	"github.com/virga/virga/entities/cluster"
)

// An Outcome is what the best mapping is expected to bring, by the forecasts. Times are in seconds from now.
type Outcome struct {
	End    float64 // of the problem's last task
	Busy   float64 // until the last lane was free before
	Joules float64 // that it adds, but for AlwaysOn
	// AlwaysOn is the idle watts of all that never sleeps.
	AlwaysOn float64
	// Done is the MI that the lanes will have run by the given horizon, and Left those still to run then.
	Done, Left float64
}

// Apply queues the tasks as the best mapping has them. On each lane the shortest goes first, which changes neither
// makespan nor energy, and gives the least mean response.
func (p *Problem) Apply(v *cluster.View, horizon float64) Outcome {
	type turn struct {
		task  int
		value float64 // its seconds, and then its start
	}
	turns, ends := make([]turn, len(p.best)), make([]float64, len(p.lanes))
	for i, k := range p.best {
		turns[i] = turn{i, p.tasks[i].length * p.rows[p.tasks[i].row].seconds[k]}
	}
	for k, l := range p.lanes {
		ends[k] = l.ready
	}
	byValue := func(a, b turn) int { return cmp.Compare(a.value, b.value) }
	slices.SortStableFunc(turns, byValue)
	o := Outcome{Busy: p.busy, AlwaysOn: p.alwaysOn}
	for i, t := range turns {
		k := p.best[t.task]
		l, h := &p.lanes[k], &p.hosts[p.lanes[k].host]
		turns[i].value, ends[k] = ends[k], ends[k]+t.value
		o.End, o.Joules = max(o.End, ends[k]), o.Joules+t.value*l.watts+h.watts*max(0, ends[k]-h.horizon)
		h.horizon = max(h.horizon, ends[k])
	}
	for k, l := range p.lanes {
		done := max(0, min(ends[k], horizon)-l.waking) * l.mips
		o.Done, o.Left = o.Done+done, o.Left+max(0, ends[k]-l.waking)*l.mips-done
	}
	slices.SortStableFunc(turns, byValue)
	for _, t := range turns {
		v.Enqueue(p.tasks[t.task].id, cluster.Share{Machine: p.lanes[p.best[t.task]].machine})
	}
	return o
}
