package model

import (
	"slices"
	"strings"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/study"
)

// taskMetrics describes what a run of a cluster measures, in the order in which it is shown.
func taskMetrics() []study.Metric {
	const lower, higher, charted, tabled = study.Lower, study.Higher, study.Charted, study.Tabled
	return slices.Concat([]study.Metric{
		{Name: "makespan_s", Title: "makespan", Unit: "s", Better: lower, Shown: charted},
		{Name: "makespan_bound_s", Title: "makespan bound", Unit: "s"},
		{Name: "makespan_gap", Title: "gap to bound", Unit: study.Share, Better: lower, GapOf: &[2]string{"makespan_s", "makespan_bound_s"}},
		{Name: "makespan_planned_s", Title: "planned makespan", Unit: "s"},
		{Name: "makespan_ratio", Title: "makespan ratio", Better: lower, RatioOf: "makespan_s"},
		{Name: "makespan_win_share", Title: "beats baseline", Unit: study.Share, Better: higher, WinsOf: "makespan_s"},
		{Name: "workflow_response_mean_s", Title: "mean workflow response", Unit: "s", Better: lower},
		{Name: "critical_on_fastest_share", Title: "critical tasks on the fastest", Unit: study.Share},
		{Name: "wait_mean_s", Title: "mean wait", Unit: "s", Better: lower, Shown: charted},
		{Name: "response_mean_s", Title: "mean response", Unit: "s", Better: lower, Shown: charted},
		{Name: "response_p95_s", Title: "p95 response", Unit: "s", Better: lower, Shown: charted},
		{Name: "slowdown_bounded_mean", Title: "slowdown", Better: lower, Shown: tabled},
		{Name: "deadline_miss_share", Title: "deadlines missed", Unit: study.Share, Better: lower, Shown: charted},
		{Name: "offered_load", Title: "offered load"},
		{Name: "utilization", Title: "utilization", Unit: study.Share, Better: higher, Shown: charted},
		{Name: "vm_utilization", Title: "VM utilization", Unit: study.Share, Better: higher},
		{Name: "energy_kwh", Title: "energy", Unit: "kWh", Better: lower, Shown: charted, Additive: true},
		{Name: "energy_idle_kwh", Title: "idle energy", Unit: "kWh", Better: lower},
		{Name: "energy_facility_kwh", Title: "facility energy", Unit: "kWh", Better: lower},
		{Name: "carbon_kg", Title: "carbon", Unit: "kg", Better: lower, Shown: charted},
		{Name: "energy_cost", Title: "energy cost", Better: lower, Shown: tabled},
		{Name: "host_wakes", Title: "wakes", Better: lower},
		{Name: "cost", Title: "cost", Better: lower, Shown: charted},
	}, upkeepMetrics(), []study.Metric{
		{Name: "manager_reward_mean", Title: "reward", Better: higher, Shown: tabled},
		{Name: "executor_reward_mean", Title: "first executor's reward", Better: higher},
		{Name: "weight_time_mean", Title: "weight of time", Unit: study.Share},
		{Name: "weight_energy_mean", Title: "weight of energy", Unit: study.Share},
		{Name: "weight_balance_mean", Title: "weight of balance", Unit: study.Share},
		{Name: "strategy_performance_share", Title: "performance strategy", Unit: study.Share},
		{Name: "strategy_energy_share", Title: "energy strategy", Unit: study.Share},
		{Name: "tasks_completed", Title: "completed", Better: higher, Shown: tabled, Additive: true},
		{Name: "tasks_measured", Title: "measured", Additive: true},
		{Name: "workflows_measured", Title: "workflows", Additive: true},
		{Name: "tasks_rejected", Title: "rejected", Better: lower, Shown: study.UnlessZero, Additive: true},
		{Name: "tasks_failed", Title: "failed", Better: lower, Shown: study.UnlessZero, Additive: true},
		{Name: "tasks_unfinished", Title: "unfinished", Better: lower, Shown: study.UnlessZero, Additive: true},
		{Name: "vms_rejected", Title: "VMs rejected", Better: lower, Shown: study.UnlessZero},
	})
}

