package workloads

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Cores counts processor cores in millionths, so that fractions add up without drift.
type Cores int64

// Core is one whole core.
const Core Cores = 1_000_000

// MaxCores is the most that one task or machine may have.
const MaxCores = 100_000_000 * Core

// CoresOf gives the count nearest to n cores: at least a millionth, and at most MaxCores.
func CoresOf(n float64) Cores { return Cores(min(max(1, n*float64(Core)+0.5), float64(MaxCores))) }

// Float gives the number of cores.
func (c Cores) Float() float64 { return float64(c) / float64(Core) }

// Whole rounds down to whole cores.
func (c Cores) Whole() Cores { return c - c%Core }

// String gives the number of cores in decimals.
func (c Cores) String() string { return strconv.FormatFloat(c.Float(), 'f', -1, 64) }

// Bytes is an amount of memory or data.
type Bytes int64

// Units of size. MaxBytes is the most that one task or machine may have.
const (
	KiB      Bytes = 1 << 10
	MiB      Bytes = 1 << 20
	GiB      Bytes = 1 << 30
	MaxBytes Bytes = 1 << 56
)

// ParseBytes reads a size with its unit, such as "1.5 GiB" or "200 MB". A capital B is a byte and
// "Mb" a megabit. "mb" could be either, and is an error.
func ParseBytes(s string) (Bytes, error) {
	digits := strings.TrimRight(strings.TrimSpace(s), "BbIiKkMmGgTtPp")
	unit := strings.TrimSpace(s)[len(digits):]
	n, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || n < 0 || math.IsNaN(n) {
		return 0, fmt.Errorf(`%q is not a size; write it like "512 MiB" or "2 GB"`, s)
	}
	factor, ok := BytesIn(unit)
	if !ok && n != 0 {
		return 0, fmt.Errorf("%q needs a unit that tells bytes from bits: B, kB, MB, GB, TB, or KiB, MiB, GiB, TiB", s)
	}
	if n*factor > float64(MaxBytes) {
		return 0, fmt.Errorf("%q is above the limit of 64 PiB", s)
	}
	return Bytes(math.Round(n * factor)), nil
}

// BytesIn gives the number of bytes in one of a unit of size, such as "MiB".
func BytesIn(unit string) (bytes float64, ok bool) {
	if len(unit) < 2 {
		return 1, unit == "B"
	}
	power := float64(strings.Index("kmgtp", strings.ToLower(unit[:1])) + 1)
	switch rest := unit[1:]; {
	case power == 0:
	case strings.EqualFold(rest, "iB"):
		return math.Pow(1024, power), true
	case rest == "B":
		return math.Pow(1000, power), true
	case rest == "b" && unit[:1] == strings.ToUpper(unit[:1]):
		return math.Pow(1000, power) / 8, true
	}
	return 0, false
}

// String gives the size exactly, in the largest unit that divides it.
func (b Bytes) String() string {
	reduce := func(base Bytes, units ...string) (Bytes, string) {
		n := b
		for n != 0 && n%base == 0 && len(units) > 1 {
			n, units = n/base, units[1:]
		}
		return n, units[0]
	}
	n, unit := reduce(1024, "B", "KiB", "MiB", "GiB", "TiB", "PiB")
	if decimal, decimalUnit := reduce(1000, "B", "kB", "MB", "GB", "TB"); decimal < n {
		n, unit = decimal, decimalUnit
	}
	return fmt.Sprintf("%d %s", int64(n), unit)
}

// Resources are what a task needs or a machine has.
type Resources struct {
	Cores  Cores
	Memory Bytes
}

// Covers reports whether r has at least as much of everything as need.
func (r Resources) Covers(need Resources) bool {
	return r.Cores >= need.Cores && r.Memory >= need.Memory
}

// Plus gives the sum.
func (r Resources) Plus(s Resources) Resources {
	return Resources{r.Cores + s.Cores, r.Memory + s.Memory}
}

// Minus gives the difference.
func (r Resources) Minus(s Resources) Resources {
	return Resources{r.Cores - s.Cores, r.Memory - s.Memory}
}

// Max gives the larger amount of each resource.
func (r Resources) Max(s Resources) Resources {
	return Resources{max(r.Cores, s.Cores), max(r.Memory, s.Memory)}
}

// Min gives the smaller amount of each resource.
func (r Resources) Min(s Resources) Resources {
	return Resources{min(r.Cores, s.Cores), min(r.Memory, s.Memory)}
}

// A Scale turns the units of a recorded trace into those of a task.
type Scale struct {
	MIPS float64   // of the cores on which run times were recorded
	Full Resources // the machine of which Borg's requests are fractions
}

// Fraction gives the resources that are the given shares of the full machine.
func (s Scale) Fraction(cpu, memory float64) Resources {
	return Resources{CoresOf(cpu * s.Full.Cores.Float()), Bytes(min(memory*float64(s.Full.Memory), float64(MaxBytes)))}
}
