package document

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// Number reads a finite number, which may be in quotes.
func Number(value any) (float64, error) {
	n := math.NaN()
	switch v := value.(type) {
	case int64:
		n = float64(v)
	case float64:
		n = v
	case string:
		if strings.HasSuffix(v, "%") {
			return 0, Expected("a number, such as 0.7 for 70%", value)
		} else if parsed, err := strconv.ParseFloat(strings.TrimSpace(v), 64); err == nil {
			n = parsed
		}
	}
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, Expected("a number", value)
	}
	return n, nil
}

// measure reads a number that is not negative, and the unit after it, which is empty if there is none.
func measure(value any) (n float64, unit string, ok bool) {
	if s, isText := value.(string); isText {
		s = strings.TrimSpace(s)
		digits := strings.TrimRightFunc(s, unicode.IsLetter)
		value, unit = digits, s[len(digits):]
	}
	n, err := Number(value)
	return n, unit, err == nil && n >= 0
}

// Seconds reads a time that is not negative: a bare number of seconds, or one with its unit.
func Seconds(value any) (float64, error) {
	n, unit, ok := measure(value)
	if unit != "" && ok {
		var length engine.Time
		length, ok = engine.ParseUnit(unit)
		n = n * float64(length) / 1e9
	}
	if !ok {
		return 0, Expected(`a time of 0 or more, like 90, "25 ms" or "1.5 h" (ns, us, ms, s, min, h, d)`, value)
	}
	if engine.Seconds(n) == engine.Horizon {
		return 0, fmt.Errorf("%v is past the limit of 146 years", value)
	}
	return n, nil
}

// Duration is Seconds as simulated time.
func Duration(value any) (engine.Time, error) {
	seconds, err := Seconds(value)
	return engine.Seconds(seconds), err
}

// Size reads an amount of memory or data, which needs a unit.
func Size(value any) (workloads.Bytes, error) {
	switch value.(type) {
	case string, int64, float64:
		return workloads.ParseBytes(fmt.Sprint(value))
	}
	return 0, Expected(`a size like "2 GiB"`, value)
}

// Bandwidth reads bytes a second from the likes of "20 MB/s", "10 Gb/s", "1 Gbit/s" and "100 Mbps".
func Bandwidth(value any) (float64, error) {
	text, _ := value.(string)
	parts := regexp.MustCompile(`^(.*?[bB])(its?)? *(?:/ *s|/sec|ps)$`).FindStringSubmatch(strings.TrimSpace(text))
	if parts != nil {
		n, unit, ok := measure(parts[1])
		if parts[2] != "" || strings.HasSuffix(text, "bps") || unit == "kb" { // kilo is rightly written small
			unit = strings.ToUpper(unit[:len(unit)-1]) + "b"
		}
		if bytes, known := workloads.BytesIn(unit); ok && known && n*bytes >= 1e-3 && n*bytes <= 1e18 {
			return n * bytes, nil
		}
	}
	return 0, Expected(`a bandwidth above 0 that tells bytes from bits, like "20 MB/s" or "10 Gb/s"`, value)
}

// Watts reads a power: a bare number of watts, or one in W or kW.
func Watts(value any) (float64, error) {
	n, unit, ok := measure(value)
	factor, known := map[string]float64{"": 1, "w": 1, "kw": 1000}[strings.ToLower(unit)]
	if !ok || !known || n*factor > 1e12 {
		return 0, Expected(`a power from 0 to 1e12 W, like 250 or "250 W"`, value)
	}
	return n * factor, nil
}
