package network

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

type transfer struct {
	path             []*link
	megabytes, start float64
	latency          engine.Time
	cancel           float64 // when, if above 0
}

// finishes gives each transfer's, or 0 for one that was cancelled first.
func finishes(contention bool, transfers ...transfer) []float64 {
	e := engine.New(1)
	n, times := New(e, contention), make([]float64, len(transfers))
	for i, t := range transfers {
		e.At(engine.Seconds(t.start), engine.Arrival, func() {
			f := n.send(workloads.Bytes(t.megabytes*1e6), t.path, t.latency, func() { times[i] = e.Now().Seconds() })
			if t.cancel > 0 {
				e.At(engine.Seconds(t.cancel), engine.Failure, f.Cancel)
			}
		})
	}
	e.Run()
	return times
}

func want(t *testing.T, name any, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-7 }) {
		t.Errorf("%v gave %v, want %v", name, got, want)
	}
}

func rated(megabytes float64) *link { return &link{bandwidth: megabytes * 1e6} }

func (t transfer) after(milliseconds engine.Time) transfer {
	t.latency = milliseconds * engine.Millisecond
	return t
}

func over(megabytes, start float64, path ...*link) transfer {
	return transfer{path: path, megabytes: megabytes, start: start}
}

// The answers of N1 to N3 were calculated by hand, and SimGrid's model CM02 gives the same.
func TestMaxMinFairness(t *testing.T) {
	b := rated(100)
	n1 := []transfer{over(100, 0, rated(1000), b), over(300, 0, rated(1000), b), over(200, 0, rated(20), b)}
	want(t, "N1", finishes(true, n1...), 2.5, 5, 10)
	want(t, "N1 without contention", finishes(false, n1...), 1, 3, 10)
	want(t, "N2", finishes(true, over(500, 0, b), over(200, 1, b), over(50, 2.5, b)), 7.5, 5.5, 4)
	l1, l2, l3 := rated(100), rated(40), rated(60)
	n3 := []transfer{over(100, 0, l1, l2, l3), over(400, 0, l1), over(60, 0, l2), over(300, 0, l3)}
	want(t, "N3", finishes(true, n3...), 13.0/3, 5, 3, 20.0/3)
	want(t, "N3 with latency", finishes(true, n3[0].after(10+20+5), n3[1].after(10), n3[2].after(20), n3[3].after(5)), 4.358333333, 5.01, 3.005, 6.671666667)
	want(t, "nothing to send, and nowhere to go", finishes(true, over(0, 1, rated(1)).after(5), over(9, 2)), 1.005, 2)
}

func TestRacksAndTheCore(t *testing.T) {
	tree := Tree{RackSize: 2, RackBandwidth: 60e6, CoreBandwidth: 70e6}
	for range 6 {
		tree.AddHost(100e6, 100e6)
	}
	between := func(from, to int) transfer {
		return over(210, 0, tree.appendPath(nil, Port{host: from}, Port{host: to})...)
	}
	want(t, "both ways in a rack, and on one host", finishes(true, between(0, 1), between(1, 0), between(2, 2)), 2.1, 2.1, 0)
	want(t, "out of one rack", finishes(true, between(0, 2), between(1, 4)), 7, 7)
	want(t, "across the core", finishes(true, between(0, 2), between(3, 4)), 6, 6)
}

// naiveRates raises all rates together, and freezes the flows of each link that fills.
func naiveRates(transfers []transfer, active []int) map[int]float64 {
	rates := map[int]float64{}
	for rising := slices.Clone(active); len(rising) > 0; {
		step, full := math.Inf(1), (*link)(nil)
		for _, i := range rising {
			for _, l := range transfers[i].path {
				left, n := l.bandwidth/1e6, 0.0
				for _, j := range active {
					if slices.Contains(transfers[j].path, l) {
						if left -= rates[j]; slices.Contains(rising, j) {
							n++
						}
					}
				}
				if left/n < step {
					step, full = left/n, l
				}
			}
		}
		rising = slices.DeleteFunc(rising, func(i int) bool { rates[i] += step; return slices.Contains(transfers[i].path, full) })
	}
	return rates
}

func naiveFinishes(transfers []transfer) []float64 {
	times, sent := make([]float64, len(transfers)), make([]float64, len(transfers))
	for now := 0.0; !math.IsInf(now, 1); {
		var active []int
		next := math.Inf(1)
		for i, t := range transfers {
			if t.start > now {
				next = min(next, t.start)
			} else if times[i] == 0 && (t.cancel == 0 || t.cancel > now) {
				active = append(active, i)
			}
			if t.cancel > now {
				next = min(next, t.cancel)
			}
		}
		rates := naiveRates(transfers, active)
		for i, rate := range rates {
			next = min(next, now+(transfers[i].megabytes-sent[i])/rate)
		}
		for i, rate := range rates {
			if sent[i] += rate * (next - now); sent[i] > transfers[i].megabytes-1e-9 {
				times[i] = next
			}
		}
		now = next
	}
	return times
}

func TestSharingAgreesWithANaiveModel(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		links := make([]*link, 3+r.IntN(12))
		for i := range links {
			links[i] = rated(float64(10 * (1 + r.IntN(5))))
		}
		transfers := make([]transfer, 25)
		for i := range transfers {
			transfers[i] = over(float64(1+r.IntN(100)), float64(r.IntN(20)))
			for _, l := range r.Perm(len(links))[:1+r.IntN(3)] {
				transfers[i].path = append(transfers[i].path, links[l])
			}
			if r.IntN(4) == 0 {
				transfers[i].cancel = transfers[i].start + 0.01 + 5*r.Float64()
			}
		}
		want(t, seed, finishes(true, transfers...), naiveFinishes(transfers)...)
	}
}

func TestAddressesAgreeWithPaths(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		rate := func() float64 { return float64(r.IntN(4)) }
		tree := Tree{RackSize: r.IntN(3), RackBandwidth: rate(), CoreBandwidth: rate()}
		var ports []Port
		var addresses []Address
		for range 5 {
			bandwidth := rate()
			if host := tree.AddHost(bandwidth, bandwidth); seed%2 == 0 {
				ports = append(ports, host)
			} else {
				ports = append(ports, host.Guest(rate()), host.Guest(rate()))
			}
		}
		var mean float64
		for _, from := range ports {
			a := tree.Address(from)
			addresses = append(addresses, a)
			for _, to := range slices.DeleteFunc(slices.Clone(ports), func(p Port) bool { return p == from }) {
				want := unhindered(6, tree.appendPath(nil, from, to))
				if got := a.Transfer(6, new(tree.Address(to))); got != want {
					t.Fatalf("seed %d: %v, want %v", seed, got, want)
				}
				mean += want.Seconds() / 6 / float64(len(ports)*(len(ports)-1))
			}
		}
		if got, _ := MeanTransfer(addresses); math.Abs(got-mean) > 1e-12 {
			t.Fatalf("seed %d: the mean is %v, want %v", seed, got, mean)
		}
	}
}
