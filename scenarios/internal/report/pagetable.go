package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/scenarios/internal/study"
)

// A pageTable is a table as the page shows it, with the texts that its buttons copy.
type pageTable struct {
	Name    string
	Columns []*pageColumn
	Rows    []pageRow
	// Instead is a sentence that replaces a table of zeros.
	Instead string
	// Defined lists the columns that have a definition, each once.
	Defined []column

	Text, Markdown, LaTeX string
}

type pageColumn struct {
	column
	Class string // the column's classes in page/style.css
}

type pageRow struct {
	Cells         []pageCell
	StartsSetting bool
	PassedOver    string // why the row cannot be the best, if it cannot
}

type pageCell struct {
	cell
	Column *pageColumn
}

// newPageTable returns nil for a nil table. The name is also the caption of the LaTeX.
func newPageTable(t *table, name string) *pageTable {
	if t == nil {
		return nil
	}
	if t.Instead != "" {
		return &pageTable{Name: name, Instead: t.Instead}
	}
	var markdown, latex strings.Builder
	writeMarkdownTable(&markdown, markdownMarkup(), t)
	newLaTeXWriter(&latex).writeTable(t, name, t.hasSettingsOfSeveralRows())
	shown := &pageTable{Name: name, Text: t.tabSeparated(), Markdown: markdown.String(), LaTeX: latex.String()}

	pinned := max(0, slices.IndexFunc(t.Columns, func(c column) bool { return c.IsText && c.Title == "policy" }))
	for i, c := range t.Columns {
		shown.Columns = append(shown.Columns, &pageColumn{c, c.classes(i == pinned)})
		isSame := func(other column) bool { return other.Definition == c.Definition }
		if c.Definition != "" && !slices.ContainsFunc(shown.Defined, isSame) {
			shown.Defined = append(shown.Defined, c)
		}
	}
	for _, r := range t.Rows {
		row := pageRow{StartsSetting: r.StartsSetting, PassedOver: r.PassedOver}
		for i, c := range r.Cells {
			row.Cells = append(row.Cells, pageCell{c, shown.Columns[i]})
		}
		shown.Rows = append(shown.Rows, row)
	}
	return shown
}

func (c column) classes(isPinned bool) string {
	var classes []string
	if c.IsText {
		classes = append(classes, "text")
	}
	if c.annotatesPrevious {
		classes = append(classes, "joined")
	}
	if isPinned {
		classes = append(classes, "pinned")
	}
	return strings.Join(classes, " ")
}

func (t *table) hasSettingsOfSeveralRows() bool {
	return slices.ContainsFunc(t.Rows, func(r row) bool { return !r.StartsSetting })
}

// tabSeparated writes a table so that it can be pasted into a spreadsheet or a word processor.
// Anything but a plain number is guarded like the text of a CSV file, since even "+5% [2, 8]" looks like a formula.
func (t *table) tabSeparated() string {
	var out strings.Builder
	writeLine := func(cells []string) {
		for i, text := range cells {
			cells[i] = oneLine(text)
			if _, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64); err != nil && text != "-" {
				cells[i] = study.GuardedText(cells[i])
			}
			if strings.HasPrefix(cells[i], `"`) {
				cells[i] = `"` + strings.ReplaceAll(cells[i], `"`, `""`) + `"`
			}
		}
		out.WriteString(strings.Join(cells, "\t") + "\n")
	}
	var titles []string
	for _, c := range t.Columns {
		titles = append(titles, withUnit(c.Title, c.Unit))
	}
	writeLine(titles)
	for _, r := range t.Rows {
		var cells []string
		for _, c := range r.Cells {
			text := c.Value
			if c.HalfWidth != "" {
				text += " ± " + c.HalfWidth
			}
			cells = append(cells, text)
		}
		writeLine(cells)
	}
	return out.String()
}
