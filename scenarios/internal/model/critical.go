package model

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

// criticalPaths follows the tasks on each workflow's longest path, by mean run and transfer times.
// That path is the same under every policy, which shows where each puts it.
type criticalPaths struct {
	on      *site
	fastest float64               // MIPS
	tasks   map[taskKey][]float64 // with their run times, if they have those

	completed, onFastest int
}

type taskKey struct {
	source uint16
	id     int32
}

// watch notes the path of each workflow that the finder gives.
func (c *criticalPaths) watch(find workloads.Finder, on *site) workloads.Finder {
	if find == nil {
		return nil
	}
	c.on, c.tasks = on, map[taskKey][]float64{}
	for i := range on.machines() {
		c.fastest = max(c.fastest, on.machine(i).MIPS)
	}
	return func(t *workloads.Task) (*workloads.Workflow, int32) {
		w, first := find(t)
		if t.ID == first && len(w.Dependencies()) > 0 {
			c.note(w, taskKey{t.Source, first})
		}
		return w, first
	}
}

func (c *criticalPaths) note(w *workloads.Workflow, first taskKey) {
	costs := workloads.Costs{Tasks: make([]float64, w.Tasks()), PerByte: c.on.perByte, PerTransfer: c.on.Network.Tree.Latency.Seconds()}
	for i, t := range w.Members {
		if costs.Tasks[i] = t.Length * c.on.perMI; w.RuntimesOf(int32(i)) != nil {
			costs.Tasks[i] = stat.Mean(w.Runtimes[i], nil)
		}
	}
	for _, task := range w.CriticalPath(&costs) {
		c.tasks[taskKey{first.source, first.id + task}] = w.RuntimesOf(task)
	}
}

// ends reports whether a task that has ended was on a critical path.
func (c *criticalPaths) ends(o *cluster.Outcome) bool {
	key := taskKey{o.Task.Source, o.Task.ID}
	runtimes, critical := c.tasks[key]
	if delete(c.tasks, key); critical && o.State == cluster.Completed {
		c.completed++
		if k := int(o.Shares[0].Machine); runtimes == nil && c.on.machine(k).MIPS == c.fastest || runtimes != nil && runtimes[k] == slices.Min(runtimes) {
			c.onFastest++
		}
	}
	return critical
}
