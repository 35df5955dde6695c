package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/study"
)

// csv is tidy: a row for each result and metric, and for each group if there are any.
func (r *Report) csv() []byte {
	var b bytes.Buffer
	header := append(append([]string{"label", "case"}, r.keys...), "group", "metric", "n", "mean", "ci95_low", "ci95_high",
		"difference", "difference_ci95_low", "difference_ci95_high", "relative", "relative_ci95_low", "relative_ci95_high", "p", "published")
	c := study.NewCSV(&b, header...)
	interval := func(i *study.Interval) {
		for _, limit := range cmp.Or(i, new(study.Interval)) {
			c.Optional(limit, i != nil)
		}
	}
	optional := func(v *float64) { c.Optional(*cmp.Or(v, new(float64)), v != nil) }
	for _, result := range r.Results {
		write := func(group string, estimates study.Estimates) {
			for _, name := range document.Keys(estimates) {
				e := estimates[name]
				c.Text(result.Label)
				c.Text(caseOf(result))
				for _, key := range r.keys {
					c.Text(show(result.Sweep[key]))
				}
				c.Text(group)
				c.Text(name)
				c.Text(strconv.Itoa(len(e.Values)))
				c.Number(e.Mean)
				interval(e.CI95)
				d := cmp.Or(e.Versus, new(study.Difference))
				c.Optional(d.Difference, e.Versus != nil)
				interval(d.CI95)
				optional(d.Relative)
				interval(d.RelativeCI95)
				optional(d.P)
				optional(e.Published)
				c.EndRow()
			}
		}
		write("", result.Metrics)
		for _, name := range document.Keys(result.Groups) {
			write(name, result.Groups[name])
		}
	}
	_ = c.Flush() // a buffer takes everything
	return b.Bytes()
}

// lines writes a table's header and rows with the given markup.
func (t *table) lines(escape func(string) string, bold string) (header []string, rows [][]string) {
	for _, c := range t.Columns {
		header = append(header, escape(withUnit(c.Title, c.Unit)))
	}
	for _, r := range t.Rows {
		var cells []string
		for _, c := range r.Cells {
			text := escape(c.Value)
			if c.Best {
				text = fmt.Sprintf(bold, text)
			}
			if c.Spread != "" {
				text += escape(" ± " + c.Spread)
			}
			cells = append(cells, text)
		}
		rows = append(rows, cells)
	}
	return header, rows
}

func (t *table) alignments(text, number string) (all []string) {
	for _, c := range t.Columns {
		if all = append(all, number); c.Text {
			all[len(all)-1] = text
		}
	}
	return all
}

// furtherTables gives those that follow the comparison in an export: the mean over a sweep, or else the ablations.
func (r *Report) furtherTables() []*table {
	further := r.overall()
	if len(r.scenes) == 1 {
		further = r.ablations(r.scenes[0])
	}
	return slices.DeleteFunc([]*table{further}, func(t *table) bool { return t == nil })
}

func (r *Report) markdown(t *table) []byte {
	var pairs []string
	for _, special := range "\\`*_[]<>|&#~$@" {
		pairs = append(pairs, string(special), `\`+string(special))
	}
	replacer := strings.NewReplacer(append(pairs, "://", `\://`, "www.", `www\.`)...)
	escape := func(s string) string { return replacer.Replace(oneLine(s)) }
	var b bytes.Buffer
	fmt.Fprintf(&b, "**Finding:** %s\n\n", escape(r.Finding()))
	write := func(t *table) {
		header, rows := t.lines(escape, "**%s**")
		for _, cells := range append([][]string{header, t.alignments("---", "--:")}, rows...) {
			fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | "))
		}
	}
	write(t)
	for _, further := range r.furtherTables() {
		b.WriteString("\n")
		write(further)
	}
	if method := r.method(); method != "" {
		fmt.Fprintf(&b, "\n%s\n", method)
	}
	for _, note := range r.notes() {
		fmt.Fprintf(&b, "\nNote: %s\n", escape(note))
	}
	return b.Bytes()
}

func (r *Report) latex(t *table) []byte {
	replacer := strings.NewReplacer(
		`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
		"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
		"[", "{[}", "]", "{]}", "*", "{*}", "--", "-{}-", "`", "\\textasciigrave{}", "±", `$\pm$`, "≈", `$\approx$`, "“", "``", "”", "''")
	escape := func(s string) string { return replacer.Replace(oneLine(s)) }
	var b bytes.Buffer
	b.WriteString("% Needs \\usepackage{booktabs} and \\usepackage{graphicx}.\n")
	caption := strings.Join(append([]string{r.Finding(), r.method()}, r.notes()...), " ")
	for _, part := range append(t.parts(), r.furtherTables()...) {
		fmt.Fprintf(&b, "\\begin{table*}\n\\centering\\small\n\\caption{%s}\n\\smallskip\n", escape(caption))
		part.tabular(&b, escape, len(r.scenes) < len(t.Rows))
		b.WriteString("\\end{table*}\n")
		caption = "Further metrics of " + r.Name + "."
	}
	return b.Bytes()
}

// parts divides a table so that each fits a page: the headline metric with its comparison, then the others in fours.
func (t *table) parts() (parts []*table) {
	keys := slices.IndexFunc(t.Columns, func(c column) bool { return !c.Text })
	for first := keys; first < len(t.Columns); {
		end := min(first+4, len(t.Columns))
		if first == keys {
			end = first + 1
		}
		for end < len(t.Columns) && t.Columns[end].follows {
			end++
		}
		part := &table{Columns: slices.Concat(t.Columns[:keys], t.Columns[first:end])}
		for _, r := range t.Rows {
			part.Rows = append(part.Rows, row{slices.Concat(r.Cells[:keys], r.Cells[first:end]), r.Opens})
		}
		parts, first = append(parts, part), end
	}
	return parts
}

func (t *table) tabular(b *bytes.Buffer, escape func(string) string, ruled bool) {
	fmt.Fprintf(b, "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%%\n\\begin{tabular}{%s}\n\\toprule\n", strings.Join(t.alignments("l", "r"), ""))
	header, rows := t.lines(escape, `\textbf{%s}`)
	fmt.Fprintf(b, "%s \\\\\n", strings.Join(header, " & "))
	for i, cells := range rows {
		if i == 0 || t.Rows[i].Opens && ruled {
			b.WriteString("\\midrule\n")
		}
		for j, c := range t.Columns {
			if !c.Text {
				cells[j] = strings.ReplaceAll(cells[j], "-", "$-$")
			}
		}
		fmt.Fprintf(b, "%s \\\\\n", strings.Join(cells, " & "))
	}
	b.WriteString("\\bottomrule\n\\end{tabular}}\n")
}
