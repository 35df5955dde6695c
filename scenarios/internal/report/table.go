// Package report presents a study's summary to people.
package report

import (
	"fmt"
	"io"
	"math"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/virga/virga/scenarios/internal/study"
)

// Terminal writes the comparison table, and below it whatever qualifies the figures.
func Terminal(w io.Writer, s *study.Summary) {
	rows := [][]string{{"policy"}, {""}}
	for _, r := range s.Results {
		rows = append(rows, []string{r.Label})
	}
	for _, m := range s.Metrics {
		if cells, shown := column(m, s.Results); shown {
			for i, cell := range append([]string{m.Title, m.Unit}, cells...) {
				rows[i] = append(rows[i], cell)
			}
		}
	}
	Columns(w, rows, 1)
	writeNotes(w, s.Results)
}

func column(m study.Metric, results []study.Result) (cells []string, shown bool) {
	scale, least, whole := 1.0, math.Inf(1), true
	if m.Unit == study.Share {
		scale = 100
	}
	for _, r := range results {
		if e, ok := r.Metrics[m.Name]; ok {
			shown = shown || m.Shown == study.Always || m.Shown == study.UnlessZero && e.Mean != 0
			if whole = whole && e.Mean*scale == math.Trunc(e.Mean*scale); e.Mean != 0 {
				least = min(least, e.Mean*scale)
			}
		}
	}
	for _, r := range results {
		e, ok := r.Metrics[m.Name]
		switch {
		case !ok:
			cells = append(cells, "-")
		case whole:
			cells = append(cells, study.Fixed(e.Mean*scale, 0))
		default:
			cells = append(cells, study.Fixed(e.Mean*scale, study.Decimals(least)))
		}
	}
	return cells, shown
}

func writeNotes(w io.Writer, results []study.Result) {
	var notes []string
	labels := map[string][]string{}
	for _, r := range results {
		all := study.Reasons(r.Notes)
		for _, run := range r.Failed {
			all = append(all, "FAILED: "+r.Errors[run])
		}
		for _, note := range all {
			if labels[note] == nil {
				notes = append(notes, note)
			}
			labels[note] = append(labels[note], r.Label)
		}
	}
	if len(notes) > 0 {
		fmt.Fprintln(w)
	}
	for _, note := range notes {
		if len(labels[note]) < len(results) {
			note = strings.Join(labels[note], ", ") + ": " + note
		}
		fmt.Fprintln(w, Printable(note))
	}
}

// Printable keeps users' text from sending commands to a terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return '?'
		}
		return r
	}, s)
}

// Columns writes rows with their first columns aligned left, and the others right.
func Columns(w io.Writer, rows [][]string, left int) {
	var widths []int
	for _, row := range rows {
		widths = append(widths, make([]int, max(0, len(row)-len(widths)))...)
		for i := range row {
			row[i] = Printable(strings.ReplaceAll(row[i], "\n", " "))
			widths[i] = max(widths[i], uniseg.StringWidth(row[i]))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if pad := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)); i < left {
				line.WriteString(cell + pad + "  ")
			} else {
				line.WriteString(pad + cell + "  ")
			}
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}
