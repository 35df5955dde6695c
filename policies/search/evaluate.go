package search

import (
	"cmp"
	"math"
	"slices"
)

// A tally is what a mapping has added so far.
type tally struct{ end, joules, load float32 }

func (p *Problem) reset() tally {
	copy(p.blocks, p.fresh)
	copy(p.ends, p.horizon)
	return tally{end: p.before, load: p.loads}
}

func (p *Problem) takes(task int, lane int32) float32 {
	return p.lengths[task] * p.slowness[p.offsets[task]+lane]
}

func (p *Problem) ready(lane int32) *float32 {
	return &p.blocks[uint32(lane)/blockLanes].ready[uint32(lane)%blockLanes]
}

// put adds a task to a lane, and reports whether its host must now stay awake for longer.
func (p *Problem) put(sum *tally, task int, lane int32) bool {
	takes, ready := p.takes(task, lane), p.ready(lane)
	end := *ready + takes
	*ready, sum.joules, sum.load = end, sum.joules+float32(takes*p.joules[lane]), sum.load+takes
	if end > sum.end {
		sum.end = end
	}
	if host := p.hostOf[lane]; end > p.ends[host] {
		sum.joules += float32(p.keep[host] * (end - p.ends[host]))
		p.ends[host] = end
		return true
	}
	return false
}

func (p *Problem) score(sum tally) float32 {
	joules := sum.joules + float32(p.sleepless*(sum.end-p.before))
	return float32(p.time*sum.end) + float32(p.energy*joules) - p.balance*sum.load/(sum.end*float32(len(p.lanes)))
}

// Evaluate scores a mapping, at the cost of one evaluation.
func (p *Problem) Evaluate(m Mapping) float32 {
	sum := p.reset()
	for task, lane := range m {
		p.put(&sum, task, lane)
	}
	return p.record(m, p.score(sum))
}

// Greedy makes a mapping by giving each task in turn the lane where it adds the least weighted cost, and evaluates it.
func (p *Problem) Greedy(order []int32, into Mapping) float32 {
	sum := p.reset()
	for _, task := range order {
		lane, _ := p.cheapest(int(task))
		into[task] = lane
		p.commit(&sum, int(task), lane)
	}
	return p.record(into, p.score(sum))
}

// commit is put for a mapping that cheapest is still to be asked about.
func (p *Problem) commit(sum *tally, task int, lane int32) {
	if p.put(sum, task, lane) && p.chargesByHost {
		host := p.hostOf[lane]
		for k, end := uint(p.hosts[host].first), p.ends[host]; k < uint(p.hosts[host].end); k++ {
			p.blocks[k/blockLanes].horizon[k%blockLanes] = end
		}
	}
}

// A key is a cost whose last bits have made way for its lane's number, so that one minimum finds both.
// Costs within 3 parts in 100,000 tie, and go to the lower lane.
const (
	keyLanes  = 256
	keyBlocks = keyLanes / blockLanes
)

// cheapest gives the lane where a task adds the least, and that cost.
func (p *Problem) cheapest(task int) (lane int32, cost float32) {
	row, length := p.slowness[p.offsets[task]:], p.lengths[task]
	least := uint32(math.MaxUint32)
	for first := 0; first < len(p.blocks); first += keyBlocks {
		key := leastKey(p.blocks[first:min(first+keyBlocks, len(p.blocks))], row[first*blockLanes:], length, p.wait)
		if key&^(keyLanes-1) < least {
			least, lane = key&^(keyLanes-1), int32(first*blockLanes)+int32(key%keyLanes)
		}
	}
	return lane, math.Float32frombits(least)
}

// cost is what a task would add on a lane. The conversions keep a compiler from fusing, so that every processor agrees.
func (b *block) cost(i int, takes, wait float32) float32 {
	cost := float32(wait*b.ready[i]) + float32(takes*b.price[i])
	if over := b.ready[i] + takes - b.horizon[i]; over > 0 {
		cost += float32(over * b.overrun[i])
	}
	return cost
}

func portableLeastKey(blocks []block, row []float32, length, wait float32) uint32 {
	least := uint32(math.MaxUint32)
	for k := range len(blocks) * blockLanes {
		cost := blocks[k/blockLanes].cost(k%blockLanes, float32(length*row[k]), wait)
		least = min(least, math.Float32bits(cost)&^(keyLanes-1)|uint32(k))
	}
	return least
}

// Starts gives the orders in which Max-Min and Min-Min take the tasks, under the problem's weights.
func (p *Problem) Starts() [2][]int32 {
	const affordable = 4096 // tasks, since those with times of their own must be compared again after every step
	if len(p.tasks) <= affordable && slices.ContainsFunc(p.rows, func(r row) bool { return r.tied }) {
		return [2][]int32{p.orderByContest(-1), p.orderByContest(1)}
	}
	shortest := identity(len(p.tasks))
	longest := slices.Clone(shortest)
	least := make([]float64, len(p.rows))
	for i, r := range p.rows {
		least[i] = slices.Min(r.seconds)
	}
	compare := func(a, b int32) int {
		return cmp.Compare(p.tasks[a].length*least[p.tasks[a].row], p.tasks[b].length*least[p.tasks[b].row])
	}
	slices.SortStableFunc(shortest, compare)
	slices.SortStableFunc(longest, func(a, b int32) int { return compare(b, a) })
	return [2][]int32{longest, shortest}
}

func identity(n int) []int32 {
	order := make([]int32, n)
	for i := range order {
		order[i] = int32(i)
	}
	return order
}

func (p *Problem) orderByContest(sign float32) []int32 {
	order, sum := identity(len(p.tasks)), p.reset()
	for rest := order; len(rest) > 0; rest = rest[1:] {
		var best int
		var bestLane int32
		var least float32
		for i, task := range rest {
			if lane, cost := p.cheapest(int(task)); i == 0 || sign*cost < least {
				best, bestLane, least = i, lane, sign*cost
			}
		}
		rest[0], rest[best] = rest[best], rest[0]
		p.commit(&sum, int(rest[0]), bestLane)
	}
	return order
}
