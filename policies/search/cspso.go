package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/virga/virga/entities/cluster"
)

// Swarm has the options of CS-PSO that do not depend on who runs it.
type Swarm struct {
	Origin
	Particles int    `key:"particles" min:"2" max:"1000" doc:"positions, each of which is an order of the tasks"`
	Decoder   string `key:"decoder" oneof:"greedy rank" doc:"greedy gives each task in that order its cheapest machine; rank, the paper's, gives the r-th task machine r mod M"`
}

// DefaultSwarm is the paper's size, with the decoder that works.
func DefaultSwarm() Swarm { return Swarm{DefaultOrigin(), 50, "greedy"} }

// CSPSOOptions are those of CSPSO.
type CSPSOOptions struct {
	Options
	Swarm
}

// CSPSO is particle swarm optimisation with the Levy flights and abandoned nests of cuckoo search (Yang and Deb, 2009).
// A position has a value for each task, and the tasks are taken smallest value first.
func CSPSO(o CSPSOOptions) cluster.Scheduler { return Scheduler(o.Options, o.Algorithm()) }

// Algorithm gives a search that keeps its memory from one problem to the next.
func (s Swarm) Algorithm() Algorithm { return (&flock{Swarm: s}).search }

const (
	firstInertia, lastInertia = 0.9, 0.4
	attraction                = 1.5 // to the particle's own best, and to the swarm's
	fastest                   = 0.2 // of a position, which lies from 0 to 1
	levyFactor                = 0.01
	flightEvery, abandonEvery = 5, 20 // iterations
)

type flock struct {
	Swarm
	*Problem
	random *rand.Rand

	particles []particle
	leader    int
	memory    []float32
	sorter    sorter
	mapping   Mapping
	levy      []float32
}

type particle struct {
	at, velocity, best []float32
	score              float32 // of best
}

func (f *flock) search(p *Problem, r *rand.Rand) {
	f.Problem, f.random = p, r
	// A few tasks have fewer orders than a budget has evaluations, and need not be given them many times over.
	for n, orders := p.Tasks(), 1; n < 7; n-- {
		if orders *= n; n == 1 {
			p.left = min(p.left, 10*orders-9)
			break
		}
	}
	budget := p.left
	f.scatter()
	for iteration := 1; !p.Spent(); iteration++ {
		inertia := firstInertia + (lastInertia-firstInertia)*p.progress(budget)
		for i := 0; i < len(f.particles) && !p.Spent(); i++ {
			if iteration%flightEvery == 0 {
				f.fly(&f.particles[i])
			} else {
				f.move(&f.particles[i], inertia)
			}
			f.judge(i)
		}
		if iteration%abandonEvery == 0 {
			f.abandon()
		}
	}
}

func (f *flock) scatter() {
	n := f.Tasks()
	f.particles, f.memory, f.mapping, f.leader = resized(f.particles, f.Particles), resized(f.memory, 3*n*f.Particles), resized(f.mapping, n), 0
	starts := f.orders(f.Problem)
	for i := 0; i < len(f.particles) && !f.Spent(); i++ {
		own := f.memory[3*n*i:]
		f.particles[i] = particle{at: own[:n], velocity: own[n : 2*n], best: own[2*n : 3*n]}
		if f.renew(&f.particles[i]); i < len(starts) {
			for rank, task := range starts[i] {
				own[task] = (float32(rank) + 0.5) / float32(n)
			}
		}
		f.judge(i)
	}
}

func (f *flock) renew(q *particle) {
	for d := range q.at {
		q.at[d] = f.random.Float32()
	}
	clear(q.velocity)
	q.score = float32(math.Inf(1))
}

// abandon starts the worst quarter of the nests again, anywhere.
func (f *flock) abandon() {
	slices.SortStableFunc(f.particles, func(a, b particle) int { return cmp.Compare(a.score, b.score) })
	f.leader = 0
	for i := len(f.particles) - len(f.particles)/4; i < len(f.particles) && !f.Spent(); i++ {
		f.renew(&f.particles[i])
		f.judge(i)
	}
}

