package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// These limits keep each table within a page. Widths are in characters.
const (
	latexCellWidth    = 40
	latexTitleWidth   = 24
	latexCellLines    = 6 // A text that needs more lines is cut short.
	latexTableLines   = 30
	latexCaptionWidth = 900
	latexLineWidth    = 80
	// latexWaitingTables is how many tables may wait for a page. LaTeX fails if too many do.
	latexWaitingTables = 12
)

const latexPreamble = `% Needs \usepackage{booktabs} and \usepackage{graphicx}.
% A character that pdflatex cannot set is written as its code point, such as [U+65E5].
`

// latexTableStart opens a table that is shrunk if it is wider than the page.
// It is a format, which takes the caption and the alignments of the columns.
const latexTableStart = `\begin{table*}
\centering\small
\caption{%s}
\smallskip
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
\begin{tabular}{%s}
\toprule
`

const latexTableEnd = `\bottomrule
\end{tabular}}
\end{table*}
`

// latex returns summary.tex.
func (r *Report) latex(comparison *table) []byte {
	// A rule between the settings helps only if a setting has several rows.
	ruleBetweenSettings := len(comparison.Rows) > len(r.settings)
	var out bytes.Buffer
	out.WriteString(latexPreamble)
	w := newLaTeXWriter(&out)

	caption := joinSentences(append([]string{r.Finding(), r.method()}, r.notes()...)...)
	for _, part := range comparison.splitForPage(1) {
		w.writeTable(part, caption, ruleBetweenSettings)
		caption = "Further metrics of " + r.Name + "."
	}
	for _, t := range r.furtherTables() {
		if t.Instead != "" {
			w.writeParagraph(t.Instead)
			continue
		}
		for _, part := range t.splitForPage(furtherColumns) {
			w.writeTable(part, cmp.Or(t.Caption, caption), ruleBetweenSettings)
		}
	}
	r.writeLaTeXTraces(w)
	return out.Bytes()
}

// furtherColumns is how many columns of figures a table after the comparison may have before it is divided.
const furtherColumns = 8

// splitForPage divides a table into tables that each fit the width of a page. The first has the given number of
// columns of figures, and each further table has at least the next four. Every table repeats the text columns,
// which identify the rows.
func (t *table) splitForPage(firstColumns int) (parts []*table) {
	laterColumns := max(firstColumns, 4)
	textColumns := slices.IndexFunc(t.Columns, func(c column) bool { return !c.IsText })
	if textColumns < 0 {
		return []*table{t}
	}
	start := textColumns
	for start < len(t.Columns) {
		end := min(start+laterColumns, len(t.Columns))
		if len(parts) == 0 {
			end = min(start+firstColumns, len(t.Columns))
		}
		for end < len(t.Columns) && t.Columns[end].annotatesPrevious {
			end++
		}
		part := &table{Columns: slices.Concat(t.Columns[:textColumns], t.Columns[start:end])}
		for _, whole := range t.Rows {
			cells := slices.Concat(whole.Cells[:textColumns], whole.Cells[start:end])
			part.Rows = append(part.Rows, row{Cells: cells, StartsSetting: whole.StartsSetting})
		}
		parts = append(parts, part)
		start = end
	}
	return parts
}

// A latexWriter writes the tables of one document.
type latexWriter struct {
	out    io.Writer
	markup markup
	text   latexEscaper
	tables int    // how many tables have been written
	label  string // This LaTeX, if any, ends the caption of the next table.
}

func newLaTeXWriter(out io.Writer) *latexWriter {
	text := newLaTeXEscaper()
	m := markup{replace: text.escape, boldFormat: `\textbf{%s}`, alignLeft: "l", alignRight: "r"}
	return &latexWriter{out: out, markup: m, text: text}
}

// writeTable writes a table. One that is too long for a page is continued in further tables.
func (w *latexWriter) writeTable(t *table, caption string, ruleBetweenSettings bool) {
	caption, overflow := w.divideCaption(caption)
	rows := t.Rows
	for {
		count := w.rowsThatFit(rows)
		w.writeFloat(&table{Columns: t.Columns, Rows: rows[:count]}, caption, ruleBetweenSettings)
		if overflow != "" {
			w.writeParagraph(overflow)
			overflow = ""
		}
		rows = rows[count:]
		if len(rows) == 0 {
			return
		}
		caption = "Continued from the previous table."
	}
}

