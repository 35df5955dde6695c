package report

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/virga/virga/scenarios/internal/study"
)

// scores makes a report of a model that has nothing to do with clouds. Each scene lists its policies' scores by replication.
func scores(t *testing.T, scenes ...[][]float64) *Report {
	plan := &study.Plan{Version: study.FormatVersion, Name: "game", Presentation: study.Presentation{
		Metrics: []study.Metric{{Name: "score", Title: "score", Unit: "points", Better: study.Higher, Shown: study.Charted}}, Headline: "score",
		Sections: []study.Section{{Curve: "learning", Heading: "Learning", Title: "Reward by episode", X: study.Axis{Title: "episode"}, Y: study.Axis{Title: "reward"}, Pooled: true}},
	}}
	for s, policies := range scenes {
		first := len(plan.Combinations)
		for p, values := range policies {
			c := study.Combination{Label: string(rune('a' + p%26))}
			if len(scenes) > 1 {
				c.Sweep = map[string]any{"size": s + 1}
			}
			if p > 0 {
				c.Baseline = &first
			}
			for r, v := range values {
				c.Runs = append(c.Runs, fmt.Sprint(s, "-", p, "-", r))
				plan.Runs = append(plan.Runs, &study.Run{ID: c.Runs[r], Do: func(context.Context, study.Env) (study.Record, error) {
					curve := study.Curve{}
					for i := range 400 {
						curve.X, curve.Y = append(curve.X, float64(i)), append(curve.Y, v*math.Sqrt(float64(i)))
					}
					return study.Record{Metrics: map[string]float64{"score": v}, Curves: map[string]study.Curve{"learning": curve}}, nil
				}})
			}
			plan.Combinations = append(plan.Combinations, c)
		}
	}
	folder, err := study.OpenFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	x, err := study.Execute(t.Context(), plan, folder, study.Options{Jobs: 8, Progress: func(string, float64) {}})
	if err != nil {
		t.Fatal(err)
	}
	return New(x.Derive())
}

func TestTheFindingSaysNoMoreThanTheRunsShow(t *testing.T) {
	base, double, alsoDouble, noise := []float64{9, 10, 11, 10}, []float64{18, 20, 22, 20}, []float64{19, 19, 22, 19}, []float64{11, 9, 10, 11}
	narrowly := []float64{10, 11, 12, 12} // p = 0.015 against base: clear alone, but not as one of four tests
	for want, scenes := range map[string][][][]float64{
		"b has the highest score: 20 points, which is 100% above a (95% interval 100% to 100%).":         {{base, double}},
		"There is no clear difference in score between b and a.":                                         {{base, noise}},
		"a has the highest score: 20 points, so nothing beats the baseline.":                             {{double, base}},
		"100% to 100%). There is no clear difference between it and c.":                                  {{base, double, alsoDouble}},
		"which is 50% above a. That is one replication, so chance may play a part.":                      {{{2}, {3}}},
		"Under a the score is 10 points (95% interval 8.701 points to 11.30 points).":                    {{base}},
		"There is no clear difference in score at any of the 2 settings of size.":                        {{base, noise}, {noise, base}},
		"Which has the highest score depends on size: b at 1 and 3; a at 2.":                             {{base, double}, {double, base}, {base, double}},
		"b has the highest score at both settings of size. It is clearly above a at 1 of them, by 100%.": {{base, double}, {base, noise}},
		"It is clearly above a at each, by 100%, and ahead of all the others at 1 of them.":              {{base, double, noise}, {base, double, alsoDouble}},
		"depends on size: b at 1; no clear leader at 2.":                                                 {{base, double}, {base, base}},
		"No one contender clearly has the highest score":                                                 {{base, double, double}, {base, double, double}},
		"There is no clear difference in score at any of the 4 settings of size.":                        {{base, narrowly}, {base, narrowly}, {base, narrowly}, {base, narrowly}},
		"b has the highest score: 11.25 points, which is 12% above a":                                    {{base, narrowly}},
		"The score runs from 10 points at size = 2 to 20 points at size = 1.":                            {{double}, {base}},
		"INCOMPLETE: of 4 runs, 1 failed and 0 are missing.":                                             {{{1, 2}, {3, math.NaN()}}},
	} {
		if got := scores(t, scenes...).Finding(); !strings.Contains(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAModelsOwnSectionIsChartedAndExported(t *testing.T) {
	r := scores(t, [][]float64{{1, 3}, {0, 0}})
	all := r.charts().All
	if c := all[len(all)-1]; c.Title != "Reward by episode" || c.Series[0].Y[100] != 20 || c.Series[0].Colour == c.Series[1].Colour {
		t.Errorf("the last chart is %q, with a mean of %v", c.Title, c.Series[0].Y[100])
	}
	files, err := r.Files(true)
	if err != nil || !strings.HasPrefix(string(files["figures/learning.pdf"]), "%PDF") || !strings.Contains(string(files["figures/learning.svg"]), ">episode<") {
		t.Errorf("the figure was not exported: %v", err)
	}
}

func TestThePageOfALargeStudyStaysSmall(t *testing.T) {
	var scenes [][][]float64
	for s := range 60 {
		scenes = append(scenes, nil)
		for p := range 15 {
			scenes[s] = append(scenes[s], []float64{float64(1+s) + float64(p)/7})
		}
	}
	files, err := scores(t, scenes...).Files(false)
	if page := string(files[study.ReportFile]); err != nil || len(page) > 5e6 || !strings.Contains(page, "first 400 of 900 rows") || !strings.Contains(page, "of 60 settings") {
		t.Errorf("the page has %d bytes, or does not say what it leaves out: %v", len(page), err)
	}
}

func TestBarsThatFitTogetherArePackedWithinTheRow(t *testing.T) {
	boxes, height := pack([]study.Bar{{Size: 1, End: 1}, {Size: 2, End: 9}, {Size: 1, End: 1}, {Size: 2, Start: 1, End: 5}}, 4)
	if got := fmt.Sprint(height, boxes[3].At, boxes[4].At); got != "4 [1 5 0 1] [1 5 3 4]" {
		t.Errorf("got %s", got)
	}
}
