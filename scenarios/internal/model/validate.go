package model

import (
	"errors"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/swarm"
)

const (
	noMachines    = "there is nothing to run tasks on; add [[hosts]] or [[vms]]"
	oneDataCentre = "is for one data centre, and cannot go with [[sites]]; remove one of them"
)

// validate looks for conflicts between the tables of a scenario. It changes nothing and reads no file.
// submitted says whether a part of the program submits tasks.
func (k *Keys) validate(submitted bool) error {
	if k.Inflation != nil {
		if submitted {
			return document.Errorf("inflation", "cannot offer the tasks that a part submits; make that part a source")
		}
		if err := k.inflationContext().Validate(); err != nil {
			return document.At("inflation", err)
		}
	}
	if k.hostUser != "" {
		if err := k.validateHostUser(submitted); err != nil {
			return err
		}
	}
	if k.Sites != nil {
		return k.validateWithSites(submitted)
	}
	if err := k.sitesKeys().ValidateWithoutSites(); err != nil {
		return err
	}
	if err := k.validateParts(submitted); err != nil {
		return err
	}
	if err := k.validateOutput(submitted); err != nil {
		return err
	}
	machines := k.platformKeys()
	hasOtherPart := k.Users != nil || k.Market != nil || k.Swarm != nil || k.customTables != nil
	if machines.Empty() && !hasOtherPart {
		return errors.New(noMachines)
	}
	if err := machines.Validate(); err != nil {
		return err
	}
	if err := k.cloudKeys().Validate(machines); err != nil {
		return err
	}
	return k.validateWorkload(submitted)
}

// validateHostUser checks how a part that puts VMs on the hosts meets the rest.
func (k *Keys) validateHostUser(submitted bool) error {
	const cannotShare = "cannot share the hosts with [%s]; remove one of them"
	switch {
	case k.Sites != nil:
		return document.Errorf(k.hostUser, oneDataCentre)
	case k.Market != nil:
		return document.Errorf("market", cannotShare, k.hostUser)
	case k.Cell != nil:
		return document.Errorf("cell", cannotShare, k.hostUser)
	case k.Inflation != nil:
		return document.Errorf("inflation", cannotShare, k.hostUser)
	case (k.Workload.Given() || submitted) && !k.platformKeys().HasWorkers():
		return document.Errorf("workload", "needs [[vms]] to run on, since the hosts carry those of [%s]", k.hostUser)
	case k.Output.Machines == "csv":
		return document.Errorf("output.machines",
			"is for a fixed list of machines, and those of [%s] come and go; remove it", k.hostUser)
	}
	return nil
}

// validateWithSites leaves the checks of the machines to the sites, each of which checks its own.
func (k *Keys) validateWithSites(submitted bool) error {
	switch {
	case k.Market != nil:
		return document.Errorf("market", oneDataCentre)
	case k.Users != nil:
		return document.Errorf("users", "is for users who choose services, and cannot go with [[sites]]; "+
			"for users who send tasks, give workload.users")
	case k.Swarm != nil:
		return document.Errorf("swarm", oneDataCentre)
	case k.Cell != nil:
		return document.Errorf("cell", oneDataCentre)
	case submitted:
		return document.Errorf("sites", "cannot take the tasks that a part submits; make that part a source of tasks")
	case k.platformKeys().Empty():
		return errors.New(noMachines + ", each with its site")
	}
	if err := k.validateOutput(false); err != nil {
		return err
	}
	if err := document.At("workload", k.Workload.Validate(k.Until > 0)); err != nil {
		return err
	}
	return k.sitesKeys().Validate()
}

// validateParts lets each optional part check how it meets the others.
func (k *Keys) validateParts(submitted bool) error {
	machines := k.platformKeys()
	hasTasksOrChanges := k.Workload.Given() || len(k.Changes) > 0
	if k.Market != nil {
		if err := k.Market.Validate(k.marketContext()); err != nil {
			return err
		}
		if submitted && !k.cloudRunsWorkload() {
			return document.Errorf("market.vm.runs",
				`must be "workload", since another part submits tasks that need the winners' VMs`)
		}
	} else if k.Users != nil {
		hasOthers := !machines.Empty() || hasTasksOrChanges || k.Swarm != nil || k.Until > 0
		if err := k.Users.ValidateWithoutMarket(hasOthers); err != nil {
			return err
		}
	}
	if k.Cell != nil {
		return document.At("cell", k.cellContext().Validate())
	}
	if k.Swarm == nil {
		return nil
	}
	in := swarm.Context{Machines: machines, HasTasksOrChanges: hasTasksOrChanges, Until: k.Until}
	return document.At("swarm", k.Swarm.Validate(in))
}