// presentation judges a batch by its makespan, and a stream by its response times.
func (m tasks) presentation() study.Presentation {
	time, on := "makespan_s", m.platform(Run{})
	if slices.ContainsFunc(m.sources, func(s *source) bool { return !s.AtOnce && spreadsOut(s.windowed(Run{}, on).First(100_000)) }) && !m.spec.Workload.AtOnce {
		time = "response_mean_s"
	}
	if slices.ContainsFunc(m.sources, func(s *source) bool { return s.linked() && s.workflows() > 1 }) && time != "makespan_s" {
		time = "workflow_response_mean_s"
	}
	p := study.Presentation{
		Metrics: taskMetrics(), Headline: time, TradeOff: [2]string{time, "energy_kwh"}, GroupBy: m.spec.Output.GroupBy,
		GroupSize: "tasks_completed", Sections: sections(),
		Ablated: []string{"manager_reward_mean", "makespan_s", "response_mean_s", "energy_kwh", "vm_utilization"},
	}
	switch {
	case !m.schedules && m.metered():
		p.Headline, p.TradeOff[0] = "energy_kwh", "unmet_demand_share"
	case !m.schedules:
		p.Headline, p.TradeOff[0] = "unmet_demand_share", "unmet_demand_share"
	}
	if m.grid.carbon != nil {
		p.TradeOff[1] = "carbon_kg"
	} else if on.tariffs != nil && (!m.metered() || m.spec.Scales()) {
		p.TradeOff[1] = "cost"
	}
	if !m.linked() {
		p.Metrics = slices.DeleteFunc(p.Metrics, func(m study.Metric) bool { return m.RatioOf+m.WinsOf != "" })
	} else if time != "response_mean_s" {
		presentWorkflows(&p)
	}
	if m.images != nil {
		p.Add(m.images.presentation())
	}
	return p
}

// presentWorkflows leaves the times of single tasks to the summary, since it is whole workflows that their owners wait for.
func presentWorkflows(p *study.Presentation) {
	for i, m := range p.Metrics {
		if strings.HasPrefix(m.Name, "response_") || m.Name == "wait_mean_s" || m.Name == "slowdown_bounded_mean" {
			p.Metrics[i].Shown = ""
		}
	}
	p.Sections = slices.DeleteFunc(p.Sections, func(s study.Section) bool { return s.Curve == "response" })
}

func (m *Model) measureHosts(r *cluster.Result, metrics map[string]float64) {
	metrics["utilization"] = r.Utilization
	m.measureEnergy(r, metrics)
	m.measureUpkeep(r, metrics)
}

// record leaves out the metrics that have no meaning in this run, rather than give them as 0.
func (w *watcher) record(c *cluster.Cluster, r *cluster.Result, on *site) study.Record {
	metrics := map[string]float64{}
	if w.model.schedules {
		metrics = w.all.metrics()
	}
	w.model.measureHosts(r, metrics)
	if r.MakespanBound > 0 {
		metrics["makespan_bound_s"] = r.MakespanBound.Seconds()
	}
	if load, ok := r.Offered.Load(on.MIPS()); ok {
		metrics["offered_load"] = load
	}
	if len(on.VMs) > 0 {
		metrics["vm_utilization"], metrics["vms_rejected"] = r.VMUtilization, float64(r.VMsRejected)
	}
	if on.tariffs != nil {
		metrics["cost"] = on.cost(c)
	}
	if p := &w.paths; p.completed > 0 {
		metrics["critical_on_fastest_share"] = float64(p.onFastest) / float64(p.completed)
	}
	if r.VMsRejected > 0 {
		r.Reasons["VM rejected: no host had the cores, speed, memory and unreserved MIPS for it"] = r.VMsRejected
	}
	return study.Record{Metrics: metrics, Groups: w.groupMetrics(r.Metered), Notes: r.Reasons, Curves: w.model.curves(r, on, &w.all), Gantt: w.gantt.chart(r.End)}
}
