package cell

import (
	"cmp"
	"math"

	"github.com/virga/virga/scenarios/internal/history"
	"github.com/virga/virga/workloads"
)

// shares are amounts of CPU and of memory, as multiples of a capacity.
type shares struct{ cpu, memory float64 }

func (s shares) of(capacity workloads.Resources) workloads.Resources {
	return workloads.Scale{Full: capacity}.Fraction(s.cpu, s.memory)
}

// limits say how far the requests on a machine may go. Those of production count only production's own requests.
type limits struct{ all, production shares }

// limits gives each limit that the keys leave out by one rule. It is the record's peak over the whole cell,
// raised by the margin. The margin is needed because tasks never fill all the machines exactly.
//
// A peak below the capacity counts as the capacity, unless the margin reaches that. A negative margin therefore
// always makes the cell smaller.
func (k *Keys) limits(record *history.Record, capacity history.Amounts) limits {
	byRule := func(peak, capacity float64) float64 {
		limit := peak / capacity * (1 + k.Margin)
		return roundLimit(max(limit, 1+min(0, k.Margin)))
	}
	return limits{
		all: shares{
			cpu:    cmp.Or(k.CPULimit, byRule(record.Peak.Cores, capacity.Cores)),
			memory: cmp.Or(k.MemoryLimit, byRule(record.Peak.Bytes, capacity.Bytes)),
		},
		production: shares{
			cpu:    cmp.Or(k.ProductionCPULimit, byRule(record.ProductionPeak.Cores, capacity.Cores)),
			memory: cmp.Or(k.ProductionMemoryLimit, byRule(record.ProductionPeak.Bytes, capacity.Bytes)),
		},
	}
}

// roundLimit keeps three decimals, so that the limits which are printed can be typed in and give the same results.
func roundLimit(limit float64) float64 { return math.Round(limit*1000) / 1000 }
