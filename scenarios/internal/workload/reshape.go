package workload

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/workloads"
)

// Tasks gives the tasks of an instance, from all the sources and with every reshaping applied.
func (w *Workload) Tasks(instance draws.Instance, site *platform.Site) workloads.Workload {
	tasks := w.merged(instance, site)
	if instance.Opening {
		return tasks.Opening()
	}
	if w.keys.hasNamedSources() {
		tasks = w.keys.Pace.apply(tasks, site, w.GPUNeeds(instance))
		tasks = w.withWarmup(tasks, w.keys.Warmup)
	}
	if w.MostTasks() >= endless && w.until > 0 {
		tasks = tasks.While(func(task *workloads.Task) bool { return task.Arrival <= w.until })
	}
	return tasks
}

// merged reshapes each source by its own keys, and merges them by arrival.
func (w *Workload) merged(instance draws.Instance, site *platform.Site) workloads.Workload {
	var all []workloads.Workload
	for _, source := range w.sources {
		tasks := source.withPriorities(source.tasks(instance, site), instance)
		if source.Rescale != nil {
			tasks = tasks.Rescale(source.Rescale.rescaling())
		}
		// An opening needs no arrival times, and working them out can mean reading the whole trace.
		if !instance.Opening {
			tasks = source.Pace.apply(tasks, site, source.gpuNeeds(instance))
			if source.Start > 0 {
				tasks = tasks.Shift(source.Start)
			}
			tasks = w.withWarmup(tasks, source.Warmup)
		}
		all = append(all, tasks)
	}
	return workloads.Merge(all...)
}

func (p *Pace) apply(
	tasks workloads.Workload, site *platform.Site, gpuNeeds func(*workloads.Task) workloads.GPUNeed,
) workloads.Workload {
	if p.AtOnce {
		return tasks.Map(func(task *workloads.Task) { task.Arrival = 0 })
	}
	if p.Speedup > 0 {
		tasks = tasks.Speedup(p.Speedup)
	}
	if p.Load > 0 {
		if load, ok := offeredLoad(tasks, site, gpuNeeds); ok && load > 0 {
			tasks = tasks.Speedup(p.Load / load)
		}
	}
	if p.Tide != nil {
		tasks = tasks.Tide(p.Tide.Period, p.Tide.Ratio)
	}
	return tasks
}

// withWarmup leaves a first share of the tasks out of the metrics. The share is of those that arrive during the run.
func (w *Workload) withWarmup(tasks workloads.Workload, share float64) workloads.Workload {
	if share == 0 {
		return tasks
	}
	arriving := tasks
	if w.until > 0 {
		arriving = tasks.Between(0, w.until+engine.Nanosecond)
	}
	// The small term keeps a product such as 0.29 × 100 from being rounded down to 28.
	return tasks.Warmup(int(share*float64(arriving.Demand().Tasks) + 1e-9))
}

// without leaves out the tasks that pass a test.
func without(tasks workloads.Workload, isUnwanted func(*workloads.Task) bool) workloads.Workload {
	return func() workloads.Source {
		source := tasks()
		return workloads.SourceFunc(func(task *workloads.Task) bool {
			for source.Next(task) {
				if !isUnwanted(task) {
					return true
				}
			}
			return false
		})
	}
}
