package workloads

import (
	"math/rand/v2"

	"github.com/virga/virga/engine"
)

// A Generator makes tasks whose attributes are independent. Each attribute has a random stream of its own,
// so changing one distribution leaves the other attributes as they were.
type Generator struct {
	Count        int
	Length       Distribution // MI for each core
	Interarrival Distribution // seconds; the first task arrives at 0, and with nil all do
	Cores        Distribution // nil is one
	Memory       Distribution // bytes; nil is none
	Overestimate Distribution // estimate over length, at least 1; nil is exact
}

// Workload gives the tasks that seed and name select.
func (g Generator) Workload(seed uint64, name string) Workload {
	return func() Source {
		stream := func(attribute string) *rand.Rand { return engine.Stream(seed, name+"/"+attribute) }
		return &generated{
			Generator: g,
			lengths:   stream("length"), gaps: stream("interarrival"), cores: stream("cores"),
			memory: stream("memory"), estimates: stream("estimate"),
		}
	}
}

type generated struct {
	Generator
	lengths, gaps, cores, memory, estimates *rand.Rand

	made    int
	arrival engine.Time
}

func (g *generated) Next(t *Task) bool {
	i := g.made
	if i == g.Count {
		return false
	}
	g.made++
	if g.Interarrival != nil && i > 0 {
		g.arrival = g.arrival.Add(engine.Seconds(g.Interarrival(g.gaps, i-1)))
	}
	length := g.Length(g.lengths, i)
	if length > MaxLength {
		length = MaxLength
	}
	*t = Task{}
	t.ID, t.Arrival, t.Length, t.Estimate, t.Need.Cores = int32(i), g.arrival, length, length, Core
	if g.Cores != nil {
		t.Need.Cores = CoresOf(g.Cores(g.cores, i))
	}
	if g.Memory != nil {
		t.Need.Memory = Bytes(min(g.Memory(g.memory, i), float64(MaxBytes)))
	}
	if g.Overestimate != nil {
		t.Estimate *= max(1, min(g.Overestimate(g.estimates, i), 1e9))
	}
	return true
}
