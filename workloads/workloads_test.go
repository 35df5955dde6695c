package workloads

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/virga/virga/engine"
)

func collect[T any](w Workload, attribute func(*Task) T) (values []T) {
	for t := range w.All {
		values = append(values, attribute(t))
	}
	return values
}

func arrival(t *Task) float64 { return t.Arrival.Seconds() }
func length(t *Task) float64  { return t.Length }

func arrivingAt(seconds ...float64) Workload {
	var tasks []Task
	for _, s := range seconds {
		tasks = append(tasks, Task{Arrival: engine.Seconds(s), Length: 1000, Need: Resources{Cores: Core}})
	}
	return List(tasks...)
}

func TestDistributionsFollowTheirLaws(t *testing.T) {
	normal := distuv.Normal{Mu: 1, Sigma: 2}
	for name, c := range map[string]struct {
		Distribution
		cdf func(float64) float64
	}{
		"uniform":     {Uniform(2, 5), distuv.Uniform{Min: 2, Max: 5}.CDF},
		"exponential": {Exponential(4), distuv.Exponential{Rate: 0.25}.CDF},
		"normal":      {Normal(1, 2), func(x float64) float64 { return (normal.CDF(x) - normal.CDF(0)) / normal.Survival(0) }},
		"lognormal":   {LogNormal(3, 0.5), distuv.LogNormal{Mu: math.Log(3), Sigma: 0.5}.CDF},
		"weibull":     {Weibull(0.7, 3), distuv.Weibull{K: 0.7, Lambda: 3}.CDF},
		"pareto":      {Pareto(1.5, 2), distuv.Pareto{Xm: 2, Alpha: 1.5}.CDF},
		"whole":       {UniformWhole(1, 4), func(x float64) float64 { return x / 4 }},
		"choice":      {Choice([]float64{1, 2}, nil), func(x float64) float64 { return x / 2 }},
		"weighted":    {Choice([]float64{9, 1, 2}, []float64{0, 1, 3}), func(x float64) float64 { return x * x / 4 }},
	} {
		values := collect(Generator{Count: 20_000, Length: c.Distribution}.Workload(1, name), length)
		slices.Sort(values)
		for i, v := range values {
			isLast := i+1 == len(values) || values[i+1] != v
			if got := float64(i+1) / float64(len(values)); isLast && math.Abs(got-c.cdf(v)) > 0.014 {
				t.Errorf("%s: %v of the values are at most %v, want %v", name, got, v, c.cdf(v))
				break
			}
		}
	}
}

func TestOneAttributeDoesNotShiftAnother(t *testing.T) {
	g := Generator{Count: 50, Length: Exponential(1)}
	before := collect(g.Workload(1, "a"), length)
	g.Interarrival, g.Cores = Exponential(1), Uniform(1, 2)
	if !slices.Equal(collect(g.Workload(1, "a"), length), before) {
		t.Error("adding arrivals and cores changed the lengths")
	}
}