// move draws two 16-bit factors for each of two tasks at a time, since drawing would otherwise be most of its cost.
func (f *flock) move(q *particle, inertia float32) {
	n := len(q.at)
	lead, own, velocity := f.particles[f.leader].best[:n], q.best[:n], q.velocity[:n]
	var bits uint64
	for d, x := range q.at {
		if d%2 == 0 {
			bits = f.random.Uint64()
		}
		const unit = attraction / (1 << 16)
		pull := float32(float32(uint16(bits))*(own[d]-x)) + float32(float32(uint16(bits>>16))*(lead[d]-x))
		bits >>= 32
		v := float32(inertia*velocity[d]) + float32(unit*pull)
		v = (abs(v+fastest) - abs(v-fastest)) / 2 // clamped
		velocity[d], q.at[d] = v, reflected(x+v)
	}
}

// fly takes a Levy flight from a particle's best position: mostly short steps, and now and then a long one.
func (f *flock) fly(q *particle) {
	if f.levy == nil {
		f.levy = levySteps(f.random)
	}
	for d, x := range q.best {
		q.at[d] = reflected(x + f.levy[f.random.Uint32()%levyDraws])
	}
}

const levyDraws = 1 << 12

// levySteps draws by Mantegna's method (1994), with exponent 1.5. That is too slow to do anew for every step.
func levySteps(r *rand.Rand) []float32 {
	const beta = 1.5
	sigma := math.Pow(math.Gamma(1+beta)*math.Sin(math.Pi*beta/2)/(math.Gamma((1+beta)/2)*beta*math.Pow(2, (beta-1)/2)), 1/beta)
	steps := make([]float32, levyDraws)
	for i := range steps {
		steps[i] = float32(max(-1, min(1, levyFactor*sigma*r.NormFloat64()/math.Pow(math.Abs(r.NormFloat64()), 1/beta))))
	}
	return steps
}

// reflected folds a value from -1 to 2 back between 0 and 1. A branch here would be mispredicted all the time.
func reflected(x float32) float32 { return 1 - abs(1-abs(x)) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func (f *flock) judge(i int) {
	q := &f.particles[i]
	var score float32
	if order := f.sorter.order(q.at); f.Decoder == "rank" {
		score = f.byRank(order)
	} else {
		score = f.Greedy(order, f.mapping)
	}
	if score <= q.score {
		copy(q.best, q.at)
		if q.score = score; score < f.particles[f.leader].score {
			f.leader = i
		}
	}
}

// byRank gives the r-th task lane r mod M, or the next that can hold it.
func (f *flock) byRank(order []int32) float32 {
	for rank, task := range order {
		lanes := f.Lanes(int(task))
		at, _ := slices.BinarySearch(lanes, int32(rank%len(f.lanes)))
		f.mapping[task] = lanes[at%len(lanes)]
	}
	return f.Evaluate(f.mapping)
}

// A sorter orders values that are spread from 0 to 1 in linear time: into buckets, and then by insertion.
type sorter struct{ starts, sorted []int32 }

func (s *sorter) order(values []float32) []int32 {
	buckets := float32(2 * len(values))
	s.starts, s.sorted = resized(s.starts, 2*len(values)+2), resized(s.sorted, len(values))
	starts, sorted := s.starts, s.sorted
	clear(starts)
	for _, v := range values {
		starts[int(v*buckets)+1]++
	}
	var sum int32
	for i, n := range starts {
		sum += n
		starts[i] = sum
	}
	for i, v := range values {
		at := &starts[int(v*buckets)]
		sorted[*at] = int32(i)
		*at++
	}
	for i := 1; i < len(sorted); i++ {
		for j := i; j > 0 && values[sorted[j]] < values[sorted[j-1]]; j-- {
			sorted[j], sorted[j-1] = sorted[j-1], sorted[j]
		}
	}
	return sorted
}
