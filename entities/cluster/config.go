package cluster

import (
	"errors"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// Config describes one simulation of a cluster.
type Config struct {
	Platform
	// Tasks is the workload. It may be nil with Submissions or, without a Scheduler, if the VMs are all services.
	Tasks     workloads.Source
	Scheduler Scheduler
	Placer    Placer // nil takes the first host that fits
	// Leases says that VMs will come through Lease, until EndLeases.
	Leases bool
	// Submissions says that tasks will come through Submit, until EndSubmissions.
	Submissions bool
	// Followers, if set, gives the further tasks that are submitted when a task ends, in whatever state.
	// The Arrival of each is the time from that end. They cannot be Linked.
	Followers func(ended *workloads.Task) []workloads.Task

	Consolidator Consolidator // nil moves no VM
	Autoscaler   Autoscaler   // nil leaves the pools as they begin
	Governor     Governor     // nil keeps every host at its rated speed
	Migration    *Migration   // set it if any VM is to move
	Recovery     Recovery

	// Price and Carbon give the cost of a kWh, in money and in grams of CO2. Either may be nil.
	Price, Carbon *workloads.Signal
	// Deadlines, if set, says when a task should have completed; engine.Horizon is never. Only schedulers ask.
	Deadlines func(*workloads.Task) engine.Time

	// Images, if set, makes a VM wait for its host to have an image. It needs hosts that carry VMs.
	Images Images
	// Workflows is needed if any task is Linked.
	Workflows workloads.Finder
	// Noise, if set, gives the factor by which a task turns out longer than any scheduler is told.
	// It must give the same factor each time that it is asked about a task.
	Noise func(*workloads.Task) float64

	// GPUNeeds, if set, says what a task asks of GPUs. It must give the same each time that it is asked about a task.
	GPUNeeds func(*workloads.Task) workloads.GPUNeed
	// Mix, if set, gives the common classes of the tasks. It is called at most once, and only if the Placer asks.
	Mix func() *workloads.Mix

	// Tenancy, if set, says whose the tasks are, and may give quotas.
	Tenancy *Tenancy

	// History, if set, is asked about each task as it arrives.
	History func(*workloads.Task) History

	// Observe, if set, is told how each task ended. The outcome is valid until it returns.
	Observe func(*Outcome)
	// Interrupted, if set, is told in the same way of each attempt that is cut short.
	Interrupted func(*Outcome)
	// Observers watch the run. They are called in order, after Observe and Interrupted.
	Observers []Observer
	// Reader, if set, is handed the cluster before any policy is asked, even for the VMs that New places.
	// It enables Cluster.Read, and must not change the cluster.
	Reader func(*Cluster)
	// Audit checks as the run goes that no capacity is exceeded, that work is conserved,
	// that every task is accounted for and that energy adds up.
	Audit bool
	// Timeline enables Result.Timeline.
	Timeline bool
	// Explain, if set, picks a task. Result.Waits then says why that task waited.
	Explain func(*workloads.Task) bool
}

// hasVMs reports whether the machines are VMs. Otherwise they are the hosts.
func (c *Config) hasVMs() bool { return len(c.VMs) > 0 || c.Leases }

// hasGPUs reports whether a cluster needs a gpuLedger.
func (c *Config) hasGPUs() bool {
	return c.GPUNeeds != nil ||
		slices.ContainsFunc(c.Hosts, func(h Host) bool { return h.GPUs != nil }) ||
		slices.ContainsFunc(c.VMs, func(vm VM) bool { return vm.GPUs != nil })
}

func (c *Config) check() error {
	hasTasks := c.Tasks != nil || c.Submissions
	if hasTasks != (c.Scheduler != nil) || c.Leases && len(c.Hosts) == 0 {
		return errors.New("tasks need a scheduler, and leases need hosts")
	}
	hasServices := slices.ContainsFunc(c.VMs, func(vm VM) bool { return vm.Utilization != nil })
	if !hasTasks && !c.Leases && !hasServices {
		return errors.New("a cluster needs tasks, leases or VMs with a utilization")
	}
	hostsCarryVMs := len(c.Hosts) > 0 && c.hasVMs()
	if !hostsCarryVMs && (c.Images != nil || c.Consolidator != nil || c.Migration != nil) {
		return errors.New("images and migration need hosts that carry VMs")
	}
	limitsProduction := func(h Host) bool { return h.Production != workloads.Resources{} }
	if hostsCarryVMs && slices.ContainsFunc(c.Hosts, limitsProduction) {
		return errors.New("only hosts that run tasks themselves can limit production")
	}
	if m := c.Migration; m != nil && !(m.Slowdown >= 0 && m.Slowdown < 1 && m.Bandwidth >= 0 && m.Copies >= 0) {
		return errors.New("a migration's slowdown must be from 0 to below 1, and its bandwidth and copies 0 or more")
	}
	if k := c.Recovery.Checkpoint; min(k.Interval, k.Write, k.Restore, c.Recovery.Resume) < 0 {
		return errors.New("the times of a checkpoint must be 0 or more")
	}
	if err := c.Tenancy.check(); err != nil {
		return err
	}
	return c.Platform.check()
}
