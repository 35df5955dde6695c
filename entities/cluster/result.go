package cluster

import (
	"context"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Result sums up a run.
type Result struct {
	Tasks   [states]int    // by State; together, the whole workload
	Reasons map[string]int // why tasks did not complete

	Offered  workloads.Demand // of the tasks that arrived
	End      engine.Time
	Makespan engine.Time // the last completion
	// MakespanBound is a time before which no policy could finish the admitted tasks.
	// It is 0 if some did not complete, or if VMs were leased.
	MakespanBound engine.Time

	Utilization   float64 // MIPS in use over total MIPS, of the hosts if there are any
	VMUtilization float64 // the mean over VMs of their busy share, while they existed
	VMsRejected   int
	VMsDeclined   int // the rejected VMs for which some host had room, but the Placer took none
	Wakes         int // of hosts

	GPUTime        float64 // the seconds for which tasks held GPUs, summed over the devices
	GPUUtilization float64 // that time as a share of all the devices' time, of the hosts if there are any

	Metered    bool // some host or VM has a power curve
	Joules     float64
	IdleJoules float64 // drawn while no task ran there, and so attributed to none
	EnergyCost float64 // by Config.Price
	Carbon     float64 // grams, by Config.Carbon

	Migrations, MigrationsRefused, MigrationsAborted int

	MigrationJoules float64 // the copying's share of what the hosts drew
	Degradation     float64 // the share of their demand that VMs lost by migrating
	ActiveHosts     float64 // the mean of Level.Active
	UnmetTime       float64 // the share of the active hosts' time in which they were short
	UnmetDemand     float64 // the share of the MI that services wanted and did not get
	MeanVMs         float64 // the mean of Level.VMs, where there are pools
	ScaleOuts       int     // VMs that an autoscaler started

	Failures             int     // of hosts
	Availability         float64 // the share of the hosts' time in which they were not down
	Retries, Preemptions int
	Suspensions          int // the preemptions after which the task kept its progress

	TaskWork       float64 // MI spent on tasks in all
	LostWork       float64 // MI that attempts which were cut short had done and not saved
	CheckpointWork float64 // MI spent on writing and reading checkpoints

	Timeline *Timeline // nil unless Config.Timeline is set
	Waits    []Wait    // of the task that Config.Explain picks
}

// summarize ends the tasks that are left, and collects the figures of every component.
func (c *Cluster) summarize(ctx context.Context) Result {
	if reporter := c.executor.reporter; reporter != nil {
		reporter.flush()
	}
	for _, m := range c.fleet.machines {
		m.advance()
		m.chargeEnergy()
	}
	if c.tasks.live > 0 || c.intake.hasUpcoming() {
		fate := c.fateOfLeftovers()
		c.executor.endRunningTasks(c.fleet.machines, fate)
		c.tasks.endUnstartedTasks(fate)
		c.intake.endUpcoming(ctx, fate.state)
	}

	r := Result{
		End:         c.run.now(),
		Wakes:       c.sleep.wakes,
		ScaleOuts:   c.pools.scaleOuts,
		Failures:    c.failures.count,
		Retries:     c.interrupter.retries,
		Suspensions: c.interrupter.suspensions,
		Preemptions: c.interrupter.preemptions + c.tasks.recordedEvictions,
	}
	c.tasks.report(&r)
	c.metering.report(&r, &c.fleet)
	c.migrator.report(&r)
	usage := c.leases.pastUsage
	for _, m := range c.fleet.machines {
		usage.add(m, &c.fleet)
	}
	c.bases = usage.report(&r, &c.fleet, c.metering.integral.Copying, c.migrator.lostByTasks)
	c.bases.possibleGPUTime = c.fleet.gpus.report(&r)
	if c.audit != nil {
		c.audit.checkTotals(&r, &usage)
	}
	return r
}
