package report

import (
	"fmt"
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

// overall averages a headline that is a ratio, and so means the same at every setting of a sweep. It is otherwise nil.
func (r *Report) overall() *table {
	if r.headline.RatioOf == "" || len(r.scenes) < 2 {
		return nil
	}
	first := r.scenes[0].entries
	t := &table{Rows: make([]row, len(first))}
	var names []cell
	for _, e := range first {
		names = append(names, cell{Value: e.name})
	}
	t.add(column{Title: fmt.Sprintf("over all %d settings", len(r.scenes)), Text: true}, names)
	for _, m := range r.Plan.Metrics {
		if m.Name != r.headline.Name && m.WinsOf != r.headline.RatioOf {
			continue
		}
		var pooled []*study.Estimate
		for _, e := range first {
			var all []*study.Estimate
			for _, s := range r.scenes {
				if i := slices.IndexFunc(s.entries, func(other entry) bool { return other.name == e.name }); i >= 0 {
					all = append(all, s.entries[i].Metrics[m.Name])
				} else {
					all = append(all, nil)
				}
			}
			pooled = append(pooled, study.Pool(all))
		}
		cells := cellsOf(m, pooled)
		markBest(m, pooled, cells)
		t.add(column{Title: m.Title, Unit: m.Unit, headline: m.Name == r.headline.Name}, cells)
	}
	return t
}
