package cluster

import (
	"math"
	"math/bits"

	"github.com/google/btree"
)

// An amount is CPU and memory. CPU is in millionths of a core where tasks are placed, and in thousandths
// of a MIPS where VMs are.
type amount struct{ cpu, memory int64 }

func nothing() amount { return amount{math.MinInt64 / 2, math.MinInt64 / 2} }

func (a amount) covers(b amount) bool { return a.cpu >= b.cpu && a.memory >= b.memory }
func (a amount) max(b amount) amount  { return amount{max(a.cpu, b.cpu), max(a.memory, b.memory)} }

// A maxTree holds an amount for each of a row of bins and, in each node above, the most of each resource
// below it. The root is at 1, and the second half holds the bins.
type maxTree []amount

func newMaxTree(bins int, at func(bin int) amount) maxTree {
	leaves := 1 << bits.Len(uint(max(bins, 1)-1))
	t := maxTree(makeLarge[amount](2 * leaves))
	for i := range leaves {
		if t[leaves+i] = nothing(); i < bins {
			t[leaves+i] = at(i)
		}
	}
	for node := leaves - 1; node > 0; node-- {
		t[node] = t[2*node].max(t[2*node+1])
	}
	return t
}

func (t maxTree) leaves() int       { return len(t) / 2 }
func (t maxTree) at(bin int) amount { return t[t.leaves()+bin] }

func (t maxTree) set(bin int, a amount) {
	for node := t.leaves() + bin; t[node] != a; node /= 2 {
		if t[node] = a; node == 1 {
			break
		}
		a = a.max(t[node^1])
	}
}

// A fitIndex finds bins with enough room: hosts for a VM, or machines for a task.
type fitIndex struct {
	bins int
	free maxTree
	// For VMs, each host's cores and their speed. These are compared with the VM's, but not used up.
	limits maxTree
	// The bins by free CPU, rising and falling. Each is made when first asked for.
	ordered [2]*btree.BTreeG[ranked]
	power   *powerIndex // likewise
}

type ranked struct {
	key int64
	bin int
}

func (a ranked) less(b ranked) bool { return a.key < b.key || a.key == b.key && a.bin < b.bin }

const (
	rising = iota
	falling
)

func rank(order, bin int, free amount) ranked {
	if order == falling {
		return ranked{-free.cpu, bin}
	}
	return ranked{free.cpu, bin}
}

func (x *fitIndex) set(bin int, free amount) {
	for order, tree := range &x.ordered {
		if old := x.free.at(bin); tree != nil && old.cpu != free.cpu {
			tree.Delete(rank(order, bin, old))
			tree.ReplaceOrInsert(rank(order, bin, free))
		}
	}
	if old := x.free.at(bin); x.power != nil && old.cpu != free.cpu {
		x.power.move(bin, old.cpu, free.cpu)
	}
	x.free.set(bin, free)
}

// A fit is what must be true of a bin.
type fit struct{ need, limit amount }

func (x *fitIndex) admits(node int, f fit) bool {
	return x.free[node].covers(f.need) && (x.limits == nil || x.limits[node].covers(f.limit))
}

func (x *fitIndex) fits(bin int, f fit) bool { return x.admits(x.free.leaves()+bin, f) }

// first gives the lowest bin, from the given one on, that fits.
func (x *fitIndex) first(from int, f fit) (bin int, ok bool) {
	leaves, node := x.free.leaves(), 1
	if from >= x.bins {
		return 0, false
	} else if from > 0 {
		node = leaves + from
	}
	for {
		if x.admits(node, f) {
			if node >= leaves {
				return node - leaves, true
			}
			node *= 2
		} else if node++; node&(node-1) == 0 {
			return 0, false
		} else {
			node >>= bits.TrailingZeros(uint(node))
		}
	}
}

// firstIn gives the bin that fits with the least or the most free CPU, and the lowest such.
func (x *fitIndex) firstIn(order int, f fit, fits func(bin int) bool) (bin int, ok bool) {
	if _, ok := x.first(0, f); !ok {
		return 0, false
	}
	if x.ordered[order] == nil {
		x.ordered[order] = btree.NewG(16, ranked.less)
		for bin := range x.free.leaves() {
			x.ordered[order].ReplaceOrInsert(rank(order, bin, x.free.at(bin)))
		}
	}
	from := ranked{key: f.need.cpu}
	if order == falling {
		from.key = math.MinInt64
	}
	x.ordered[order].AscendGreaterOrEqual(from, func(r ranked) bool {
		bin, ok = r.bin, fits(r.bin)
		return !ok && x.free.at(bin).cpu >= f.need.cpu
	})
	return bin, ok
}
