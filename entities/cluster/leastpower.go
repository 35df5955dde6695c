package cluster

import (
	"cmp"
	"math"
	"slices"

	"github.com/google/btree"
)

// A powerKind is hosts that are alike in power and size, fullest first.
type powerKind struct {
	power    Power
	offered  int64   // CPU, in the index's unit
	saved    float64 // watts, by an empty one that sleeps
	flattest float64 // the fewest watts that a unit of CPU can add
	number   int
	hosts    *btree.BTreeG[ranked]
}

// A powerIndex finds the host whose power would rise least. Among hosts of one kind that rise is piecewise linear
// in their load, so only the ends of each piece need to be looked at.
type powerIndex struct {
	kinds  []*powerKind // flattest first
	kindOf []*powerKind
	room   fitIndex // by kind: as cpu the most that any of its hosts has free, and as memory the most that one in use has
}

func (k *powerKind) room() amount {
	emptiest, _ := k.hosts.Max()
	room := amount{emptiest.key, nothing().memory}
	k.hosts.DescendLessOrEqual(ranked{k.offered - 1, math.MaxInt}, func(h ranked) bool {
		room.memory = h.key
		return false
	})
	return room
}

func (x *powerIndex) move(bin int, from, to int64) {
	k := x.kindOf[bin]
	k.hosts.Delete(ranked{from, bin})
	if k.hosts.ReplaceOrInsert(ranked{to, bin}); x.room.bins > fewKinds {
		x.room.set(k.number, k.room())
	}
}

// fewKinds are quicker to try than to index.
const fewKinds = 8

// next gives the first kind, from the given one on, that might have room.
func (x *powerIndex) next(from int, r *Request) (kind int, ok bool) {
	need := amount{r.fit.need.cpu, nothing().memory}
	if x.room.bins <= fewKinds {
		return from, from < len(x.kinds)
	} else if r.occupied {
		need.memory = need.cpu
	}
	return x.room.first(from, fit{need: need})
}

func (r *Request) newPowerIndex() *powerIndex {
	type key struct {
		curve   *float64
		offered int64
		saved   float64
	}
	x, kinds, none, spare := new(powerIndex), map[key]*powerKind{}, Power{0, 0}, btree.NewFreeListG[ranked](64)
	for bin := range r.index.bins {
		power, offered, sleep := r.cluster.describeHost(bin)
		if power == nil {
			power = none
		}
		k := key{&power[0], offered, 0}
		if sleep != nil {
			k.saved = max(0, power[0]-sleep.Watts)
		}
		if kinds[k] == nil {
			kind := &powerKind{power, max(1, offered), k.saved, math.Inf(1), 0, btree.NewWithFreeListG(16, ranked.less, spare)}
			for i := range power[1:] {
				kind.flattest = min(kind.flattest, (power[i+1]-power[i])*float64(len(power)-1)/float64(kind.offered))
			}
			kinds[k], x.kinds = kind, append(x.kinds, kind)
		}
		x.kindOf = append(x.kindOf, kinds[k])
		kinds[k].hosts.ReplaceOrInsert(ranked{r.index.free.at(bin).cpu, bin})
	}
	slices.SortStableFunc(x.kinds, func(a, b *powerKind) int { return cmp.Compare(a.flattest, b.flattest) })
	x.room = fitIndex{bins: len(x.kinds), free: newMaxTree(len(x.kinds), func(i int) amount {
		x.kinds[i].number = i
		return x.kinds[i].room()
	})}
	return x
}

func (c *Cluster) describeHost(number int) (power Power, offered int64, sleep *Sleep) {
	if c.virtual {
		h := &c.hosts[number]
		return h.Power, h.reservable().cpu, h.Sleep
	}
	m := c.machines[number]
	if s := m.life.sleeper; s != nil {
		sleep = &s.Sleep
	}
	return m.life.spec.Power, int64(m.size.Cores), sleep
}

// sameWatts is how close two rises must be to tie.
const sameWatts = 1e-7

type powerSearch struct {
	*Request
	waking bool

	host int
	rise float64
	free int64
}

// LeastPower gives the host that fits whose power would rise least, with its load as its Admission counts it.
// With waking, an empty host that could sleep also adds its idle power. Ties go to the fuller host, then the lower number.
func (r *Request) LeastPower(waking bool) (host int, ok bool) {
	if _, ok := r.index.first(0, r.fit); !ok {
		return 0, false
	}
	if r.index.power == nil {
		r.index.power = r.newPowerIndex()
	}
	s := powerSearch{Request: r, waking: waking, host: -1, rise: math.Inf(1)}
	x := r.index.power
	for i, ok := x.next(0, r); ok && x.kinds[i].flattest*float64(r.fit.need.cpu) <= s.rise+sameWatts; i, ok = x.next(i+1, r) {
		s.search(x.kinds[i])
	}
	return s.host, s.host >= 0
}

func (s *powerSearch) riseAt(k *powerKind, free int64) float64 {
	load := k.offered - free
	return k.power.At(float64(load+s.fit.need.cpu)/float64(k.offered)) - k.power.At(float64(load)/float64(k.offered))
}

func (s *powerSearch) search(k *powerKind) {
	need := s.fit.need.cpu
	if emptiest, _ := k.hosts.Max(); emptiest.key < need {
		return
	}
	// A piece ends where the load before or after passes a point of the curve.
	width := float64(k.offered) / float64(len(k.power)-1)
	next := func(free int64) int64 { return int64(math.Ceil((math.Floor(float64(free)/width) + 1) * width)) }
	for from := need; from < k.offered; {
		to := max(from+1, min(next(from), next(from-need)+need, k.offered))
		s.searchPiece(k, from, to-1, 0)
		from = to
	}
	if !s.occupied && s.waking {
		s.searchPiece(k, k.offered, k.offered, k.saved)
	} else if !s.occupied {
		s.searchPiece(k, k.offered, k.offered, 0)
	}
}

// searchPiece walks from the better end of a range of free CPU until no host could be better.
func (s *powerSearch) searchPiece(k *powerKind, low, high int64, extra float64) {
	atLow, atHigh := s.riseAt(k, low)+extra, s.riseAt(k, high)+extra
	if min(atLow, atHigh) > s.rise+sameWatts {
		return
	}
	slope, fullestFirst := (atHigh-atLow)/float64(max(1, high-low)), atLow <= atHigh+sameWatts
	visit := func(h ranked) bool {
		rise, surcharge := atLow+slope*float64(h.key-low), 0.0
		if h.key < low || h.key > high || rise > s.rise+sameWatts {
			return false
		} else if s.surcharge != nil {
			surcharge = s.surcharge(h.bin)
		}
		rise += surcharge
		better := rise < s.rise-sameWatts || rise <= s.rise+sameWatts && h.less(ranked{s.free, s.host})
		if better && !s.Fits(h.bin) {
			return true
		} else if better {
			s.host, s.rise, s.free = h.bin, rise, h.key
		}
		return surcharge > 0 || !fullestFirst
	}
	if fullestFirst {
		k.hosts.AscendGreaterOrEqual(ranked{low, 0}, visit)
	} else {
		k.hosts.DescendLessOrEqual(ranked{high, math.MaxInt}, visit)
	}
}
