package text

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Float gives the number in a cell, and false if the cell is empty.
func (t *Table) Float(c Column) (float64, bool) {
	s := t.Text(c)
	if s == "" {
		return 0, false
	}
	if s == t.above[c].text {
		return t.above[c].value, true
	}
	v, err := strconv.ParseFloat(t.PlainNumber(s), 64)
	if err != nil && strings.Contains(s, ":") {
		t.FailCell(c, "is a date or a time of day; give seconds from the start, like 12.5")
		return 0, false
	} else if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		t.FailCell(c, "is not a number; write it in digits, like 12.5")
		return 0, false
	}
	t.above[c] = parsed{s, v}
	return v, true
}

// parsed is the last number in a column. Traces repeat it so often that it is worth keeping.
type parsed struct {
	text  string
	value float64
}

// Int gives the whole number in a cell, and false if the cell is empty. It accepts "1.0", as pandas writes.
func (t *Table) Int(c Column) (int64, bool) {
	s := t.Text(c)
	if s == "" {
		return 0, false
	}
	if v, err := strconv.Atoi(s); err == nil {
		return int64(v), true
	}
	s = t.PlainNumber(s)
	whole, fraction, _ := strings.Cut(s, ".")
	if v, err := strconv.ParseInt(whole, 10, 64); err == nil && strings.Trim(fraction, "0") == "" {
		return v, true
	}
	if _, err := strconv.ParseFloat(s, 64); err == nil && strings.ContainsAny(s, "eE") {
		t.FailCell(c, "has lost digits, as happens when a spreadsheet saves the file; use the original download")
	} else {
		t.FailCell(c, "is not a whole number; mend or remove the row")
	}
	return 0, false
}

// decimalMarks gathers what a file shows about its way of writing numbers.
type decimalMarks struct {
	point, comma     sighting // certainly used as the decimal mark
	ifPoint, ifComma sighting // read as a decimal mark, but could group thousands, as in 1,234
}

type sighting struct {
	line int
	cell string
}

func (s *sighting) note(line int, cell string) {
	if s.line == 0 {
		*s = sighting{line, cell}
	}
}

var groupedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:(?:,\d{3})+(\.\d+)?|(?:\.\d{3})+(,\d+)?|(?:[ '’\x{a0}\x{202f}]\d{3})+([.,]\d+)?)$`)
})

// PlainNumber rewrites a number with a decimal point and no grouping of thousands. A lone point or comma is
// taken for the decimal mark; if the whole file leaves that in doubt, it ends with a fault.
func (t *Table) PlainNumber(s string) string {
	marks, at := 0, 0
	for i := range len(s) {
		if c := s[i]; c == '.' || c == ',' || c == ' ' || c == '\'' || c >= 0x80 {
			marks, at = marks+1, i
		}
	}
	if marks == 0 {
		return s
	}
	if marks > 1 || s[at] != '.' && s[at] != ',' {
		return t.ungroup(s)
	}
	certain, doubtful := &t.marks.point, &t.marks.ifPoint
	if s[at] == ',' {
		certain, doubtful = &t.marks.comma, &t.marks.ifComma
	}
	if whole := strings.TrimLeft(s[:at], "+-"); len(s)-at == 4 && len(whole) > 0 && len(whole) <= 3 && whole[0] != '0' {
		doubtful.note(t.Line, s)
	} else {
		certain.note(t.Line, s)
	}
	return strings.Replace(s, ",", ".", 1)
}

func (t *Table) ungroup(s string) string {
	match := groupedNumber().FindStringSubmatch(s)
	if match == nil {
		return s
	}
	fraction := match[1] + match[2] + match[3]
	whole := strings.TrimSuffix(s, fraction)
	if strings.Contains(whole, ",") || strings.HasPrefix(fraction, ".") {
		t.marks.point.note(t.Line, s)
	} else if strings.Contains(whole, ".") || fraction != "" {
		t.marks.comma.note(t.Line, s)
	}
	digits := strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, whole)
	return digits + strings.Replace(fraction, ",", ".", 1)
}

func (t *Table) checkDecimalMarks() {
	m := t.marks
	var doubt sighting
	switch {
	case m.ifComma.line > 0 && (m.point.line > 0 || m.comma.line == 0 && t.Separator != ';'):
		doubt = m.ifComma
	case m.ifPoint.line > 0 && (m.comma.line > 0 || m.point.line == 0 && t.Separator == ';'):
		doubt = m.ifPoint
	default:
		return
	}
	t.Line = doubt.line
	t.Fail("%q could have a decimal mark or a thousands separator; save the file with decimal points, commas between cells, and no thousands separators", doubt.cell)
}
