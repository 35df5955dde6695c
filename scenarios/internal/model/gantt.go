package model

import (
	"cmp"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/study"
)

// A Gantt chart is legible up to about this size.
const (
	ganttRows = 32
	ganttBars = 600
)

// A gantt keeps the earliest tasks on the first machines. As more end, its window narrows, so it always shows all that is in it.
type gantt struct {
	study.Gantt
	model    *Model
	from, to engine.Time
}

func (m *Model) newGantt(on *site) *gantt {
	g := &gantt{Gantt: study.Gantt{Row: "host", Size: "cores", AllRows: on.machines()}, model: m, from: m.spec.Output.GanttFrom, to: engine.Horizon}
	if len(on.VMs) > 0 {
		g.Row = "VM"
	}
	for i := range min(g.AllRows, ganttRows) {
		g.Sizes = append(g.Sizes, on.machine(i).Cores.Float())
	}
	return g
}

func (g *gantt) add(o *cluster.Outcome, critical bool) {
	end := o.Finish
	if o.State != cluster.Completed {
		end = engine.Horizon
	}
	for _, share := range o.Shares {
		if int(share.Machine) < len(g.Sizes) && end > max(g.from, o.Start) {
			g.Bars = append(g.Bars, study.Bar{
				Name: study.ValidText(g.model.sources[o.Task.Source].taskName(o.Task.ID)), Row: int(share.Machine), Size: share.Cores.Float(),
				Start: o.Start.Seconds(), End: end.Seconds(), Wait: study.Round((o.Start - o.Ready).Seconds()), Critical: critical,
			})
		}
	}
	if len(g.Bars) > 2*ganttBars {
		g.narrow()
	}
}

func (g *gantt) narrow() {
	slices.SortStableFunc(g.Bars, func(a, b study.Bar) int { return cmp.Compare(a.Start, b.Start) })
	if len(g.Bars) > ganttBars {
		g.to, g.Bars = min(g.to, engine.Seconds(g.Bars[ganttBars].Start)), g.Bars[:ganttBars]
	}
}

// chart is nil if nothing ran in the window, or if too much began at once to be drawn.
func (g *gantt) chart(end engine.Time) *study.Gantt {
	if g == nil {
		return nil
	}
	g.narrow()
	g.From, g.To, g.Windowed = g.from.Seconds(), min(g.to, end).Seconds(), g.to < end
	g.Bars = slices.DeleteFunc(g.Bars, func(b study.Bar) bool { return b.Start >= g.To })
	if len(g.Bars) == 0 || g.To <= g.From {
		return nil
	}
	for i := range g.Bars {
		g.Bars[i].End = min(g.Bars[i].End, end.Seconds())
	}
	return &g.Gantt
}
