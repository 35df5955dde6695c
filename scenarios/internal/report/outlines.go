package report

import (
	"strings"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// outlining draws text that is not ASCII as the outlines of its letters, because gonum/plot's PDF would garble it.
type outlining struct{ vg.CanvasWriterTo }

func (c outlining) FillString(face font.Face, at vg.Point, text string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		c.CanvasWriterTo.FillString(face, at, text)
		return
	}
	const em = 1024
	point := func(p fixed.Point26_6) vg.Point {
		return at.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / em / 64))
	}
	for _, r := range text {
		glyph, _ := face.Face.GlyphIndex(nil, r) // a letter that the font lacks is drawn as a box
		segments, _ := face.Face.LoadGlyph(nil, glyph, fixed.I(em), nil)
		var path vg.Path
		var last vg.Point
		for _, s := range segments {
			switch to := point(s.Args[0]); s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(to)
				last = to
			case sfnt.SegmentOpLineTo:
				path.Line(to)
				last = to
			default: // TrueType's curves are quadratic, and PDF's cubic
				end := point(s.Args[1])
				path.CubeTo(last.Add(to.Scale(2)).Scale(1.0/3), end.Add(to.Scale(2)).Scale(1.0/3), end)
				last = end
			}
		}
		c.Fill(path)
		at.X += face.Width(string(r))
	}
}
