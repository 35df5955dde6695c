package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/virga/virga/scenarios/internal/study"
)

// formatValue writes a value of a scenario, in the same way whether it comes from the scenario or from a stored plan.
func formatValue(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(text.String())
}

// displayFactor returns what a value in the given unit is multiplied by when it is shown. Shares become percentages.
func displayFactor(unit string) float64 {
	if unit == study.Share {
		return 100
	}
	return 1
}

// decimalsFor returns how many decimals it takes to show a value to some significant digits, four at the most.
func decimalsFor(value float64, significantDigits int) int {
	const usualDigits = 4 // This is how many significant digits study.Decimals allows for.
	return max(0, study.Decimals(value)-(usualDigits-significantDigits))
}

// formatRange writes the range between two numbers, or just one number if they read the same.
func formatRange(least, most string) string {
	if least == most {
		return least
	}
	return least + " to " + most
}

// withUnit writes a title with its unit, as in "energy (kWh)".
func withUnit(title, unit string) string {
	if unit == "" {
		return title
	}
	return title + " (" + unit + ")"
}

// capitalize makes the first letter of a title a capital, unless the title begins with the symbol p95.
func capitalize(title string) string {
	startsLowerCase := title != "" && 'a' <= title[0] && title[0] <= 'z'
	if !startsLowerCase || strings.HasPrefix(title, "p95") {
		return title
	}
	return strings.ToUpper(title[:1]) + title[1:]
}

// joinSentences joins sentences with spaces, and skips those that are empty.
func joinSentences(sentences ...string) string {
	return strings.Join(filter(sentences, func(sentence string) bool { return sentence != "" }), " ")
}

// Printable replaces control characters, so that a user's text cannot send commands to a terminal.
// It keeps line breaks and tabs.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return '?'
		}
		return r
	}, text)
}

// oneLine is like Printable, but it also turns line breaks and tabs into spaces.
func oneLine(text string) string {
	text = strings.ReplaceAll(Printable(text), "\n", " ")
	return strings.ReplaceAll(text, "\t", " ")
}

func formatWithUnit(metric study.Metric, value float64) string {
	return appendUnit(study.Figure(value*displayFactor(metric.Unit)), metric.Unit)
}

func appendUnit(number, unit string) string {
	if unit == "" || unit == study.Share {
		return number + unit
	}
	return number + " " + unit
}

// formatFigure is like formatWithUnit, but drops the zeros at the end of the decimals.
func formatFigure(metric study.Metric, value float64) string {
	text := study.Figure(study.Round(value * displayFactor(metric.Unit)))
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return appendUnit(text, metric.Unit)
}

// quoted sets off a name of several words from the sentence around it.
func quoted(name string) string {
	if strings.Contains(name, " ") {
		return "“" + name + "”"
	}
	return name
}

// formatCount writes a count that is averaged over runs. A fraction is shown only where the count is small.
func formatCount(mean float64) string {
	return study.Precise(study.Significant(mean, max(2, len(fmt.Sprint(int64(mean))))))
}
