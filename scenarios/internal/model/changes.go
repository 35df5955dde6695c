package model

import (
	"cmp"
	"fmt"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/spec"
)

// group gives the number of the first machine in the group that a change names, and the size of the group.
func group(change *spec.Change, counts, vms []int) (first, size int) {
	if change.VMs != "" {
		counts = vms
	}
	return sum(counts[:change.Group]), counts[change.Group]
}

func (m *Model) checkChanges(*Inputs) error {
	hosts, vms := m.mostCounts()
	for i, change := range m.spec.Changes {
		if _, size := group(&change, hosts, vms); change.Count > size {
			return document.Errorf(fmt.Sprintf("changes.%d.count", i), "is more than the %d in the group; lower it", size)
		}
	}
	return nil
}

// scheduleChanges sets what happens to machines for after an instant's completions and before its arrivals.
func (m *Model) scheduleChanges(e *engine.Engine, c *cluster.Cluster, s *site) {
	for _, r := range s.releases {
		e.At(r.at, engine.Failure, func() { c.Release(r.vm) })
	}
	for _, change := range m.spec.Changes {
		first, size := group(&change, s.hostCounts, s.vmCounts)
		e.At(change.At, engine.Failure, func() {
			var targets []int
			for i := 0; change.To != "" && i < s.hostCounts[change.Target]; i++ {
				targets = append(targets, sum(s.hostCounts[:change.Target])+i)
			}
			for i := range min(cmp.Or(change.Count, size), size) {
				apply(c, &change, first+i, targets)
			}
		})
	}
}

func apply(c *cluster.Cluster, change *spec.Change, number int, targets []int) {
	switch id := cluster.MachineID(number); {
	case change.Action == "pause":
		c.Pause(id)
	case change.Action == "resume":
		c.Resume(id)
	case change.Action == "release":
		c.Release(id)
	case change.Action == "fail":
		c.FailHost(number)
	case change.Action == "repair":
		c.RepairHost(number)
	case change.Action == "migrate":
		c.Migrate(id, targets...)
	case change.Hosts != "":
		c.SetHostSpeed(number, change.Speed)
	default:
		c.SetSpeed(id, change.Speed)
	}
}
