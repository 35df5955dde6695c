package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/google/btree"

	"github.com/virga/virga/engine/segtree"
)

// A Curve is the watts drawn at evenly spaced utilizations from idle to full, and is linear in between.
type Curve []float64

// At gives the watts at a utilization from 0 to 1.
func (c Curve) At(utilization float64) float64 {
	// Every change of a machine's load comes here, and a comparison is quicker than min.
	if utilization > 1 {
		utilization = 1
	}
	// Most curves are straight lines, for which no segment need be found.
	if len(c) == 2 {
		return c[0] + (c[1]-c[0])*utilization
	}
	position := utilization * float64(len(c)-1)
	i := min(int(position), len(c)-2)
	return c[i] + (c[i+1]-c[i])*(position-float64(i))
}

// A PowerModel is what the search for the least power needs to know of a host.
type PowerModel struct {
	Curve       Curve   // nil if the host has none
	CPU         int64   // its free CPU when it is empty
	SleepSaving float64 // the watts by which it draws less asleep than idle, or 0 if it never sleeps
}

// A hostKind is the hosts that have the same power model.
type hostKind struct {
	PowerModel
	leastSlope float64 // the fewest watts that a unit of CPU can add
	number     int
	hosts      *btree.BTreeG[Ranked] // by free CPU
}

// A powerIndex groups the hosts by kind, and finds the kinds that have room.
type powerIndex struct {
	kinds  []*hostKind // by rising leastSlope
	kindOf []*hostKind // by host

	// Each tree has a leaf for every kind. They describe its hosts that are in use, and those that are empty.
	inUse, empty segtree.Tree[kindRoom]
}

// FewKinds is the most kinds of host for which trying each kind is quicker than keeping them in trees.
const FewKinds = 8

// A kindRoom is the best that some hosts offer: the most free CPU, and the least cost of waking.
type kindRoom struct {
	cpu      int64
	wakeCost int64
}

func noKindRoom() kindRoom { return kindRoom{cpu: math.MinInt64, wakeCost: math.MaxInt64} }

func bestKindRoom(a, b *kindRoom) kindRoom {
	return kindRoom{cpu: max(a.cpu, b.cpu), wakeCost: min(a.wakeCost, b.wakeCost)}
}

// wakeCostOf turns watts into a whole number, at the resolution at which two rises tie.
func wakeCostOf(watts float64) int64 { return int64(min(watts/sameWatts, 1<<60)) }

func (k *hostKind) roomInUse() kindRoom {
	room := noKindRoom()
	k.hosts.DescendLessOrEqual(Ranked{Key: k.CPU - 1, Bin: math.MaxInt}, func(emptiest Ranked) (goOn bool) {
		room = kindRoom{cpu: emptiest.Key}
		return false
	})
	return room
}

func (k *hostKind) roomEmpty() kindRoom {
	if emptiest, _ := k.hosts.Max(); emptiest.Key < k.CPU {
		return noKindRoom()
	}
	return kindRoom{cpu: k.CPU, wakeCost: wakeCostOf(k.SleepSaving)}
}

func newHostKind(model PowerModel, spareNodes *btree.FreeListG[Ranked]) *hostKind {
	model.CPU = max(1, model.CPU)
	k := &hostKind{
		PowerModel: model,
		leastSlope: math.Inf(1),
		hosts:      btree.NewWithFreeListG(btreeDegree, Ranked.less, spareNodes),
	}
	segments := len(k.Curve) - 1
	for i := range segments {
		k.leastSlope = min(k.leastSlope, (k.Curve[i+1]-k.Curve[i])*float64(segments)/float64(k.CPU))
	}
	return k
}

func newPowerIndex(hosts *Index, modelOf func(host int) PowerModel) *powerIndex {
	// Two hosts have the same curve if they share its slice.
	type kindKey struct {
		curve       *float64
		cpu         int64
		sleepSaving float64
	}
	x := new(powerIndex)
	known := map[kindKey]*hostKind{}
	noCurve := Curve{0, 0}
	spareNodes := btree.NewFreeListG[Ranked](64)
	for host := range hosts.bins {
		model := modelOf(host)
		if model.Curve == nil {
			model.Curve = noCurve
		}
		key := kindKey{curve: &model.Curve[0], cpu: model.CPU, sleepSaving: model.SleepSaving}
		if known[key] == nil {
			known[key] = newHostKind(model, spareNodes)
			x.kinds = append(x.kinds, known[key])
		}
		x.kindOf = append(x.kindOf, known[key])
		known[key].hosts.ReplaceOrInsert(Ranked{Key: hosts.Free(host).CPU, Bin: host})
	}
	slices.SortStableFunc(x.kinds, func(a, b *hostKind) int { return cmp.Compare(a.leastSlope, b.leastSlope) })
	for i, k := range x.kinds {
		k.number = i
	}
	x.inUse = newTree(len(x.kinds), func(i int) kindRoom { return x.kinds[i].roomInUse() }, noKindRoom(), bestKindRoom)
	x.empty = newTree(len(x.kinds), func(i int) kindRoom { return x.kinds[i].roomEmpty() }, noKindRoom(), bestKindRoom)
	return x
}

// move follows a change in a host's free CPU.
func (x *powerIndex) move(host int, oldCPU, newCPU int64) {
	k := x.kindOf[host]
	k.hosts.Delete(Ranked{Key: oldCPU, Bin: host})
	k.hosts.ReplaceOrInsert(Ranked{Key: newCPU, Bin: host})
	if len(x.kinds) > FewKinds {
		x.inUse.Set(k.number, k.roomInUse(), bestKindRoom)
		x.empty.Set(k.number, k.roomEmpty(), bestKindRoom)
	}
}

// nextKind gives the first kind, from the given number on, that might offer what is wanted, or nil.
func (x *powerIndex) nextKind(rooms segtree.Tree[kindRoom], from int, wanted kindRoom) *hostKind {
	if len(x.kinds) > FewKinds {
		from = rooms.First(from, func(node int) bool {
			return rooms[node].cpu >= wanted.cpu && rooms[node].wakeCost <= wanted.wakeCost
		})
	}
	if from < 0 || from >= len(x.kinds) {
		return nil
	}
	return x.kinds[from]
}
