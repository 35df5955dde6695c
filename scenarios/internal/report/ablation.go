package report

import (
	"cmp"
	"slices"

	"github.com/virga/virga/scenarios/internal/study"
)

const ablationCaption = "In brackets, the change against the full method, paired by replication; ≈ means no clear difference, after Holm's correction in that column."

// ablations sets the other configurations of a method against the full one. It is nil unless a scene has both.
func (r *Report) ablations(s *scene) *table {
	entries := slices.DeleteFunc(slices.Clone(s.entries), func(e entry) bool { return e.Ablation == nil })
	slices.SortStableFunc(entries, func(a, b entry) int { return min(len(*a.Ablation), 1) - min(len(*b.Ablation), 1) })
	fullOf := func(e entry) int {
		return slices.IndexFunc(entries, func(full entry) bool { return *full.Ablation == "" && caseOf(full.Result) == caseOf(e.Result) })
	}
	if !slices.ContainsFunc(entries, func(e entry) bool { return *e.Ablation != "" && fullOf(e) >= 0 }) {
		return nil
	}
	t := &table{Rows: make([]row, min(len(entries), mostEntries))}
	var names, differences []cell
	for i, e := range entries[:len(t.Rows)] {
		has := "the full method"
		if fullOf(e) != i {
			has = cmp.Or(*e.Ablation, "other options")
		}
		names, differences = append(names, cell{Value: e.name}), append(differences, cell{Value: has})
	}
	t.add(column{Title: "configuration", Text: true}, names)
	t.add(column{Title: "has", Text: true}, differences)
	for _, name := range r.Plan.Ablated {
		m, changes := r.Plan.Metric(name), make([]*study.Difference, len(t.Rows))
		var means []*study.Estimate
		for i, e := range entries[:len(t.Rows)] {
			own, full := e.Metrics[name], fullOf(e)
			if means = append(means, nil); own != nil {
				means[i] = &study.Estimate{Mean: own.Mean}
			}
			if own != nil && full >= 0 && full != i && entries[full].Metrics[name] != nil {
				changes[i] = own.Minus(entries[full].Metrics[name])
			}
		}
		study.Holm(changes)
		cells := cellsOf(m, means)
		for i, d := range changes {
			if text, _ := briefChange(m, d); text != "" {
				cells[i].Value += " (" + text + ")"
			}
		}
		if slices.ContainsFunc(means, func(e *study.Estimate) bool { return e != nil }) {
			t.add(column{Title: m.Title, Unit: m.Unit}, cells)
		}
	}
	return t
}
