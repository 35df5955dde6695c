package consolidation

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/virga/virga/entities/cluster"
)

// pick gives the place of the VM that is to leave next, the earliest on a tie. The host's history, without those picked so far, is in sum.
func (c *consolidator) pick(vms []cluster.MachineID) (best int) {
	if c.Selection == "random" {
		return c.random.IntN(len(vms))
	}
	least := math.Inf(1)
	for i, id := range vms {
		var score float64
		switch vm := c.plan.VM(id); c.Selection {
		case "least-utilization":
			score = vm.Demand / vm.MIPS
		case "correlation": // with the rest of its host; one that never varies has none, and comes last
			own := c.historyOf(id)
			score = -stat.Correlation(own, floats.SubTo(c.scratch, c.sum, own), nil)
		default:
			score = float64(vm.Memory)
		}
		if score < least {
			best, least = i, score
		}
	}
	return best
}
