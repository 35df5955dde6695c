package trace

import "github.com/virga/virga/workloads"

// A gpuTally adds up what the tasks of a trace ask of GPUs.
type gpuTally struct {
	requests                *requestTable
	tasks, fractions, typed int
	total, widest           workloads.GPUs
	// milliSeconds is in thousandths of a device for a second, so that whole seconds add up exactly.
	milliSeconds    float64
	anyLacksRuntime bool
}

// newGPUTally gives nil for a trace without GPUs. The methods may be called on nil.
func (t *Trace) newGPUTally() *gpuTally {
	if !t.hasSoundGPUs() {
		return nil
	}
	return &gpuTally{requests: t.requests}
}

func (g *gpuTally) add(records []record) {
	if g == nil {
		return
	}
	for i := range records {
		task := &records[i]
		asked := g.requests.of(task)
		if asked.GPUs == 0 {
			continue
		}
		g.tasks++
		if asked.GPUs.IsFraction() {
			g.fractions++
		}
		if asked.Types != "" {
			g.typed++
		}
		g.total += asked.GPUs
		g.widest = max(g.widest, asked.GPUs)
		g.milliSeconds += float64(asked.GPUs) * task.length
		g.anyLacksRuntime = g.anyLacksRuntime || task.has(lengthInMI|hasRuntimes)
	}
}

func (g *gpuTally) addFacts(facts map[string]float64) {
	if g == nil {
		return
	}
	facts["gpu_tasks"] = float64(g.tasks)
	facts["gpu_tasks_with_fraction"] = float64(g.fractions)
	facts["gpu_tasks_with_type"] = float64(g.typed)
	facts["requested_gpus"] = g.total.Float()
	facts["widest_gpus"] = g.widest.Float()
	if !g.anyLacksRuntime {
		facts["work_gpu_s"] = g.milliSeconds / float64(workloads.GPU)
	}
}
