package workload

import (
	"math"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/scenarios/internal/values"
	"github.com/virga/virga/workloads"
)

// GPUKeys are the keys of a source that say what its tasks ask of GPUs.
type GPUKeys struct {
	GPUs values.Varying[values.GPUs] `key:"gpus"`
	// GPUTypes lists the types that will do.
	GPUTypes       []string                     `key:"gpu_type"`
	Gang           string                       `key:"gang" oneof:"one-machine pooled consolidated"`
	SpreadSlowdown values.Varying[values.Ratio] `key:"spread_slowdown"`
}

// anyType stands for all the types of GPU. It serves to override those that a trace names.
const anyType = "any"

// typeNames also takes several names in one text, with "|" between them, as traces write them.
func (k *GPUKeys) typeNames() (names []string) {
	for _, text := range k.GPUTypes {
		for name := range strings.SplitSeq(text, "|") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	if slices.Contains(names, anyType) {
		return nil
	}
	return names
}

// TurnGPUsOff reports whether the keys take the GPUs away from the tasks of a trace.
func (k *GPUKeys) TurnGPUsOff() bool { return k.GPUs.Constant != nil && *k.GPUs.Constant == 0 }

func (k *GPUKeys) gang() workloads.Gang {
	switch k.Gang {
	case "pooled":
		return workloads.Pooled
	case "consolidated":
		return workloads.Consolidated
	}
	return workloads.OneMachine
}

func (s *Source) hasGPUs() bool { return s.GPUs.Given() && !s.TurnGPUsOff() || s.usesTraceGPUs }

// HasGPUs reports whether some tasks may ask for GPUs.
func (w *Workload) HasGPUs() bool { return slices.ContainsFunc(w.sources, (*Source).hasGPUs) }

// checkGPUs refuses keys that have no GPUs to be about, and types that the scenario does not know.
func (s *Source) checkGPUs(machines *platform.Platform) error {
	if key := values.FirstGiven(s.GPUKeys); key != "" && !s.hasGPUs() && !s.TurnGPUsOff() {
		return document.Errorf(key, "is for tasks with GPUs; give them some, like gpus = 1")
	}
	if s.SpreadSlowdown.Given() && s.gang() != workloads.Pooled && !s.poolsTraceGangs() {
		return document.Errorf("spread_slowdown", `is for gangs that may be spread; add gang = "pooled"`)
	}
	known := machines.GPUTypes()
	for _, name := range s.typeNames() {
		if containsType(known, name) {
			continue
		}
		if known == nil {
			return document.Errorf("gpu_type", "is %q, but no machine has a gpu_type", name)
		}
		return document.Errorf("gpu_type", "unknown type of GPU %q; the scenario has %s",
			name, strings.Join(known, ", "))
	}
	return document.At("trace", s.checkTraceGPUTypes(known))
}

// containsType reports whether a list has a type of GPU, in upper or lower case.
func containsType(types []string, name string) bool {
	return slices.ContainsFunc(types, func(other string) bool { return strings.EqualFold(name, other) })
}

// gpuNeeds gives the function that says what one of the source's tasks asks of GPUs. It is nil if none asks for any.
func (s *Source) gpuNeeds(instance draws.Instance) func(*workloads.Task) workloads.GPUNeed {
	if !s.hasGPUs() {
		return nil
	}
	gpus := s.Streams(instance).ByTask("gpus", s.GPUs.Or(0))
	slowdown := s.Streams(instance).ByTask("spread_slowdown", s.SpreadSlowdown.Or(0))
	types, gang := strings.Join(s.typeNames(), "|"), s.gang()
	recorded := s.traceGPUNeeds(instance)
	return func(task *workloads.Task) workloads.GPUNeed {
		need := recorded(task.ID)
		if s.GPUs.Given() {
			drawn := gpus(task.ID)
			if drawn > 1 {
				drawn = math.Round(drawn) // A distribution can give values that no task could ask for.
			}
			need.GPUs = workloads.GPUsOf(drawn)
		}
		if s.GPUTypes != nil {
			need.Types = types
		}
		if s.Gang != "" {
			need.Gang = gang
		}
		if need.GPUs > workloads.GPU {
			need.Slowdown = slowdown(task.ID)
		}
		return need
	}
}

// GPUNeeds gives the function that says what a task asks of GPUs. It is nil if no task asks for any.
func (w *Workload) GPUNeeds(instance draws.Instance) func(*workloads.Task) workloads.GPUNeed {
	if !w.HasGPUs() {
		return nil
	}
	var bySource []func(*workloads.Task) workloads.GPUNeed
	for _, source := range w.AllSources() {
		bySource = append(bySource, source.gpuNeeds(instance))
	}
	return func(task *workloads.Task) workloads.GPUNeed {
		if needOf := bySource[task.Source]; needOf != nil {
			return needOf(task)
		}
		return workloads.GPUNeed{}
	}
}

// offeredLoad is the load that some tasks offer the cores or, if that is more, the GPUs. needOf may be nil.
func offeredLoad(
	tasks workloads.Workload, site *platform.Site, needOf func(*workloads.Task) workloads.GPUNeed,
) (load float64, ok bool) {
	var demand workloads.Demand
	gpuWork := 0.0
	for task := range tasks.All {
		demand.Add(task)
		if needOf != nil {
			gpuWork += platform.GPUWork(task, needOf(task))
		}
	}
	return site.Load(demand, gpuWork)
}
