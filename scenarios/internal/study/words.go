package study

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Fixed writes a number for people, with the given decimals and with commas between thousands.
func Fixed(v float64, decimals int) string {
	s := strconv.FormatFloat(v, 'f', decimals, 64)
	if strings.Trim(s, "-0.") == "" {
		s = strings.TrimPrefix(s, "-")
	}
	end := len(s)
	if decimals > 0 {
		end -= decimals + 1
	}
	for at := end - 3; at > 0 && s[at-1] != '-'; at -= 3 {
		s = s[:at] + "," + s[at:]
	}
	return s
}

// Decimals is how many it takes to show four significant digits of a number.
func Decimals(v float64) int {
	if v == 0 {
		return 0
	}
	return max(0, min(9, 3-int(math.Floor(math.Log10(math.Abs(v))))))
}

// Figure writes a number for people: whole if it is, and otherwise to four significant digits or the last whole one.
func Figure(v float64) string {
	if v == math.Trunc(v) {
		return Fixed(v, 0)
	}
	return Fixed(v, Decimals(v))
}

// Precise writes a number for people to six decimals, less the zeros at its end.
func Precise(v float64) string { return strings.TrimSuffix(strings.TrimRight(Fixed(v, 6), "0"), ".") }

// Count writes a number of things, such as "1 host" or "1,000 hosts".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Fixed(float64(n), 0) + " " + thing
}

// List joins a few names as a sentence does.
func List(names []string) string {
	if len(names) > 6 {
		names = append(slices.Clone(names[:5]), fmt.Sprint(len(names)-5, " more"))
	}
	if n := len(names); n > 1 {
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
	return strings.Join(names, "")
}

// Slug reduces text to a name that is safe for a folder on any system.
func Slug(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.' })
	slug := []rune(strings.Join(words, "-"))
	if trimmed := strings.Trim(string(slug[:min(len(slug), 48)]), ".-"); trimmed != "" {
		return trimmed
	}
	return "unnamed"
}

// ByCount lists reasons, the most frequent first.
func ByCount(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
}

// Reasons writes each reason with its count.
func Reasons(counts map[string]int) (lines []string) {
	for _, reason := range ByCount(counts) {
		lines = append(lines, reason+" ("+Figure(float64(counts[reason]))+")")
	}
	return lines
}

// ValidText gives text that JSON stores as it is. Bytes that are not UTF-8 are read as Latin-1, so different texts stay different.
func ValidText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	text, _ := charmap.ISO8859_1.NewDecoder().String(s)
	return text
}

// Round keeps six significant digits, which is all that a chart can show.
func Round(v float64) float64 { return Significant(v, 6) }

// Significant keeps so many digits.
func Significant(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	return rounded
}
