package model

import (
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/workloads"
)

// upkeepSlots lists the decisions about the platform that go on beside scheduling.
func (m *Model) upkeepSlots() (slots []policies.Slot) {
	if m.spec.Migration != nil {
		slots = append(slots, policies.ConsolidationSlot)
	}
	if m.spec.Scales() {
		slots = append(slots, policies.AutoscalerSlot)
	}
	if m.spec.Governed() {
		slots = append(slots, policies.GovernorSlot)
	}
	return slots
}

// configure fills in all that concerns the platform alone.
func (m *Model) configure(config *cluster.Config, run Run, env study.Env, on *site) error {
	config.Platform, config.Migration, config.Recovery = on.Platform, migrationOf(m.spec.Migration), recoveryOf(&m.spec.Recovery)
	config.Price, config.Carbon, config.Audit = m.grid.price, m.grid.carbon, env.Audit
	for _, slot := range append(m.upkeepSlots(), policies.PlacementSlot) {
		policy, err := run.build(slot, env.Models)
		if err != nil {
			return err
		}
		switch slot {
		case policies.PlacementSlot:
			config.Placer = policy.(cluster.Placer)
		case policies.ConsolidationSlot:
			config.Consolidator, _ = policy.(cluster.Consolidator)
		case policies.AutoscalerSlot:
			config.Autoscaler, _ = policy.(cluster.Autoscaler)
		case policies.GovernorSlot:
			config.Governor = policy.(cluster.Governor)
		}
	}
	return nil
}

func upkeepMetrics() []study.Metric {
	const lower, higher, charted, tabled = study.Lower, study.Higher, study.Charted, study.Tabled
	return []study.Metric{
		{Name: "hosts_active_mean", Title: "hosts in use", Better: lower, Shown: tabled},
		{Name: "migrations", Title: "migrations", Better: lower, Shown: charted},
		{Name: "migrations_refused", Title: "moves refused", Better: lower, Shown: study.UnlessZero},
		{Name: "migrations_aborted", Title: "moves aborted", Better: lower},
		{Name: "energy_migration_kwh", Title: "migration energy", Unit: "kWh", Better: lower},
		{Name: "migration_degradation_share", Title: "degradation", Unit: study.Share, Better: lower, Shown: tabled},
		{Name: "unmet_time_share", Title: "time short", Unit: study.Share, Better: lower, Shown: charted},
		{Name: "unmet_demand_share", Title: "demand unmet", Unit: study.Share, Better: lower, Shown: tabled},
		{Name: "vms_mean", Title: "mean VMs", Better: lower, Shown: tabled},
		{Name: "scale_outs", Title: "VMs started", Better: lower},
		{Name: "host_failures", Title: "host failures"},
		{Name: "availability", Title: "availability", Unit: study.Share, Shown: tabled},
		{Name: "retries", Title: "retries", Better: lower, Shown: tabled},
		{Name: "preemptions", Title: "preemptions", Better: lower, Shown: study.UnlessZero},
		{Name: "lost_work_mi", Title: "lost work", Unit: "MI", Better: lower},
		{Name: "lost_work_share", Title: "work lost", Unit: study.Share, Better: lower, Shown: charted},
		{Name: "checkpoint_share", Title: "checkpointing", Unit: study.Share, Better: lower, Shown: tabled},
	}
}

func (m *Model) measureUpkeep(r *cluster.Result, metrics map[string]float64) {
	s := m.spec
	if s.Sleeps() {
		metrics["host_wakes"] = float64(r.Wakes)
	}
	if s.Migration != nil {
		metrics["migrations"], metrics["migration_degradation_share"] = float64(r.Migrations), r.Degradation
		if metrics["migrations_refused"], metrics["migrations_aborted"] = float64(r.MigrationsRefused), float64(r.MigrationsAborted); r.Metered {
			metrics["energy_migration_kwh"] = r.MigrationJoules / joulesPerKWh
		}
	}
	if m.followsDemand() {
		metrics["hosts_active_mean"], metrics["unmet_time_share"] = r.ActiveHosts, r.UnmetTime
	}
	if s.Serves() || s.Market != nil && !m.schedules && (s.Fails() || s.Migration != nil) {
		metrics["unmet_demand_share"] = r.UnmetDemand
	}
	if s.Scales() {
		metrics["vms_mean"], metrics["scale_outs"] = r.MeanVMs, float64(r.ScaleOuts)
	}
	if s.Fails() {
		metrics["host_failures"], metrics["availability"] = float64(r.Failures), r.Availability
	}
	if r.Offered.Tasks == 0 {
		return
	}
	if metrics["preemptions"] = float64(r.Preemptions); s.Fails() {
		metrics["retries"] = float64(r.Retries)
	}
	if r.TaskWork > 0 && (s.Fails() || r.Preemptions > 0 || s.Recovery.Checkpoint.Interval > 0) {
		metrics["lost_work_mi"], metrics["lost_work_share"], metrics["checkpoint_share"] = r.LostWork, r.LostWork/r.TaskWork, r.CheckpointWork/r.TaskWork
	}
}

