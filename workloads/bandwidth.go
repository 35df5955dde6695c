package workloads

import (
	"regexp"
	"strings"
)

// sizePerSecond captures a size up to its B or b, and then the rest of the word "bit" or "bits", if that follows.
var sizePerSecond = regexp.MustCompile(`^(.*?[bB])(its?)? *(?:/ *s|/sec|ps)$`)

// ParseBandwidth reads a text such as "20 MB/s", "10 Gb/s", "1 Gbit/s" or "100 Mbps".
// The result ok is false unless the unit tells bytes from bits.
func ParseBandwidth(text string) (bytesPerSecond float64, ok bool) {
	text = strings.TrimSpace(text)
	match := sizePerSecond.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	size, restOfBit := match[1], match[2]
	number, unit, ok := ParseMeasure(size)
	if !ok {
		return 0, false
	}
	// BytesIn reads bits only after a capital prefix, since "mb" is unclear. These spellings leave no doubt, however.
	// In "kb", the prefix is rightly written small.
	meansBits := restOfBit != "" || strings.HasSuffix(text, "bps") || unit == "kb"
	if meansBits {
		prefix := unit[:len(unit)-1]
		unit = strings.ToUpper(prefix) + "b"
	}
	bytes, ok := BytesIn(unit)
	return number * bytes, ok
}
