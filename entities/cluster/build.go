package cluster

import (
	"fmt"
	"slices"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster/internal/hugepage"
)

// New builds a cluster on an engine, and places the VMs that start at once. The cluster's events live in a scope of
// their own, so any number of clusters can share the engine.
func New(e *engine.Engine, config Config) (*Cluster, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	c := new(Cluster)
	c.wire(e.Scope(), &config)
	if err := c.build(&config); err != nil {
		c.run.fail(err) // This leaves no event of the cluster on the engine.
		return nil, err
	}
	return c, c.run.err
}

// wire gives each component its settings, and the other components that it uses. It sets no event.
func (c *Cluster) wire(e *engine.Engine, config *Config) {
	c.run.engine = e
	c.run.watches = newStopwatches(e)
	c.tasks = &c.executor.tasks
	c.fleet.hasVMs = config.hasVMs()
	c.fleet.tariffs = config.Tariffs
	c.fleet.mix = mixToPlace(config)
	c.metering = metering{engine: e, price: config.Price, carbon: config.Carbon}
	if config.Audit {
		c.audit = &audit{cluster: c, hosts: config.Hosts}
	}
	if config.hasGPUs() {
		c.fleet.gpus = &gpuLedger{
			run: &c.run, fleet: &c.fleet, audit: c.audit, needOf: config.GPUNeeds,
			meter: gpuMeter{engine: e, level: &c.metering.level, shared: map[deviceKey]*sharedDevice{}},
		}
	}
	c.endRule = endRule{
		run: &c.run, fleet: &c.fleet, intake: &c.intake, tasks: c.tasks, leases: &c.leases,
		services: &c.provisioner.services, sleep: &c.sleep, failures: &c.failures, pools: &c.pools,
		migrator: &c.migrator, scheduling: &c.scheduling, hasScheduler: config.Scheduler != nil,
	}
	fabric := &fabric{
		engine: e, config: config.Network, hostSpecs: config.Hosts, fleet: &c.fleet, audit: c.audit,
		connectsMachines: config.Workflows != nil,
	}
	loads := &loadTracker{
		fleet: &c.fleet, placement: &c.placement, frequencies: &c.frequencies, level: &c.metering.level,
	}
	c.wireTaskFlow(config, fabric, loads)
	c.wireMachineControl(config, fabric, loads)
}

func (c *Cluster) wireTaskFlow(config *Config, fabric *fabric, loads *loadTracker) {
	e := c.run.engine
	run := &c.run
	fleet := &c.fleet
	tasks := c.tasks
	c.intake = intake{
		run: run, endRule: &c.endRule, fleet: fleet, tasks: tasks, scheduling: &c.scheduling,
		dependencies: &c.dependencies, source: config.Tasks, upcoming: noTask,
	}
	c.intake.makeTimers(config.Submissions)

	c.scheduling = scheduling{
		run: run, tasks: &tasks.taskStore, policy: config.Scheduler, deadlines: config.Deadlines,
		view: View{cluster: c}, unplaced: noTask,
	}
	_, c.scheduling.replays = config.Scheduler.(Replayer)
	c.scheduling.makeTimers()
	c.wireTenancy(config)

	c.executor = executor{
		engine: e, scheduling: &c.scheduling, metering: &c.metering, audit: c.audit, gpus: fleet.gpus,
		gangs:     gangStore{engine: e, fleet: fleet, tasks: tasks},
		index:     machineIndex{run: run, fleet: fleet, view: &c.scheduling.view, dependencies: &c.dependencies},
		onChange:  loads.follow,
		onDrained: c.provisioner.retire,
	}
	c.executor.tasks = taskLedger{
		taskStore: taskStore{firstFree: noTask},
		run:       run, endRule: &c.endRule, scheduling: &c.scheduling, dependencies: &c.dependencies,
		audit: c.audit, waitingGauge: &c.metering.level.Waiting,
		observers: newObservers(config),
		attempts:  newAttemptLog(config, fleet),
		bound:     makespanBound{totalMIPS: config.MIPS()},
		reasons:   map[string]int{},
	}
	if config.Followers != nil {
		c.intake.takeFollowers(config.Followers)
	}
	if config.History != nil {
		rules := newPlacementRules(config, !c.scheduling.replays)
		c.executor.rules = rules
		c.executor.index.rules = rules
		tasks.rules = rules
	}
	if !fleet.hasVMs {
		c.executor.index.placer = config.Placer
	}
	if report := tasks.observers.MachineChanged; report != nil {
		c.executor.reporter = newMachineReporter(e, fleet, report)
	}
	c.dependencies = dependencies{
		run: run, fleet: fleet, tasks: tasks, scheduling: &c.scheduling, fabric: fabric, find: config.Workflows,
	}
	c.interrupter = interrupter{
		run: run, endRule: &c.endRule, fleet: fleet, tasks: tasks, scheduling: &c.scheduling,
		gangs: &c.executor.gangs, dependencies: &c.dependencies, maxRetries: config.Recovery.Retries,
	}
}

