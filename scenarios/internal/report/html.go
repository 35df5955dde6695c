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

// These limits keep the page small, however large the study is. The other result files have everything.
const (
	maxRows          = 400
	maxGroupColumns  = 200 // This limits the group tables of all the settings together.
	maxInputs        = 100
	maxSeeds         = 20
	maxScenarioBytes = 50_000
)

// A page holds everything that the template page/report.html shows.
type page struct {
	*Report
	Comparison *pageTable
	Overall    *pageTable // This is nil if the study has no overall table.
	Method     string
	Notes      []string
	Omissions  []string // sentences that say what the page leaves out

	BeforeCharts, AfterCharts []pageSection
	Data                      pageData
	PaperFigures              []pageFigure
	PaperTables               []pageSection

	Seeds    string
	Inputs   []study.Input
	Scenario string
	Commands []command

	Style   template.CSS
	Script  template.JS
	Licence string // the licence of ECharts
}

// A pageSection is a table under a heading. Most are shown only at one setting, which is given by its position.
type pageSection struct {
	Setting          int
	Heading, Caption string
	Table            *pageTable
}

// html returns report.html.
func (r *Report) html(comparison *table, charts *chartSet) ([]byte, error) {
	layout, err := template.New("page").Parse(asset("page/report.html"))
	if err != nil {
		return nil, err
	}
	p := r.newPage(comparison, charts)
	for _, figure := range r.paper().figures {
		p.PaperFigures = append(p.PaperFigures, newPageFigure(figure))
	}
	var out bytes.Buffer
	if err := layout.Execute(&out, p); err != nil {
		return nil, err
	}
	return insertECharts(out.Bytes()), nil
}

func (r *Report) newPage(comparison *table, charts *chartSet) *page {
	firstRows := *comparison
	firstRows.Rows = firstN(comparison.Rows, maxRows)
	p := &page{
		Report:     r,
		Comparison: newPageTable(&firstRows, "The results of "+r.Name+"."),
		Overall:    newPageTable(r.overallTable(), "The results of "+r.Name+" as a whole."),
		Method:     joinSentences(r.method(), r.marksCaption()),
		Notes:      r.notes(),
		Omissions:  r.omissions(comparison, charts),
		Data:       r.newPageData(charts),
		Seeds:      r.listSeeds(),
		Inputs:     firstN(r.Plan.Inputs, maxInputs),
		Scenario:   string(firstN(r.Plan.Scenario, maxScenarioBytes)),
		Commands:   r.commands(),
		Style:      template.CSS(asset("page/style.css")),
		Script:     template.JS(script()),
		Licence:    asset("echarts/NOTICE") + "\n" + asset("echarts/LICENSE") + "\n" + asset("echarts/LICENSE-d3"),
	}
	charted := r.settings[:len(charts.BySetting)]
	groupColumns := min(maxGroupColumns/len(charted), maxContenders)
	for i, s := range charted {
		p.addSections(i, s, groupColumns)
		p.addTenantTables(i, s.withFirstContenders(groupColumns))
		p.addSiteTables(i, s, maxRows/len(charted))
		p.addEvaluation(i, s.withFirstContenders(min(maxRows/len(charted), maxContenders)))
	}
	for i, t := range r.paper().tables {
		shown := pageSection{Heading: r.Plan.Tables[i].Name, Caption: t.Caption, Table: newPageTable(t, t.Caption)}
		p.PaperTables = append(p.PaperTables, shown)
	}
	return p
}

// marksCaption explains the marks in the page's comparison, which the exported tables do not all have.
func (r *Report) marksCaption() string {
	if len(r.Results) < 2 {
		return ""
	}
	caption := "The best mean is in bold. Equal means are bold together, or not at all."
	if !r.anyResult(hasBaseline) {
		return caption
	}
	caption += " A small figure is the change in that metric"
	if r.anyResult(func(result *study.Result) bool { return len(result.Runs) > 1 }) {
		caption += "; ≈ means no clear difference"
	}
	return caption + "."
}

// sectionAdder returns a function that adds a table of one setting to some sections, unless the table is nil.
func sectionAdder(position int, s *setting) func(sections *[]pageSection, t *table, heading, caption string) {
	return func(sections *[]pageSection, t *table, heading, caption string) {
		if t != nil {
			name := joinSentences(heading+".", atCaption(s.name))
			caption = joinSentences(atCaption(s.name), caption)
			*sections = append(*sections, pageSection{position, heading, caption, newPageTable(t, name)})
		}
	}
}

