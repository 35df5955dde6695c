package figures

import (
	"slices"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/virga/virga/engine"
)

func TestQuantilesKeepABoundedNumberOfTimes(t *testing.T) {
	var q Quantiles
	for i := range 3 * exactUpTo {
		q.Add(engine.Time(i))
	}
	if kept := cap(q.kept); kept > exactUpTo {
		t.Errorf("there is room for %d times, which is above the limit", kept)
	}
}

func TestEveryTimeGoesToTheCounterThatTheLibraryPicks(t *testing.T) {
	var q Quantiles
	want := hdrhistogram.New(1, int64(engine.Horizon), 3)
	random := engine.Stream(1, "times")
	for range 2 * exactUpTo {
		magnitude := engine.Horizon >> random.IntN(63)
		for _, time := range []engine.Time{magnitude, engine.Time(random.Int64N(int64(magnitude) + 1))} {
			q.Add(time)
			if err := want.RecordValue(int64(time)); err != nil {
				t.Fatal(err)
			}
		}
	}
	q.flush()
	if !slices.Equal(q.histogram.Counts, want.Export().Counts) {
		t.Error("the counts differ")
	}
}