// wireTenancy may add an observer to the configuration, which is the cluster's own copy.
func (c *Cluster) wireTenancy(config *Config) {
	s := &c.scheduling
	s.tenancy = config.Tenancy
	_, s.hearsEveryEnd = config.Scheduler.(TenantScheduler)
	if s.tenancy == nil || len(s.tenancy.Quotas) == 0 || s.replays {
		return
	}
	s.quotas = newQuotaLedger(s.tenancy, s, &c.fleet)
	if c.audit != nil {
		config.Observers = append(slices.Clip(config.Observers), c.audit.quotaObserver(config))
	}
}

func (c *Cluster) wireMachineControl(config *Config, fabric *fabric, loads *loadTracker) {
	run := &c.run
	fleet := &c.fleet
	exec := &c.executor
	metering := &c.metering
	images := &imageDelivery{run: run, provisioner: &c.provisioner}
	c.provisioner = provisioner{
		run: run, endRule: &c.endRule, fleet: fleet, executor: exec, metering: metering, placement: &c.placement,
		fabric: fabric, images: images, bound: &c.tasks.bound,
		services: serviceSet{run: run, endRule: &c.endRule, metering: metering, release: c.provisioner.release},
	}
	c.placement = vmPlacement{
		run: run, fleet: fleet, fabric: fabric, view: &c.scheduling.view, audit: c.audit, placer: config.Placer,
		onRoom: func() {
			c.failures.noteRoom()
			c.leases.noteRoom()
		},
	}
	c.sleep = sleepControl{run: run, fleet: fleet, metering: metering, images: images}
	c.migrator = migrator{
		run: run, fleet: fleet, executor: exec, metering: metering, placement: &c.placement, fabric: fabric,
		loads: loads, audit: c.audit,
	}
	if config.Migration != nil {
		c.migrator.rules = *config.Migration
	}
	c.failures = hostFailures{
		run: run, fleet: fleet, metering: metering, placement: &c.placement, provisioner: &c.provisioner,
		interrupter: &c.interrupter, images: images, restartsInPlace: config.Recovery.InPlace,
	}
	c.pools = autoscaling{run: run, tasks: c.tasks, scheduling: &c.scheduling, provisioner: &c.provisioner}
	c.leases = leasing{
		run: run, endRule: &c.endRule, fleet: fleet, provisioner: &c.provisioner, scheduling: &c.scheduling,
		dependencies: &c.dependencies, audit: c.audit,
	}
	c.frequencies = frequencyControl{run: run, fleet: fleet, executor: exec, metering: metering, failures: &c.failures}
}

