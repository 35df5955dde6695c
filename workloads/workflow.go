package workloads

import "github.com/virga/virga/engine"

// A Workflow is tasks that depend on one another, or that have a run time for each machine. Nothing changes it.
type Workflow struct {
	*Graph
	Members []Task // in order of arrival, and numbered as in the graph
	// Runtimes, if set, has each task's seconds on every machine, or nil for one that goes by its length.
	Runtimes [][]float64
}

// RuntimesOf gives a task's seconds on every machine, or nil.
func (w *Workflow) RuntimesOf(task int32) []float64 {
	if w.Runtimes == nil {
		return nil
	}
	return w.Runtimes[task]
}

// A Finder gives the workflow of a Linked task, and the ID of that workflow's first task.
// It must be asked about tasks in their order.
type Finder func(t *Task) (w *Workflow, first int32)

// A Series is workflows that arrive one after another. Their tasks have consecutive IDs.
type Series struct {
	Count        int
	Workflow     func(n int) *Workflow // must give the same each time. If there are several, all of one's tasks arrive at 0
	Interarrival Distribution          // seconds; the first arrives at 0, and with nil all do
	FirstID      int32
}

// Workload gives the tasks, at the times that seed and name select.
func (s Series) Workload(seed uint64, name string) Workload {
	return func() Source {
		gaps := engine.Stream(seed, name+"/interarrival")
		var rest []Task
		var arrival engine.Time
		n, id := 0, s.FirstID
		return SourceFunc(func(t *Task) bool {
			for ; len(rest) == 0; n++ {
				if n == s.Count {
					return false
				}
				if rest = s.Workflow(n).Members; n > 0 && s.Interarrival != nil {
					arrival = arrival.Add(engine.Seconds(s.Interarrival(gaps, n-1)))
				}
			}
			*t, rest = rest[0], rest[1:]
			t.ID, t.Arrival, t.Linked = id, t.Arrival.Add(arrival), true
			id++
			return true
		})
	}
}

// Finder serves one reading of the workload. It holds one workflow at a time.
func (s Series) Finder() Finder {
	var current *Workflow
	n, first, end := 0, s.FirstID, s.FirstID
	return func(t *Task) (*Workflow, int32) {
		for ; t.ID >= end; n++ {
			current = s.Workflow(n)
			first, end = end, end+int32(current.Tasks())
		}
		return current, first
	}
}
