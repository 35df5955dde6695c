package measure

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/scenarios/internal/platform"
)

// Imbalance gives the degree of imbalance of a run that has finished: the range of the machines' busy times, over their
// mean. It leaves out the services, which take no tasks, and the VMs that never existed.
// It has no meaning if no machine was ever busy.
func Imbalance(c platform.Used, site *platform.Site) (degree float64, ok bool) {
	machines := site.MachineCounts().Total()
	busySeconds := make([]float64, 0, machines)
	for i := range machines {
		isService := i < len(site.VMs) && site.VMs[i].Utilization != nil
		if usage := c.Usage(cluster.MachineID(i)); usage.Lifetime > 0 && !isService {
			busySeconds = append(busySeconds, usage.Busy*usage.Lifetime.Seconds())
		}
	}
	if floats.Sum(busySeconds) == 0 {
		return 0, false
	}
	return (floats.Max(busySeconds) - floats.Min(busySeconds)) / stat.Mean(busySeconds, nil), true
}
