package report

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// These lengths are in points.
const (
	figureMargin = 1.5 // the space inside each edge of a figure
	labelGap     = 2   // the space between the label of an axis and the texts of its ticks
	panelGap     = 6   // the least space between neighbouring panels
	barTextGap   = 4   // the space on each side of the text beside a bar
	heightPerBar = 14  // for a name of one line
	gridGrey     = 228
	maxTextLines = 3 // This limits a title, and the label of an axis.
)

// A frame is a panel that is ready to be drawn.
type frame struct {
	panel
	plot                  *plot.Plot // This holds the scales of the axes.
	x, y                  ruler
	title, xLabel, yLabel textBlock
}

// newFrame fits a panel's axes to the data of some panels, which share them.
func newFrame(p panel, sharing []panel) *frame {
	f := &frame{panel: p, plot: plot.New()}
	x, y := dataSpans(sharing)
	p.X.applyTo(&f.plot.X, x)
	p.Y.applyTo(&f.plot.Y, y)
	if p.Y.Categories != nil {
		f.plot.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}} // The first category is at the top.
	}
	return f
}

// A grid is some frames of the same size, in rows.
type grid struct {
	frames        []*frame
	heading       textBlock
	shared        bool // The frames have the same axes, which are labelled only along the left and at the bottom.
	columns, rows int
	width         vg.Length

	frameSize vg.Point // the size of the area of each frame's data
	gap       vg.Point // the space between the data of neighbouring frames
	// These margins surround the data of all the frames together.
	left, right, top, bottom vg.Length
}

// newGrid puts some panels in as few rows as it can, and makes the rows as even as it can.
func newGrid(panels []panel, shared bool, width, minPanelWidth vg.Length) *grid {
	g := &grid{shared: shared, width: width}
	mostColumns := max(1, int(width/minPanelWidth))
	g.rows = (len(panels) + mostColumns - 1) / mostColumns
	g.columns = (len(panels) + g.rows - 1) / g.rows
	for _, p := range panels {
		sharing := []panel{p}
		if shared {
			sharing = panels
		}
		g.frames = append(g.frames, newFrame(p, sharing))
	}
	return g
}

// naturalFrameHeight returns the height of each frame's data, for a figure whose height is not given.
func (g *grid) naturalFrameHeight() vg.Length {
	const aspect, least, most = 0.54, 48, 170
	if first := g.frames[0]; first.Kind == barChart || first.Kind == stackChart {
		perBar := heightPerBar + lineHeight*vg.Length(first.Y.linesPerName()-1)
		return perBar * vg.Length(len(first.Y.Categories))
	}
	return min(max(aspect*g.width/vg.Length(g.columns), least), most)
}

// layOut places the frames, given the height of their data.
func (g *grid) layOut(frameHeight vg.Length) {
	g.frameSize.Y = frameHeight
	axisRoom := g.layOutYAxes()
	// The ticks of the x axes depend on the frames' width, and that depends on how far the ticks' texts overhang.
	var overLeft, overRight vg.Length
	for range 3 {
		g.left = figureMargin + max(axisRoom, overLeft)
		g.right = figureMargin + overRight
		g.gap.X = overRight + panelGap + max(axisRoom, overLeft)
		if g.shared {
			g.gap.X = max(overRight+overLeft, tickLength) + panelGap
		}
		g.frameSize.X = (g.width - g.left - g.right - g.gap.X*vg.Length(g.columns-1)) / vg.Length(g.columns)
		for _, f := range g.frames {
			f.x = newXRuler(f.X, f.plot.X, g.frameSize.X)
			left, right := f.x.overhangs(g.frameSize.X)
			overLeft = max(overLeft, left)
			overRight = max(overRight, right, markerRadius, f.barTextWidth())
		}
	}
	g.layOutTitlesAndXAxes()
}

// layOutYAxes returns the room that the widest y axis takes, with its label.
func (g *grid) layOutYAxes() (room vg.Length) {
	labelLength := g.frameSize.Y + lineHeight
	if g.shared {
		labelLength *= vg.Length(g.rows)
	}
	for _, f := range g.frames {
		f.y = newYRuler(f.Y, f.plot.Y, g.frameSize.Y)
		f.yLabel = wrap(f.Y.Label, labelLength, maxTextLines)
		room = max(room, f.y.width()+withGap(f.yLabel))
	}
	return room
}

