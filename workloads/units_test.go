package workloads

import "testing"

func TestParseMeasure(t *testing.T) {
	type measure struct {
		number float64
		unit   string
	}
	accepted := map[string]measure{"25 ms": {25, "ms"}, " 2GB ": {2, "GB"}, "1e3µs": {1000, "µs"}, "7": {7, ""}}
	for text, want := range accepted {
		number, unit, ok := ParseMeasure(text)
		if !ok || number != want.number || unit != want.unit {
			t.Errorf("%q gave %v, %q, %v; want %v", text, number, unit, ok, want)
		}
	}
	for _, text := range []string{"", "ms", "-1 s", "NaN s", "Inf s", "1,5 s", "70%"} {
		if _, _, ok := ParseMeasure(text); ok {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestParseBytes(t *testing.T) {
	accepted := map[string]Bytes{
		"2 GiB": 2 * GiB, "1.5gib": 1536 * MiB, "2 MB": 2e6, "2 Mb": 250_000, "3kB": 3000, " 7 B ": 7, "0": 0,
	}
	for text, want := range accepted {
		if got, err := ParseBytes(text); err != nil || got != want {
			t.Errorf("%q gave %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"512", "2 mb", "2 G", "-1 GB", "GB", "NaN GB", "1e30 GB", "1,5 GB", "0 cores"} {
		if got, err := ParseBytes(text); err == nil {
			t.Errorf("%q gave %d, want an error", text, got)
		}
	}
}

func TestSizesAreShownAsTheyWereTyped(t *testing.T) {
	shown := map[Bytes]string{
		0:          "0 B",
		1500:       "1500 B",
		100e6:      "100 MB",
		8e9:        "8 GB",
		1000 * MiB: "1000 MiB",
		1536 * MiB: "1536 MiB",
		64 * GiB:   "64 GiB",
	}
	for size, want := range shown {
		if got := size.String(); got != want {
			t.Errorf("%s is shown as %s", want, got)
		}
	}
}

func TestSpacesAroundABandwidthMakeNoDifference(t *testing.T) {
	for _, text := range []string{"8 mbps", "8 Mbps", "8 Mb/s", "8 mbit/s", "1 MB/s"} {
		for _, typed := range []string{text, " " + text + " "} {
			if got, ok := ParseBandwidth(typed); !ok || got != 1e6 {
				t.Errorf("%q gave %v, %v; want 1e6", typed, got, ok)
			}
		}
	}
}
