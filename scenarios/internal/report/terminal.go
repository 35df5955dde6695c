package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Terminal writes the comparison table, whatever qualifies it, and the finding.
func (r *Report) Terminal(w io.Writer) {
	r.table().terminal(w)
	if overall := r.overall(); overall != nil {
		fmt.Fprintln(w)
		overall.terminal(w)
	}
	for _, s := range r.scenes {
		if ablations := r.ablations(s); ablations != nil {
			fmt.Fprintln(w, Printable(strings.TrimSuffix("\nAblations, "+s.name, ", ")))
			ablations.terminal(w)
		}
		if groups := r.groupTable(s); groups != nil {
			fmt.Fprintln(w, Printable(strings.TrimSuffix(fmt.Sprintf("\n%s by %s, %s", capital(r.Grouped().Title), r.Plan.GroupBy, s.name), ", ")))
			groups.terminal(w)
		}
	}
	fmt.Fprintln(w)
	if r.Plan.Method != "" {
		fmt.Fprintln(w, r.Plan.Method)
	}
	for _, line := range append(r.notes(), r.Finding()) {
		fmt.Fprintln(w, Printable(line))
	}
}

// terminal shows the interval of the headline metric alone, to keep the lines short.
func (t *table) terminal(w io.Writer) {
	rows, left := make([][]string, 2+len(t.Rows)), 0
	for i, c := range t.Columns {
		if rows[0], rows[1] = append(rows[0], c.Title), append(rows[1], c.Unit); c.Text {
			left++
		}
		for j, r := range t.Rows {
			cell := r.Cells[i]
			if !c.headline {
				cell.Spread = ""
			}
			rows[2+j] = append(rows[2+j], cell.String())
		}
	}
	Columns(w, rows, left)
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

// oneLine is Printable for text that must stay on its line.
func oneLine(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Printable(s), "\n", " "), "\t", " ")
}

// Columns writes rows with their first columns aligned left, and the others right.
func Columns(w io.Writer, rows [][]string, left int) {
	var widths []int
	for _, row := range rows {
		widths = append(widths, make([]int, max(0, len(row)-len(widths)))...)
		for i := range row {
			row[i] = oneLine(row[i])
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