func (m *Model) followsDemand() bool {
	return m.spec.Migration != nil || m.spec.Serves() && len(m.spec.Hosts) > 0
}

func upkeepSections() []study.Section {
	time := study.Axis{Title: "time", Unit: "s"}
	against := func(curve, heading, title string) study.Section {
		return study.Section{
			Curve: curve, Heading: heading, Title: "Power against " + title, X: time, Y: study.Axis{Title: "share of the peak", Unit: study.Share},
			Lines: []study.Line{{Curve: curve + " power", Title: "power"}, {Curve: curve, Title: title, Guide: true}},
		}
	}
	return []study.Section{
		{Curve: "active", Heading: "Consolidation", Title: "Hosts in use over time", X: time, Y: study.Axis{Title: "in use", Unit: "hosts"}},
		{Curve: "short", Heading: "Consolidation", Title: "Hosts with unmet demand over time", X: time, Y: study.Axis{Title: "short of MIPS", Unit: "hosts"}},
		{Curve: "migrating", Heading: "Consolidation", Title: "Migrations under way", X: time, Y: study.Axis{Title: "migrating", Unit: "VMs"}},
		{Curve: "down", Heading: "Failures", Title: "Hosts down over time", X: time, Y: study.Axis{Title: "down", Unit: "hosts"}},
		{Curve: "vms", Heading: "Autoscaling", Title: "VMs over time", X: time, Y: study.Axis{Title: "running", Unit: "VMs"}},
		against("intensity", "Carbon", "carbon intensity"),
		{Curve: "emitted", Heading: "Carbon", Title: "Carbon emitted so far", X: time, Y: study.Axis{Title: "CO2", Unit: "kg"}},
		against("price", "Electricity", "price"),
	}
}

func (m *Model) addUpkeepCurves(curves map[string]study.Curve, line timeline) {
	if m.followsDemand() {
		curves["active"] = line.of(func(l cluster.Level) float64 { return l.Active })
		curves["short"] = line.of(func(l cluster.Level) float64 { return l.Short })
	}
	if m.spec.Migration != nil {
		curves["migrating"] = line.of(func(l cluster.Level) float64 { return l.Migrating })
	}
	if m.spec.Fails() {
		curves["down"] = line.of(func(l cluster.Level) float64 { return l.Down })
	}
	if m.spec.Scales() {
		curves["vms"] = line.of(func(l cluster.Level) float64 { return l.VMs })
	}
	for name, signal := range map[string]*workloads.Signal{"intensity": m.grid.carbon, "price": m.grid.price} {
		if signal != nil && signal.Period() < engine.Horizon && curves["power"].X != nil {
			curves[name], curves[name+" power"] = overPeak(line.means(signal)), overPeak(curves["power"])
		}
	}
	if m.grid.carbon != nil {
		emitted, kilograms := line.means(m.grid.carbon), 0.0
		for i, level := range line.Levels {
			from, to := line.bounds(i)
			kilograms += max(1, m.spec.Energy.PUE) * level.Watts * (to - from).Seconds() / joulesPerKWh * emitted.Y[i] / 1000
			emitted.X[i], emitted.Y[i] = study.Round(to.Seconds()), study.Round(kilograms)
		}
		curves["emitted"] = emitted
	}
}

func overPeak(c study.Curve) study.Curve {
	peak := max(slices.Max(c.Y), -slices.Min(c.Y), 1e-300)
	c.Y = slices.Clone(c.Y)
	for i, y := range c.Y {
		c.Y[i] = study.Round(y / peak)
	}
	return c
}
