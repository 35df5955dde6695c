package cell

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios/internal/cloud"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/scenarios/internal/history"
	"github.com/virga/virga/scenarios/internal/inputs"
	"github.com/virga/virga/scenarios/internal/platform"
	"github.com/virga/virga/scenarios/internal/run"
	"github.com/virga/virga/scenarios/internal/study"
	"github.com/virga/virga/scenarios/internal/workload"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/trace"
)

// A Part is a cell with its limits worked out.
type Part struct {
	keys     Keys
	source   *workload.Source
	machines *machines
	// length is how long a run lasts.
	length engine.Time
	// capacity is that of the machines which are up at time 0.
	capacity history.Amounts
	record   *history.Record
	limits   limits
	// drawn is nil unless the scenario gives a number of machines. It is then their platform, at its physical size.
	drawn *platform.Platform
}

// Prepare makes the part. It also gives the platform of the cell, which takes the place of the scenario's.
// The workload must have been prepared for a cell.
func Prepare(
	keys Keys, hosts *platform.Platform, tasks *workload.Workload, cache *inputs.Cache,
) (*Part, *platform.Platform, error) {
	p := &Part{keys: keys, source: tasks.Sources()[0]}
	recorded, err := cache.Trace(hosts.Hosts[0].Trace, trace.Options{MachinesOnly: true})
	if err != nil {
		return nil, nil, err
	}
	opens, _ := p.source.Recorded().Window()
	from, to := p.source.CellPeriod()
	p.length = to - from
	p.machines = machinesBetween(recorded, opens+from, opens+to)
	if p.machines.alwaysUp == nil {
		return nil, nil, errors.New("no machine is there when the replay begins; give all of machine_events")
	}
	upAtStart := p.machines.upAtStart()
	p.capacity = capacityOf(hosts.WithRecordedHosts(upAtStart, nil), draws.Instance{})
	if p.record, err = history.OfCell(p.source, cache); err != nil {
		return nil, nil, err
	}
	p.limits = keys.limits(p.record, p.capacity)
	if p.record.Standing == 0 {
		cache.Warn("no run is under way when the replay begins, so the cell starts empty, as the real one did not; " +
			"the standing load is in the first part of the trace")
	}
	if hosts.Hosts[0].Count.Given() {
		p.drawn = hosts.WithDrawnHosts(upAtStart, nil)
		return p, hosts.WithDrawnHosts(upAtStart, p.overcommit), nil
	}
	return p, hosts.WithRecordedHosts(p.machines.all, p.overcommit), nil
}

func capacityOf(physical *platform.Platform, instance draws.Instance) (capacity history.Amounts) {
	for _, host := range physical.Draw(instance).Hosts {
		capacity.Add(workloads.Resources{Cores: host.Cores, Memory: host.Memory}, 1)
	}
	return capacity
}

// overcommit makes a host as large as the limits let it be filled.
func (p *Part) overcommit(host *cluster.Host) {
	physical := workloads.Resources{Cores: host.Cores, Memory: host.Memory}
	size := p.limits.all.of(physical)
	host.Cores = size.Cores
	host.Memory = size.Memory
	host.Production = p.limits.production.of(physical)
}

// Length is how long the recorded period lasts.
func (p *Part) Length() engine.Time { return p.length }

// Capacity is what the machines of an instance that are up at time 0 physically have.
func (p *Part) Capacity(instance draws.Instance) history.Amounts {
	if p.drawn != nil {
		return capacityOf(p.drawn, instance)
	}
	return p.capacity
}

// Inputs identifies the machines, which are not all among the platform's own inputs.
func (p *Part) Inputs() any { return p.machines.all }

// Slots is empty, because the cloud has the decisions.
func (p *Part) Slots() []policies.Slot { return nil }

// Random is false, because nothing in a cell as it was is drawn.
func (p *Part) Random() bool { return false }