func TestReshaping(t *testing.T) {
	w := arrivingAt(0, 2, 4, 10)
	load, _ := w.Demand().Load(500)
	for want, got := range map[string]any{
		"[2 4]":                   collect(w.Between(2*engine.Second, 10*engine.Second), arrival),
		"[1 3]":                   collect(w.First(2).Shift(engine.Second), arrival),
		"[0 0.5 1 2.5]":           collect(w.Speedup(4), arrival),
		"[0 1 0 1 0 0]":           collect(Merge(w, arrivingAt(1, 2)), func(t *Task) uint16 { return t.Source }),
		"[5 8 6 9 7]":             collect(Generator{Count: 5, Length: Sequence(5, 3, 5)}.Workload(1, ""), length),
		"[0 1 3 4]":               collect(Generator{Count: 4, Length: Constant(1), Interarrival: Cycle(1, 2)}.Workload(1, ""), arrival),
		"0.8":                     load,
		"[7769316.750000001 s]":   collect(List(Task{Arrival: 31_077_267*engine.Second + 4}).Speedup(4), func(t *Task) engine.Time { return t.Arrival }),
		"[10 25 25 40] by rank":   fmt.Sprint(rescaled(ByRank, 1, 10, 10, 1000), " by rank"),
		"[10 20 20 40] by log":    fmt.Sprint(rescaled(ByLog, 1, 10, 10, 1000), " by log"),
		"[10 10 40] with a zero":  fmt.Sprint(rescaled(ByLog, 0, 1, 100), " with a zero"),
		"[10 13 40] linear":       fmt.Sprint(rescaled(Linear, 0, 10, 100), " linear"),
		"[25 25] when all are 7.": fmt.Sprint(rescaled(Linear, 7, 7), " when all are 7."),
	} {
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func rescaled(by Spacing, lengths ...float64) []float64 {
	w := Generator{Count: len(lengths), Length: Cycle(lengths...)}.Workload(1, "")
	return collect(w.Rescale(Rescaling{Length: &Range{10, 40}, By: by}), func(t *Task) float64 { return math.Round(t.Length*1e9) / 1e9 })
}

func TestTheTideFollowsItsCosine(t *testing.T) {
	const period, ratio = 100, 9
	w := Generator{Count: 200_000, Length: Constant(1), Interarrival: Constant(0.001)}.Workload(1, "").Tide(period*engine.Second, ratio)
	times := collect(w, arrival)
	if !slices.IsSorted(times) {
		t.Fatal("arrivals are out of order")
	}
	for at, want := range map[float64]int{0: 200, 25: 1000, 50: 1800, 100: 200, 150: 1800} {
		from, _ := slices.BinarySearch(times, at-0.5)
		to, _ := slices.BinarySearch(times, at+0.5)
		if at == 0 {
			to *= 2
		}
		if got := to - from; got < want-3 || got > want+3 {
			t.Errorf("%d arrivals a second at %v s, want %d", got, at, want)
		}
	}
}

func TestParseBytes(t *testing.T) {
	for text, want := range map[string]Bytes{
		"2 GiB": 2 << 30, "1.5gib": 3 << 29, "2 MB": 2e6, "2 Mb": 250_000, "3kB": 3000, " 7 B ": 7, "0": 0,
		"512": -1, "2 mb": -1, "2 G": -1, "-1 GB": -1, "GB": -1, "NaN GB": -1, "1e30 GB": -1, "1,5 GB": -1,
	} {
		if got, err := ParseBytes(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("%q gave %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestWhatFitsIsCoveredByTheRoom(t *testing.T) {
	r := engine.Stream(1, "fit")
	for range 100_000 {
		task := Task{Spans: true, Need: Resources{Cores(1+r.IntN(8)) * Core, Bytes(r.IntN(20))}}
		room := Resources{Cores(r.IntN(20)) * Core / 2, Bytes(r.IntN(20))}
		for cores := Core; cores <= task.Fit(room); cores += Core {
			if !room.Covers(task.Part(cores)) {
				t.Fatalf("%v of %v fit in %v, but need %v", cores, task.Need, room, task.Part(cores))
			}
		}
	}
}

func TestLayeredWorkflows(t *testing.T) {
	var parents, children float64
	for seed := range uint64(200) {
		w := Layered{Tasks: 50, BytesPerMI: 3000}.Workflow(Generator{Length: Uniform(10_000, 100_000)}, seed, "")
		var length, data float64
		depths, widths := make([]int, 50), map[int]int{}
		for task := range int32(50) {
			own := w.Parents(task)
			if length += w.Members[task].Length / 50; len(own) > 0 {
				depths[task], parents, children = depths[own[0].Parent]+1, parents+float64(len(own)), children+1
			}
			for _, d := range own {
				if data += float64(d.Data) / float64(len(w.Dependencies())); depths[task]-depths[d.Parent] > 2 || depths[task] <= depths[d.Parent] || len(own) > 3 {
					t.Fatalf("seed %d: task %d has the parents %v", seed, task, own)
				}
			}
			widths[depths[task]]++
		}
		if math.Abs(data/length-3000) > 0.001 || slices.Max(slices.Collect(maps.Values(widths))) > 13 || !slices.IsSorted(depths) {
			t.Fatalf("seed %d: %v bytes for each MI, and layers of %v", seed, data/length, widths)
		}
	}
	if mean := parents / children; mean < 1.75 || mean > 2 {
		t.Errorf("a task has %v parents", mean)
	}
}

func TestSizesAreShownAsTheyWereTyped(t *testing.T) {
	for size, want := range map[Bytes]string{0: "0 B", 1500: "1500 B", 8e9: "8 GB", 64 * GiB: "64 GiB", 1000 * MiB: "1000 MiB", 1536 * MiB: "1536 MiB", 100e6: "100 MB"} {
		if got := size.String(); got != want {
			t.Errorf("%s is shown as %s", want, got)
		}
	}
}
