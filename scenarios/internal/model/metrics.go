package model

import (
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/study"
)

// Metrics describes what a run of a cluster measures, in the order in which it is shown.
func Metrics() []study.Metric {
	return []study.Metric{
		{Name: "makespan_s", Title: "makespan", Unit: "s", Shown: study.Always},
		{Name: "makespan_bound_s", Title: "makespan bound", Unit: "s"},
		{Name: "wait_mean_s", Title: "mean wait", Unit: "s", Shown: study.Always},
		{Name: "response_mean_s", Title: "mean response", Unit: "s", Shown: study.Always},
		{Name: "response_p95_s", Title: "p95 response", Unit: "s", Shown: study.Always},
		{Name: "slowdown_bounded_mean", Title: "slowdown", Shown: study.Always},
		{Name: "offered_load", Title: "offered load"},
		{Name: "utilization", Title: "utilization", Unit: study.Share, Shown: study.Always},
		{Name: "vm_utilization", Title: "VM utilization", Unit: study.Share},
		{Name: "energy_kwh", Title: "energy", Unit: "kWh", Shown: study.Always},
		{Name: "energy_idle_kwh", Title: "idle energy", Unit: "kWh"},
		{Name: "tasks_completed", Title: "completed", Shown: study.Always},
		{Name: "tasks_rejected", Title: "rejected", Shown: study.UnlessZero},
		{Name: "tasks_failed", Title: "failed", Shown: study.UnlessZero},
		{Name: "tasks_unfinished", Title: "unfinished", Shown: study.UnlessZero},
		{Name: "vms_rejected", Title: "VMs rejected", Shown: study.UnlessZero},
	}
}

const joulesPerKWh = 3.6e6

// record leaves out the metrics that have no meaning in this run, rather than give them as 0.
func (m *Model) record(r *cluster.Result, w *watcher, on *site) study.Record {
	metrics := map[string]float64{"utilization": r.Utilization}
	for state, n := range r.Tasks {
		metrics["tasks_"+cluster.State(state).String()] = float64(n)
	}
	w.times.report(metrics)
	if r.Tasks[cluster.Completed] > 0 {
		metrics["makespan_s"] = r.Makespan.Seconds()
	}
	if r.MakespanBound > 0 {
		metrics["makespan_bound_s"] = r.MakespanBound.Seconds()
	}
	if load, ok := r.Offered.Load(on.MIPS()); ok {
		metrics["offered_load"] = load
	}
	if len(on.VMs) > 0 {
		metrics["vm_utilization"], metrics["vms_rejected"] = r.VMUtilization, float64(r.VMsRejected)
	}
	if r.Metered {
		metrics["energy_kwh"], metrics["energy_idle_kwh"] = r.Joules/joulesPerKWh, r.IdleJoules/joulesPerKWh
	}
	if r.VMsRejected > 0 {
		r.Reasons["VM rejected: no host had the cores, speed, memory and unreserved MIPS for it"] = r.VMsRejected
	}
	return study.Record{Metrics: metrics, Notes: r.Reasons}
}