// addEvaluation adds the tables of one setting that papers give beside their comparisons.
func (p *page) addEvaluation(position int, s *setting) {
	add := sectionAdder(position, s)
	omitted := s.beyondLimitCaption()
	add(&p.AfterCharts, p.spreadTable(s), capitalize(p.headline.Title)+" over the replications",
		joinSentences(undoneCaption(s.contenders), omitted))
	add(&p.AfterCharts, p.trainingsTable(s), capitalize(p.headline.Title)+" under each training",
		joinSentences(trainingsCaption, omitted))
	if decisions := p.decisionsTable(s); decisions != nil {
		add(&p.AfterCharts, decisions, decisionsHeading, joinSentences(decisions.Caption, omitted))
	}
}

// addSections adds the tables of one setting.
func (p *page) addSections(position int, s *setting, groupColumns int) {
	add := sectionAdder(position, s)
	if searches := p.searchTable(s); searches != nil {
		add(&p.BeforeCharts, searches, searchHeading, searches.Caption)
	}
	add(&p.BeforeCharts, p.ablationTable(s), "Ablations", ablationCaption)
	if record := p.recordTable(s); record != nil {
		add(&p.BeforeCharts, record, "Against the record", record.Caption)
	}
	add(&p.BeforeCharts, p.sensitivityTable(s), p.sensitivityHeading(), "")

	limited := s.withFirstContenders(groupColumns)
	add(&p.AfterCharts, p.groupTable(limited), p.groupHeading(), limited.beyondLimitCaption())
}

// script joins the page's scripts. The last one starts the page.
func script() string {
	var joined strings.Builder
	for _, name := range []string{
		"common", "bars", "lines", "stacks", "gantt", "ranks", "zoom", "save", "figure", "path", "tables", "page",
	} {
		joined.WriteString(asset("page/" + name + ".js"))
	}
	return joined.String()
}

// asset returns the content of an embedded file.
func asset(name string) string {
	data, err := fs.ReadFile(assets, name)
	if err != nil {
		panic(err) // Every asset is embedded when the program is built.
	}
	return string(data)
}

// insertECharts puts the chart library into the finished page, because the template would copy its megabyte
// several times over. A user's text cannot be mistaken for the placeholder, since the template has escaped it.
func insertECharts(page []byte) []byte {
	const placeholder = `<script id="echarts">`
	before, after, _ := bytes.Cut(page, []byte(placeholder))
	whole := make([]byte, 0, len(page)+len(echarts))
	whole = append(whole, before...)
	whole = append(whole, "<script>"...)
	whole = append(whole, echarts...)
	return append(whole, after...)
}

// omissions says what the page leaves out, and which file has it.
func (r *Report) omissions(comparison *table, charts *chartSet) (sentences []string) {
	check := func(what string, shown, total int, file string) {
		if shown < total {
			sentences = append(sentences,
				fmt.Sprintf("This page has the first %d of %d %s; %s has them all.", shown, total, what, file))
		}
	}
	check("rows", maxRows, len(comparison.Rows), study.CSVFile)
	check("settings in its charts", len(charts.BySetting), len(r.settings), study.CSVFile)
	check("results of each setting in its charts", maxContenders, len(r.settings[0].contenders), study.CSVFile)
	check("metrics in its menu", len(charts.metrics), len(charts.metrics)+charts.metricsLeftOut, study.CSVFile)
	check("input files", maxInputs, len(r.Plan.Inputs), study.PlanFile)
	check("bytes of the scenario", maxScenarioBytes, len(r.Plan.Scenario), study.ScenarioFile)
	if charts.stretchesLeftOut {
		sentences = append(sentences, "This page has room for only one stretch of each schedule.")
	}
	return sentences
}

// listSeeds lists the different seeds of the runs, in the order of their replications.
func (r *Report) listSeeds() string {
	byReplication := func(a, b *study.Run) int { return cmp.Compare(a.Replication, b.Replication) }
	var seeds []string
	for _, run := range slices.SortedStableFunc(slices.Values(r.Plan.Runs), byReplication) {
		seeds = appendIfNew(seeds, fmt.Sprint(run.Seed))
		if len(seeds) > maxSeeds {
			return strings.Join(seeds[:maxSeeds], ", ") + " and more, in " + study.PlanFile
		}
	}
	return strings.Join(seeds, ", ")
}
