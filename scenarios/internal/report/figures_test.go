package report

import (
	"fmt"
	"image/color"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
)

// risingScores gives each of some policies one score, from 1 upward.
func risingScores(policies int) (all policyScores) {
	for i := range policies {
		all = append(all, scores{float64(i + 1)})
	}
	return all
}

// inBlack returns what a function draws, apart from its colours. White is kept, since it makes a marker hollow.
func inBlack(paint func(draw.Canvas)) string {
	var record recorder.Canvas
	paint(draw.NewCanvas(&record, 100, 100))
	var calls []string
	for _, action := range record.Actions {
		if setting, isColour := action.(*recorder.SetColor); !isColour || setting.Color == color.White {
			calls = append(calls, action.Call())
		}
	}
	return strings.Join(calls, "\n")
}

func expectAllDiffer(t *testing.T, what string, all []series, paint func(series, draw.Canvas)) {
	t.Helper()
	owners := map[string]string{}
	for _, s := range all {
		picture := inBlack(func(canvas draw.Canvas) { paint(s, canvas) })
		if other, isTaken := owners[picture]; isTaken {
			t.Errorf("%s and %s have the same %s", other, s.Name, what)
		}
		owners[picture] = s.Name
	}
}

func TestSeriesDifferWithoutTheirColours(t *testing.T) {
	seriesOf := func(keys string, policies int) []series {
		r := gameWithFigure(t, keys, risingScores(policies), risingScores(policies))
		return firstFigure(t, r).panels[0].Series
	}
	line := func(s series, canvas draw.Canvas) { canvas.StrokeLine2(s.lineStyle(), 0, 0, 50, 0) }
	marker := func(s series, canvas draw.Canvas) { s.drawMarker(canvas, canvas.Center(), markerRadius) }
	block := func(s series, canvas draw.Canvas) { s.drawBlock(canvas, canvas.Rectangle, true) }
	expectAllDiffer(t, "dashes", seriesOf(`multiples = false`, 8), line)
	expectAllDiffer(t, "marker", seriesOf(`multiples = false`, 16), marker)
	expectAllDiffer(t, "hatching", seriesOf(`kind = "bars"`, 12), block)
	// Among all the policies, the second and the ninth share their dashes, and the first and the last their hatching.
	expectAllDiffer(t, "dashes", seriesOf(`policies = ["b", "i"]`, 13), line)
	expectAllDiffer(t, "hatching", seriesOf(`kind = "bars"; policies = ["a", "m"]`, 13), block)
}

func TestAPolicyKeepsItsLookInAFigureThatLeavesOthersOut(t *testing.T) {
	lastOf := func(keys string) series {
		all := firstFigure(t, gameWithFigure(t, keys, risingScores(4), risingScores(4))).panels[0].Series
		return all[len(all)-1]
	}
	among, alone := lastOf(`kind = "lines"`), lastOf(`policies = ["b", "d"]`)
	if !among.hasSameLookAndName(alone) || among.LineStyle != alone.LineStyle {
		t.Errorf("the policy d is %+v in one figure, and %+v in the other", among, alone)
	}
}

func TestMoreThanSixLinesBecomeSmallMultiples(t *testing.T) {
	for _, c := range []struct {
		keys          string
		lines, panels int
	}{{"", 6, 1}, {"", 7, 7}, {"multiples = false", 7, 1}, {"multiples = true", 2, 2}} {
		r := gameWithFigure(t, `curves = ["learning"]; `+c.keys, risingScores(c.lines))
		if frames := firstFigure(t, r).layOut().grids[0].frames; len(frames) != c.panels {
			t.Errorf("%d lines with %q have %d panels, want %d", c.lines, c.keys, len(frames), c.panels)
		}
	}
}

func TestSmallMultiplesNameEveryPolicyAndShareTheirAxes(t *testing.T) {
	r := gameReport(t, risingScores(7))
	charts := r.charts().All
	frames := figure{panels: []panel{{chart: charts[len(charts)-1]}}}.layOut().grids[0].frames
	var headings []string
	for _, f := range frames {
		headings = append(headings, f.heading)
		if len(f.Series) != 1 || len(f.faint) != 6 || f.plot.Y.Max != frames[6].plot.Y.Max {
			t.Errorf("%s has %d lines, %d faint, up to %v", f.heading, len(f.Series), len(f.faint), f.plot.Y.Max)
		}
	}
	if got := strings.Join(headings, ""); got != "abcdefg" {
		t.Errorf("the panels are those of %q", got)
	}
	files, err := r.Files(true)
	if err != nil {
		t.Fatal(err)
	}
	const want = "learning: Reward by episode. Each small panel has the other lines behind it in grey.\n"
	if captions := string(files["figures/captions.txt"]); !strings.Contains(captions, want) {
		t.Errorf("the captions are:\n%s", captions)
	}
}

