package report

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// These lengths are in points.
const (
	axisWidth   = 0.5
	tickLength  = 3
	tickTextGap = 1.5 // the space between a tick and its label
	maxNameSize = 115 // the longest that the name of a category may be
)

// A ruler is the part of an axis that is drawn: its line, its ticks and their labels. gonum/plot can draw these too,
// but it then moves the data to make room for them, so that panels with shared axes would not line up.
type ruler struct {
	scale plot.Axis
	ticks []plot.Tick
	texts []textBlock
	slant float64 // the angle of the texts of an x axis, in radians
}

// newYRuler lays out the ticks of a y axis of a length.
func newYRuler(a axis, scale plot.Axis, length vg.Length) ruler {
	r := ruler{scale: scale, ticks: a.ticks(scale, length, roomOnYAxis)}
	r.wrapTexts(maxNameSize, a.linesPerName())
	return r
}

// linesPerName gives the lines that the longest name on a y axis takes. Only the names of bars, whose axis has no
// label, may take several.
func (a axis) linesPerName() int {
	const mostLines = 5
	lines := 1
	if a.Label == "" {
		for _, name := range a.Categories {
			lines = max(lines, len(wrap(name, maxNameSize, mostLines)))
		}
	}
	return lines
}

// newXRuler lays out the ticks of an x axis of a length. Names that do not fit side by side are slanted.
func newXRuler(a axis, scale plot.Axis, length vg.Length) ruler {
	const (
		gapBetweenNames = 4
		gentleSlant     = 40 * math.Pi / 180
	)
	r := ruler{scale: scale, ticks: a.ticks(scale, length, roomOnXAxis)}
	r.wrapTexts(maxNameSize, 1)
	if a.Categories == nil {
		return r
	}
	room := length / vg.Length(len(r.ticks))
	if r.namesFitTwoLines(room - gapBetweenNames) {
		r.wrapTexts(room-gapBetweenNames, 2)
		return r
	}
	r.slant = gentleSlant
	if room*vg.Length(math.Sin(gentleSlant)) < fontSize {
		r.slant = math.Pi / 2
	}
	return r
}

func (r *ruler) wrapTexts(width vg.Length, maxLines int) {
	r.texts = nil
	for _, tick := range r.ticks {
		r.texts = append(r.texts, wrap(tick.Label, width, maxLines))
	}
}

func (r *ruler) namesFitTwoLines(width vg.Length) bool {
	for _, tick := range r.ticks {
		if secondLine := tick.Label[lastBreakWithin(tick.Label, width):]; textWidth(secondLine) > width {
			return false
		}
	}
	return true
}

// width returns the room that a y axis takes to the left of the data.
func (r *ruler) width() (width vg.Length) {
	for _, text := range r.texts {
		width = max(width, text.width())
	}
	return width + tickLength + tickTextGap
}

// height returns the room that an x axis takes below the data.
func (r *ruler) height() (height vg.Length) {
	sin, cos := math.Sincos(r.slant)
	for _, text := range r.texts {
		height = max(height, text.width()*vg.Length(sin)+text.height()*vg.Length(cos))
	}
	return height + tickLength + tickTextGap
}

// overhangs returns how far the texts of an x axis of a length reach past its two ends.
func (r *ruler) overhangs(length vg.Length) (left, right vg.Length) {
	for i, tick := range r.ticks {
		x := length * vg.Length(r.scale.Norm(tick.Value))
		reachLeft := r.texts[i].width() / 2
		reachRight := reachLeft
		if r.slant != 0 {
			reachLeft = r.texts[i].width()*vg.Length(math.Cos(r.slant)) + lineHeight/2
			reachRight = 0
		}
		left = max(left, reachLeft-x)
		right = max(right, x+reachRight-length)
	}
	return left, right
}

func tickSize(tick plot.Tick) vg.Length {
	if tick.IsMinor() {
		return tickLength / 2.0
	}
	return tickLength
}

// drawBelow draws an x axis along the bottom of a canvas.
func (r *ruler) drawBelow(data draw.Canvas, withTexts bool) {
	y := data.Min.Y
	data.StrokeLine2(blackLine(axisWidth), data.Min.X, y, data.Max.X, y)
	for i, tick := range r.ticks {
		x := data.X(r.scale.Norm(tick.Value))
		data.StrokeLine2(blackLine(axisWidth), x, y, x, y-tickSize(tick))
		top := vg.Point{X: x, Y: y - tickLength - tickTextGap}
		if withTexts && r.slant == 0 {
			r.texts[i].draw(data, top, draw.XCenter)
		} else if withTexts {
			top.X -= lineHeight / 2 * vg.Length(math.Sin(r.slant))
			r.texts[i].drawTurned(data, top, draw.XRight, r.slant)
		}
	}
}

// drawLeft draws a y axis along the left edge of a canvas.
func (r *ruler) drawLeft(data draw.Canvas, withTexts bool) {
	x := data.Min.X
	data.StrokeLine2(blackLine(axisWidth), x, data.Min.Y, x, data.Max.Y)
	for i, tick := range r.ticks {
		y := data.Y(r.scale.Norm(tick.Value))
		data.StrokeLine2(blackLine(axisWidth), x, y, x-tickSize(tick), y)
		if withTexts {
			top := vg.Point{X: x - tickLength - tickTextGap, Y: y + r.texts[i].height()/2}
			r.texts[i].draw(data, top, draw.XRight)
		}
	}
}
