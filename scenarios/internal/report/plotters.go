package report

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func (s series) colour() color.RGBA {
	rgb, _ := strconv.ParseUint(s.Colour[1:], 16, 32)
	return color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255}
}

func (s series) line() draw.LineStyle {
	dashes := [][]vg.Length{nil, {4, 2}, {1, 1.5}, {5, 1.5, 1, 1.5}}
	return draw.LineStyle{Color: s.colour(), Width: 1, Dashes: dashes[s.Style%len(dashes)]}
}

func (s series) marker() draw.GlyphStyle {
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}}
	return draw.GlyphStyle{Color: s.colour(), Radius: 2.4, Shape: shapes[s.Marker%len(shapes)]}
}

// reach gives the ends of a point's intervals.
func (s series) reach(i int) (left, right, low, high float64) {
	if s.Reach == nil {
		return s.X[i], s.X[i], s.Y[i], s.Y[i]
	}
	return s.Reach[i][0], s.Reach[i][1], s.Reach[i][2], s.Reach[i][3]
}

func (c *chart) DataRange() (xMin, xMax, yMin, yMax float64) {
	xMin, xMax, yMin, yMax = math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	if c.Kind == "bars" || c.Kind == "gantt" {
		xMin, xMax, yMin, yMax = 0, 0, 0, 0
	}
	for _, s := range c.Series {
		for i := range s.X {
			left, right, low, high := s.reach(i)
			xMin, xMax, yMin, yMax = min(xMin, left), max(xMax, right), min(yMin, low), max(yMax, high)
		}
	}
	return xMin, xMax, yMin, yMax
}

// A pen draws in the coordinates of the data.
type pen struct {
	draw.Canvas
	x, y func(float64) vg.Length
}

func newPen(c draw.Canvas, p *plot.Plot) pen {
	x, y := p.Transforms(&c)
	return pen{c, x, y}
}

func (p pen) at(x, y float64) vg.Point { return vg.Point{X: p.x(x), Y: p.y(y)} }

func (p pen) rectangle(left, right, top, bottom float64) []vg.Point {
	return []vg.Point{p.at(left, top), p.at(right, top), p.at(right, bottom), p.at(left, bottom), p.at(left, top)}
}

func (p pen) whiskers(s series, i int, colour color.Color) {
	capped := func(a, b, cap vg.Point) {
		p.StrokeLines(draw.LineStyle{Color: colour, Width: 0.6}, p.ClipLinesXY([]vg.Point{a, b}, []vg.Point{a.Sub(cap), a.Add(cap)}, []vg.Point{b.Sub(cap), b.Add(cap)})...)
	}
	left, right, low, high := s.reach(i)
	if right > left {
		capped(p.at(left, s.Y[i]), p.at(right, s.Y[i]), vg.Point{Y: 2})
	}
	if high > low {
		capped(p.at(s.X[i], low), p.at(s.X[i], high), vg.Point{X: 2})
	}
}

type barPlotter struct{ *chart }

func (b barPlotter) Plot(c draw.Canvas, in *plot.Plot) {
	p := newPen(c, in)
	for _, s := range b.Series {
		p.FillPolygon(s.colour(), p.rectangle(0, s.X[0], s.Y[0]-0.35, s.Y[0]+0.35))
		p.whiskers(s, 0, color.Black)
		p.FillText(textStyle(), vg.Point{X: c.Max.X + 4, Y: p.y(s.Y[0])}, s.Text)
	}
	p.StrokeLine2(draw.LineStyle{Color: color.Black, Width: 0.5}, p.x(0), c.Min.Y, p.x(0), c.Max.Y)
}

type linePlotter struct{ *chart }

func (l linePlotter) Plot(c draw.Canvas, in *plot.Plot) {
	p := newPen(c, in)
	for _, s := range l.Series {
		var points []vg.Point
		for i := range s.X {
			points = append(points, p.at(s.X[i], s.Y[i]))
		}
		if len(points) > 1 && !s.Loose {
			p.StrokeLines(s.line(), points)
		}
		for i := 0; s.Marked && i < len(points); i++ {
			p.whiskers(s, i, s.colour())
			p.DrawGlyphNoClip(s.marker(), points[i])
		}
	}
}

type ganttPlotter struct{ *chart }

func (g ganttPlotter) Plot(c draw.Canvas, in *plot.Plot) {
	p := newPen(c, in)
	for _, b := range g.Boxes {
		outline := p.rectangle(b.At[0], b.At[1], b.At[2], b.At[3])
		size := outline[2].Sub(outline[0])
		fill := g.Series[0].colour()
		if b.Faded {
			pale := func(v uint8) uint8 { return 255 - (255-v)/3 }
			fill.R, fill.G, fill.B = pale(fill.R), pale(fill.G), pale(fill.B)
		}
		p.FillPolygon(fill, outline)
		p.StrokeLines(draw.LineStyle{Color: color.White, Width: min(0.3, size.X/4, max(size.Y, -size.Y)/4)}, outline)
	}
}
