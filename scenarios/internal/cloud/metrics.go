package cloud

import (
	"maps"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/measure"
	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/scenarios/internal/study"
)

// MachineMetrics gives the figures that a cluster itself has summed up.
// A metric that has no meaning in this run is left out, and not given as 0.
func (p *Part) MachineMetrics(result *cluster.Result, used platform.Used, site *platform.Site) map[string]float64 {
	metrics := map[string]float64{}
	metrics["utilization"] = result.Utilization
	if result.MakespanBound > 0 {
		metrics["makespan_bound_s"] = result.MakespanBound.Seconds()
	}
	if load, ok := result.Offered.Load(site.MIPS()); ok {
		metrics["offered_load"] = load
	}
	if len(site.VMs) > 0 {
		metrics["vm_utilization"] = result.VMUtilization
		metrics["vms_rejected"] = float64(result.VMsRejected)
	}
	// The VMs of a market come and go, so there is no set of machines to balance.
	if p.schedules && !p.machines.Leased {
		if degree, ok := measure.Imbalance(used, site); ok {
			metrics["imbalance_degree"] = degree
		}
	}
	if p.machines.MachineGroups().Priced() {
		metrics["cost"] = site.Bill(used)
	}
	if p.machines.HostsSleep() {
		metrics["host_wakes"] = float64(result.Wakes)
	}
	if p.machines.Scales() {
		metrics["vms_mean"] = result.MeanVMs
		metrics["scale_outs"] = float64(result.ScaleOuts)
	}
	addGPUMetrics(metrics, result, used, site)
	p.addEnergyMetrics(metrics, result)
	p.addConsolidationMetrics(metrics, result)
	p.addFailureMetrics(metrics, result)
	return metrics
}

// These are the cluster's words for what becomes of a standing load. The parts that make one leave its notes out.
const (
	NoRoomReason     = "standing load for which no machine had room"
	NoRoomNote       = "rejected: " + NoRoomReason
	StillRunningNote = "unfinished: still running at the end of the run"
)

// addNotes says why some tasks and VMs were not served.
func addNotes(record *study.Record, result *cluster.Result) {
	maps.Copy(record.Notes, result.Reasons)
	if withoutRoom := result.VMsRejected - result.VMsDeclined; withoutRoom > 0 {
		record.Notes["VM rejected: no host had the cores, speed, memory and unreserved MIPS for it"] = withoutRoom
	}
	if result.VMsDeclined > 0 {
		record.Notes["VM rejected: the placement policy declined every host that had room"] = result.VMsDeclined
	}
}

// tracksDemand reports whether the cluster follows, for each host, whether its VMs get what they want.
func (p *Part) tracksDemand() bool {
	return p.keys.Migrates() || p.machines.HasServices() && len(p.machines.Hosts) > 0
}

func (p *Part) addConsolidationMetrics(metrics map[string]float64, result *cluster.Result) {
	if p.keys.Migrates() {
		metrics["migrations"] = float64(result.Migrations)
		metrics["migrations_refused"] = float64(result.MigrationsRefused)
		metrics["migrations_aborted"] = float64(result.MigrationsAborted)
		metrics["migration_degradation_share"] = result.Degradation
		metrics["slav"] = result.UnmetTime * result.Degradation
		if result.Metered {
			metrics["energy_migration_kwh"] = result.MigrationJoules / measure.JoulesPerKWh
			metrics["esv"] = result.Joules / measure.JoulesPerKWh * metrics["slav"]
		}
	}
	if p.tracksDemand() {
		metrics["hosts_active_mean"] = result.ActiveHosts
		metrics["unmet_time_share"] = result.UnmetTime
	}
	// A market's winners are services too, but only a failure or a migration can leave them short.
	winnersCanBeShort := p.machines.Leased && !p.schedules && (p.hostsFail() || p.keys.Migrates())
	if p.machines.HasServices() || winnersCanBeShort {
		metrics["unmet_demand_share"] = result.UnmetDemand
	}
}

func (p *Part) addFailureMetrics(metrics map[string]float64, result *cluster.Result) {
	if p.hostsFail() {
		metrics["host_failures"] = float64(result.Failures)
		metrics["availability"] = result.Availability
	}
	if result.Offered.Tasks == 0 {
		return
	}
	metrics["preemptions"] = float64(result.Preemptions)
	if p.hostsFail() {
		metrics["retries"] = float64(result.Retries)
	}
	// A task that is suspended loses nothing, unless it takes time to resume.
	preemptionCosts := result.Preemptions > result.Suspensions || result.CheckpointWork > 0
	canLoseWork := p.hostsFail() || preemptionCosts || p.keys.Recovery.Checkpoint.Interval > 0
	if canLoseWork && result.TaskWork > 0 {
		metrics["lost_work_mi"] = result.LostWork
		metrics["lost_work_share"] = result.LostWork / result.TaskWork
		metrics["checkpoint_share"] = result.CheckpointWork / result.TaskWork
	}
}
