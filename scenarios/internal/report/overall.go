package report

import (
	"fmt"
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// overall averages the metrics that mean the same at every setting of a sweep, and gives the peaks of those that are judged
// by their worst case. It is nil if it would add nothing to the table.
func (r *Report) overall() *table {
	first := r.scenes[0].entries
	t, title := &table{Rows: make([]row, len(first))}, "over all the runs"
	if len(r.scenes) > 1 {
		title = fmt.Sprintf("over all %d settings", len(r.scenes))
	}
	var names []cell
	for _, e := range first {
		names = append(names, cell{Value: e.name})
	}
	t.add(column{Title: title, Text: true}, names)
	for _, m := range r.Plan.Metrics {
		ratio := r.headline.RatioOf != "" && (m.Name == r.headline.Name || m.WinsOf == r.headline.RatioOf)
		combine := study.Pool
		if m.Peak && len(r.Plan.Runs) > len(first) {
			combine, m.Title = study.Peak, m.Title+", at most"
		} else if !ratio && !m.Pooled || len(r.scenes) < 2 {
			continue
		}
		var pooled []*study.Estimate
		for _, e := range first {
			pooled = append(pooled, combine(r.acrossScenes(e.name, m.Name)))
		}
		if slices.ContainsFunc(pooled, func(e *study.Estimate) bool { return e != nil }) {
			cells := cellsOf(m, pooled)
			markBest(m, pooled, cells)
			t.add(column{Title: m.Title, Unit: m.Unit, headline: m.Name == r.headline.Name || m.Pooled}, cells)
		}
	}
	if len(t.Columns) == 1 {
		return nil
	}
	return t
}

// acrossScenes has nil where a scene lacks the contender or the metric.
func (r *Report) acrossScenes(contender, metric string) []*study.Estimate {
	all := make([]*study.Estimate, len(r.scenes))
	for i, s := range r.scenes {
		if at := slices.IndexFunc(s.entries, func(e entry) bool { return e.name == contender }); at >= 0 {
			all[i] = s.entries[at].Metrics[metric]
		}
	}
	return all
}