func TestBarsAreDrawnToScale(t *testing.T) {
	for keys, want := range map[string][]float64{
		`y = { min = 0, max = 200 }`:               {0.05, 0.5, 1},
		`y = { min = 1, max = 10000, log = true }`: {0.25, 0.5, 0.75},
	} {
		g := firstFigure(t, gameWithFigure(t, keys, policyScores{{10}, {100}, {1000}})).layOut().grids[0]
		var record recorder.Canvas
		g.frames[0].plotter().Plot(draw.NewCanvas(&record, 1, 1), g.frames[0].plot)
		var heights []float64
		for _, action := range record.Actions {
			if fill, isFill := action.(*recorder.Fill); isFill {
				bottom, top := fill.Path[0].Pos.Y, fill.Path[2].Pos.Y
				heights = append(heights, (top - bottom).Points())
			}
		}
		expectNumbers(t, "with "+keys+", the shares of the axis", heights, want...)
	}
}

func TestTicksAreRoundAndDoNotOverlap(t *testing.T) {
	for _, c := range []struct {
		axis   axis
		data   span
		length vg.Length
		want   string
	}{
		{axis{}, span{0, 1}, 200, "0.0 0.2 0.4 0.6 0.8 1.0"},
		{axis{}, span{-3000, 9000}, 60, "0 5,000"},
		{axis{}, span{-10, 10}, 200, "−10 −5 0 5 10"},
		{axis{Log: true}, span{0.1, 1000}, 200, "0.1 1 10 100 1,000"},
		{axis{Log: true}, span{2, 50}, 200, "2 5 10 20 50"},
		{axis{Ticks: []float64{0.3, 0.9}}, span{0.3, 0.9}, 200, "0.3 0.9"},
	} {
		scale := plot.New().X
		c.axis.applyTo(&scale, c.data)
		var labels []string
		for _, tick := range labelledTicks(c.axis.ticks(scale, c.length, roomOnXAxis)) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("the ticks of %v are %s, want %s", c.data, got, c.want)
		}
	}
}

func TestLongNamesAreWrappedAndThenCutInTheMiddle(t *testing.T) {
	width := textWidth("least-loaded ")
	want := []string{"least-loaded", "first fit"}
	if got := wrap("least-loaded first fit", width, 3); !slices.Equal(got, want) {
		t.Errorf("the lines are %q, want %q", got, want)
	}
	short := shorten("reinforce-best-of-64", width)
	if !strings.HasPrefix(short, "rein") || !strings.HasSuffix(short, "f-64") || textWidth(short) > width {
		t.Errorf("the name has become %q", short)
	}
}

func TestAFigureHasTheSizeThatItAsksFor(t *testing.T) {
	r := gameWithFigure(t, `width = "4 in"; height = "2 in"; curves = ["learning"]`, twoSizes()...)
	for name, size := range map[string]string{
		"figures/f.pdf": "/MediaBox [0 0 288.00 144.00]",
		"figures/f.svg": `width="288pt" height="144pt"`,
	} {
		if !strings.Contains(paperFile(t, r, name), size) {
			t.Errorf("%s lacks %s", name, size)
		}
	}
	if content := firstFigure(t, r).layOut().contentHeight(); fmt.Sprintf("%.1f", content) != "144.0" {
		t.Errorf("the content is %v points high, and so does not fill the page", content)
	}
}

func TestALongNameOfABarIsDrawnWhole(t *testing.T) {
	const name = "untrained-guarded (slow network, noisy run times) against heft"
	c := &chart{Kind: barChart}
	for range 2 {
		c.addBar(contender{name: name}, exactCoordinate(1), "")
	}
	g := figure{panels: []panel{{chart: c}}}.layOut().grids[0]
	drawn := g.frames[0].y.texts[0]
	if strings.Join(drawn, " ") != name || drawn.height() >= g.frameSize.Y/2 {
		t.Errorf("the name is drawn as %q, and the two bars have a height of %v", drawn, g.frameSize.Y)
	}
}