func (g *grid) layOutTitlesAndXAxes() {
	var titleRoom, axisRoom vg.Length
	for _, f := range g.frames {
		// A label is centred under its data, and may reach a little beyond that.
		labelLength := g.frameSize.X + 2*g.right
		if g.shared {
			labelLength = g.width - g.left + g.right
		}
		f.title = wrap(f.heading, g.frameSize.X+min(g.gap.X-tickLength, 2*g.right), maxTextLines)
		f.xLabel = wrap(f.X.Label, labelLength, maxTextLines)
		titleRoom = max(titleRoom, withGap(f.title))
		axisRoom = max(axisRoom, f.x.height()+withGap(f.xLabel))
	}
	// The text of the highest tick may reach above the data by half a line.
	g.top = withGap(g.heading) + max(titleRoom, lineHeight/2)
	g.bottom = axisRoom + figureMargin
	g.gap.Y = titleRoom + panelGap
	if !g.shared {
		g.gap.Y += axisRoom
	}
}

// withGap returns the height of a label and of the space that sets it off. An empty label takes no room.
func withGap(label textBlock) vg.Length {
	if len(label) == 0 {
		return 0
	}
	return label.height() + labelGap
}

// barTextWidth returns the room that the texts beside a bar chart take.
func (f *frame) barTextWidth() (width vg.Length) {
	for _, s := range f.Series {
		if s.BarText != "" {
			width = max(width, textWidth(s.BarText)+2*barTextGap)
		}
	}
	return width
}

func (g *grid) height() vg.Length {
	return g.top + vg.Length(g.rows)*(g.frameSize.Y+g.gap.Y) - g.gap.Y + g.bottom
}

// draw draws the grid across a canvas, downward from the given height.
func (g *grid) draw(canvas draw.Canvas, top vg.Length) {
	g.heading.draw(canvas, vg.Point{X: figureMargin, Y: top}, draw.XLeft)
	for i, f := range g.frames {
		row, column := i/g.columns, i%g.columns
		corner := vg.Point{
			X: g.left + vg.Length(column)*(g.frameSize.X+g.gap.X),
			Y: top - g.top - vg.Length(row)*(g.frameSize.Y+g.gap.Y) - g.frameSize.Y,
		}
		data := draw.Canvas{Canvas: canvas, Rectangle: vg.Rectangle{Min: corner, Max: corner.Add(g.frameSize)}}
		isLowest := i+g.columns >= len(g.frames)
		f.drawGridLines(data)
		f.plotter().Plot(data, f.plot)
		f.x.drawBelow(data, !g.shared || isLowest)
		f.y.drawLeft(data, !g.shared || column == 0)
		f.title.draw(data, vg.Point{X: data.Center().X, Y: data.Max.Y + withGap(f.title)}, draw.XCenter)
		if !g.shared {
			f.drawLabels(data)
		}
	}
	if g.shared {
		whole := vg.Rectangle{
			Min: vg.Point{X: g.left, Y: top - g.height() + g.bottom},
			Max: vg.Point{X: g.width - g.right, Y: top - g.top},
		}
		g.frames[0].drawLabels(draw.Canvas{Canvas: canvas, Rectangle: whole})
	}
}

// drawLabels draws the labels of the axes, beyond the ticks that surround a canvas.
func (f *frame) drawLabels(data draw.Canvas) {
	centre := data.Center()
	f.xLabel.draw(data, vg.Point{X: centre.X, Y: data.Min.Y - f.x.height() - labelGap}, draw.XCenter)
	if len(f.yLabel) > 0 {
		left := data.Min.X - f.y.width() - withGap(f.yLabel)
		f.yLabel.drawTurned(data, vg.Point{X: left, Y: centre.Y}, draw.XCenter, math.Pi/2)
	}
}

// drawGridLines draws a light line at each labelled tick, except along an axis that lists categories.
func (f *frame) drawGridLines(data draw.Canvas) {
	f.plot.X.Tick.Marker = plot.ConstantTicks(f.x.ticks)
	f.plot.Y.Tick.Marker = plot.ConstantTicks(f.y.ticks)
	lines := plotter.NewGrid()
	lines.Vertical.Color = color.Gray{Y: gridGrey}
	lines.Horizontal.Color = color.Gray{Y: gridGrey}
	if f.X.Categories != nil {
		lines.Vertical.Color = nil
	}
	if f.Y.Categories != nil {
		lines.Horizontal.Color = nil
	}
	lines.Plot(data, f.plot)
}
