package engine

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestPhasesRepeatUntilTheInstantIsQuiet(t *testing.T) {
	e := New(1)
	var log []string
	note := func(s string) func() { return func() { log = append(log, s) } }
	e.At(5, Upload, note("upload"))
	e.At(5, Scheduling, func() {
		log = append(log, "decide")
		e.At(5, Scheduling, note("decide again"))
		e.At(5, Completion, note("zero-length completion"))
	})
	e.At(5, Arrival, note("first arrival"))
	e.At(5, Arrival, note("second arrival"))
	e.At(5, Completion, note("completion"))
	e.At(4, Upload, note("earlier"))
	e.Run()
	want := []string{"earlier", "completion", "first arrival", "second arrival", "decide", "zero-length completion", "decide again", "upload"}
	if !slices.Equal(log, want) {
		t.Errorf("got %q, want %q", log, want)
	}
}

func TestStopAndResume(t *testing.T) {
	e := New(1)
	fired := 0
	e.At(1, Arrival, e.Stop)
	e.At(10, Arrival, func() { fired++ })
	e.At(11, Arrival, func() { fired++ })
	e.At(Horizon, Arrival, func() { fired++ })
	for _, want := range [][2]int{{1, 0}, {10, 1}} {
		if e.RunUntil(10); int(e.Now()) != want[0] || fired != want[1] {
			t.Fatalf("at %d with %d fired, want %v", e.Now(), fired, want)
		}
	}
	if e.RunUntil(20); e.Now() != 20 {
		t.Errorf("clock at %d, want 20", e.Now())
	}
	if e.Run(); fired != 2 || e.Pending() != 1 {
		t.Errorf("%d fired and %d pending, want 2 and the one at the horizon", fired, e.Pending())
	}
}

func TestSettingThePastPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	e := New(1)
	e.RunUntil(5)
	e.At(4, Arrival, func() {})
}

func TestTimersAgreeWithASortedList(t *testing.T) {
	type pending struct {
		at           Time
		phase        Phase
		order, timer int
	}
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 0))
		e := New(seed)
		e.sequence = maxSequence - 1000 // runs out part of the way through
		var list []pending
		timers := make([]Timer, 1+r.IntN(200))
		fired := -1
		for i := range timers {
			timers[i] = e.NewTimer(Phase(r.IntN(10)), func() { fired = i })
		}
		for order := range 5000 {
			i, op := r.IntN(len(timers)), r.IntN(10)
			if op < 7 {
				if timers[i].IsSet() != slices.ContainsFunc(list, func(p pending) bool { return p.timer == i }) {
					t.Fatalf("seed %d: IsSet is wrong", seed)
				}
				list = slices.DeleteFunc(list, func(p pending) bool { return p.timer == i })
			}
			switch {
			case op < 6:
				at := e.Now() + Time(r.IntN(8))
				timers[i].Set(at)
				list = append(list, pending{at, timers[i].phase, order, i})
			case op < 7:
				timers[i].Cancel()
			case e.Step(Horizon):
				slices.SortFunc(list, func(a, b pending) int {
					return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.phase, b.phase), a.order-b.order)
				})
				if fired != list[0].timer || e.Now() != list[0].at {
					t.Fatalf("seed %d: timer %d fired at %d, want %+v", seed, fired, e.Now(), list[0])
				}
				list = list[1:]
			}
			if e.Pending() != len(list) {
				t.Fatalf("seed %d: %d pending, want %d", seed, e.Pending(), len(list))
			}
		}
	}
}

func TestAtReusesTimers(t *testing.T) {
	e := New(1)
	var tick func()
	tick = func() { e.At(e.Now()+1, Arrival, tick) }
	tick()
	if e.RunUntil(1000); len(e.actions) != 1 {
		t.Errorf("%d timers for one pending event", len(e.actions))
	}
}

func TestStreamsDependOnSeedAndNameAlone(t *testing.T) {
	first := Stream(1, "a").Uint64()
	if New(1).Stream("a").Uint64() != first {
		t.Error("the same seed and name gave different streams")
	}
	if Stream(2, "a").Uint64() == first || Stream(1, "b").Uint64() == first {
		t.Error("another seed or name gave the same stream")
	}
}

func TestTime(t *testing.T) {
	for got, want := range map[Time]string{
		Seconds(0.011): "0.011 s", Seconds(-1.5): "-1.5 s", Round(0.6): "0.000000001 s", 100 * Second: "100 s",
		Seconds(math.Inf(-1)): "-4611686018.427387903 s", Seconds(1e30).Add(Horizon): "4611686018.427387903 s",
	} {
		if got.String() != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func BenchmarkHold(b *testing.B) {
	for _, n := range []int{1000, 100_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			e := New(1)
			r := e.Stream("hold")
			timers := make([]Timer, n)
			for i := range timers {
				timers[i] = e.NewTimer(Completion, func() { timers[i].Set(e.Now() + Time(r.Uint32())) })
				timers[i].Set(Time(r.Uint32()))
			}
			for b.Loop() {
				e.Step(Horizon)
			}
		})
	}
}
