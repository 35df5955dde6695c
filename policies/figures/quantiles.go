package figures

import (
	"math"
	"math/bits"
	"slices"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/virga/virga/engine"
)

const (
	// exactUpTo is how many times are kept. Beyond that, quantiles come from a histogram and are within 0.1%.
	exactUpTo = 50_000
	// batchSize is how many times go into the histogram together, so that their cache misses overlap.
	batchSize = 4096
)

// Quantiles gives the quantiles of any number of times, in bounded memory.
type Quantiles struct {
	// kept has all the times until there is a histogram, and from then on those that are not yet in it.
	kept      []engine.Time
	histogram *hdrhistogram.Snapshot
}

// Add takes one more time.
func (q *Quantiles) Add(t engine.Time) {
	if len(q.kept) == cap(q.kept) {
		q.makeRoom()
	}
	q.kept = append(q.kept, t)
}

func (q *Quantiles) makeRoom() {
	if q.histogram != nil || len(q.kept) == exactUpTo {
		q.flush()
		return
	}
	// The list grows eightfold, because each move of it touches new memory.
	larger := make([]engine.Time, len(q.kept), min(max(8, 8*len(q.kept)), exactUpTo))
	copy(larger, q.kept)
	q.kept = larger
}

// flush moves the kept times into the histogram. It finds their counters itself, in a sixth of the instructions that
// the library's RecordValue takes.
func (q *Quantiles) flush() {
	const digits, bitsOfDigits = 3, 10
	if q.histogram == nil {
		q.histogram = hdrhistogram.New(1, int64(engine.Horizon), digits).Export()
	}
	counts := q.histogram.Counts
	for _, t := range q.kept {
		droppedBits := bits.Len64(uint64(t) >> (bitsOfDigits + 1))
		counts[droppedBits<<bitsOfDigits+int(t>>droppedBits)]++
	}
	q.kept = q.kept[:0:batchSize]
}

// Percentiles gives, for each percentage, the least time that so many of the times do not exceed.
// The percentages must rise, and there must be at least one time.
func (q *Quantiles) Percentiles(percents ...float64) (times []engine.Time) {
	if q.histogram != nil {
		q.flush()
		approximate := hdrhistogram.Import(q.histogram).ValueAtPercentiles(percents)
		for _, percent := range percents {
			times = append(times, engine.Time(approximate[percent]))
		}
		return times
	}
	slices.Sort(q.kept)
	for _, percent := range percents {
		rank := int(math.Ceil(float64(len(q.kept)) * percent / 100))
		times = append(times, q.kept[max(0, rank-1)])
	}
	return times
}
