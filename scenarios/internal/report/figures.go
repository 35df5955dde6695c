package report

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/virga/virga/scenarios/internal/study"
)

// Figures are as wide as one column of a paper, and have no title, since that belongs in the paper's caption.
const (
	figureWidth = 3.5 * vg.Inch
	textSize    = 8
)

// export adds each chart as SVG and PDF, and a list of their captions.
func (all *charts) export(files study.Files) error {
	var captions strings.Builder
	for _, c := range all.All {
		for _, format := range []string{"svg", "pdf"} {
			data, err := c.render(format)
			if err != nil {
				return fmt.Errorf("cannot draw %s: %w", c.file, err)
			}
			files["figures/"+c.file+"."+format] = data
		}
		fmt.Fprintf(&captions, "%s: %s\n", c.file, oneLine(sentences(c.Title+".", c.Caption)))
	}
	files[study.CaptionsFile] = []byte(captions.String())
	return nil
}

func (c *chart) render(format string) ([]byte, error) {
	p, height := plot.New(), 2.3*vg.Inch
	p.Add(lightGrid(c))
	switch c.Kind {
	case "bars":
		height = vg.Length(36 + 14*len(c.Series))
		p.Add(barPlotter{c})
	case "gantt":
		p.Add(ganttPlotter{c})
	default:
		p.Add(linePlotter{c})
	}
	c.X.apply(&p.X, false)
	c.Y.apply(&p.Y, true)
	legend := newLegend(c)
	canvas, err := draw.NewFormattedCanvas(figureWidth, height+legend.height(), format)
	if err != nil {
		return nil, err
	}
	if format == "pdf" {
		canvas = outlining{canvas}
	}
	area, right := draw.New(canvas), vg.Length(4)
	if c.Kind == "bars" {
		for _, s := range c.Series {
			right = max(right, textStyle().Width(s.Text)+8)
		}
	}
	p.Draw(draw.Crop(area, 1, -right, 1, -legend.height()-3))
	legend.draw(area)
	var b bytes.Buffer
	_, err = canvas.WriteTo(&b)
	return b.Bytes(), err
}

func textStyle() draw.TextStyle {
	return draw.TextStyle{Color: color.Black, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: textSize}, YAlign: draw.YCenter, Handler: plot.DefaultTextHandler}
}

func lightGrid(c *chart) *plotter.Grid {
	g := plotter.NewGrid()
	g.Vertical.Color, g.Horizontal.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	if c.Y.Names != nil {
		g.Horizontal.Color = nil
	}
	return g
}

func (a axis) apply(to *plot.Axis, vertical bool) {
	to.Label.Text, to.Label.TextStyle.Font, to.Tick.Label.Font = shorten(a.Label, 60), textStyle().Font, textStyle().Font
	to.Padding, to.Tick.Length, to.Label.Padding = 0, 3, 2
	if a.Names != nil {
		to.Min, to.Max = -0.5, float64(len(a.Names))-0.5
		step := 1
		if len(a.Names) > 16 && a.Label != "" {
			step = (len(a.Names) + 7) / 8
		}
		var ticks plot.ConstantTicks
		for i := 0; i < len(a.Names); i += step {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: shorten(a.Names[i], 30)})
		}
		if to.Tick.Marker = ticks; vertical {
			to.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
		} else if textStyle().Width(strings.Join(a.Names, "   ")) > 0.8*figureWidth {
			to.Tick.Label.Rotation, to.Tick.Label.XAlign, to.Tick.Label.YAlign = math.Pi/5, draw.XRight, draw.YCenter
		}
		return
	}
	if a.Log {
		to.Min, to.Max, to.Scale, to.Tick.Marker = to.Min/1.15, to.Max*1.15, plot.LogScale{}, plot.TickerFunc(logTicks)
		return
	}
	if a.Min != nil {
		to.Min = *a.Min
	}
	margin := max(to.Max-to.Min, 1e-6*math.Abs(to.Max), 1e-9) / 25
	if to.Max += margin; a.Min == nil {
		to.Min -= margin
	}
	if a.Max != nil && *a.Max > to.Min {
		to.Max = *a.Max
	}
	if to.Tick.Marker = plot.TickerFunc(roundTicks); a.Ticks != nil {
		var ticks plot.ConstantTicks
		for _, v := range a.Ticks {
			ticks = append(ticks, plot.Tick{Value: v, Label: show(v)})
		}
		to.Tick.Marker = ticks
	}
}

func shorten(s string, most int) string {
	if runes := []rune(oneLine(s)); len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return oneLine(s)
}

// roundTicks are 1, 2 or 5 times a power of ten apart. Those of gonum/plot are too sparse, and often not round.
func roundTicks(low, high float64) (ticks []plot.Tick) {
	power := math.Floor(math.Log10((high - low) / 6))
	step := math.Pow(10, power)
	for _, times := range []float64{1, 2, 5, 10} {
		if (high-low)/(step*times) <= 6 {
			step *= times
			break
		}
	}
	decimals := max(0, int(-math.Floor(math.Log10(step)+1e-9)))
	for i := math.Ceil(low/step - 1e-9); i*step <= high+step*1e-9; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: study.Fixed(i*step, decimals)})
	}
	return ticks
}

func logTicks(low, high float64) []plot.Tick {
	ticks := plot.LogTicks{}.Ticks(low, high)
	for i, t := range ticks {
		if t.Label != "" {
			ticks[i].Label = study.Fixed(t.Value, max(0, int(math.Round(-math.Log10(t.Value)))))
		}
	}
	return ticks
}

// A legend runs above the plot, in rows, so that it never covers the data.
type legend struct {
	chart *chart
	at    []vg.Point // from the top left
}

const (
	legendRow = 11
	legendKey = 20
)

func newLegend(c *chart) legend {
	l, next := legend{chart: c}, vg.Point{X: 4}
	if c.Kind == "bars" || c.Kind == "gantt" {
		return l
	}
	for _, s := range c.Series {
		width := legendKey + textStyle().Width(shorten(s.Name, 50)) + 8
		if next.X > 4 && next.X+width > figureWidth+6 {
			next = vg.Point{X: 4, Y: next.Y + legendRow}
		}
		l.at, next.X = append(l.at, next), next.X+width
	}
	return l
}

func (l legend) height() vg.Length {
	if l.at == nil {
		return 0
	}
	return l.at[len(l.at)-1].Y + legendRow + 2
}

func (l legend) draw(c draw.Canvas) {
	for i, at := range l.at {
		s, x, y := l.chart.Series[i], c.Min.X+at.X, c.Max.Y-at.Y-legendRow/2-1
		if l.chart.Kind == "lines" && !s.Loose || s.Guide {
			c.StrokeLine2(s.line(), x, y, x+legendKey-4, y)
		}
		if s.Marked {
			middle := x + legendKey/2 - 2
			if l.chart.Kind == "points" {
				middle = x + legendKey - 6
			}
			c.DrawGlyphNoClip(s.marker(), vg.Point{X: middle, Y: y})
		}
		c.FillText(textStyle(), vg.Point{X: x + legendKey, Y: y}, shorten(s.Name, 50))
	}
}
