package workload

import (
	"fmt"

	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/scenarios/internal/inputs"
	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// nearlyEmpty is the load below which a cluster of GPUs is called nearly empty.
const nearlyEmpty = 0.05

// DescribeGPUs says what the tasks of a trace ask of GPUs. It is empty if they ask for none.
func DescribeGPUs(t *trace.Trace) string {
	figure := func(fact string) string { return study.Figure(t.Facts[fact]) }
	asking := int(t.Facts["gpu_tasks"])
	if asking == 0 {
		return ""
	}
	text := study.Count(asking, "task") + " with GPUs: " +
		figure("requested_gpus") + " in all, and at most " + figure("widest_gpus") + " for a task"
	if t.Facts["gpu_tasks_with_fraction"] > 0 {
		text += "; " + figure("gpu_tasks_with_fraction") + " with a fraction of one"
	}
	if t.Facts["gpu_tasks_with_type"] > 0 {
		text += "; " + figure("gpu_tasks_with_type") + " with a type"
	}
	return text
}

// describeUseOfGPUs says what the scenario makes of the GPUs that the trace gives its tasks.
func (s *Source) describeUseOfGPUs() (sentences []string) {
	hasGPUs, _ := s.trace.HasGPUs()
	types, _ := s.trace.GPUTypes()
	switch {
	case s.GPUs.Given():
		sentences = append(sentences, "The numbers of GPUs come from the scenario.")
	case hasGPUs && !s.usesTraceGPUs:
		sentences = append(sentences, "The GPUs are ignored, since no machine has any.")
	}
	if types != nil && s.GPUTypes != nil {
		sentences = append(sentences, "The scenario overrides the types of GPU.")
	}
	if leftOut := s.podsLeftOut(s.rows); leftOut > 0 {
		sentences = append(sentences, "The replay leaves out "+podsThatWere(leftOut)+" never scheduled.")
	}
	return sentences
}

// emptiness gives a clause that says that a trace of GPUs, replayed at its own pace, leaves the cluster nearly empty.
// It gives nothing if that is not so.
func (w *Workload) emptiness(site func() *platform.Site, setting Setting) (clause string) {
	if len(w.sources) != 1 || w.keys.Pace != (Pace{}) || setting.IgnoresTimes {
		return ""
	}
	s := w.sources[0]
	if !s.usesTraceGPUs || s.Pace != (Pace{}) || site().GPUs() == 0 {
		return ""
	}
	load := s.measureArrivals(site(), setting).load
	if load == 0 || load >= nearlyEmpty {
		return ""
	}
	return fmt.Sprintf("the trace is a load of only %s%%, so the cluster is nearly empty",
		study.Precise(study.Significant(100*load, 2)))
}

// warnOfEmptiness says what to do if the cluster is nearly empty.
func (w *Workload) warnOfEmptiness(site func() *platform.Site, setting Setting) {
	clause := w.emptiness(site, setting)
	if clause == "" {
		return
	}
	advice := "take fewer hosts, or raise the load"
	if w.sources[0].trace.Format == trace.OpenB {
		advice = InflationAdvice
	}
	setting.Cache.Warn("replayed in time, %s and policies look alike; %s", clause, advice)
}

// measureGPUWork adds up the platform.GPUWork of the first replication, once for a whole study.
func (s *Source) measureGPUWork(tasks workloads.Workload, key any, setting Setting) float64 {
	if !s.hasGPUs() {
		return 0
	}
	needOf := s.gpuNeeds(draws.Instance{Seed: setting.Seed})
	sum := func() (work float64, err error) {
		for task := range tasks.All {
			work += platform.GPUWork(task, needOf(task))
		}
		return work, nil
	}
	if s.GPUs.Given() {
		work, _ := sum() // Other configurations may give the same tasks other GPUs.
		return work
	}
	type gpuKey struct{ ofTasks any }
	work, _ := inputs.Once(setting.Cache, gpuKey{key}, sum)
	return work
}