// validateOutput refuses files and groups that no part of the scenario could give.
func (k *Keys) validateOutput(submitted bool) error {
	output := &k.Output
	schedules := k.cloudRunsWorkload() || submitted
	if k.Market != nil {
		return k.validateMarketOutput(schedules)
	}
	if k.platformKeys().Empty() && !schedules {
		switch {
		case output.Machines == "csv":
			return document.Errorf("output.machines", "is for hosts or VMs, and this study has none")
		case output.WritesTasks():
			return document.Errorf("output.tasks", "is for scheduled tasks, and this study has none")
		case output.GroupBy != nil:
			return document.Errorf("output.group_by", "is for scheduled tasks, and this study has none")
		}
	}
	if output.Bidders == "csv" {
		return document.Errorf("output.bidders", "needs a [market]")
	}
	return nil
}

// validateMarketOutput is validateOutput for a scenario with a market.
func (k *Keys) validateMarketOutput(schedules bool) error {
	const alternative = `a market has bidders = "csv"`
	switch output := &k.Output; {
	case output.Machines == "csv":
		return document.Errorf("output.machines",
			"is for a fixed list of machines, and a market's VMs come and go; remove it, since "+alternative)
	case schedules:
		return nil
	case output.Tasks == "parquet":
		// Without scheduled tasks, a market takes tasks = "csv" as a wish for its file of bidders.
		return document.Errorf("output.tasks", "is for scheduled tasks, and this study has none; "+alternative)
	case output.GroupBy != nil:
		return document.Errorf("output.group_by", "is for scheduled tasks, and this study has none; "+alternative)
	}
	return nil
}

// validateWorkload requires a workload wherever the machines would have nothing else to do.
func (k *Keys) validateWorkload(submitted bool) error {
	machines := k.platformKeys()
	if !k.Workload.Given() && (machines.Empty() || machines.Leased || machines.HasServices() || submitted) {
		return nil
	}
	if machines.Leased {
		return document.At("workload", k.Workload.Validate(k.Until > 0))
	}
	if machines.Empty() {
		return errors.New(noMachines)
	}
	// A trace may turn out to be one of VMs, which the services then follow.
	if k.Workload.Trace == nil && machines.HasServices() && !machines.HasWorkers() {
		return errors.New("every VM follows a utilization, so none could run the workload; " +
			"add a group without one, or remove [workload]")
	}
	return document.At("workload", k.Workload.Validate(k.Until > 0))
}

// unusedKeys gives a warning for each key that has no effect because of another table.
func (k *Keys) unusedKeys(hasWorkflows bool) (warnings []string) {
	usesNetwork := hasWorkflows && k.Sites == nil || k.cloudKeys().Migrates() || k.Swarm != nil
	if k.platformKeys().HasNetwork() && !usesNetwork {
		warning := "[network] and bandwidths have no effect without workflows, migration or a swarm"
		if k.Sites != nil {
			warning = "within a site, [network] and the machines' bandwidths are only for migration; " +
				"give the bandwidth to [wan] or to the site"
		}
		warnings = append(warnings, warning)
	}
	if k.Network.Tolerance > 0 && !k.Network.Contention && k.Swarm == nil {
		warnings = append(warnings, "network.tolerance has no effect without network.contention = true")
	}
	if k.Inflation != nil && k.namesPolicy(policies.SchedulerSlot) {
		warnings = append(warnings, "policies.scheduler has no effect with [inflation], since no task waits")
	}
	if len(k.Hosts) == 0 && k.namesPolicy(policies.PlacementSlot) {
		warnings = append(warnings, "policies.placement has no effect without [[hosts]]")
	}
	return warnings
}
