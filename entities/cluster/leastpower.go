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
	inUse  fitIndex // by kind: the most CPU that a host in use has free
	empty  fitIndex // by kind: the CPU of an empty host and, as memory, its wakeRoom
}

// wakeRoom turns watts into a figure of which more is better, as an index needs.
func wakeRoom(watts float64) int64 { return -int64(min(watts/sameWatts, 1<<60)) }

func (k *powerKind) roomInUse() amount {
	room := nothing()
	k.hosts.DescendLessOrEqual(ranked{k.offered - 1, math.MaxInt}, func(h ranked) bool {
		room = amount{cpu: h.key}
		return false
	})
	return room
}

func (k *powerKind) roomEmpty() amount {
	if emptiest, _ := k.hosts.Max(); emptiest.key < k.offered {
		return nothing()
	}
	return amount{k.offered, wakeRoom(k.saved)}
}

func (x *powerIndex) move(bin int, from, to int64) {
	k := x.kindOf[bin]
	k.hosts.Delete(ranked{from, bin})
	if k.hosts.ReplaceOrInsert(ranked{to, bin}); len(x.kinds) > fewKinds {
		x.inUse.set(k.number, k.roomInUse())
		x.empty.set(k.number, k.roomEmpty())
	}
}

// fewKinds are quicker to try than to index.
const fewKinds = 8

// next gives the first kind, from the given one on, that might have room.
func (x *powerIndex) next(rooms *fitIndex, from int, need amount) (kind int, ok bool) {
	if len(x.kinds) <= fewKinds {
		return from, from < len(x.kinds)
	}
	return rooms.first(from, fit{need: need})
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
	for i, k := range x.kinds {
		k.number = i
	}
	index := func(room func(*powerKind) amount) fitIndex {
		return fitIndex{bins: len(x.kinds), free: newMaxTree(len(x.kinds), func(i int) amount { return room(x.kinds[i]) })}
	}
	x.inUse, x.empty = index((*powerKind).roomInUse), index((*powerKind).roomEmpty)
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
	if s.searchInUse(r.index.power); !r.occupied {
		s.searchEmpty(r.index.power)
	}
	return s.host, s.host >= 0
}

// slack is how many watts a host of this kind, or of a later one, could add to its least rise and still tie with the best.
func (s *powerSearch) slack(k *powerKind) float64 {
	return s.rise + sameWatts - k.flattest*float64(s.fit.need.cpu)
}

func (s *powerSearch) searchInUse(x *powerIndex) {
	need := amount{cpu: s.fit.need.cpu}
	for i, ok := x.next(&x.inUse, 0, need); ok && s.slack(x.kinds[i]) >= 0; i, ok = x.next(&x.inUse, i+1, need) {
		s.search(x.kinds[i])
	}
}

func (s *powerSearch) searchEmpty(x *powerIndex) {
	need := amount{s.fit.need.cpu, wakeRoom(math.Inf(1))}
	for i, ok := x.next(&x.empty, 0, need); ok && s.slack(x.kinds[i]) >= 0; i, ok = x.next(&x.empty, i+1, need) {
		if k := x.kinds[i]; s.waking {
			s.searchPiece(k, k.offered, k.offered, k.saved)
			need.memory = wakeRoom(s.slack(k))
		} else {
			s.searchPiece(k, k.offered, k.offered, 0)
		}
	}
}

func (s *powerSearch) riseAt(k *powerKind, free int64) float64 {
	load := k.offered - free
	return k.power.At(float64(load+s.fit.need.cpu)/float64(k.offered)) - k.power.At(float64(load)/float64(k.offered))
}

// search tries the hosts of a kind that are in use.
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