// build makes the hosts and machines, and sets the first events. The order of its steps decides ties between events.
func (c *Cluster) build(config *Config) error {
	if config.Timeline {
		c.metering.startTimeline()
	}
	if config.Reader != nil {
		c.metering.startIntegrating()
		config.Reader(c)
	}
	if config.Explain != nil {
		c.tasks.explainer = newExplainer(c, config.Explain)
	}
	c.tasks.isPlain = c.fleet.gpus == nil && c.scheduling.quotas == nil && c.tasks.rules == nil && config.Explain == nil
	if config.Workflows != nil {
		c.dependencies.start()
	}
	if config.Images != nil {
		if err := c.provisioner.images.start(config.Images, c.provisioner.fabric); err != nil {
			return err
		}
	}
	if c.fleet.hasVMs && len(config.Hosts) > 0 {
		c.buildHosts(config.Hosts)
	}
	if err := c.buildMachines(config.Platform); err != nil {
		return err
	}
	c.startBackgroundWork(config)
	c.scheduling.clearNews() // The scheduler is not told of the machines with which the cluster begins.
	if config.Leases {
		c.leases.start()
		c.tasks.bound.isVoid = true
	}
	c.intake.start()
	return nil
}

// buildHosts makes the hosts that carry VMs.
func (c *Cluster) buildHosts(specs []Host) {
	c.fleet.hosts = make([]host, len(specs))
	for i, spec := range specs {
		h := &c.fleet.hosts[i]
		*h = host{Host: spec, id: i, speed: 1, frequency: 1, share: 1}
		h.meter = c.metering.newMeter(&spec.Hardware)
		h.sleeper = c.newSleeper(i, spec.Sleep, h.meter)
		if spec.Overcommit > 1 || spec.Admission == ByDemand {
			h.followsDemand = true
			c.executor.anyOvercommitted = true
			c.executor.reportChanges()
			c.metering.startIntegrating()
		}
	}
	c.placement.forNewVMs = newAdmissionIndex(c.fleet.hosts, nil, false)
	c.fleet.awaited.hasRoomFor = func(vm *VM) bool { return c.HasRoom(*vm) }
}

// newSleeper gives nil for a host that has no sleep rule.
func (c *Cluster) newSleeper(host int, rule *Sleep, hostMeter *meter) *sleeper {
	if rule == nil {
		return nil
	}
	c.executor.reportChanges()
	return c.sleep.newSleeper(host, *rule, hostMeter)
}

// buildMachines makes a machine of each VM or, if there are no VMs, of each host.
func (c *Cluster) buildMachines(p Platform) error {
	specs := p.VMs
	if !c.fleet.hasVMs {
		specs = make([]VM, len(p.Hosts))
		for i, h := range p.Hosts {
			specs[i].Hardware = h.Hardware
		}
	}
	blocks := hugepage.Make[machineBlock](len(specs))
	lives := make([]lifecycle, len(specs))
	for i := range specs {
		blocks[i].timer = c.run.engine.NewTimer(engine.Completion, blocks[i].finish)
		if err := specs[i].check(); err != nil {
			return fmt.Errorf("VM %d: %w", i, err)
		}
	}
	for i, spec := range specs {
		c.provisioner.add(&blocks[i], &lives[i], spec)
		if !c.fleet.hasVMs {
			lives[i].sleeper = c.newSleeper(i, p.Hosts[i].Sleep, blocks[i].meter)
		}
	}
	if len(blocks) > cachedMachines {
		c.executor.prefetcher = &prefetcher{blocks: blocks, fleet: &c.fleet}
	}
	return nil
}

// startBackgroundWork starts all that goes on whether or not there are tasks.
func (c *Cluster) startBackgroundWork(config *Config) {
	if config.Price != nil || config.Carbon != nil || config.Pools != nil {
		c.metering.startIntegrating()
	}
	hasFrequencies := slices.ContainsFunc(config.Hosts, func(h Host) bool { return h.Frequencies != nil })
	if config.Governor != nil && hasFrequencies {
		c.executor.reportChanges()
		c.frequencies.start(config.Governor, config.Hosts)
	}
	if config.Migration != nil || config.Consolidator != nil {
		c.migrator.enable()
	}
	if config.Consolidator != nil {
		startConsolidating(config.Consolidator, &c.migrator)
	}
	if config.Autoscaler != nil && config.Pools != nil {
		c.pools.start(config.Autoscaler, config.Pools, c.fleet.machines)
	}
	for i := range config.Hosts {
		if outages := config.Hosts[i].Outages; outages != nil && !c.scheduling.replays {
			c.failures.follow(i, outages)
		}
	}
}
