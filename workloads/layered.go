package workloads

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/engine"
)

// Layered makes random workflows. Layers are from 1 to 2 round(sqrt(tasks)) - 1 tasks wide. Below the first, a task
// draws one to three parents: the first from the layer above, and the others from the two above.
type Layered struct {
	Tasks int
	// Data is the bytes on each dependency. If it is nil they lie evenly between 0.2 and 1.8 times
	// a common size, such that their mean is BytesPerMI times the mean length of the tasks.
	Data       Distribution
	BytesPerMI float64
}

// Workflow joins the first tasks of a generator, in the way that seed and name select.
func (l Layered) Workflow(tasks Generator, seed uint64, name string) *Workflow {
	w, meanLength := &Workflow{Members: make([]Task, 0, l.Tasks)}, 0.0
	tasks.Count, tasks.Interarrival = l.Tasks, nil
	for t := range tasks.Workload(seed, name).All {
		w.Members, meanLength = append(w.Members, *t), meanLength+t.Length/float64(l.Tasks)
	}
	dependencies := l.dependencies(engine.Stream(seed, name+"/shape"))
	r, sizes, data := engine.Stream(seed, name+"/data"), make([]float64, len(dependencies)), l.Data
	if data == nil {
		data = Uniform(0.2, 1.8)
	}
	for i := range sizes {
		sizes[i] = data(r, i)
	}
	if l.Data == nil {
		floats.Scale(l.BytesPerMI*meanLength*float64(len(sizes))/floats.Sum(sizes), sizes)
	}
	for i, size := range sizes {
		dependencies[i].Data = Bytes(math.Round(min(size, float64(MaxBytes))))
	}
	w.Graph, _ = NewGraph(l.Tasks, dependencies) // parents come first, so there is no cycle
	return w
}

func (l Layered) dependencies(r *rand.Rand) (all []Dependency) {
	widest := 2*int(math.Round(math.Sqrt(float64(l.Tasks)))) - 1
	twoAbove, above, layer := 0, 0, 1+r.IntN(widest) // where each begins
	for layer < l.Tasks {
		next := min(layer+1+r.IntN(widest), l.Tasks)
		for child := layer; child < next; child++ {
			own, from := len(all), above
			for range 1 + r.IntN(3) {
				d := Dependency{Parent: int32(from + r.IntN(layer-from)), Child: int32(child)}
				if from = twoAbove; !slices.Contains(all[own:], d) {
					all = append(all, d)
				}
			}
		}
		twoAbove, above, layer = above, layer, next
	}
	return all
}
