package platform

import (
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/draws"
	"github.com/virga/virga/workloads"
)

func (s *Site) addTariffs(groups Groups, instance draws.Instance) {
	kind := "hosts/"
	if len(s.VMs) > 0 {
		kind = "vms/"
	}
	for i, name := range groups.Names() {
		drawPrice := instance.Streams(kind+name+"/").Of("price", groups[i].Price.Or(0))
		for machine := range s.MachineCounts()[i] {
			tariff := cluster.Tariff{HourlyPrice: drawPrice(machine), BilledByUse: groups[i].Billing == "use"}
			s.Tariffs = append(s.Tariffs, tariff)
		}
	}
}

// HourlyPrice is what a machine costs for an hour, or 0 if it has no price.
func (s *Site) HourlyPrice(id cluster.MachineID) float64 {
	if int(id) >= len(s.Tariffs) {
		return 0
	}
	return s.Tariffs[id].HourlyPrice
}

// Used says how the machines of a run have been used. It is a cluster, or a federation of them.
type Used interface {
	Machines() int
	Usage(cluster.MachineID) cluster.Usage
	GPUs(cluster.MachineID) cluster.GPUState
	Fragmentation(cluster.MachineID, *workloads.Mix) workloads.Fragmentation
}

// Bill is what the machines have cost so far. While a cluster is being built, it has only some of them.
func (s *Site) Bill(c Used) (total float64) {
	for id, tariff := range s.Tariffs[:min(len(s.Tariffs), c.Machines())] {
		total += tariff.Bill(c.Usage(cluster.MachineID(id)))
	}
	return total
}
