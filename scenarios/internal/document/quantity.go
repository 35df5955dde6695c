package document

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// Number reads a finite number, which may be in quotes.
func Number(value any) (float64, error) {
	number := math.NaN()
	switch value := value.(type) {
	case int64:
		number = float64(value)
	case float64:
		number = value
	case string:
		if strings.HasSuffix(value, "%") {
			return 0, Expected("a number, such as 0.7 for 70%", value)
		}
		if parsed, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil {
			number = parsed
		}
	}
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, Expected("a number", value)
	}
	return number, nil
}

// numberAndUnit reads a number that is not negative, and the unit after it, which is empty if there is none.
func numberAndUnit(value any) (number float64, unit string, ok bool) {
	if text, ok := value.(string); ok {
		return workloads.ParseMeasure(text)
	}
	number, err := Number(value)
	return number, "", err == nil && number >= 0
}

// Seconds reads a time that is not negative. That is a bare number of seconds, or a number with its unit.
func Seconds(value any) (float64, error) {
	seconds, ok := parseSeconds(value)
	if !ok {
		return 0, Expected(`a time of 0 or more, like 90, "25 ms" or "1.5 h" (ns, us, ms, s, min, h, d)`, value)
	}
	if engine.Seconds(seconds) == engine.Horizon {
		return 0, fmt.Errorf("%v is past the limit of 146 years", value)
	}
	return seconds, nil
}

func parseSeconds(value any) (seconds float64, ok bool) {
	number, unitName, ok := numberAndUnit(value)
	if !ok || unitName == "" {
		return number, ok
	}
	unit, ok := engine.ParseUnit(unitName)
	return number * float64(unit) / float64(engine.Second), ok
}

// Size reads an amount of memory or data, which needs a unit.
func Size(value any) (workloads.Bytes, error) {
	switch value.(type) {
	case string, int64, float64:
		return workloads.ParseBytes(fmt.Sprint(value))
	}
	return 0, Expected(`a size like "2 GiB"`, value)
}

// Bandwidth reads a text such as "20 MB/s", "10 Gb/s", "1 Gbit/s" or "100 Mbps", and gives bytes per second.
func Bandwidth(value any) (float64, error) {
	const least, most = 1e-3, 1e18
	text, _ := value.(string)
	bytesPerSecond, ok := workloads.ParseBandwidth(text)
	if !ok || bytesPerSecond < least || bytesPerSecond > most {
		return 0, Expected(`a bandwidth above 0 that tells bytes from bits, like "20 MB/s" or "10 Gb/s"`, value)
	}
	return bytesPerSecond, nil
}

// Watts reads a power. That is a bare number of watts, or a number with the unit W or kW.
func Watts(value any) (float64, error) {
	const most = 1e12
	wattsPerUnit := map[string]float64{"": 1, "w": 1, "kw": 1000}
	number, unit, ok := numberAndUnit(value)
	factor, known := wattsPerUnit[strings.ToLower(unit)]
	if !ok || !known || number*factor > most {
		return 0, Expected(`a power from 0 to 1e12 W, like 250 or "250 W"`, value)
	}
	return number * factor, nil
}
