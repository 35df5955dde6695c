package model

import (
	"slices"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/extend"
	"github.com/virga/virga/scenarios/internal/auction"
	"github.com/virga/virga/scenarios/internal/cell"
	"github.com/virga/virga/scenarios/internal/cloud"
	"github.com/virga/virga/scenarios/internal/custom"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/history"
	"github.com/virga/virga/scenarios/internal/inflation"
	"github.com/virga/virga/scenarios/internal/inputs"
	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/sites"
	"github.com/virga/virga/scenarios/internal/swarm"
	"github.com/virga/virga/scenarios/internal/tenants"
	"github.com/virga/virga/scenarios/internal/users"
	"github.com/virga/virga/scenarios/internal/workload"
)

// An Environment is what all the models of one study share.
type Environment struct {
	Extensions extend.Extensions
	// Registry has the built-in policies and the program's.
	Registry []policies.Policy
	Cache    *inputs.Cache
}

// Prepare decodes and checks a scenario, reads its inputs, and puts its parts together.
func Prepare(tree document.Table, replications int, env *Environment) (*Model, error) {
	a, err := beginAssembly(tree, env)
	if err != nil {
		return nil, err
	}
	a.replications = replications
	steps := []func() error{
		a.followVMTrace,
		a.preparePlatform,
		a.prepareWorkload,
		a.prepareCell,
		a.prepareInflation,
		a.prepareCloud,
		a.checkGroups,
		a.prepareHistory,
		a.prepareSwarm,
		a.prepareUsersAndMarket,
	}
	if a.keys.Sites != nil {
		steps = []func() error{a.prepareSites, a.checkGroups}
	}
	for _, step := range append(steps, a.prepareTenants) {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return a.model()
}

// An assembly is a model that is being put together. A part is nil if the scenario does not have it.
type assembly struct {
	keys         *Keys
	env          *Environment
	replications int

	platform *platform.Platform
	grid     cloud.Grid
	// tasks is the workload that the cloud runs.
	tasks *workload.Workload

	cloud   *cloud.Part
	sites   *sites.Part
	cell    *cell.Part
	history *history.Part
	tenants *tenants.Part
	swarm   run.Part
	users   *users.Part
	market  *auction.Part
	custom  []*custom.Part

	inflation *inflation.Part
}

// beginAssembly decodes and checks a scenario.
// The program's parts are prepared first, because the checks depend on whether those submit tasks.
func beginAssembly(tree document.Table, env *Environment) (*assembly, error) {
	keys, err := decode(tree, &env.Extensions)
	if err != nil {
		return nil, err
	}
	a := &assembly{keys: keys, env: env}
	for _, table := range keys.customTables {
		part, err := custom.Prepare(table.part, table.value, keys.partSetup(), env.Cache)
		if err != nil {
			return nil, err
		}
		a.custom = append(a.custom, part)
		if part.UsesHosts() && keys.hostUser != "" {
			return nil, document.Errorf(part.Table(), "cannot share the hosts with [%s]; remove one", keys.hostUser)
		} else if part.UsesHosts() {
			keys.hostUser = part.Table()
		}
	}
	return a, keys.validate(a.tasksAreSubmitted())
}

func (a *assembly) tasksAreSubmitted() bool {
	return slices.ContainsFunc(a.custom, (*custom.Part).SubmitsTasks)
}

// followVMTrace hands workload.trace over to the VMs if it turns out to be a trace of their utilization.
// The scenario then has no workload.
func (a *assembly) followVMTrace() error {
	if a.keys.Market != nil || a.keys.Cell != nil || a.keys.Inflation != nil {
		return nil
	}
	isVMTrace, err := a.keys.Workload.IsVMTrace(a.env.Cache)
	if err != nil || !isVMTrace {
		return document.At("workload", err)
	}
	machines, err := a.keys.platformKeys().FollowingTrace(a.keys.Workload.Trace)
	if err != nil {
		return document.At("workload.trace", err)
	}
	a.keys.VMs = machines.VMs
	a.keys.Workload = workload.Keys{}
	return nil
}

func (a *assembly) preparePlatform() (err error) {
	if a.platform, err = platform.Prepare(*a.keys.platformKeys(), a.env.Cache); err != nil {
		return err
	}
	somethingElseEndsTheRun := a.keys.Until > 0 || a.keys.Workload.Given() || a.platform.Leased || a.tasksAreSubmitted()
	if !somethingElseEndsTheRun {
		if err := a.platform.ValidateServicesEnd(); err != nil {
			return err
		}
	}
	a.grid, err = cloud.ReadGrid(&a.keys.Energy, a.env.Cache)
	return err
}

func (a *assembly) workloadSetting() workload.Setting {
	return workload.Setting{
		Platform:     a.platform,
		Seed:         uint64(a.keys.Seed),
		Until:        a.keys.Until,
		Replications: a.replications,
		Cache:        a.env.Cache,
		IsCell:       a.keys.hasRecordedCell(),
		IgnoresTimes: a.keys.Inflation != nil,
	}
}

func (a *assembly) prepareWorkload() (err error) {
	var keys workload.Keys
	if a.keys.cloudRunsWorkload() {
		keys = a.keys.Workload
	}
	if a.tasks, err = workload.Prepare(keys, a.workloadSetting()); err != nil {
		return document.At("workload", err)
	}
	for _, part := range a.custom {
		part.JoinWorkload(a.tasks)
	}
	return nil
}

// prepareCell makes the platform that of the recorded cell, and ends the run with the recorded period.
func (a *assembly) prepareCell() (err error) {
	if !a.keys.hasRecordedCell() {
		return nil
	}
	if a.cell, a.platform, err = cell.Prepare(*a.keys.Cell, a.platform, a.tasks, a.env.Cache); err != nil {
		return document.At("cell", err)
	}
	a.keys.Until = a.cell.Length()
	return nil
}

// prepareInflation shuffles the platform's hosts, and ends the run soon after the offers.
func (a *assembly) prepareInflation() (err error) {
	if a.keys.Inflation == nil {
		return nil
	}
	a.keys.Until = inflation.Length
	a.inflation, a.platform, err = inflation.Prepare(*a.keys.Inflation, a.platform, a.tasks)
	return document.At("inflation", err)
}

func (a *assembly) checkGroups() error {
	if slices.Contains(a.keys.Output.GroupBy, "band") && !a.tasks.HasBands() {
		return document.Errorf("output.group_by", `only a Borg trace has bands; use "priority"`)
	}
	if slices.Contains(a.keys.Output.GroupBy, "gpus") && !a.tasks.HasGPUs() {
		return document.Errorf("output.group_by", "no task asks for GPUs; give the workload some, like gpus = 1")
	}
	return nil
}

func (a *assembly) prepareHistory() error {
	if a.tasks.HasHistory() && a.inflation == nil {
		a.history = &history.Part{Tasks: a.tasks, GroupBy: a.keys.Output.GroupBy, IsCell: a.cell != nil}
	}
	if a.cell != nil {
		a.history.Capacity = a.cell.Capacity
	}
	return nil
}

func (a *assembly) prepareTenants() error {
	if a.sites != nil || a.cloud != nil && a.cloud.Schedules() {
		a.tenants = tenants.New(a.keys.Tenants, a.keys.Policies, a.tasks, a.platform)
	} else if a.keys.Tenants != nil {
		return document.Errorf("tenants", "is for scheduled tasks, and this study has none")
	}
	return nil
}

func (a *assembly) prepareCloud() (err error) {
	if a.platform.Empty() {
		return nil
	}
	a.cloud, err = cloud.Prepare(*a.keys.cloudKeys(), cloud.Setting{
		Platform: a.platform,
		Workload: a.tasks,
		Grid:     a.grid,
		Seed:     uint64(a.keys.Seed),
		Until:    a.keys.Until,
		Cache:    a.env.Cache,
	})
	return err
}

// prepareSites takes the place of the cloud. The workload sees the machines of all the sites as one platform.
func (a *assembly) prepareSites() (err error) {
	a.sites, err = sites.Prepare(*a.keys.sitesKeys(), sites.Setting{
		Seed:     uint64(a.keys.Seed),
		Until:    a.keys.Until,
		Cache:    a.env.Cache,
		Registry: a.env.Registry,
		PrepareWorkload: func(joined *platform.Platform) (*workload.Workload, error) {
			a.platform = joined
			err := a.prepareWorkload()
			return a.tasks, err
		},
	})
	return err
}

func (a *assembly) prepareSwarm() (err error) {
	if a.keys.Swarm != nil {
		a.swarm, err = swarm.Prepare(*a.keys.Swarm, a.platform, a.keys.Until, a.env.Cache)
	}
	return err
}

func (a *assembly) prepareUsersAndMarket() (err error) {
	if a.keys.Market == nil {
		if a.keys.Users != nil {
			a.users = users.New(*a.keys.Users)
		}
		return nil
	}
	setting := auction.Setting{
		Setting:      a.workloadSetting(),
		Output:       a.keys.Output,
		RunsWorkload: a.keys.cloudRunsWorkload(),
		HostFigures:  cloud.HostFigures(),
	}
	if a.keys.Users != nil {
		a.users = users.NewBidders(*a.keys.Users, a.keys.Until)
		setting.Users = a.users
	}
	a.market, err = auction.Prepare(*a.keys.Market, a.keys.marketContext(), setting)
	return err
}

// model ends the assembly. It lists the parts both in the order in which they finish, and with the main one first.
func (a *assembly) model() (*Model, error) {
	m := &Model{
		keys:     a.keys,
		registry: a.env.Registry,
		platform: a.platform,
		tasks:    a.tasks,
		market:   a.market,
		tenants:  a.tenants,
	}
	if a.sites != nil {
		m.explainer = a.sites
	} else if a.cloud != nil && a.cloud.Schedules() {
		m.explainer = a.cloud
	}
	// The providers finish first, but a study is mainly about the parts that use them.
	providers, consumers := a.providers(), a.consumers()
	m.builtIn = slices.Concat(consumers, providers)
	m.parts = slices.Concat(providers, consumers)
	for _, part := range a.custom {
		m.parts = append(m.parts, part)
	}
	m.custom = a.custom
	for _, observer := range a.env.Extensions.Observers {
		adapted, err := custom.NewObserver(observer)
		if err != nil {
			return nil, err
		}
		m.observers = append(m.observers, adapted)
	}
	m.inputs = a.inputs()
	m.memory = a.estimateMemory()
	m.accounts = a.accounts
	return m, nil
}

// providers lists the parts that provide the machines and the files, and the parts that measure those.
func (a *assembly) providers() (parts []run.Part) {
	if a.cloud != nil {
		parts = append(parts, a.cloud)
	}
	if a.sites != nil {
		parts = append(parts, a.sites)
	}
	if a.history != nil {
		parts = append(parts, a.history)
	}
	if a.tenants != nil {
		parts = append(parts, a.tenants)
	}
	if a.cell != nil {
		parts = append(parts, a.cell)
	}
	if a.keys.hasPackedCell() {
		parts = append(parts, cell.Packing{Generated: a.cell == nil})
	}
	if a.swarm != nil {
		parts = append(parts, a.swarm)
	}
	return parts
}

// consumers lists the parts that fill, sell or ask for what the providers have.
func (a *assembly) consumers() (parts []run.Part) {
	if a.inflation != nil {
		parts = append(parts, a.inflation)
	}
	if a.market != nil {
		parts = append(parts, a.market)
	}
	if a.users != nil {
		parts = append(parts, a.users)
	}
	return parts
}

// accounts puts the calls, the tasks and the bids first, because those matter most to a reader.
func (a *assembly) accounts() []inputs.Account {
	var accounts []inputs.Account
	for _, part := range a.custom {
		accounts = append(accounts, part.Accounts()...)
	}
	accounts = append(accounts, a.tasks.Accounts(a.workloadSetting())...)
	if a.sites != nil {
		return append(accounts, a.sites.Accounts()...)
	}
	if a.market != nil {
		accounts = append(accounts, a.market.Accounts()...)
	}
	return slices.Concat(accounts, a.platform.Accounts(a.env.Cache), a.grid.Accounts)
}

// inputs lists what the platform and the workloads take from outside the scenario.
// Its order is part of the id of every stored run.
func (a *assembly) inputs() []any {
	inputs := slices.Concat([]any{a.platform.HostInputs(), a.grid.SHA256}, a.platform.VMInputs(), a.tasks.Inputs())
	if a.sites != nil {
		inputs = append(inputs, a.sites.Inputs())
	}
	if a.cell != nil {
		inputs = append(inputs, a.cell.Inputs())
	}
	if a.tenants != nil && a.tenants.IsMeasured() {
		inputs = append(inputs, "tenants") // A stored run without their figures cannot be used again.
	}
	for _, part := range a.custom {
		inputs = append(inputs, part.Inputs())
	}
	return inputs
}
