package workload

import (
	"fmt"
	"strings"

	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// This file takes what tasks ask of GPUs from their trace. A key wins over the column of its name.

// prepareTraceGPUs decides whether the tasks ask for the GPUs that the trace gives them.
//
// If no machine has GPUs, those of a task CSV or a sacct export are ignored, and the tables of Philly and ITP are read
// as task CSVs. Scenarios that were written for the first release depend on both.
func (s *Source) prepareTraceGPUs(options trace.Options, setting Setting) (err error) {
	hasGPUs, fault := s.trace.HasGPUs()
	if !hasGPUs || s.TurnGPUsOff() {
		return nil
	}
	if s.GPUs.Given() {
		if types, _ := s.trace.GPUTypes(); types != nil && s.GPUTypes == nil {
			return fault // The types were read only up to the fault.
		}
		return nil
	}
	format := s.trace.Format
	isTableOfJobs := format == trace.Philly || format == trace.ITP
	mayBeTaskCSV := isTableOfJobs && options.Format == "" && s.trace.ConvertedFrom == nil
	const advice = "to simulate them, give the hosts some, like gpus = 8"
	switch {
	case setting.Platform.HasGPUs():
	case format == trace.CSV || format == trace.Sacct:
		setting.Cache.Warn("the trace's GPUs are ignored, since no machine has any; " + advice)
		return nil
	case mayBeTaskCSV:
		setting.Cache.Warn("the trace's GPUs are ignored, since no machine has any, and it is read as a task CSV; " +
			advice)
		options.Format = trace.CSV
		s.trace, err = setting.Cache.Tasks(s.Trace, options)
		return err
	}
	s.usesTraceGPUs = true
	return fault
}

// poolsTraceGangs reports whether the tasks are pooled gangs because their trace says so.
func (s *Source) poolsTraceGangs() bool {
	return s.IsTrace() && s.Gang == "" && s.trace.GPUNeed(0).Gang == workloads.Pooled
}

// checkTraceGPUTypes refuses a type that the trace names, and that the scenario does not know.
func (s *Source) checkTraceGPUTypes(known []string) error {
	if !s.IsTrace() || !s.hasGPUs() || s.GPUTypes != nil {
		return nil
	}
	names, places := s.trace.GPUTypes()
	for i, name := range names {
		if containsType(known, name) {
			continue
		}
		has := "no machine has a gpu_type"
		if len(known) > 0 {
			has = "the scenario has " + strings.Join(known, ", ")
		}
		return fmt.Errorf(`%s: unknown type of GPU %.40q; %s. Add hosts of that type, `+
			`or let the tasks take any with gpu_type = "any" beside the trace`, places[i], name, has)
	}
	return nil
}

// traceGPUNeeds gives the function that says what the trace has a task ask of GPUs.
func (s *Source) traceGPUNeeds(instance draws.Instance) func(id int32) workloads.GPUNeed {
	if !s.IsTrace() {
		return func(int32) workloads.GPUNeed { return workloads.GPUNeed{} }
	}
	rowOf := s.rowByID(instance)
	return func(id int32) workloads.GPUNeed { return s.trace.GPUNeed(rowOf(id)) }
}