// divideCaption keeps as many whole sentences as a caption has room for, and returns the rest too.
func (w *latexWriter) divideCaption(text string) (caption, overflow string) {
	for _, sentence := range strings.SplitAfter(text, ". ") {
		if w.text.width(caption+sentence) > latexCaptionWidth {
			return caption + "See the text.", text[len(caption):]
		}
		caption += sentence
	}
	return caption, ""
}

// writeParagraph writes a text in short lines, since TeX limits the length of a line of input.
func (w *latexWriter) writeParagraph(text string) {
	fmt.Fprintln(w.out)
	for _, line := range w.text.wrap(text, latexLineWidth) {
		fmt.Fprintln(w.out, w.markup.escape(line))
	}
	fmt.Fprintln(w.out)
}

// rowsThatFit says how many of the first rows fit on a page. It prefers to end with the last row of a setting.
func (w *latexWriter) rowsThatFit(rows []row) int {
	lines, lastSetting := 0, 0
	for i, r := range rows {
		if r.StartsSetting {
			lastSetting = i
		}
		height := 1
		for _, c := range r.Cells {
			height = max(height, len(w.linesOf(c.Value, latexCellWidth)))
		}
		lines += height
		if lines > latexTableLines {
			return cmp.Or(lastSetting, i)
		}
	}
	return len(rows)
}

func (w *latexWriter) linesOf(text string, width int) []string {
	lines := w.text.wrap(text, width)
	if len(lines) <= latexCellLines {
		return lines
	}
	// The end is kept too, since long labels often differ only there.
	return append(lines[:latexCellLines-2:latexCellLines-2], "…", lines[len(lines)-1])
}

// stacked writes a text as a cell, in several lines if it is wide. Its alignment is a column's.
func (w *latexWriter) stacked(text string, width int, alignment string) string {
	lines := w.linesOf(text, width)
	for i, line := range lines {
		lines[i] = w.markup.escape(line)
	}
	if len(lines) == 1 {
		return lines[0]
	}
	return `\begin{tabular}[t]{@{}` + alignment + `@{}}` + strings.Join(lines, `\\`) + `\end{tabular}`
}

// writeFloat writes a table that fits on a page.
func (w *latexWriter) writeFloat(t *table, caption string, ruleBetweenSettings bool) {
	if w.tables > 0 && w.tables%latexWaitingTables == 0 {
		fmt.Fprintln(w.out, `\clearpage`)
	}
	w.tables++
	writeRow := func(cells []string) { fmt.Fprintln(w.out, strings.Join(cells, " & "), `\\`) }
	alignments := w.markup.alignments(t)
	fmt.Fprintf(w.out, latexTableStart, w.markup.escape(caption)+w.label, strings.Join(alignments, ""))
	w.label = ""
	var titles []string
	for j, c := range t.Columns {
		titles = append(titles, w.stacked(withUnit(c.Title, c.Unit), latexTitleWidth, alignments[j]))
	}
	writeRow(titles)
	for i, row := range t.Rows {
		if i == 0 || (ruleBetweenSettings && row.StartsSetting) {
			fmt.Fprintln(w.out, `\midrule`)
		}
		cells := w.markup.cells(row)
		for j, c := range t.Columns {
			if c.IsText {
				cells[j] = w.stacked(row.Cells[j].Value, latexCellWidth, alignments[j])
			} else {
				cells[j] = withMinusSigns(cells[j])
			}
		}
		writeRow(cells)
	}
	fmt.Fprint(w.out, latexTableEnd)
}

// withMinusSigns gives the negative numbers in a cell a minus sign. The hyphen in a unit such as "core-hours" stays.
func withMinusSigns(text string) string {
	for _, digit := range "0123456789" {
		text = strings.ReplaceAll(text, "-"+string(digit), "$-$"+string(digit))
	}
	return text
}