// Describe gives the limits, and says where they come from.
func (p *Part) Describe(draws.Instance) []string {
	all, production := p.limits.all, p.limits.production
	origin := fmt.Sprintf("the record's peaks of %.3f and %.3f, with a margin of %s%%",
		p.record.Peak.Cores/p.capacity.Cores, p.record.Peak.Bytes/p.capacity.Bytes, study.Figure(100*p.keys.Margin))
	if p.keys.CPULimit > 0 && p.keys.MemoryLimit > 0 {
		origin = "as the scenario says"
	} else if cmp.Or(p.keys.CPULimit, p.keys.MemoryLimit) > 0 {
		origin = "the scenario's, or else " + origin
	}
	subject := "the cell as it was"
	if p.drawn != nil {
		subject = "the work of a cell of " + study.Count(len(p.machines.upAtStart()), "machine")
	}
	return []string{
		fmt.Sprintf("%s for %s s, with %s under way at the start",
			subject, study.Figure(p.length.Seconds()), study.Count(p.record.Standing, "run")),
		fmt.Sprintf("limits of %v times a machine's CPU and %v times its memory (%s)", all.cpu, all.memory, origin),
		fmt.Sprintf("limits for production alone of %v times the CPU and %v times the memory",
			production.cpu, production.memory),
	}
}

// Variations gives the same cell with tighter and looser limits.
func (p *Part) Variations() (variations []run.Variation) {
	for _, change := range p.keys.Sensitivity {
		if change == 0 {
			continue
		}
		cpu, memory := roundLimit(p.limits.all.cpu*(1+change)), roundLimit(p.limits.all.memory*(1+change))
		variations = append(variations, run.Variation{
			Of:     "the limits",
			Change: change,
			Label:  fmt.Sprintf("CPU %v, memory %v", cpu, memory),
			Set:    document.Table{"cell.cpu_limit": cpu, "cell.memory_limit": memory},
		})
	}
	return variations
}

// Presentation is empty, because the comparison with the record shows the cell's figures.
func (p *Part) Presentation() study.Presentation { return study.Presentation{} }

// Start gives the cluster each task's place in the cell.
func (p *Part) Start(r *run.Run) (run.Finish, error) {
	r.Done() // The cloud decides when the run ends.
	r.Cloud.Amend(func(config *cluster.Config) {
		if _, replays := config.Scheduler.(cluster.Replayer); !replays && p.drawn == nil {
			config.Tasks = p.endStandingRunsAtRemovals(config.Tasks)
		}
		config.History = p.historyOf
	})
	return p.finish, nil
}

func (p *Part) historyOf(task *workloads.Task) cluster.History {
	if task.Source != 0 {
		return cluster.History{Start: task.Arrival} // Another part has submitted this task.
	}
	recorded := p.source.Recorded().History(task.ID)
	from, _ := p.source.CellPeriod()
	return cluster.History{
		Start:      recorded.Start - from,
		Machine:    p.machines.homeOf(task.ID, recorded.Machine, task.Standing),
		HasMachine: p.drawn == nil,
		Evicted:    recorded.Evicted,
		Production: p.source.IsProduction(task),
		Apart:      recorded.Apart && p.keys.DifferentMachines,
		Job:        recorded.Job,
	}
}

// endStandingRunsAtRemovals ends each standing run when its machine is removed. Borg noticed a removal a little later,
// and the trace has the task's next run, so nothing is lost.
func (p *Part) endStandingRunsAtRemovals(tasks workloads.Source) workloads.Source {
	return workloads.SourceFunc(func(task *workloads.Task) bool {
		if !tasks.Next(task) {
			return false
		}
		if task.Standing {
			removal := p.machines.firstRemoval(p.historyOf(task).Machine)
			task.Length = min(task.Length, (removal-engine.Microsecond).Seconds()*p.source.MIPS())
		}
		return true
	})
}

// finish removes the figures that mean nothing in a cell.
func (p *Part) finish(record *study.Record) error {
	// Runs that the window cuts off have no known length, and the run ends with the window whatever the policy.
	for _, name := range []string{"offered_load", "makespan_bound_s"} {
		delete(record.Metrics, name)
	}
	// A machine that is absent at the start has not failed.
	if failures := record.Metrics["host_failures"]; failures > 0 {
		record.Metrics["host_failures"] = failures - float64(p.machines.absentAtStart)
	}
	// Most of a cell is still running when the window ends, so that is no fault of a policy.
	delete(record.Notes, cloud.StillRunningNote)
	return nil
}
