package model

import (
	"cmp"
	"math"

	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// usualLoad is what a platform is sized for when a trace does not say what it ran on.
const usualLoad = 0.7

// batchDepth is how many tasks there are for each core when they all arrive at once.
const batchDepth = 10

// A Sizing is a platform that suits a trace.
type Sizing struct {
	Hosts    document.Table
	Recorded bool    // it is the one that the trace was recorded on
	Load     float64 // that the trace offers it; 0 if all tasks arrive at once

	BusyCores float64 // how many the trace keeps busy on average
}

// appetite is what a trace asks for, on cores of the reference speed.
type appetite struct {
	workloads.Demand
	widest workloads.Cores
	cores  float64 // of all tasks together
	spans  bool
}

func appetiteOf(t *trace.Trace) (a appetite) {
	scale := workloads.Scale{MIPS: referenceMIPS, Full: workloads.Resources{Cores: FullCores * workloads.Core, Memory: FullMemory}}
	for task := range t.Workload(scale, 0, t.Tasks).All {
		a.Add(task)
		a.widest, a.cores, a.spans = max(a.widest, task.Need.Cores), a.cores+task.Need.Cores.Float(), task.Spans
	}
	return a
}

// Size finds hosts for a trace, read from paths: those that it names or, if it names none or load is above 0,
// as many as it would keep at that load. They are never too few or too small for its widest job.
func Size(t *trace.Trace, paths []any, load float64) Sizing {
	a := appetiteOf(t)
	busy, paced := a.Load(referenceMIPS)
	wanted := busy / cmp.Or(load, usualLoad)
	if !paced {
		wanted = a.cores / batchDepth
	}
	count := func(cores float64) int64 { return int64(max(1, min(math.Round(wanted/cores), spec.MaxMachines))) }
	s, widest := Sizing{Hosts: document.Table{"name": "node"}, BusyCores: busy}, math.Ceil(a.widest.Float())
	var each float64
	switch {
	case len(t.Machines) > 0:
		each = t.Facts["machine_cpus"] * FullCores / float64(len(t.Machines))
		s.Hosts["trace"], s.Hosts["count"] = paths, count(each)
		if s.Recorded = load == 0; s.Recorded {
			s.Hosts["count"] = int64(len(t.Machines))
		}
		s.Hosts["cores"], s.Hosts["memory"] = int64(FullCores), FullMemory.String()
	case t.Relative():
		each = FullCores
		s.Hosts["count"], s.Hosts["cores"], s.Hosts["memory"] = count(each), int64(FullCores), FullMemory.String()
	case a.spans:
		// Jobs that span see one pool of processors, and one host is the quickest way to simulate that.
		if s.Recorded = load == 0 && t.Processors > 0; s.Recorded {
			wanted = float64(t.Processors)
		}
		each = max(widest, min(math.Round(wanted), workloads.MaxCores.Float()))
		s.Hosts["name"], s.Hosts["count"], s.Hosts["cores"] = "pool", int64(1), int64(each)
	default:
		each = max(1, widest)
		s.Hosts["count"], s.Hosts["cores"] = count(each), int64(each)
	}
	s.Load = busy / each / float64(s.Hosts["count"].(int64))
	return s
}
