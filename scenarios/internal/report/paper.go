package report

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/paper"
	"github.com/virga/virga/scenarios/internal/study"
)

// These limit what the scenario's own figures and tables add to the page. The files have no such limit.
const (
	maxPaperBytes = 1_500_000
	maxPaperCells = 10_000
)

// A paperFigure is a figure that the scenario names in a [[figures]] table, as the page shows it.
type paperFigure struct {
	Name, Caption string
	SVG, CSV      []byte // CSV holds the figure's data.
}

// A paperSet has the figures and tables that the scenario names, both for the page and as files.
type paperSet struct {
	figures  []paperFigure
	tables   []*table
	files    study.Files
	mistakes []error

	bytesInPage, cellsInPage int
}

// A PaperError lists the figures and tables that could not be made, because of something that only the results showed.
// Everything else has been made all the same.
type PaperError struct{ mistakes []error }

// Error has a line for each mistake.
func (e *PaperError) Error() string {
	var lines []string
	for _, mistake := range e.mistakes {
		lines = append(lines, mistake.Error())
	}
	return strings.Join(lines, "\n") +
		"\nall the other results are written; mend the scenario and run it again, which reuses the stored runs"
}

// CheckPaper returns a PaperError if some figure or table that the scenario names cannot be made.
func (r *Report) CheckPaper() error {
	if mistakes := r.paper().mistakes; mistakes != nil {
		return &PaperError{mistakes}
	}
	return nil
}

// paper makes the figures and tables that the scenario names, when it is first called. They are in its order.
// One that cannot be made becomes a note that says what is wrong, so that the rest of the page is still written.
func (r *Report) paper() *paperSet {
	if r.madePaper != nil {
		return r.madePaper
	}
	set := &paperSet{files: study.Files{}}
	r.madePaper = set
	source := paper.Source{Plan: r.Plan, Finished: true, Groups: r.allGroups()}
	for i, entry := range r.Plan.Figures {
		if err := r.addNamedFigure(set, source, i); err != nil {
			set.mistakes = append(set.mistakes, err)
			note := paperFigure{Name: entry.Name, Caption: err.Error(), SVG: noteSVG("This figure could not be drawn.")}
			set.figures = append(set.figures, note)
		}
	}
	for i := range r.Plan.Tables {
		if err := r.addNamedTable(set, source, i); err != nil {
			set.mistakes = append(set.mistakes, err)
			set.tables = append(set.tables, &table{Caption: "This table could not be made: " + err.Error()})
		}
	}
	return set
}

// allGroups lists the groups of all the results.
func (r *Report) allGroups() []string {
	groups := map[string]bool{}
	for _, result := range r.Results {
		for _, name := range result.Groups.Names() {
			groups[name] = true
		}
	}
	return slices.SortedFunc(maps.Keys(groups), compareNaturally)
}

func (r *Report) addNamedFigure(set *paperSet, source paper.Source, index int) error {
	wanted, err := source.Figure(index)
	if err != nil {
		return err
	}
	made, pdf, err := r.newFigureBuilder(wanted).build()
	if err != nil {
		return document.At(wanted.Key, err)
	}
	set.files[figureFile(made.Name, "pdf")] = pdf
	set.files[figureFile(made.Name, "svg")] = made.SVG
	set.files[figureFile(made.Name, "csv")] = made.CSV
	set.files[figureFile(made.Name, "txt")] = []byte(made.Caption + "\n")

	if size := len(made.SVG) + len(made.CSV); set.bytesInPage+size <= maxPaperBytes {
		set.bytesInPage += size
	} else {
		made.SVG = noteSVG("This page has no room for the figure. See " + figureFile(made.Name, "pdf") + ".")
		made.CSV = nil
	}
	set.figures = append(set.figures, made)
	return nil
}

func (r *Report) addNamedTable(set *paperSet, source paper.Source, index int) error {
	wanted, err := source.Table(index)
	if err != nil {
		return err
	}
	made, err := r.namedTable(wanted)
	if err != nil {
		return document.At(wanted.Key, err)
	}
	var latex, markdown bytes.Buffer
	latex.WriteString(latexPreamble)
	writer := newLaTeXWriter(&latex)
	// The name needs no escaping, since it has only letters, digits, hyphens and underscores.
	writer.label = `\label{tab:` + wanted.Name + `}`
	writer.writeTable(made, made.Caption, true)
	fmt.Fprintf(&markdown, "**Table:** %s\n\n", markdownMarkup().escape(made.Caption))
	writeMarkdownTable(&markdown, markdownMarkup(), made)
	set.files[tableFile(wanted.Name, "tex")] = latex.Bytes()
	set.files[tableFile(wanted.Name, "md")] = markdown.Bytes()

	if size := len(made.Rows) * len(made.Columns); set.cellsInPage+size <= maxPaperCells {
		set.cellsInPage += size
	} else {
		made = &table{Caption: "This page has no room for the table. See " + tableFile(wanted.Name, "md") + "."}
	}
	set.tables = append(set.tables, made)
	return nil
}

// noteSVG returns a picture of a short text, which takes the place of a figure in the page.
func noteSVG(text string) []byte {
	const margin = 10 // points
	lines := wrap(text, oneColumn-2*margin, maxTextLines)
	canvas := vgsvg.New(oneColumn, lines.height()+2*margin)
	fillWithWhite(draw.New(canvas))
	lines.draw(canvas, vg.Point{X: margin, Y: margin + lines.height()}, draw.XLeft)
	return svgBytes(canvas)
}
