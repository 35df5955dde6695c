package report

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/study"
)

//go:embed page echarts/NOTICE echarts/LICENSE*
var assets embed.FS

//go:embed echarts/echarts.min.js
var echarts string

// These limits keep the page small whatever the study; the other files have everything.
const (
	mostRows     = 400
	mostInputs   = 100
	mostScenario = 50_000
)

type page struct {
	*Report
	Method, AblationCaption string
	Notes                   []string
	Table                   *table
	Overall                 *table
	Omitted                 []string
	Scenes                  []pageScene
	Headline                study.Metric
	Charts                  *charts
	Seeds                   string
	Inputs                  []study.Input
	Scenario                string

	Style   template.CSS
	Drawing template.JS
	Licence string
}

type pageScene struct {
	Name              string
	Groups, Ablations *table
}

func asset(name string) string {
	data, err := fs.ReadFile(assets, name)
	if err != nil {
		panic(err) // it is embedded
	}
	return string(data)
}

func (r *Report) html(t *table, c *charts) ([]byte, error) {
	p := page{
		Report: r, Method: r.method(), AblationCaption: ablationCaption, Notes: r.notes(), Table: &table{t.Columns, t.Rows[:min(len(t.Rows), mostRows)]}, Overall: r.overall(), Headline: r.headline, Charts: c,
		Seeds: r.seeds(), Inputs: r.Plan.Inputs[:min(len(r.Plan.Inputs), mostInputs)], Scenario: string(r.Plan.Scenario[:min(len(r.Plan.Scenario), mostScenario)]),
		Style: template.CSS(asset("page/style.css")), Drawing: template.JS(asset("page/charts.js")),
		Licence: asset("echarts/NOTICE") + "\n" + asset("echarts/LICENSE") + "\n" + asset("echarts/LICENSE-d3"),
	}
	for _, s := range r.scenes[:len(c.Scenes)] {
		shown := *s
		shown.entries = s.entries[:min(len(s.entries), 200/len(c.Scenes), mostEntries)]
		p.Scenes = append(p.Scenes, pageScene{s.name, r.groupTable(&shown), r.ablations(s)})
	}
	omit := func(what string, shown, all int, where string) {
		if shown < all {
			p.Omitted = append(p.Omitted, fmt.Sprintf("This page has the first %d of %d %s; %s has them all.", shown, all, what, where))
		}
	}
	omit("rows", mostRows, len(t.Rows), study.CSVFile)
	omit("settings in its charts", len(c.Scenes), len(r.scenes), study.CSVFile)
	omit("contenders in its charts", mostEntries, len(r.scenes[0].entries), study.CSVFile)
	omit("input files", mostInputs, len(r.Plan.Inputs), study.PlanFile)
	omit("bytes of the scenario", mostScenario, len(r.Plan.Scenario), study.ScenarioFile)

	layout, err := template.New("page").Funcs(template.FuncMap{"capital": capital}).Parse(asset("page/report.html"))
	var b bytes.Buffer
	if err == nil {
		err = layout.Execute(&b, p)
	}
	// The template would copy the library's megabyte several times over. No text of a user's can hold this tag.
	before, after, _ := bytes.Cut(b.Bytes(), []byte(`<script id="echarts">`))
	return append(append(append(append(make([]byte, 0, b.Len()+len(echarts)), before...), "<script>"...), echarts...), after...), err
}

func (r *Report) seeds() string {
	runs := slices.SortedStableFunc(slices.Values(r.Plan.Runs), func(a, b *study.Run) int { return cmp.Compare(a.Replication, b.Replication) })
	var seeds []string
	for _, run := range runs {
		if seed := fmt.Sprint(run.Seed); len(seeds) == 20 && !slices.Contains(seeds, seed) {
			return strings.Join(seeds, ", ") + " and more, in " + study.PlanFile
		} else if !slices.Contains(seeds, seed) {
			seeds = append(seeds, seed)
		}
	}
	return strings.Join(seeds, ", ")
}
