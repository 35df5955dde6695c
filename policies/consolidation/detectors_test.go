package consolidation

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/virga/virga/engine"
)

func TestSpreadsByHand(t *testing.T) {
	values := []float64{7, 1, 3, 15, 9, 11, 5, 13, 2, 40, 4}
	if got := interquartile(slices.Clone(values)); got != 13-3 {
		t.Error(got)
	}
	if got := medianDeviation(values); got != 4 {
		t.Error(got)
	}
}

func TestAgainstPlainDefinitions(t *testing.T) {
	r := engine.Stream(1, "test")
	median := func(v []float64) float64 {
		v = slices.Sorted(slices.Values(v))
		return (v[(len(v)-1)/2] + v[len(v)/2]) / 2
	}
	for n := 3; n < 40; n++ {
		var xs, values, deviations, weights []float64
		for i := range n {
			xs, values = append(xs, float64(i)), append(values, math.Round(20*r.ExpFloat64()))
			weights = append(weights, math.Pow(1-math.Pow(float64(n-1-i)/float64(n), 3), 3))
		}
		for tricube, w := range map[bool][]float64{true: weights, false: nil} {
			if a, b := stat.LinearRegression(xs, values, w, false); math.Abs(a+b*float64(n)-forecast(values, tricube)) > 1e-6 {
				t.Errorf("the forecast of %v is %v", values, forecast(values, tricube))
			}
		}
		for _, v := range values {
			deviations = append(deviations, math.Abs(v-median(values)))
		}
		if got := medianDeviation(values); got != median(deviations) {
			t.Errorf("the deviation of %v is %v", values, got)
		}
	}
}
