package dispatch

import (
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/workloads"
)

func TestBackfillingAllowsForAFasterVMUnderAnOldNumber(t *testing.T) {
	for _, withGPUs := range []bool{false, true} {
		// The first job shows the scheduler the slow VM, and the others meet the fast VM. The job of four cores gets
		// the reservation, for 110 s. The last job can end by then, but could not at the speed of the slow VM.
		tasks := []workloads.Task{
			job(0, 0.25, 0.25, 1),
			job(10, 200, 200, 2), job(10, 10, 10, 2), job(10, 10, 10, 4), job(10, 1000, 1000, 2), job(10, 100, 100, 2),
		}
		last := &tasks[len(tasks)-1]
		last.ID = 1

		var lastStart engine.Time
		config := cluster.Config{
			Platform: hosts(4, 2000), Leases: true, Tasks: workloads.List(tasks...)(), Scheduler: EASY(QueueOptions{}),
			Observe: func(o *cluster.Outcome) {
				if o.Task.ID == last.ID {
					lastStart = o.Start
				}
			},
		}
		if withGPUs {
			config.Hosts[0].GPUs = &cluster.GPUs{Count: 1}
		}
		e := engine.New(1)
		c, err := cluster.New(e, config)
		if err != nil {
			t.Fatal(err)
		}
		leaseAt := func(at, term engine.Time, mips float64) {
			vm := cluster.VM{Hardware: cluster.Hardware{Cores: 4 * workloads.Core, MIPS: mips}}
			lease := cluster.Lease{VM: vm, Term: term, Began: func() {}, Ended: func() {}}
			e.At(at, engine.Auction, func() { c.Lease(lease) })
		}
		leaseAt(0, engine.Second, 500)
		leaseAt(5*engine.Second, engine.Hour, 2000)
		e.At(6*engine.Second, engine.Auction, func() { c.EndLeases(nil) })

		if _, err := c.Run(t.Context(), 0); err != nil {
			t.Fatal(err)
		}
		if lastStart != 15*engine.Second {
			t.Errorf("with GPUs %v, the last job starts at %v, want 15 s", withGPUs, lastStart)
		}
	}
}
