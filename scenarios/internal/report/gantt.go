package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/virga/virga/scenarios/internal/study"
)

// A box is a rectangle of a Gantt chart. Row i reaches from i - 0.5 to i + 0.5.
type box struct {
	Name  string     `json:"name"`
	Wait  float64    `json:"wait"`
	At    [4]float64 `json:"at"`              // left, right, top, bottom
	Faded bool       `json:"faded,omitempty"` // others are on the critical path
}

const mostGantts = 12

// gantts draws each contender over the same window: the longest that all have recorded in full.
func gantts(s *scene) (charts []*chart) {
	entries := slices.DeleteFunc(slices.Clone(s.entries), func(e entry) bool { return len(e.Records) == 0 || e.Records[0].Gantt == nil })
	entries = entries[:min(len(entries), mostGantts)]
	var end float64
	rows := 1 // up to the last that is used
	cut := math.Inf(1)
	for _, e := range entries {
		g := e.Records[0].Gantt
		for _, bar := range g.Bars {
			rows = max(rows, bar.Row+1)
		}
		if end = max(end, g.To); g.Windowed {
			cut = min(cut, g.To)
		}
	}
	for i, e := range entries {
		g := *e.Records[0].Gantt
		g.Sizes = g.Sizes[:min(len(g.Sizes), max(rows, 2))]
		c := gantt(e, &g, min(end, cut), cut < math.Inf(1))
		c.file, c.Caption = fmt.Sprintf("gantt-%d-%s", i+1, study.Slug(e.name)), sentences(s.at(), c.Caption)
		charts = append(charts, c)
	}
	return charts
}

func gantt(e entry, g *study.Gantt, to float64, windowed bool) *chart {
	unit, length := timeUnit(to - g.From)
	c := &chart{
		Kind: "gantt", Heading: "Schedule", Title: e.name, Series: []series{e.series()},
		X: axis{Label: withUnit("time", unit), Min: new(g.From / length), Max: new(max(to, g.From) / length)}, Y: axis{Label: g.Row},
	}
	var parts []string
	if len(e.Runs) > 1 {
		parts = append(parts, "The first replication.")
	}
	if windowed {
		parts = append(parts, "A window of the run.")
	}
	if len(g.Sizes) < g.AllRows {
		parts = append(parts, fmt.Sprintf("The first %d of %s.", len(g.Sizes), study.Count(g.AllRows, g.Row)))
	}
	marked := slices.ContainsFunc(g.Bars, func(b study.Bar) bool { return b.Critical && b.Start < to })
	if marked {
		parts = append(parts, "Solid tasks are on the critical path.")
	}
	c.Caption = sentences(parts...)
	rows := map[int][]study.Bar{}
	for _, b := range g.Bars {
		if b.Start < to {
			rows[b.Row] = append(rows[b.Row], b)
		}
	}
	for row, size := range g.Sizes {
		boxes, height := pack(rows[row], size)
		for _, b := range boxes {
			level := func(y float64) float64 { return study.Round(float64(row) - 0.44 + 0.88*y/height) }
			if len(g.Sizes) == 1 {
				level = study.Round
			}
			b.At = [4]float64{max(b.At[0], g.From) / length, min(b.At[1], to) / length, level(b.At[2]), level(b.At[3])}
			b.Faded = b.Faded && marked
			c.Boxes = append(c.Boxes, b)
		}
		if c.Y.Names = append(c.Y.Names, strconv.Itoa(row)); len(g.Sizes) == 1 {
			c.Y = axis{Label: g.Size, Min: new(0.0), Max: &height}
		}
	}
	c.Boxes = c.Boxes[:min(len(c.Boxes), 1500)]
	return c
}

// pack gives each bar of one row its own stretch of the row's height, and says how high that had to be.
// A bar of whole units may be divided, so bars that fit together never need more than the row's size.
func pack(bars []study.Bar, size float64) (boxes []box, height float64) {
	var busy []box
	for _, bar := range bars {
		busy = slices.DeleteFunc(busy, func(b box) bool { return b.At[1] <= bar.Start })
		slices.SortFunc(busy, func(a, b box) int { return cmp.Compare(a.At[2], b.At[2]) })
		var gaps [][2]float64
		var top float64
		for _, b := range busy {
			if b.At[2]-top > 1e-9 {
				gaps = append(gaps, [2]float64{top, b.At[2]})
			}
			top = b.At[3]
		}
		gaps = append(gaps, [2]float64{top, math.Inf(1)})
		whole := slices.IndexFunc(gaps, func(gap [2]float64) bool { return gap[1]-gap[0] >= bar.Size-1e-9 })
		if gaps[whole][0]+bar.Size <= size+1e-9 || bar.Size != math.Trunc(bar.Size) {
			gaps = gaps[whole:]
		}
		for missing := bar.Size; missing > 1e-9; gaps = gaps[1:] {
			taken := min(missing, gaps[0][1]-gaps[0][0])
			b := box{bar.Name, bar.Wait, [4]float64{bar.Start, bar.End, gaps[0][0], gaps[0][0] + taken}, !bar.Critical}
			boxes, busy, missing, height = append(boxes, b), append(busy, b), missing-taken, max(height, b.At[3])
		}
	}
	return boxes, max(height, size)
}
