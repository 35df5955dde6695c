// Package conformance checks that a policy keeps to its contract, so that a test of your own can.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"

	"github.com/virga/virga/policies"
	"github.com/virga/virga/scenarios"
)

// A trial is a scenario in which a careless policy goes wrong.
type trial struct{ name, scenario string }

const (
	tasks = "workload = { count = 150, interarrival.exponential = 2, runtime.exponential = 10, cores.choice = [0.5, 1, 2], memory = '1 GiB', slack = 5 }\n"
	hosts = "energy.carbon = 300\nhosts = [{ count = 4, cores.cycle = [2, 4], mips.cycle = [1000, 2000], memory = '8 GiB', power = { idle = 50, peak = 150 }"
	vms   = "network.bandwidth = '1 GB/s'\nvms = [{ count = 6, memory = '1 GiB', interarrival = 100, utilization = { mean = 0.5, sd = 0.3 } }]\nuntil = '6 h'\n"
	bids  = "market = { bidders = 30, demand = { cpu.uniform = [1, 8], disk.uniform = [0, 8] }, bid.uniform = [1, 50], unit_cost.cpu = 1, capacity = "
)

func trials(slot policies.Slot) []trial {
	failing := hosts + ", failures = { mtbf = 200, mttr = 20 } }]\nrecovery.retries = 1000\n"
	return map[policies.Slot][]trial{
		policies.SchedulerSlot: {
			{"unequal hosts", tasks + hosts + " }]"},
			{"a batch", "workload = { count = 80, runtime.choice = [0, 5, 9] }\n" + hosts + " }]"},
			{"time sharing", tasks + hosts + ", sharing = 'time' }]"},
			{"VMs that start late, and one too small", tasks + hosts + " }]\nvms = [{ cores = 0.5 }, { count = 2, cores = 2, start = 30, boot = 10 }]"},
			{"hosts that sleep", tasks + hosts + ", sleep = { after = 1, up = 5 } }]"},
			{"workflows", "workload.workflows = { count = 3, tasks = 15, ccr = 1, interarrival = 50 }\nnetwork.bandwidth = '10 MB/s'\n" + hosts + " }]"},
			{"hosts that fail", tasks + failing},
		},
		policies.PlacementSlot:     {{"tasks", tasks + hosts + " }]"}, {"VMs", vms + hosts + " }]"}, {"hosts that fail", vms + failing}},
		policies.ConsolidationSlot: {{"services", vms + hosts + ", admission = 'demand' }]"}, {"hosts that fail", vms + failing}},
		policies.AutoscalerSlot:    {{"a pool that may be empty", tasks + "vms = [{ cores = 2, scale = { min = 0, max = 5 }, boot = 20 }]"}},
		policies.GovernorSlot:      {{"tasks", tasks + hosts + ", frequencies = [0.5, 1] }]"}, {"one level", vms + hosts + ", frequencies = [1] }]"}},
		policies.AuctionSlot:       {{"scarcity", bids + "{ cpu = 40, disk = 40 } }"}, {"plenty", bids + "{ cpu = 900, disk = 900 } }"}, {"bundles too large", bids + "{ cpu = 2, disk = 1 } }"}},
		policies.ServiceSlot:       {{"contexts", "users = { count = 10, steps = 50, contexts = 2, context_change.chance = 0.1 }"}, {"no staying", "users = { count = 10, steps = 50, may_stay = false }"}},
		policies.UploadSlot:        {{"rounds", "swarm = { trials = 5, pieces = 20 }"}, {"pieces", "swarm = { size = '20 MB', upload = '1 MB/s', pieces = 20 }"}},
	}[slot]
}

// Check runs a policy, with its default options, in small scenarios that hold what its slot may meet. Under audit, it must give no
// illegal answer, complete every task, and do the same when it is run again. The error has a line for each scenario in which it did not.
func Check(ctx context.Context, p policies.Policy) error {
	var faults []error
	for _, t := range trials(p.Slot) {
		first, err := t.run(ctx, p)
		if err == nil {
			var again map[string]float64
			if again, err = t.run(ctx, p); err == nil && !reflect.DeepEqual(first, again) {
				err = errors.New("two runs differ; draw only from the streams that the policy is given, and do not go by the order of a map")
			}
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", t.name, err))
		}
	}
	if trials(p.Slot) == nil {
		return fmt.Errorf("there is no slot %q", p.Slot)
	}
	return errors.Join(faults...)
}

func (t trial) run(ctx context.Context, p policies.Policy) (metrics map[string]float64, err error) {
	p.Name = "candidate"
	s, err := scenarios.Parse(t.scenario, scenarios.Options{Policies: []policies.Policy{p}, Set: []string{fmt.Sprintf("policies.%s=candidate", p.Slot)}, AllowExec: true})
	if err != nil {
		return nil, err
	}
	out, err := os.MkdirTemp("", "virga-conformance")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(out)
	summary, err := s.Run(ctx, scenarios.RunOptions{Out: out, Audit: true})
	if err != nil {
		return nil, err
	}
	r, metrics := summary.Results[0], map[string]float64{}
	if failure := r.Errors[r.Runs[0]]; failure != "" {
		return nil, errors.New(failure)
	}
	for name, estimate := range r.Metrics {
		metrics[name] = estimate.Mean
	}
	if metrics["tasks_failed"]+metrics["tasks_rejected"] > 0 {
		return nil, fmt.Errorf("not every task completed: %v", slices.Sorted(maps.Keys(r.Notes)))
	}
	return metrics, nil
}
