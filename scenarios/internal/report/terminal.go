package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"
)

// Terminal writes the comparison, the notes that qualify it and the finding, and then any further tables.
func (r *Report) Terminal(w io.Writer) {
	r.comparisonTable().writePlain(w)
	overall := r.overallTable()
	// The overall table belongs to the main result, unless it has nothing but zeros.
	if overall != nil && overall.Instead == "" {
		fmt.Fprintln(w)
		overall.writePlain(w)
	}
	fmt.Fprintln(w)
	writeLines(w, r.Plan.Method, r.describePublished())
	for _, note := range r.notes() {
		writeLines(w, firstAndLastLine(note))
	}
	writeLines(w, r.Finding())
	if overall != nil {
		writeLines(w, overall.Instead)
	}
	r.writeSearches(w)
	for _, s := range r.settings {
		writeSection(w, "Ablations, with the change against the full method in brackets", s, r.ablationTable(s))
		if groups := r.groupTable(s); groups != nil {
			writeSection(w, r.groupHeading(), s, groups)
			writeLines(w, r.describeRecordByGroup(s))
		}
		r.writeTenants(w, s)
		writeSection(w, r.sensitivityHeading(), s, r.sensitivityTable(s))
	}
}

// writeLines writes each text that is not empty on a line of its own.
func writeLines(w io.Writer, texts ...string) {
	for _, text := range texts {
		if text != "" {
			fmt.Fprintln(w, Printable(text))
		}
	}
}

// writeSection writes an empty line, and then a table of one setting under its heading. The table may be nil.
func writeSection(w io.Writer, heading string, s *setting, t *table) {
	if t == nil {
		return
	}
	if s.name != "" {
		heading += ", " + s.name
	}
	fmt.Fprintln(w)
	writeLines(w, heading, t.Instead)
	if t.Instead == "" {
		t.writePlain(w)
	}
}

// writePlain writes a table as aligned text, under a line of titles and a line of units.
func (t *table) writePlain(w io.Writer) {
	var titles, units []string
	textColumns := 0
	for _, c := range t.Columns {
		if c.terminalTitle != "" {
			c.Title = c.terminalTitle
			c.Unit = ""
		}
		titles = append(titles, c.Title)
		units = append(units, c.Unit)
		if c.IsText {
			textColumns++
		}
	}
	lines := [][]string{titles, units}
	for _, row := range t.Rows {
		var texts []string
		for i, c := range row.Cells {
			text := c.Value
			if c.HalfWidth != "" && t.Columns[i].intervalInTerminal {
				text += " ± " + c.HalfWidth
			}
			texts = append(texts, text)
		}
		lines = append(lines, texts)
	}
	Columns(w, lines, textColumns)
}

// Columns writes rows of cells in aligned columns. The given number of columns, counted from the first,
// are aligned left, and the others are aligned right. It replaces each cell by its printable form, on one line.
func Columns(w io.Writer, rows [][]string, leftAligned int) {
	const gap = "  "
	var widths []int
	for _, row := range rows {
		for i := range row {
			row[i] = oneLine(row[i])
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(row[i]))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, text := range row {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(text))
			if i < leftAligned {
				line.WriteString(text + padding + gap)
			} else {
				line.WriteString(padding + text + gap)
			}
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}

// firstAndLastLine shortens a note that quotes a traceback, since the command's error then quotes it too.
// The report has every traceback whole.
func firstAndLastLine(note string) string {
	lines := strings.Split(note, "\n")
	if len(lines) <= 2 {
		return note
	}
	return lines[0] + " " + lines[len(lines)-1]
}
